//! Of all that a search finds, drops what is only a part of another release.

use std::collections::HashSet;
use std::path::PathBuf;

use super::chart_folder::CHART_FILE;
use super::file_type::Program;
use super::repository::Repository;
use super::{Release, Standing};

/// Drops what is only a part of another release: a file that is its layer, a chart that it
/// deploys, or its unpacked dependency.
pub fn without_parts(releases: Vec<Release>) -> Vec<Release> {
    let inputs_of = |wanted: fn(&Release) -> bool| -> HashSet<PathBuf> {
        releases
            .iter()
            .filter(|release| wanted(release))
            .flat_map(|release| release.inputs.clone())
            .collect()
    };
    let deployed = inputs_of(|release| !may_be_part(release) && !release.is_unchecked());
    let overlaid = inputs_of(|release| {
        (release.is_stray() || (release.is_unchecked() && !may_be_part(release)))
            && release.recipe.is_none()
    });
    // An umbrella's own templates and its dependency on one of ours are releases of their own.
    let subcharts: HashSet<_> = releases
        .iter()
        .flat_map(|release| {
            let is_below = |path: &&PathBuf| {
                path.ends_with(CHART_FILE) && release.declared_in.as_ref() != Some(*path)
            };
            let is_chart =
                release.declared_in.as_ref().is_some_and(|path| path.ends_with(CHART_FILE));
            let below = release.inputs.iter().filter(move |path| is_chart && is_below(path));
            below.map(|path| (path.clone(), release.recipe.is_some()))
        })
        .collect();
    let umbrellas = releases
        .iter()
        .filter(|release| release.nest.is_some())
        .flat_map(|release| &release.inputs);
    let unpacked: HashSet<_> = umbrellas
        .filter(|path| path.ends_with(CHART_FILE))
        .map(|path| path.with_file_name("charts"))
        .collect();
    let mut kept = Vec::new();
    for mut release in releases {
        let may_be_layer = |own: &&PathBuf| may_be_part(&release) && Program::at(own).is_none();
        if let Some(own) = release.own_file.as_ref().filter(may_be_layer) {
            let is_subchart = release
                .declared_in
                .clone()
                .is_some_and(|path| subcharts.contains(&(path, release.recipe.is_some())));
            if is_subchart
                || deployed.contains(own)
                || own.ancestors().any(|folder| unpacked.contains(folder))
            {
                continue;
            }
            if overlaid.contains(own) {
                release.standing = Standing::Stray;
            }
        }
        kept.push(release);
    }
    kept
}

/// True unless a deployer's file declares it.
pub fn may_be_part(release: &Release) -> bool {
    release.declared_in.as_ref().is_none_or(|path| path.ends_with(CHART_FILE))
}

/// Drops what is only a Kustomize patch, and marks what a patch may change.
pub fn with_patches(repository: &Repository, mut releases: Vec<Release>) -> Vec<Release> {
    let is_built = |release: &Release| {
        !may_be_part(release) && release.declared_in.as_deref().and_then(Program::at).is_none()
    };
    releases.retain(|release| {
        !is_built(release)
            || !release.declared_in.iter().any(|path| repository.overlays().is_patch(path))
    });
    for release in releases.iter_mut().filter(|release| is_built(release)) {
        repository.overlays().add_patches(repository.files, release);
    }
    releases
}
