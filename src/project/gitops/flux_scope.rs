//! Finds the objects that a HelmRelease names.

use std::path::{Path, PathBuf};

use super::Declaration;
use crate::files::paths::closest;
use crate::project::Stated;
use crate::yaml::Node;

pub(super) struct FluxScope<'a> {
    pub file: &'a Declaration<'a>,
    pub object: &'a Node,
}

pub(super) enum Data {
    Inline(Node),
    File,
}

impl FluxScope<'_> {
    /// A kustomization's namespace replaces an object's own.
    pub fn namespace_of(&self, path: &Path, object: &Node) -> Option<Stated> {
        self.file
            .repository
            .overlays()
            .namespace_of(path)
            .or_else(|| Stated::of(object.find("metadata.namespace")))
    }

    /// A key of a ConfigMap that is written out in the repository, or that Kustomize generates.
    pub fn data(&self, reference: &Node) -> Option<(PathBuf, Data)> {
        let name = reference
            .find_str("name")
            .filter(|_| reference.find_str("kind") == Some("ConfigMap"))?;
        let key = reference.find_str("valuesKey").unwrap_or("values.yaml");
        let written = self
            .find(reference)
            .and_then(|(path, map)| Some((path, Data::Inline(map.get("data")?.get(key)?.clone()))));
        written.or_else(|| {
            let generated =
                self.file.repository.overlays().generated_file(self.file.path, name, key)?;
            Some((generated, Data::File))
        })
    }

    /// Whether an overlay gives a ConfigMap other data than its own file does.
    pub fn is_overlaid(&self, reference: &Node) -> bool {
        let (repository, name) =
            (self.file.repository, reference.find_str("name").unwrap_or_default());
        repository.overlays().regenerates(self.file.path, name)
            || (self.data(reference).is_some()
                && repository.overlays().patches_config_map(repository.files, self.file.path, name))
    }

    /// `None` where several are as likely.
    pub fn find(&self, reference: &Node) -> Option<(PathBuf, Node)> {
        closest(self.file.path, self.find_all(reference))
    }

    /// The one in the same file, or else those of the same build. Where one is closest, only that.
    pub fn find_all(&self, reference: &Node) -> Vec<(PathBuf, Node)> {
        let is_named = |object: &Node| {
            object.find_str("kind") == reference.find_str("kind")
                && object.find_str("metadata.name") == reference.find_str("name")
        };
        let is_in_namespace = |path: &Path, object: &Node| {
            let wanted = Stated::of(reference.get("namespace"))
                .or_else(|| self.namespace_of(self.file.path, self.object));
            wanted
                .zip(self.namespace_of(path, object))
                .is_none_or(|(wanted, own)| wanted.text == own.text)
        };
        let is_it = |path: &Path, object: &Node| is_named(object) && is_in_namespace(path, object);
        if let Some(beside) =
            self.file.documents.iter().find(|object| is_it(self.file.path, object))
        {
            return vec![(self.file.path.to_owned(), beside.clone())];
        }
        let overlays = self.file.repository.overlays();
        let elsewhere = self.file.repository.referable().iter();
        let elsewhere =
            elsewhere.filter(|(path, object)| is_it(path, object) && !overlays.is_patch(path));
        let (near, far): (Vec<_>, Vec<_>) =
            elsewhere.cloned().partition(|(path, _)| overlays.build_together(self.file.path, path));
        let candidates = if near.is_empty() { far } else { near };
        closest(self.file.path, candidates.clone()).map_or(candidates, |one| vec![one])
    }
}
