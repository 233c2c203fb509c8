//! Why the files may not prove an error, which is then a warning.

use crate::finding::{Key, Span, Step};
use crate::project::{Layer, Release, Stated};
use crate::yaml::Node;

/// Why the files may not be the whole truth about a release.
pub(super) struct Doubt {
    pub reason: String,
    /// The values that nothing unseen can override.
    settled: Node,
    is_patched: bool,
}

impl Doubt {
    pub fn about(release: &Release) -> Option<Self> {
        // Another program's output cannot be traced key by key, so `of_output` covers all of it.
        if release.built.is_some() {
            return None;
        }
        let topmost = release
            .layers
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, layer)| Some((index, layer, layer.out_of_reach()?)));
        let (lowest_settled, reason) = match topmost {
            Some((index, _, what)) => (index + 1, may_change(what)),
            None if release.is_stray() => {
                (0, "not an error, since this file may be one layer of several".into())
            }
            None if release.is_approximate() => {
                (0, "not an error, since this chart's defaults may differ".into())
            }
            None => return None,
        };
        let is_patched = matches!(topmost, Some((_, Layer::Patch(_), _)));
        Some(Self {
            reason,
            settled: release.values(release.layers.get(lowest_settled..)?),
            is_patched,
        })
    }

    pub fn could_overturn<'a>(&self, mut keys: impl Iterator<Item = &'a Key>) -> bool {
        self.is_patched || !keys.all(|key| self.is_settled(key))
    }

    /// Only maps merge, so whatever lies in a list or under a scalar is settled with it.
    fn is_settled(&self, key: &Key) -> bool {
        let mut node = &self.settled;
        for step in key.steps() {
            match step {
                Step::Field(_) if node.is_map() => match node.step(step) {
                    Some(inner) => node = inner,
                    None => return false,
                },
                _ => break,
            }
        }
        true
    }
}

/// For all the findings in what Helm or Kustomize printed.
pub(super) fn of_output(release: &Release) -> Option<String> {
    if release.is_stray() {
        return Some("not an error, since nothing says that this is deployed as it is".into());
    }
    release.layers.iter().find_map(Layer::out_of_reach).map(may_change)
}

fn may_change(unseen: &Stated) -> String {
    format!("not an error, since {} may change it", unseen.text)
}

/// A null in an umbrella's own values removes a default in Helm 3 only, and no file says which runs.
pub(super) fn of_helm_3<'a>(
    release: &Release,
    mut keys: impl Iterator<Item = &'a Key>,
) -> Option<String> {
    let (nulls, values) = (&release.nest.as_ref()?.nulls, release.values(&release.layers));
    let (null, origin) = keys.find_map(|key| {
        let mut related =
            nulls.iter().filter(|(null, _)| key.starts_with(null) || null.starts_with(key));
        related.find(|(null, _)| values.at(null).is_none())
    })?;
    Some(format!(
        "not an error, since in Helm 3 the null at {origin} removes the default of {null}"
    ))
}

/// A file that nobody vouches for may be an example, or one for `sed` to fill in.
pub(super) fn of_stand_in(release: &Release, key: &Key, span: &Span) -> Option<String> {
    let is_found = release.manifest.as_ref().is_some_and(|manifest| manifest.is_found);
    // Capitals are how variables are named.
    let mut fields = key.steps().iter().filter_map(Step::field);
    let is_variable = fields.any(|name| matches!(name, "env" | "containerEnv"));
    ((is_found || release.is_stray()) && !is_variable && has_stand_in(span.text()))
        .then(|| "not an error, since this looks like a stand-in for the real value".into())
}

/// `<account>`, `PROJECT_ID` or `__name__`, as a value or a part of one.
fn has_stand_in(value: &str) -> bool {
    const WORDS: [&str; 8] =
        ["ACCOUNT", "CHANGEME", "IMAGE", "NAMESPACE", "PLACEHOLDER", "PROJECT", "REGISTRY", "YOUR"];
    let is_stand_in = |word: &str| {
        let is_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
        (is_capitals && word.contains('_'))
            || WORDS.contains(&word)
            || (word.starts_with("__") && word.ends_with("__"))
    };
    let is_bracketed = value.split_once('<').is_some_and(|(_, rest)| rest.contains('>'));
    let mut words = value.split(|c: char| !c.is_alphanumeric() && c != '_');
    !value.contains(char::is_whitespace) && (is_bracketed || words.any(is_stand_in))
}
