//! Ray objects that are written by hand, or printed by another tool. Each is a release of its own.

use std::sync::Arc;

use super::{Manifest, Release, Stated, repository};
use crate::catalog::RayKind;
use crate::finding::Source;
use crate::finding::wording::nearest;
use crate::yaml::{self, ErrorKind, Node};

const GROUP: &str = "ray.io/";

impl Manifest {
    fn of(object: &Node) -> Option<Self> {
        let kind = kind_meant(object.find_str("apiVersion")?, object.find_str("kind")?)?;
        Some(Self { kind, node: object.clone(), is_found: false })
    }

    fn into_release(self, source: &Source) -> Release {
        let stated = |path| Stated::of(self.node.find(path));
        Release {
            stated_name: stated("metadata.name").or_else(|| stated("metadata.generateName")),
            stated_namespace: stated("metadata.namespace"),
            anchor: self.node.get("kind").and_then(|kind| kind.origin.span().cloned()),
            declared_in: source.path.clone(),
            inputs: source.path.iter().cloned().collect(),
            manifest: Some(self),
            ..Release::default()
        }
    }
}

/// Also where one of the two words has a slip, which the kind's schema then reports.
fn kind_meant(api_version: &str, kind: &str) -> Option<RayKind> {
    if api_version.starts_with(GROUP) {
        return RayKind::from_name(kind)
            .or_else(|| RayKind::from_name(nearest(kind, RayKind::ALL.map(RayKind::name))?));
    }
    // Other operators have a RayCluster too, but each in a group with a dot.
    let is_another_group =
        api_version.split_once('/').is_some_and(|(group, _)| group.contains('.'));
    RayKind::from_name(kind).filter(|_| !is_another_group && !api_version.contains(['$', '{']))
}

/// A release for each Ray object among a file's documents. Other objects are passed over.
pub fn releases(source: &Source, documents: &[Node]) -> Vec<Release> {
    let objects = documents.iter().flat_map(repository::objects);
    objects.filter_map(Manifest::of).map(|manifest| manifest.into_release(source)).collect()
}

/// The documents of a file that may hold Ray objects, with their variables still to be filled in.
pub fn despite_variables(
    source: &Arc<Source>,
    parsed: Result<Vec<Node>, yaml::Error>,
) -> Result<Vec<Node>, yaml::Error> {
    match parsed {
        Err(error) if error.kind == ErrorKind::Template && is_declared_in(&source.text) => {
            yaml::parse_unfilled(source).map_err(|_| error)
        }
        parsed => parsed,
    }
}

/// A quick test of a file's text, true of every file that holds a Ray object.
pub fn may_be_in(text: &str) -> bool {
    text.contains(GROUP)
        && (RayKind::ALL.iter().any(|kind| text.contains(kind.name())) || is_declared_in(text))
}

/// Whether text that does not parse leaves no doubt that it holds a Ray object.
pub fn is_declared_in(text: &str) -> bool {
    let has = |field: &str, is_it: &dyn Fn(&str) -> bool| {
        let values = text.lines().filter_map(|line| line.strip_prefix(field));
        values
            .filter_map(|rest| rest.split_whitespace().next())
            .any(|word| is_it(word.trim_matches(['"', '\''])))
    };
    has("kind:", &|kind| kind_meant(GROUP, kind).is_some())
        && has("apiVersion:", &|version| version.starts_with(GROUP))
}
