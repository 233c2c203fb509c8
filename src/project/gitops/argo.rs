//! Argo CD's Application. Lowest first: `valueFiles`, then `valuesObject` or else `values`, then
//! `parameters` and `fileParameters`.

use std::path::{Path, PathBuf};

use super::{Controller, Declaration, ReferencedFile, set_layer, yaml_1_2};
use crate::files::paths;
use crate::project::set::SetFlag;
use crate::project::{Layer, Release, Stated, is_placeholder};
use crate::yaml::{self, Node};

pub(super) fn releases(file: &Declaration, application: &Node) -> Vec<Release> {
    sources(application).iter().flat_map(|source| of_source(file, application, source)).collect()
}

/// `sources` replaces `source`.
pub(super) fn sources(application: &Node) -> &[Node] {
    match application.find_items("spec.sources") {
        [] => application.find("spec.source").map_or(&[], std::slice::from_ref),
        several => several,
    }
}

fn of_source(file: &Declaration, application: &Node, source: &Node) -> Vec<Release> {
    let artifact = source
        .get("repoURL")
        .filter(|url| url.as_str().is_some_and(|url| url.starts_with("oci://")));
    let Some(reference) = source.get("chart").or(artifact).or(source.get("path")) else {
        return Vec::new();
    };
    let is_upstream = source.find_str("repoURL").is_some_and(|url| url.contains("ray-project/"));
    let path = source
        .find_str("path")
        .filter(|_| !is_upstream && artifact.is_none() && source.get("chart").is_none());
    let folder = path.map(|path| paths::join(&file.repository.root, path));
    let folder = folder.filter(|folder| file.repository.files.is_folder(folder));
    let is_chart = |folder: &PathBuf| file.repository.files.is_file(&folder.join("Chart.yaml"));
    if folder.as_ref().is_some_and(|folder| !is_chart(folder))
        || (path.is_some() && folder.is_none() && source.get("helm").is_none())
    {
        // A folder of manifests that happens to have a chart's name.
        return Vec::new();
    }
    let head = Node::text("HEAD", reference.origin.clone());
    let revision = source.get("targetRevision").unwrap_or(&head);
    let mut releases = file.charts(reference, folder.as_deref(), Some(revision));
    if releases.is_empty() {
        return file.if_rays(reference, folder.as_deref());
    }
    let helm = source.get("helm").cloned().unwrap_or_default();
    for release in &mut releases {
        let written_name =
            Stated::of(helm.get("releaseName")).or(Stated::of(application.find("metadata.name")));
        release.name_in_id = written_name.map(|name| name.text);
        release.stated_name = Stated::of(helm.get("releaseName")).or_else(|| {
            let name = Stated::of(application.find("metadata.name"))?;
            // An ApplicationSet's template is no object of Kustomize's.
            let is_object = application.get("kind").is_some();
            Some(if is_object { file.repository.overlays().renamed(file.path, name) } else { name })
        });
        release.stated_namespace = Stated::of(helm.get("namespace"))
            .or_else(|| Stated::of(application.find("spec.destination.namespace")));
        release.destination = destination(application);
        release.controller = Some(Controller::of_application(application, &helm));
        add_value_files(file, release, application, &helm, folder.as_deref());
        add_inline_values(file, release, &helm);
        add_parameters(file, release, &helm, folder.as_deref());
        let overrides = [
            ".argocd-source.yaml".to_owned(),
            format!(
                ".argocd-source-{}.yaml",
                application.find_str("metadata.name").unwrap_or_default()
            ),
        ];
        for name in overrides.iter().filter(|name| {
            folder.iter().any(|folder| file.repository.files.is_file(&folder.join(name)))
        }) {
            release
                .layers
                .push(Layer::hidden(format!("the parameters in {name}"), &reference.origin));
        }
        if let Some(plugin) = source.entry("plugin") {
            release.layers.push(Layer::patch("an Argo CD plugin", &plugin.origin));
        }
    }
    releases
}

pub(super) fn destination(application: &Node) -> Option<String> {
    let named = ["spec.destination.server", "spec.destination.name"]
        .iter()
        .find_map(|path| application.find_str(path))?;
    Some(if named.contains("kubernetes.default.svc") { "in-cluster" } else { named }.to_owned())
}

/// Where a path leads, unless that is into a remote chart or to a URL.
fn locate(file: &Declaration, written: &str, chart_folder: Option<&Path>) -> Option<PathBuf> {
    let root = &file.repository.root;
    match written.split_once('/') {
        _ if written.contains("://") => None,
        Some((reference, path)) if reference.starts_with('$') => Some(paths::join(root, path)),
        Some(("", path)) => chart_folder.map(|_| paths::join(root, path)),
        _ => chart_folder.map(|folder| paths::join(folder, written)),
    }
}

fn add_value_files(
    file: &Declaration,
    release: &mut Release,
    application: &Node,
    helm: &Node,
    chart_folder: Option<&Path>,
) {
    let may_be_missing = helm.get("ignoreMissingValueFiles").and_then(Node::as_bool) == Some(true);
    for mention in helm.find_items("valueFiles") {
        let written = mention.as_str().unwrap_or_default();
        let (first_layer, first_input) = (release.layers.len(), release.inputs.len());
        match locate(file, written, chart_folder) {
            _ if written.contains(['*', '?', '[']) || is_placeholder(written) => {
                release.layers.push(Layer::hidden(
                    format!("the files that {written} stands for"),
                    &mention.origin,
                ));
            }
            Some(path) if may_be_missing && !file.repository.files.is_file(&path) => {
                release.inputs.push(path)
            }
            Some(path) => file.add_file(release, &path, mention),
            None if written.trim_start_matches("./") == "values.yaml" => {}
            None => release
                .layers
                .push(Layer::hidden(format!("the remote file {written}"), &mention.origin)),
        }
        if let Some(path) = release.inputs.get(first_input).cloned()
            && let Some(revision) = revision_of(application, written)
            && let Some(controller) = &mut release.controller
        {
            let (mention, layers) = (mention.origin.clone(), first_layer..release.layers.len());
            controller.referenced.push(ReferencedFile { revision, path, mention, layers });
        }
    }
}

/// The revision of the source that a `$ref/PATH` names.
fn revision_of(application: &Node, written: &str) -> Option<Stated> {
    let (name, _) = written.strip_prefix('$')?.split_once('/')?;
    let source = sources(application).iter().find(|source| source.find_str("ref") == Some(name))?;
    let head = Stated { text: "HEAD".into(), origin: source.origin.clone() };
    Some(Stated::of(source.get("targetRevision")).unwrap_or(head))
}

fn add_inline_values(file: &Declaration, release: &mut Release, helm: &Node) {
    match (helm.get("valuesObject"), helm.get("values")) {
        (Some(object), _) if file.repository.overlays().listed_in(file.path).is_some() => {
            release.layers.push(Layer::of_node(yaml_1_2(object)))
        }
        (Some(object), _) => release.layers.push(Layer::of_node(object.clone())),
        (None, Some(text)) => {
            release.layers.extend(Layer::of_referenced(yaml::parse_embedded(text), &text.origin))
        }
        (None, None) => {}
    }
}

fn add_parameters(
    file: &Declaration,
    release: &mut Release,
    helm: &Node,
    chart_folder: Option<&Path>,
) {
    let mut parameters = Vec::new();
    for parameter in helm.find_items("parameters") {
        let Some(name) = parameter.get("name") else { continue };
        let value = parameter.get("value").cloned().unwrap_or(Node::text("", name.origin.clone()));
        let is_text = parameter.get("forceString").and_then(Node::as_bool) == Some(true);
        let kind = if is_text { SetFlag::Text } else { SetFlag::Typed };
        parameters.push((
            kind,
            set_layer(kind, name, &value, &escape(value.as_str().unwrap_or_default())),
        ));
    }
    parameters.sort_by_key(|&(kind, _)| kind);
    release.layers.extend(parameters.into_iter().map(|(_, layer)| layer));
    for parameter in helm.find_items("fileParameters") {
        let (Some(name), Some(written)) = (parameter.get("name"), parameter.find_str("path"))
        else {
            continue;
        };
        let layer = match locate(file, written, chart_folder) {
            Some(path) => file.set_file(release, name, &path),
            None => Layer::hidden(format!("the remote file {written}"), &name.origin),
        };
        release.layers.push(layer);
    }
}

/// Argo CD escapes commas, except in a `{list}`.
fn escape(value: &str) -> String {
    if value.starts_with("{{") {
        format!("\\{}", value.replace(',', "\\,"))
    } else if value.starts_with('{') && value.ends_with('}') {
        value.to_owned()
    } else {
        value.replace("\\,", ",").replace(',', "\\,")
    }
}
