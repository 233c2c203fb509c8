//! The overlays that change a Ray object, and so must be built to see it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::file_type::is_kustomization;
use super::kustomization::Kustomization;
use super::repository::Repository;
use super::{Layer, Recipe, Release, Standing, Stated, manifest};
use crate::catalog::Chart;
use crate::finding::Span;
use crate::yaml::Node;

/// Where an object's overlays agree on a namespace, it gets that one without a build.
pub fn give_namespaces(repository: &Repository, releases: &mut [Release]) {
    for base in releases.iter_mut().filter(|release| release.manifest.is_some()) {
        let namespace =
            base.declared_in.as_ref().and_then(|file| repository.overlays().namespace_of(file));
        base.stated_namespace = namespace.or(base.stated_namespace.take());
    }
}

/// The release of a kustomization that the user named, if a Ray object is among its resources.
pub fn named(repository: &Repository, path: &Path) -> Option<Release> {
    let overlay = is_kustomization(path)
        .then(|| Kustomization::read(repository.files, &repository.root, path))?;
    let mut texts =
        overlay.resources.iter().filter_map(|file| repository.files.text_if_there(file)?.ok());
    texts.find(|source| manifest::may_be_in(&source.text))?;
    let start = overlay.parts.first()?.1.origin.span()?.source.span(0..0);
    Some(of_overlay(path, &Arc::new(overlay), start, &Release::default()))
}

/// A release for each overlay that changes one of these objects.
pub fn releases(repository: &Repository, bases: &mut [Release]) -> Vec<Release> {
    let mut overlays: BTreeMap<&Path, (Arc<Kustomization>, Option<Release>)> = BTreeMap::new();
    for base in bases.iter_mut().filter(|release| release.manifest.is_some()) {
        let Some(file) = base.declared_in.clone() else { continue };

        for path in
            repository.overlays().files_that_build(&file).filter(|path| is_kustomization(path))
        {
            let (overlay, release) = overlays.entry(path).or_insert_with(|| {
                (Arc::new(Kustomization::read(repository.files, &repository.root, path)), None)
            });
            base.inputs.push(path.to_owned());
            if release.is_none() && overlay.resources.contains(&file) {
                *release =
                    change_to(base, overlay).map(|span| of_overlay(path, overlay, span, base));
            }
        }
    }
    let mut releases: Vec<_> = overlays.into_values().filter_map(|(_, release)| release).collect();
    let inner: Vec<_> =
        releases.iter().flat_map(|release| parts(release).skip(1)).cloned().collect();
    // What another overlay goes on to change may never be deployed as it is.
    for release in &mut releases {
        if inner.iter().any(|(path, _)| release.declared_in.as_ref() == Some(path)) {
            release.standing = Standing::Stray;
        }
    }
    releases
}

fn parts(release: &Release) -> std::slice::Iter<'_, (std::path::PathBuf, Node)> {
    match &release.recipe {
        Some(Recipe::Overlay(_, overlay)) => overlay.parts.iter(),
        _ => [].iter(),
    }
}

/// The field by which an overlay itself changes an object, or includes a component that does.
fn change_to(base: &Release, overlay: &Kustomization) -> Option<Span> {
    let (path, own) = overlay.parts.first()?;
    let field = |name: &str| own.entry(name)?.origin.span().cloned();
    let patches = || base.layers.iter().filter_map(|layer| layer.out_of_reach()?.origin.span());
    let patch_in = |path| patches().find(|span| span.source.path.as_ref() == Some(path));
    let mut components =
        overlay.parts.iter().filter(|(_, part)| part.find_str("kind") == Some("Component"));
    let has_component = components.any(|(path, _)| patch_in(path).is_some());
    let moves = Stated::of(own.get("namespace")).is_some_and(|to| to.text != base.namespace());
    let changes = [
        patch_in(path).cloned(),
        field("components").filter(|_| has_component),
        field("namePrefix"),
        field("nameSuffix"),
        field("namespace").filter(|_| moves),
    ];
    changes.into_iter().flatten().next().filter(|_| own.find_str("kind") != Some("Component"))
}

fn of_overlay(path: &Path, overlay: &Arc<Kustomization>, change: Span, base: &Release) -> Release {
    let is_built_in = |patch: &Stated| {
        let file = patch.origin.span().and_then(|span| span.source.path.as_deref());
        file.is_some_and(is_kustomization)
    };
    let later = |layer: &&Layer| layer.out_of_reach().is_some_and(|patch| !is_built_in(patch));
    Release {
        stated_chart: Some(Chart::RayCluster),
        needs_listing: true,
        // Flux may patch what Kustomize has built.
        layers: base.layers.iter().filter(later).cloned().collect(),
        anchor: Some(change),
        declared_in: Some(path.to_owned()),
        inputs: overlay.files().cloned().collect(),
        recipe: Some(Recipe::Overlay(path.to_owned(), Arc::clone(overlay))),
        ..Release::default()
    }
}
