//! Ray objects that are written by hand, or printed by another tool. Each is a release of its own.

use std::sync::Arc;

use super::{Release, Stated, repository};
use crate::catalog::RayKind;
use crate::finding::Source;
use crate::yaml::{self, ErrorKind, Node};

/// A RayCluster, RayJob, RayService or RayCronJob, as it was written.
#[derive(Debug, Clone)]
pub struct Manifest {
    pub kind: RayKind,
    pub node: Node,
    /// Whether a search came upon it. It may then be meant for an older operator.
    pub is_found: bool,
}

const GROUP: &str = "ray.io/";

impl Manifest {
    fn of(object: &Node) -> Option<Self> {
        let kind = RayKind::from_name(object.find_str("kind")?)?;
        let is_rays = object.find_str("apiVersion")?.starts_with(GROUP);
        is_rays.then(|| Self { kind, node: object.clone(), is_found: false })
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
    text.contains(GROUP) && RayKind::ALL.iter().any(|kind| text.contains(kind.name()))
}

/// Whether text that does not parse leaves no doubt that it holds a Ray object.
pub fn is_declared_in(text: &str) -> bool {
    let has = |field: &str, is_it: &dyn Fn(&str) -> bool| {
        let values = text.lines().filter_map(|line| line.strip_prefix(field));
        values
            .filter_map(|rest| rest.split_whitespace().next())
            .any(|word| is_it(word.trim_matches(['"', '\''])))
    };
    has("kind:", &|kind| RayKind::from_name(kind).is_some())
        && has("apiVersion:", &|version| version.starts_with(GROUP))
}
