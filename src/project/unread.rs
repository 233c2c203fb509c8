//! Names the files that declare Ray and that no reader has made a release of.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart_folder::CHART_FILE;
use super::file_type::{Language, is_yaml};
use super::gitops::local_chart;
use super::repository::Repository;
use super::{Layer, Release, Standing, mentions, policy, signature};
use crate::catalog::Chart;
use crate::failure::Failure;
use crate::files::{self, Text, Undecodable, paths};
use crate::finding::{Encoding, Origin, Source, Span};
use crate::threads;
use crate::yaml::{self, Error, ErrorKind};

/// Tools that deploy from YAML, by a word that their files have.
const TOOLS: [(&str, &str); 7] = [
    ("apiVersion: skaffold/", "Skaffold's files"),
    ("chart_ref:", "Ansible's tasks"),
    ("kubernetes.core.", "Ansible's tasks"),
    ("helm.crossplane.io/", "Crossplane's releases"),
    ("helm.cattle.io/", "the HelmChart objects of k3s"),
    ("runs-on:", "a workflow's steps"),
    ("kind: Workflow", "a workflow's steps"),
];

/// A quick test, true of every file that [`release`] names.
pub fn may_be_ours(repository: &Repository, path: &Path, text: &Text) -> bool {
    let is_values = || paths::file_name(path).contains("values");
    let words = &files::source_of(text).text;
    text.is_err()
        || mentions::may_be_in(words)
        || (is_yaml(path) && (mentions::has_ray_section(words) || mentions::may_run_helm(words)))
        || is_values()
        || path.ends_with(CHART_FILE)
        || mentions::names_cluster(repository.relative(path))
}

/// A release that is not checked for each of these files that holds more than `releases` account for.
pub fn among(repository: &Repository, mut paths: Vec<&Path>, releases: &[Release]) -> Vec<Release> {
    let inputs_of = |wanted: fn(&Release) -> bool| -> HashSet<&Path> {
        let releases = releases.iter().filter(|release| wanted(release));
        releases.flat_map(|release| &release.inputs).map(PathBuf::as_path).collect()
    };
    let (read, accounted) = (inputs_of(|_| true), inputs_of(accounts_for_objects));
    paths.retain(|path| !accounted.contains(path));
    threads::flat_map(&paths, |path| match repository.files.text(path) {
        // A file that installs a chart may hold an object too.
        Ok(text) if read.contains(path) => {
            let source = text.ok().filter(|source| source.text.contains("ray.io/v1"))?;
            Some(unchecked(path, object_in(&source, Language::of(path)?)?))
        }
        Ok(text) => release(repository, path, &text),
        Err(failure) => unopened(repository, path, failure),
    })
}

/// Whether any Ray object in its files is its own, its chart's, or a patch that has been named.
fn accounts_for_objects(release: &Release) -> bool {
    release.manifest.is_some()
        || release.recipe.is_some()
        || !release.copied_templates.is_empty()
        || (release.is_unchecked() && release.declared_in.is_none())
        || release.layers.iter().any(|layer| matches!(layer, Layer::Patch(_)))
}

/// A release that is not checked, if the file declares Ray.
pub fn release(repository: &Repository, path: &Path, text: &Text) -> Option<Release> {
    let (language, source) = (Language::of(path)?, files::source_of(text));
    if let Some(reason) = local_chart::unseen_dependency(repository, path) {
        return Some(unchecked(path, reason));
    }
    let own_chart = || {
        let is_rays = |folder: &str| local_chart::is_at(repository, path, folder);
        unfollowed(source, language, mentions::chart_folder(source, is_rays))
    };
    let reason = match language {
        Language::Other(_) => foreign(source, language),
        _ if !is_ours(repository, path, text) => own_chart(),
        Language::Template => {
            Some(yaml::parse_text(text).err().unwrap_or_else(|| unfilled(source)))
        }
        Language::Yaml => {
            yaml::parse_text(text).err().or_else(|| foreign(source, language)).or_else(own_chart)
        }
    };
    Some(unchecked(path, reason?))
}

/// A quota or the like that is damaged, and so raises none of the warnings that it should.
pub fn broken_policy(repository: &Repository, path: &Path) -> Option<Release> {
    let text = repository.files.text_if_there(path)?;
    let error = yaml::parse_text(&text).err().filter(|error| error.kind != ErrorKind::Template)?;
    let mut kinds =
        files::source_of(&text).text.lines().filter_map(|line| line.strip_prefix("kind:"));
    kinds.any(|kind| policy::KINDS.contains(&kind.trim())).then(|| unchecked(path, error))
}

/// A YAML file that the system will not open could hold anything.
fn unopened(repository: &Repository, path: &Path, failure: Failure) -> Option<Release> {
    let name = repository.files.name(path);
    let source = Source::new(name, Some(path.to_owned()), String::new(), Encoding::default());
    let help = "let raychart read it, or add it to exclude in raychart.yaml";
    let reason = Error::new(failure.cause, help, Origin::Written(source.span(0..0)));
    (is_yaml(path) && repository.files.is_file(path)).then(|| unchecked(path, reason))
}

pub fn unchecked(path: &Path, reason: Error) -> Release {
    Release {
        anchor: reason.origin.span().cloned(),
        standing: Standing::Unchecked(reason),
        own_file: Some(path.to_owned()),
        inputs: vec![path.to_owned()],
        needs_listing: true,
        ..Release::default()
    }
}

fn unfilled(source: &Arc<Source>) -> Error {
    Error::new(
        "this is a template that has not been filled in",
        "have it filled in, and give raychart the result",
        Origin::Written(source.span(0..0)),
    )
}

/// By its words and its name, since it may not parse.
fn is_ours(repository: &Repository, path: &Path, text: &Text) -> bool {
    let source = match text {
        Err(Undecodable::TooLarge(_) | Undecodable::Binary(_)) => &legible_part(repository, path),
        _ => files::source_of(text),
    };
    let is_values = paths::file_name(path).contains("values");
    let is_beside_chart = || {
        repository.files.is_file(&path.with_file_name(CHART_FILE))
            && !local_chart::releases(repository, paths::folder_of(path)).is_empty()
    };
    let is_nested =
        |line: &str| line.trim_end().strip_suffix(':').and_then(Chart::from_reference).is_some();
    let relative = repository.relative(path);
    [
        mentions::ray_object,
        mentions::chart,
        mentions::bare_operator,
        mentions::remote_object,
        mentions::cluster_key,
    ]
    .iter()
    .any(|find| find(source).is_some())
        || source.text.lines().any(is_nested)
        || signature::recognize_outline(&source.text, relative).is_some()
        || (is_values && (mentions::names_cluster(relative) || is_beside_chart()))
        || (text.is_err()
            && is_yaml(path)
            && mentions::names_cluster(paths::file_name(path).as_ref()))
}

/// The words that can be made out in a file that has no text.
fn legible_part(repository: &Repository, path: &Path) -> Arc<Source> {
    let bytes = repository.files.bytes(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes).replace('\0', "");
    Source::new(String::new(), None, text, Encoding::default())
}

/// For a file that is sound, and of a kind that raychart does not follow.
fn foreign(source: &Arc<Source>, language: Language) -> Option<Error> {
    let chart = || unfollowed(source, language, mentions::chart(source));
    let remote = || {
        reason(
            mentions::remote_object(source),
            "this applies a file of Ray's from a URL, and raychart downloads nothing",
            "commit a copy, or pipe the file to raychart check -",
        )
    };
    let operator = || {
        reason(
            mentions::bare_operator(source),
            "this installs the operator without KubeRay's chart",
            "pass its version as --operator-version, and add this file to exclude in raychart.yaml",
        )
    };
    let values = || {
        reason(
            mentions::cluster_key(source).filter(|_| language == Language::Yaml),
            "this describes a Ray cluster, and raychart cannot tell what reads it",
            "list it in raychart.yaml with its chart, or pipe what it makes to raychart check -",
        )
    };
    object_in(source, language).or_else(chart).or_else(operator).or_else(remote).or_else(values)
}

fn unfollowed(source: &Source, language: Language, chart: Option<Span>) -> Option<Error> {
    let chart = chart?;
    let tool = tool(source, language);
    let cause = format!("raychart does not follow how {tool} would install this chart");
    reason(Some(chart), cause, "keep its values in a file, and list the release in raychart.yaml")
}

fn object_in(source: &Arc<Source>, language: Language) -> Option<Error> {
    let cause = format!("raychart does not read a Ray object out of {}", tool(source, language));
    reason(
        mentions::ray_object(source),
        cause,
        "keep the object in a file of its own, or pipe it to raychart check -",
    )
}

fn reason(span: Option<Span>, cause: impl Into<String>, help: &str) -> Option<Error> {
    Some(Error::new(cause, help, Origin::Written(span?)))
}

fn tool(source: &Source, language: Language) -> &'static str {
    let known = || TOOLS.iter().find(|(word, _)| source.text.contains(word));
    match language {
        Language::Other(name) => name,
        _ => known().map_or("this kind of file", |(_, name)| name),
    }
}
