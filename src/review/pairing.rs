//! Matches the releases before a change with those after it.

use std::collections::HashMap;

use serde_json::json;

use super::Status;
use super::versions::is_same;
use crate::files::paths;
use crate::project::Release;
use crate::values;
use crate::yaml::Node;

pub struct Pair {
    pub old: Option<Release>,
    pub new: Option<Release>,
    is_renamed: bool,
}

impl Pair {
    pub fn sides(&self) -> impl DoubleEndedIterator<Item = &Release> {
        self.old.iter().chain(&self.new)
    }

    pub(super) fn latest(&self) -> Option<&Release> {
        self.sides().next_back()
    }

    pub(super) fn status(&self) -> Status {
        match (&self.old, &self.new) {
            (None, _) => Status::Added,
            (_, None) => Status::Removed,
            (Some(old), _) if self.is_renamed => Status::Renamed(old.id.clone()),
            _ => Status::Changed,
        }
    }
}

/// What a release under a new id may share with its former self, the surest first.
const TRAITS: [fn(&Release) -> Option<String>; 6] = [
    |release| Some(json!([object(release)?, content(release)]).to_string()),
    |release| {
        Some(json!([object(release)?, paths::folder_of(release.file()?).to_str()]).to_string())
    },
    |release| Some(json!([object(release)?, paths::file_name(release.file()?)]).to_string()),
    object,
    |release| release.stated_name.as_ref().map(|name| address(release, &name.text)),
    // A file of manifests holds many, and one that has a new name is a new object.
    |release| {
        (release.manifest.is_none() && !release.inputs.is_empty())
            .then(|| format!("{} {:?}", release.kind(), release.inputs))
    },
];

/// By id first. Of the rest, two are one release if they share a trait that no other has.
pub fn pair(old: Vec<Release>, new: Vec<Release>, id: fn(&Release) -> &str) -> Vec<Pair> {
    let mut unmatched: HashMap<String, Release> =
        old.into_iter().map(|release| (id(&release).to_owned(), release)).collect();
    let mut pairs: Vec<_> = new
        .into_iter()
        .map(|new| Pair { old: unmatched.remove(id(&new)), new: Some(new), is_renamed: false })
        .collect();
    for shared in TRAITS {
        if unmatched.is_empty() {
            break;
        }
        let newcomers = pairs.iter_mut().filter(|pair| pair.old.is_none());
        let heirs = unique(newcomers.filter_map(|pair| Some((shared(pair.new.as_ref()?)?, pair))));
        if heirs.is_empty() {
            continue;
        }
        let gone =
            unique(unmatched.iter().filter_map(|(id, old)| Some((shared(old)?, id.clone()))));
        for (id, heir) in heirs.into_iter().filter_map(|(key, heir)| Some((gone.get(&key)?, heir)))
        {
            if unmatched.get(id).zip(heir.new.as_ref()).is_some_and(|(old, new)| may_be(old, new)) {
                (heir.old, heir.is_renamed) = (unmatched.remove(id), true);
            }
        }
    }
    let mut gone: Vec<_> = unmatched.into_values().collect();
    gone.sort_by(|a, b| a.id.cmp(&b.id));
    pairs.extend(gone.into_iter().map(|old| Pair { old: Some(old), new: None, is_renamed: false }));
    pairs
}

/// All values that state no name seem to make one object. Two such files are one release only if
/// the new one keeps half of the old one's settings, or changes its only one.
fn may_be(old: &Release, new: &Release) -> bool {
    if has_name(old) || has_name(new) || old.inputs == new.inputs {
        return true;
    }
    let [old, new] = [old, new].map(|release| release.values(&release.layers));
    let mut settings = Vec::new();
    each_setting(&old, Some(&new), &mut settings);
    let kept = settings.iter().filter(|(old, new)| new.is_some_and(|new| is_same(old, new)));
    2 * kept.count() >= settings.len() || matches!(settings[..], [(_, Some(_))])
}

fn has_name(release: &Release) -> bool {
    let values = release.values(&release.layers);
    let states = |key| values.find_str(key).is_some_and(|name| !name.is_empty());
    release.manifest.is_some() || release.stated_name.is_some() || states("fullnameOverride")
}

/// Each scalar and list of `old`, with what `new` has under the same key.
fn each_setting<'a>(
    old: &'a Node,
    new: Option<&'a Node>,
    settings: &mut Vec<(&'a Node, Option<&'a Node>)>,
) {
    if !old.is_map() {
        settings.push((old, new));
    }
    for entry in old.entries() {
        each_setting(&entry.node, new.and_then(|new| new.get(&entry.name)), settings);
    }
}

/// Without the keys that come more than once.
fn unique<T>(items: impl Iterator<Item = (String, T)>) -> HashMap<String, T> {
    let mut by_key = HashMap::new();
    for (key, item) in items {
        by_key.entry(key).and_modify(|only| *only = None).or_insert(Some(item));
    }
    by_key.into_iter().filter_map(|(key, only)| Some((key, only?))).collect()
}

fn address(release: &Release, name: &str) -> String {
    json!([release.kind(), release.destination, release.namespace(), name]).to_string()
}

/// The address of the main object that it makes.
fn object(release: &Release) -> Option<String> {
    Some(match release.manifest {
        Some(_) => address(release, release.name()),
        None => address(release, &values::resolve(release).ok()?.identity.full_name),
    })
}

fn content(release: &Release) -> serde_json::Value {
    match &release.manifest {
        Some(manifest) => json!(manifest.node),
        None => json!(release.values(&release.layers)),
    }
}
