//! The ResourceQuotas, LimitRanges and Namespaces that lie in a repository.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::kustomization::Kustomization;
use super::policy::ENFORCE;
use super::repository::{self, Repository, closest};
use super::{PolicyFile, Release};
use crate::yaml;

/// By namespace.
#[derive(Debug, Clone, Default)]
pub struct FoundPolicies(Arc<BTreeMap<String, Alternatives>>);

/// By kind and name. Objects that share both are for different clusters.
type Alternatives = BTreeMap<String, Vec<Arc<PolicyFile>>>;

impl FoundPolicies {
    /// A quick test of a file's text.
    pub(super) fn may_be_in(text: &str) -> bool {
        ["ResourceQuota", "LimitRange", ENFORCE].iter().any(|word| text.contains(word))
    }

    pub(super) fn among<'p>(
        repository: &Repository,
        paths: impl Iterator<Item = &'p Path>,
    ) -> Self {
        let mut found: BTreeMap<String, Alternatives> = BTreeMap::new();
        for path in paths.filter(|path| !repository.overlays().is_patch(path)) {
            let Some(Ok(source)) = repository.text(path) else { continue };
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

    /// Those of the namespace that a release names, unless it was given them. Of alternatives, the
    /// nearest to its file.
    pub fn of<'a>(&'a self, release: &'a Release) -> impl Iterator<Item = &'a Arc<PolicyFile>> {
        let namespace = release.stated_namespace.as_ref();
        let objects = namespace.and_then(|namespace| self.0.get(&namespace.text));
        let near = release.file().map_or(Path::new(""), |file| file);
        let nearest =
            objects.into_iter().flat_map(BTreeMap::values).filter_map(move |alternatives| {
                let placed =
                    alternatives.iter().filter_map(|policy| Some((policy.paths.first()?, policy)));
                closest(near, placed)
            });
        let is_given = |path| release.policies.iter().any(|given| given.paths.contains(path));
        nearest.filter(move |(path, _)| !is_given(path)).map(|(_, policy)| policy)
    }
}

/// Whether an overlay may give the object other numbers.
fn is_patched(repository: &Repository, path: &Path, kind: &str) -> bool {
    let builders = repository.overlays().files_that_build(path);
    let patches = builders.flat_map(|builder| {
        let others = Kustomization::read(repository.files, &repository.root, builder).others;
        others.into_iter().chain([builder.to_owned()])
    });
    patches.filter_map(|path| repository.text(&path)?.ok()).any(|source| source.text.contains(kind))
}
