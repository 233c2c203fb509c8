//! Hand-written Ray objects in a folder that an Argo CD Application applies.

use std::path::Path;

use super::{Controller, argo};
use crate::files::paths;
use crate::project::chart_folder::CHART_FILE;
use crate::project::file_type::{KUSTOMIZATION_NAMES, is_data};
use crate::project::repository::Repository;
use crate::project::{Release, Stated};
use crate::yaml::Node;

/// An object that exactly one Application applies gets its controller and its destination.
pub fn give_applications(repository: &Repository, releases: &mut [Release]) {
    // A patch could change whatever the Application would be blamed for.
    let is_plain = |release: &Release| release.manifest.is_some() && release.layers.is_empty();
    for release in releases.iter_mut().filter(|release| is_plain(release)) {
        let Some(file) = release.declared_in.clone().filter(|file| is_data(file)) else {
            continue;
        };
        let mut applications = repository.referable().iter().filter(|(_, object)| {
            object.find_str("apiVersion").is_some_and(|api| api.starts_with("argoproj.io/"))
                && argo::sources(object).iter().any(|source| applies(repository, source, &file))
        });
        let (Some((path, application)), None) = (applications.next(), applications.next()) else {
            continue;
        };
        let namespace = Stated::of(application.find("spec.destination.namespace"));
        release.stated_namespace = release.stated_namespace.take().or(namespace);
        release.destination = argo::destination(application);
        release.controller = Some(Controller::of_application(application, &Node::default()));
        release.inputs.push(path.clone());
    }
}

fn applies(repository: &Repository, source: &Node, file: &Path) -> bool {
    let is_changed = ["helm", "kustomize", "plugin", "directory.include", "directory.exclude"]
        .iter()
        .any(|field| source.find(field).is_some());
    let Some(path) = source.find_str("path").filter(|_| !is_changed) else { return false };
    let folder = paths::join(&repository.root, path);
    if repository.overlays().files_that_build(file).any(|by| paths::folder_of(by) == folder) {
        return true;
    }
    let recurses = source.find("directory.recurse").and_then(Node::as_bool) == Some(true);
    let is_built = || {
        let mut names = KUSTOMIZATION_NAMES.iter().chain([&CHART_FILE]);
        names.any(|name| repository.files.is_file(&folder.join(name)))
    };
    (paths::folder_of(file) == folder || (recurses && file.starts_with(&folder))) && !is_built()
}
