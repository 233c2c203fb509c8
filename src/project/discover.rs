//! Finds the releases in a file that the user named, or in files that were come upon.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::gitops::local_chart::{self, CHART_FILE, VALUES_FILE};
use super::gitops::{self, Declaration, Program};
use super::repository::{Repository, is_yaml};
use super::{Deployer, Layer, Nest, Release, Standing, manifest, signature};
use crate::catalog::Chart;
use crate::files::{self, Text, paths};
use crate::finding::Source;
use crate::threads;
use crate::yaml::{self, ErrorKind, Node};

type Parsed = Result<Vec<Node>, yaml::Error>;

/// The user vouches for the file: if it is no other tool's, it is values.
pub fn named(repository: &Repository, text: &Text) -> Vec<Release> {
    let source = files::source_of(text);
    if let Some(releases) = Program::releases(repository, source) {
        return releases;
    }
    let parsed = manifest::despite_variables(source, yaml::parse_text(text));
    let unnamed = repository.files.working_folder().join("-");
    let path = source.path.as_deref().unwrap_or(&unnamed);
    if let Some(releases) = declared(repository, path, source, &parsed) {
        return with_patches(repository, or_garbled(releases, source, &parsed));
    }
    let in_chart = beside_chart(repository, source, &parsed).unwrap_or_default();
    if in_chart.iter().any(|release| release.nest.is_some()) {
        in_chart
    } else {
        vec![bare(source, parsed)]
    }
}

/// The releases of a file's objects. `None` if it has none, and so may be values.
fn declared(
    repository: &Repository,
    path: &Path,
    source: &Source,
    parsed: &Parsed,
) -> Option<Vec<Release>> {
    let documents = parsed.as_ref().ok()?;
    let mut releases = Declaration { repository, path, documents }.releases()?;
    releases.extend(manifest::releases(source, documents));
    Some(releases)
}

/// The releases in these files, in their order, and silence about everything else.
pub fn scan(repository: &Repository, paths: &[PathBuf]) -> Vec<Release> {
    let candidates = threads::flat_map(paths, |path| Candidate::read(repository, path));
    // Declarations share the repository's indexes, which are built in parallel on first use.
    let releases = candidates.into_iter().flat_map(|candidate| candidate.releases(repository));
    let releases = with_patches(repository, releases.collect());
    without_parts(releases)
}

/// Drops what is only a part of another release: a file that is its layer, a chart that it
/// deploys, or its unpacked dependency.
fn without_parts(releases: Vec<Release>) -> Vec<Release> {
    let inputs_of = |wanted: fn(&Release) -> bool| -> HashSet<PathBuf> {
        releases
            .iter()
            .filter(|release| wanted(release))
            .flat_map(|release| release.inputs.clone())
            .collect()
    };
    let (deployed, overlaid) =
        (inputs_of(|release| !may_be_part(release)), inputs_of(Release::is_stray));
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
        if let Some(own) = release.own_file.as_ref().filter(|_| may_be_part(&release)) {
            if deployed.contains(own) || own.ancestors().any(|folder| unpacked.contains(folder)) {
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
fn may_be_part(release: &Release) -> bool {
    release.declared_in.as_ref().is_none_or(|path| path.ends_with(CHART_FILE))
}

/// A file whose text mentions something of ours.
struct Candidate<'a> {
    path: &'a Path,
    source: Arc<Source>,
    parsed: Parsed,
}

impl<'a> Candidate<'a> {
    fn read(repository: &Repository, path: &'a Path) -> Option<Self> {
        let text = repository.files.text(path).ok()?;
        let source = files::source_of(&text);
        if let Some(program) = Program::at(path) {
            let unparsed = || Self { path, source: Arc::clone(source), parsed: Ok(Vec::new()) };
            return program.may_install(&source.text).then(unparsed);
        }
        let is_manifest = source.text.lines().any(|line| line.starts_with("apiVersion:"));
        // An umbrella's further values may name nothing of ours but an alias.
        let is_overlay = || {
            paths::file_name(path).contains("values")
                && repository.files.is_file(&path.with_file_name(CHART_FILE))
        };
        let may_be_charts = || {
            gitops::may_declare(&source.text)
                || is_overlay()
                || (!is_manifest
                    && signature::may_be_values(&source.text, repository.relative(path)))
        };
        let is_promising = manifest::may_be_in(&source.text) || (is_yaml(path) && may_be_charts());
        is_promising.then(|| Self {
            path,
            source: Arc::clone(source),
            parsed: manifest::despite_variables(source, yaml::parse_text(&text)),
        })
    }

    fn releases(self, repository: &Repository) -> Vec<Release> {
        let Self { path, source, parsed } = self;
        if Program::at(path).is_some() {
            return Program::releases(repository, &source).unwrap_or_default();
        }
        if let Some(mut releases) = declared(repository, path, &source, &parsed) {
            releases
                .iter_mut()
                .flat_map(|release| &mut release.manifest)
                .for_each(|manifest| manifest.is_found = true);
            return or_garbled(releases, &source, &parsed);
        }
        let strays = match (beside_chart(repository, &source, &parsed), &parsed) {
            // The chart's own file declares the release that has only its values.yaml.
            (Some(_), _) if paths::file_name(path) == VALUES_FILE => Vec::new(),
            (Some(mut releases), _) => {
                releases.retain(|release| is_layer_of(release, &source, &parsed));
                releases
            }
            (None, Ok(documents)) => {
                let found = recognized(&source, documents, repository.relative(path));
                let has_false_indent = source.text.contains("\n\u{a0}");
                if has_false_indent { or_garbled(found, &source, &parsed) } else { found }
            }
            (None, Err(error)) => return broken(&source, error).into_iter().collect(),
        };
        strays.into_iter().map(|release| Release { standing: Standing::Stray, ..release }).collect()
    }
}

fn bare(source: &Arc<Source>, parsed: Parsed) -> Release {
    Release {
        layers: Layer::of_documents(parsed),
        anchor: Some(source.span(0..0)),
        own_file: source.path.clone(),
        inputs: source.path.iter().cloned().collect(),
        ..Release::default()
    }
}

/// The releases of the chart in a file's folder, with the file as a layer. `None` without a chart.
fn beside_chart(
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
            release.layers.extend(Layer::of_documents(parsed.clone()));
            release.inputs.push(path.to_owned());
            (release.declared_in, release.own_file) = (None, Some(path.to_owned()));
        }
    }
    Some(releases)
}

fn is_layer_of(release: &Release, source: &Source, parsed: &Parsed) -> bool {
    match (&release.nest, parsed) {
        (Some(nest), Ok(documents)) => {
            documents.iter().any(|values| values.get(&nest.key).is_some())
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
fn or_garbled(releases: Vec<Release>, source: &Arc<Source>, parsed: &Parsed) -> Vec<Release> {
    let mut documents =
        parsed.iter().flatten().filter(|_| releases.is_empty() && !source.text.is_ascii());
    let garbled = documents.find_map(|document| yaml::refuse_lookalikes(document).err());
    garbled.and_then(|error| broken(source, &error)).map_or(releases, |release| vec![release])
}

/// A file that does not parse is reported only if its text leaves no doubt that it is ours.
fn broken(source: &Arc<Source>, error: &yaml::Error) -> Option<Release> {
    let lines = || source.text.lines().map(|line| line.trim_start_matches([' ', '-']));
    let declares =
        lines().filter_map(|line| line.strip_prefix("chart:")).any(gitops::mentions_chart)
            || manifest::is_declared_in(&source.text);
    let is_manifest = lines().any(|line| line.starts_with("apiVersion:"));
    let is_values = !is_manifest && signature::recognize_text(&source.text);
    let release = (declares || is_values).then(|| bare(source, Err(error.clone())))?;
    let is_template = error.kind == ErrorKind::Template;
    Some(Release {
        standing: if is_template { Standing::Unchecked(error.clone()) } else { Standing::Stray },
        ..release
    })
}

/// Drops what is only a Kustomize patch, and marks what a patch may change.
fn with_patches(repository: &Repository, mut releases: Vec<Release>) -> Vec<Release> {
    let is_built = |release: &Release| {
        !may_be_part(release) && release.declared_in.as_deref().and_then(Program::at).is_none()
    };
    releases.retain(|release| {
        !is_built(release)
            || !release.declared_in.iter().any(|path| repository.overlays().is_patch(path))
    });
    for release in releases.iter_mut().filter(|release| is_built(release)) {
        repository.overlays().add_patches(repository, release);
    }
    releases
}
