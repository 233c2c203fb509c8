//! Names the files that declare Ray and that no reader has made a release of.

use std::path::Path;
use std::sync::Arc;

use super::gitops::local_chart::{self, CHART_FILE};
use super::repository::{Repository, is_yaml};
use super::{Release, Standing, mentions, signature};
use crate::catalog::Chart;
use crate::failure::Failure;
use crate::files::{self, Text, Undecodable, paths};
use crate::finding::{Encoding, Origin, Source, Span};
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
            "erb", "in",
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
        || signature::names_ray(repository.relative(path))
}

/// A release that is not checked, if the file declares Ray.
pub fn release(repository: &Repository, path: &Path, text: &Text) -> Option<Release> {
    let language = Language::of(path)?;
    let source = files::source_of(text);
    let reason = match language {
        Language::Other(_) => foreign(source, language),
        Language::Yaml | Language::Template => {
            let parsed = yaml::parse_text(text);
            let is_ours = || is_ours(repository, path, text);
            match parsed {
                Err(error) => is_ours().then_some(error),
                Ok(_) if language == Language::Template => is_ours().then(|| unfilled(source)),
                Ok(_) => foreign(source, language),
            }
        }
    };
    Some(unchecked(path, reason?))
}

/// A YAML file that the system will not open could hold anything.
pub fn unopened(repository: &Repository, path: &Path, failure: Failure) -> Option<Release> {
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

/// For text whose keys cannot be read as they stand.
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
    [mentions::ray_object, mentions::chart, mentions::cluster_key]
        .iter()
        .any(|find| find(source).is_some())
        || source.text.lines().any(is_nested)
        || (signature::mentions_telltale(&source.text) && signature::recognize_text(&source.text))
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
    let known_tool = || TOOLS.iter().find(|(word, _)| source.text.contains(word));
    let tool = match language {
        Language::Other(name) => name,
        _ => known_tool().map_or("this kind of file", |(_, name)| name),
    };
    let reason =
        |span: Span, cause: String, help: &str| Error::syntax(cause, help, Origin::Written(span));
    if let Some(span) = mentions::ray_object(source) {
        let cause = format!("raychart does not read a Ray object out of {tool}");
        Some(reason(
            span,
            cause,
            "keep the object in a file of its own, or pipe it to raychart check -",
        ))
    } else if let Some(span) = mentions::chart(source) {
        let cause = format!("raychart does not follow how {tool} would install this chart");
        Some(reason(
            span,
            cause,
            "keep its values in a file, and list the release in raychart.yaml",
        ))
    } else if let Some(span) = mentions::bare_operator(source) {
        let cause = "this installs the operator without KubeRay's chart".into();
        Some(reason(
            span,
            cause,
            "pass its version as --operator-version, and add this file to exclude in raychart.yaml",
        ))
    } else {
        let span = mentions::cluster_key(source).filter(|_| language == Language::Yaml)?;
        let cause = "this describes a Ray cluster, and raychart cannot tell what reads it".into();
        Some(reason(
            span,
            cause,
            "list it in raychart.yaml with its chart, or pipe what it makes to raychart check -",
        ))
    }
}
