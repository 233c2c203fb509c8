//! The ResourceQuotas, LimitRanges and Namespaces that lie in a repository.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::PolicyFile;
use super::kustomization::Kustomization;
use super::repository::{self, Repository};
use crate::files::paths;
use crate::yaml;

/// By namespace.
#[derive(Debug, Clone, Default)]
pub struct FoundPolicies(Arc<BTreeMap<String, Alternatives>>);

/// By kind and name. Objects that share both are for different clusters.
type Alternatives = BTreeMap<String, Vec<Arc<PolicyFile>>>;

impl FoundPolicies {
    pub(super) fn among<'p>(
        repository: &Repository,
        paths: impl Iterator<Item = &'p Path>,
    ) -> Self {
        let mut found: BTreeMap<String, Alternatives> = BTreeMap::new();
        for path in paths.filter(|path| !repository.overlays().is_patch(path)) {
            let Some(Ok(source)) = repository.files.text_if_there(path) else { continue };
            let built_into = repository.overlays().namespace_of(path);
            for object in yaml::parse(&source).iter().flatten().flat_map(repository::objects) {
                let [kind, name] =
                    ["kind", "metadata.name"].map(|key| object.find_str(key).unwrap_or_default());
                let policy =
                    PolicyFile::of_object(&source, object, built_into.as_ref().map(|to| &*to.text));
                let Some(policy) = policy.filter(|_| !is_patched(repository, path, kind)) else {
                    continue;
                };
                let in_namespace = found.entry(policy.namespaces().concat()).or_default();
                in_namespace.entry(format!("{kind}/{name}")).or_default().push(Arc::new(policy));
            }
        }
        Self(Arc::new(found))
    }

    /// Those of a namespace. Of alternatives, the one closest to the file `near`.
    pub(super) fn of(
        &self,
        namespace: &str,
        near: &Path,
    ) -> impl Iterator<Item = &Arc<PolicyFile>> {
        let objects = self.0.get(namespace).into_iter().flat_map(BTreeMap::values);
        objects.filter_map(|alternatives| {
            let placed =
                alternatives.iter().filter_map(|policy| Some((policy.paths.first()?, policy)));
            Some(paths::closest(near, placed)?.1)
        })
    }
}

/// Whether an overlay may give the object other numbers.
fn is_patched(repository: &Repository, path: &Path, kind: &str) -> bool {
    let builders = repository.overlays().files_that_build(path);
    let patches = builders.flat_map(|builder| {
        let others = Kustomization::read(repository.files, &repository.root, builder).others;
        others.into_iter().chain([builder.to_owned()])
    });
    patches
        .filter_map(|path| repository.files.text_if_there(&path)?.ok())
        .any(|source| source.text.contains(kind))
}
