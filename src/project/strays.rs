//! Values files that nothing declares, told by their keys or by the chart beside them.

use std::path::Path;
use std::sync::Arc;

use super::chart_folder::{CHART_FILE, VALUES_FILE};
use super::gitops::local_chart;
use super::repository::Repository;
use super::{Deployer, Layer, Nest, Release, Standing, gitops, manifest, signature};
use crate::catalog::Chart;
use crate::files::paths;
use crate::finding::Source;
use crate::yaml::{self, ErrorKind, Node};

pub type Parsed = Result<Vec<Node>, yaml::Error>;

/// The releases of a file that a search came upon, and that has no objects.
pub fn found(
    repository: &Repository,
    path: &Path,
    source: &Arc<Source>,
    parsed: &Parsed,
) -> Vec<Release> {
    let strays = match (beside_chart(repository, source, parsed), parsed) {
        // The chart's own file declares the release that has only its values.yaml.
        (Some(_), _) if paths::file_name(path) == VALUES_FILE => Vec::new(),
        (Some(mut releases), _) => {
            releases
                .retain(|release| !release.is_unchecked() && is_layer_of(release, source, parsed));
            releases
        }
        (None, Ok(documents)) => {
            let found = recognized(source, documents, repository.relative(path));
            let has_false_indent = source.text.contains("\n\u{a0}");
            if has_false_indent { or_garbled(repository, found, source, parsed) } else { found }
        }
        (None, Err(error)) => return broken(repository, source, error).into_iter().collect(),
    };
    strays.into_iter().map(|release| Release { standing: Standing::Stray, ..release }).collect()
}

pub fn bare(source: &Arc<Source>, parsed: Parsed) -> Release {
    Release {
        layers: Layer::of_documents(parsed),
        anchor: Some(source.span(0..0)),
        own_file: source.path.clone(),
        inputs: source.path.iter().cloned().collect(),
        ..Release::default()
    }
}

/// The releases of the chart in a file's folder, with the file as a layer. `None` without a chart.
pub fn beside_chart(
    repository: &Repository,
    source: &Arc<Source>,
    parsed: &Parsed,
) -> Option<Vec<Release>> {
    let path = source.path.as_deref()?;
    let folder = paths::folder_of(path);
    let mut releases = repository
        .files
        .is_file(&folder.join(CHART_FILE))
        .then(|| local_chart::releases(repository, folder))?;
    if paths::file_name(path) != VALUES_FILE {
        for release in &mut releases {
            release.add_own_file(path, Layer::of_documents(parsed.clone()));
        }
    }
    Some(releases)
}

fn is_layer_of(release: &Release, source: &Source, parsed: &Parsed) -> bool {
    match (&release.nest, parsed) {
        (_, Ok(documents)) if release.recipe.is_some() => {
            let defaults = release.values(release.layers.get(..1).unwrap_or_default());
            let mut entries = documents.iter().flat_map(Node::entries);
            entries.any(|entry| defaults.entry(&entry.name).is_some())
        }
        (_, Err(_)) if release.recipe.is_some() => false,
        (Some(nest), Ok(documents)) => {
            documents.iter().any(|values| values.at(&nest.path()).is_some())
        }
        (None, Ok(documents)) => {
            documents.iter().any(|values| signature::recognize(values, Path::new("")).is_some())
        }
        (_, Err(error)) => {
            error.kind != ErrorKind::Template && signature::mentions_telltale(&source.text)
        }
    }
}

/// Values by their keys: at the top, or under a chart's name as an umbrella has them.
fn recognized(source: &Arc<Source>, documents: &[Node], path: &Path) -> Vec<Release> {
    if !documents.iter().all(Node::is_map) {
        return Vec::new();
    }
    let release = bare(source, Ok(documents.to_vec()));
    let values = release.values(&release.layers);
    if let Some(chart) = signature::recognize(&values, path) {
        return vec![Release { stated_chart: Some(chart), ..release }];
    }
    let nested = Chart::ALL.into_iter().filter_map(|chart| {
        let claimed = values.entries().iter().map(|entry| entry.name.to_string()).collect();
        let nest = Nest { key: chart.name().to_owned(), claimed, ..Nest::default() };
        let is_ours =
            signature::recognize(&nest.narrow(&values), Path::new(chart.name())) == Some(chart);
        is_ours.then(|| Release {
            stated_chart: Some(chart),
            deployer: Deployer::Helm,
            nest: Some(nest),
            ..release.clone()
        })
    });
    nested.collect()
}

/// A file can parse, and yet hide its chart behind a no-break space.
pub fn or_garbled(
    repository: &Repository,
    releases: Vec<Release>,
    source: &Arc<Source>,
    parsed: &Parsed,
) -> Vec<Release> {
    let mut documents =
        parsed.iter().flatten().filter(|_| releases.is_empty() && !source.text.is_ascii());
    let garbled = documents.find_map(|document| yaml::refuse_lookalikes(document).err());
    garbled
        .and_then(|error| broken(repository, source, &error))
        .map_or(releases, |release| vec![release])
}

/// A file that does not parse is reported only if its text leaves no doubt that it is ours.
fn broken(repository: &Repository, source: &Arc<Source>, error: &yaml::Error) -> Option<Release> {
    let lines = || source.text.lines().map(|line| line.trim_start_matches([' ', '-']));
    let declares =
        lines().filter_map(|line| line.strip_prefix("chart:")).any(gitops::mentions_chart);
    let is_manifest = lines().any(|line| line.starts_with("apiVersion:"));
    let path = repository.relative(source.path.as_deref().unwrap_or(Path::new("")));
    let is_values = !is_manifest && signature::recognize_outline(&source.text, path).is_some();
    let is_chart = declares || is_values;
    let is_ours = is_chart || manifest::is_declared_in(&source.text);
    let release = is_ours.then(|| bare(source, Err(error.clone())))?;
    // An object may be for `sed` or the like to fill in, in a way that raychart does not know.
    let is_at_fault = is_chart && error.kind != ErrorKind::Template;
    Some(Release {
        standing: if is_at_fault { Standing::Stray } else { Standing::Unchecked(error.clone()) },
        needs_listing: !is_chart,
        ..release
    })
}
