//! Names the files that declare Ray and that no reader has made a release of.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart_folder::CHART_FILE;
use super::gitops::local_chart;
use super::repository::{Repository, is_yaml};
use super::{Layer, Release, Standing, mentions, signature};
use crate::catalog::Chart;
use crate::failure::Failure;
use crate::files::{self, Text, Undecodable, paths};
use crate::finding::{Encoding, Origin, Source, Span};
use crate::threads;
use crate::yaml::{self, Error};

/// What a file is written in, as far as that decides what to tell its author.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Yaml,
    /// YAML, once another tool has filled it in.
    Template,
    /// Named as a sentence would.
    Other(&'static str),
}

const EXTENSIONS: [(&[&str], Language); 12] = [
    (&["yaml", "yml", "json"], Language::Yaml),
    (
        &[
            "tpl", "tmpl", "gotmpl", "tftpl", "template", "j2", "jinja", "jinja2", "envsubst",
            "erb", "in", "mustache", "liquid", "hbs", "example", "sample",
        ],
        Language::Template,
    ),
    (&["sh", "bash", "zsh", "ps1"], Language::Other("this script")),
    (&["tf", "tofu", "hcl"], Language::Other("this Terraform")),
    (&["jsonnet", "libsonnet"], Language::Other("Jsonnet")),
    (&["cue"], Language::Other("CUE")),
    (&["nix"], Language::Other("Nix")),
    (&["bicep"], Language::Other("Bicep")),
    (&["py"], Language::Other("Python")),
    (&["ts", "js"], Language::Other("JavaScript")),
    (&["mk", "Makefile", "makefile", "justfile", "Justfile"], Language::Other("this recipe")),
    (&["Tiltfile", "Jenkinsfile"], Language::Other("this pipeline")),
];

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

impl Language {
    /// `None` for a file that deploys nothing, such as a page of a manual.
    pub fn of(path: &Path) -> Option<Self> {
        let mut endings = paths::file_name(path).rsplit('.');
        let (last, before) = (endings.next()?, endings.next());
        let (_, language) = EXTENSIONS.iter().find(|(names, _)| names.contains(&last))?;
        (!matches!(before, Some("md" | "rst" | "min"))).then_some(*language)
    }
}

/// A quick test, true of every file that [`release`] names.
pub fn may_be_ours(repository: &Repository, path: &Path, text: &Text) -> bool {
    let is_values = || paths::file_name(path).contains("values");
    text.is_err()
        || mentions::may_be_in(&files::source_of(text).text)
        || is_values()
        || path.ends_with(CHART_FILE)
        || signature::names_ray(repository.relative(path))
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
    let reason = match language {
        Language::Other(_) => foreign(source, language),
        _ if !is_ours(repository, path, text) => None,
        Language::Template => {
            Some(yaml::parse_text(text).err().unwrap_or_else(|| unfilled(source)))
        }
        Language::Yaml => yaml::parse_text(text).err().or_else(|| foreign(source, language)),
    };
    Some(unchecked(path, reason?))
}

/// A YAML file that the system will not open could hold anything.
fn unopened(repository: &Repository, path: &Path, failure: Failure) -> Option<Release> {
    let name = repository.files.name(path);
    let source = Source::new(name, Some(path.to_owned()), String::new(), Encoding::default());
    let help = "let raychart read it, or add it to exclude in raychart.yaml";
    let reason = Error::syntax(failure.cause, help, Origin::Written(source.span(0..0)));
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
    Error::syntax(
        "this is a template that has not been filled in",
        "have it filled in, and give raychart the result",
        Origin::Written(source.span(0..0)),
    )
}

/// By its words and its name, since it may not parse.
fn is_ours(repository: &Repository, path: &Path, text: &Text) -> bool {
    let source = match text {
        Err(Undecodable::TooLarge(_)) => &beginning(repository, path),
        _ => files::source_of(text),
    };
    let is_values = paths::file_name(path).contains("values");
    let is_beside_chart = || {
        repository.files.is_file(&path.with_file_name(CHART_FILE))
            && !local_chart::releases(repository, paths::folder_of(path)).is_empty()
    };
    let is_nested =
        |line: &str| Chart::from_reference(line.trim_end().trim_end_matches(':')).is_some();
    let has_name = |path: &Path| signature::names_ray(path);
    [mentions::ray_object, mentions::chart, mentions::bare_operator, mentions::cluster_key]
        .iter()
        .any(|find| find(source).is_some())
        || source.text.lines().any(is_nested)
        || (signature::mentions_telltale(&source.text)
            && signature::recognize(&yaml::outline(&source.text), Path::new("")).is_some())
        || (is_values && (has_name(repository.relative(path)) || is_beside_chart()))
        || (text.is_err() && is_yaml(path) && has_name(Path::new(paths::file_name(path))))
}

fn beginning(repository: &Repository, path: &Path) -> Arc<Source> {
    let bytes = repository.files.bytes(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Source::new(String::new(), None, text, Encoding::default())
}

/// For a file that is sound, and of a kind that raychart does not follow.
fn foreign(source: &Arc<Source>, language: Language) -> Option<Error> {
    let chart = || {
        let cause = format!(
            "raychart does not follow how {} would install this chart",
            tool(source, language)
        );
        reason(
            mentions::chart(source),
            cause,
            "keep its values in a file, and list the release in raychart.yaml",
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
    object_in(source, language).or_else(chart).or_else(operator).or_else(values)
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
    Some(Error::syntax(cause, help, Origin::Written(span?)))
}

fn tool(source: &Source, language: Language) -> &'static str {
    let known = || TOOLS.iter().find(|(word, _)| source.text.contains(word));
    match language {
        Language::Other(name) => name,
        _ => known().map_or("this kind of file", |(_, name)| name),
    }
}
