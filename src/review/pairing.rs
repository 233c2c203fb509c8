//! Matches the releases before a change with those after it.

use std::collections::HashMap;

use super::Status;
use crate::project::Release;

pub struct Pair {
    pub old: Option<Release>,
    pub new: Option<Release>,
    is_renamed: bool,
}

impl Pair {
    pub fn sides(&self) -> impl DoubleEndedIterator<Item = &Release> {
        self.old.iter().chain(&self.new)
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

/// By id first. Of the rest, two are one release under a new id if nothing else could be either.
pub fn pair(old: Vec<Release>, new: Vec<Release>, id: fn(&Release) -> &str) -> Vec<Pair> {
    let mut unmatched: HashMap<String, Release> =
        old.into_iter().map(|release| (id(&release).to_owned(), release)).collect();
    let mut pairs: Vec<_> = new
        .into_iter()
        .map(|new| Pair { old: unmatched.remove(id(&new)), new: Some(new), is_renamed: false })
        .collect();
    let mut gone: Vec<_> = unmatched.into_values().collect();
    gone.sort_by(|a, b| a.id.cmp(&b.id));
    for old in gone {
        let mut heirs = pairs.iter_mut().filter(|pair| {
            pair.old.is_none() && pair.new.as_ref().is_some_and(|new| is_heir(&old, new))
        });
        match (heirs.next(), heirs.next()) {
            (Some(pair), None) => (pair.old, pair.is_renamed) = (Some(old), true),
            _ => pairs.push(Pair { old: Some(old), new: None, is_renamed: false }),
        }
    }
    pairs
}

/// It deploys under the same name, or reads the same files, or has the same values.
fn is_heir(old: &Release, new: &Release) -> bool {
    let address = |release: &Release| {
        (release.name().to_owned(), release.namespace().to_owned(), release.destination.clone())
    };
    let values = |release: &Release| serde_json::json!(release.values(&release.layers));
    old.chart() == new.chart()
        && ((old.stated_name.is_some() && address(old) == address(new))
            || (!old.inputs.is_empty() && old.inputs == new.inputs)
            || (address(old) == address(new) && values(old) == values(new)))
}
