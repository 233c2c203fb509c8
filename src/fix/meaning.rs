//! What a release's author wrote: raychart's reading, whoever deploys.

use crate::chart::{self, Rendered};
use crate::finding::Span;
use crate::project::{Deployer, Release};
use crate::values;
use crate::yaml::Node;

pub(super) struct Meaning {
    values: Node,
    /// `None` where the release cannot be read.
    manifests: Option<Vec<Rendered>>,
}

impl Meaning {
    pub fn of(release: &Release) -> Self {
        let as_written = Release { deployer: Deployer::Raychart, ..release.clone() };
        let resolved = values::resolve(&as_written).ok();
        Self {
            manifests: resolved.as_ref().and_then(|resolved| chart::render(resolved).ok()),
            values: resolved.map(|resolved| resolved.tree.clone()).unwrap_or_default(),
        }
    }

    pub fn is_readable(&self) -> bool {
        self.manifests.is_some()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.manifests == other.manifests
    }

    /// Where the values that differ from an earlier meaning's are written, and their names.
    pub fn places_changed_from(&self, before: &Self) -> Vec<&Span> {
        let mut places = Vec::new();
        self.values.walk(&mut |key, node| {
            let old = before.values.at(key).and_then(|old| old.as_written().as_str());
            if node.as_str().is_some_and(|text| old != Some(text)) {
                places.extend(node.origin.span());
                places.extend(self.values.entry_at(key).and_then(|entry| entry.origin.span()));
            }
        });
        places
    }
}
