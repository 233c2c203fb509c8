//! Flux's HelmRelease. Lowest first: `valuesFrom` in order, `values`, then any last `valuesFrom`
//! entries that have a `targetPath`.

use std::path::{Path, PathBuf};

use super::{Controller, Declaration, set_layer};
use crate::files::paths;
use crate::project::repository::closest;
use crate::project::set::Kind;
use crate::project::{Layer, Release, Stated};
use crate::yaml::{self, Node};

pub(super) fn releases(file: &Declaration, object: &Node) -> Vec<Release> {
    let Some(spec) = object.get("spec") else { return Vec::new() };
    let scope = Scope { file, namespace: object.find_str("metadata.namespace") };
    let mut releases = scope.charts(spec);
    let target = Stated::of(spec.get("targetNamespace"));
    for release in &mut releases {
        release.stated_name = Stated::of(spec.get("releaseName")).or_else(|| {
            let mut name = Stated::of(object.find("metadata.name"))?;
            if let Some(target) = &target {
                name.text = format!("{}-{}", target.text, name.text);
            }
            Some(name)
        });
        release.stated_namespace = (target.clone())
            .or_else(|| Stated::of(object.find("metadata.namespace")))
            .or_else(|| file.repository.overlays().namespace_of(file.path));
        release.controller = Some(Controller::of_helm_release(object));
        scope.add_values(release, spec);
        if let Some(renderers) = spec.entry("postRenderers").filter(|entry| !entry.node.is_empty())
        {
            release.layers.push(Layer::patch("a post-renderer", &renderers.origin));
        }
    }
    releases
}

/// Where a HelmRelease looks for the objects that it names.
struct Scope<'a> {
    file: &'a Declaration<'a>,
    namespace: Option<&'a str>,
}

impl Scope<'_> {
    fn charts(&self, spec: &Node) -> Vec<Release> {
        if let Some(chart) = spec.find("chart.spec") {
            return self.charts_of_template(chart);
        }
        let Some((path, source)) = spec.get("chartRef").and_then(|reference| self.find(reference))
        else {
            return Vec::new();
        };
        let mut releases = match (source.find("spec.url"), source.get("spec")) {
            (Some(url), _) => self.file.charts(url, None, revision(&source)),
            (None, Some(chart)) => self.charts_of_template(chart),
            (None, None) => Vec::new(),
        };
        for release in &mut releases {
            release.anchor =
                spec.find("chartRef.name").and_then(|name| name.origin.span().cloned());
            release.inputs.push(path.clone());
        }
        releases
    }

    fn charts_of_template(&self, chart: &Node) -> Vec<Release> {
        let Some(reference) = chart.get("chart") else { return Vec::new() };
        let root = &self.file.repository.root;
        let git = chart
            .get("sourceRef")
            .filter(|source| source.find_str("kind") == Some("GitRepository"));
        let folder = git.and(reference.as_str()).map(|path| paths::join(root, path));
        let mut releases = self.file.charts(reference, folder.as_deref(), chart.get("version"));
        for release in &mut releases {
            let is_local = release.is_copy || release.nest.is_some();
            if let Some(git) = git.filter(|_| !is_local) {
                let source = self.find(git);
                let unknown = Stated {
                    text: "the GitRepository's branch".into(),
                    origin: git.origin.clone(),
                };
                release.version =
                    Stated::of(source.as_ref().and_then(|(_, source)| revision(source)))
                        .or(Some(unknown));
                release.inputs.extend(source.map(|(path, _)| path));
            }
            for mention in chart.find_items("valuesFiles") {
                match mention.as_str().unwrap_or_default() {
                    written if is_local => {
                        self.file.add_file(release, &paths::join(root, written), mention)
                    }
                    written if paths::file_name(Path::new(written)) == "values.yaml" => {}
                    written => release
                        .layers
                        .push(Layer::hidden(format!("the remote file {written}"), &mention.origin)),
                }
            }
        }
        releases
    }

    fn add_values(&self, release: &mut Release, spec: &Node) {
        let mut targeted = Vec::new();
        for reference in spec.find_items("valuesFrom") {
            let [kind, name] =
                ["kind", "name"].map(|field| reference.find_str(field).unwrap_or_default());
            let hidden =
                |what: &str| Layer::hidden(format!("{what} {kind} {name}"), &reference.origin);
            let mut layers =
                self.referenced(release, reference).unwrap_or_else(|| vec![hidden("the")]);
            layers.extend(
                self.file
                    .repository
                    .overlays()
                    .regenerates(self.file.path, name)
                    .then(|| hidden("an overlay's version of the")),
            );
            if reference.get("targetPath").is_some() {
                targeted.extend(layers);
            } else {
                release.layers.extend(targeted.drain(..).chain(layers));
            }
        }
        release.layers.extend(spec.get("values").cloned().map(Layer::of_node));
        release.layers.extend(targeted);
    }

    fn referenced(&self, release: &mut Release, reference: &Node) -> Option<Vec<Layer>> {
        let target = reference.get("targetPath");
        let Some((path, data)) = self.data(reference) else {
            // Only the one value is out of reach.
            let name = reference.find_str("name")?;
            return target.map(|target| {
                vec![set_layer(Kind::Literal, target, target, &format!("${{{name}}}"))]
            });
        };
        release.inputs.push(path.clone());
        Some(match (target, data) {
            (None, Data::Inline(text)) => {
                Layer::of_referenced(yaml::parse_embedded(&text), &reference.origin)
            }
            (None, Data::File) => {
                Layer::of_referenced(self.file.repository.parse(&path)?, &reference.origin)
            }
            (Some(target), Data::File) => vec![self.file.set_file(release, target, &path)],
            (Some(target), Data::Inline(value)) => {
                let text = value.as_str()?;
                let unquoted = ['"', '\'']
                    .iter()
                    .find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
                let kind = match unquoted {
                    _ if reference.get("literal").and_then(Node::as_bool) == Some(true) => {
                        Kind::Literal
                    }
                    Some(_) => Kind::Text,
                    None => Kind::Typed,
                };
                vec![set_layer(
                    kind,
                    target,
                    &value,
                    unquoted.filter(|_| kind == Kind::Text).unwrap_or(text),
                )]
            }
        })
    }

    /// A key of a ConfigMap that is written out in the repository, or that Kustomize generates.
    fn data(&self, reference: &Node) -> Option<(PathBuf, Data)> {
        let name = reference
            .find_str("name")
            .filter(|_| reference.find_str("kind") == Some("ConfigMap"))?;
        let key = reference.find_str("valuesKey").unwrap_or("values.yaml");
        let written = self
            .find(reference)
            .and_then(|(path, map)| Some((path, Data::Inline(map.get("data")?.get(key)?.clone()))));
        written.or_else(|| {
            let generated =
                self.file.repository.overlays().generated_file(self.file.path, name, key)?;
            Some((generated, Data::File))
        })
    }

    fn find(&self, reference: &Node) -> Option<(PathBuf, Node)> {
        let namespace = reference.find_str("namespace").or(self.namespace);
        let is_it = |object: &Node| {
            let own = object.find_str("metadata.namespace");
            object.find_str("kind") == reference.find_str("kind")
                && object.find_str("metadata.name") == reference.find_str("name")
                && (own.is_none() || namespace.is_none() || own == namespace)
        };
        if let Some(beside) = self.file.documents.iter().find(|object| is_it(object)) {
            return Some((self.file.path.to_owned(), beside.clone()));
        }
        let elsewhere = self.file.repository.referable().iter().filter(|(_, object)| is_it(object));
        closest(self.file.path, elsewhere.cloned())
    }
}

enum Data {
    Inline(Node),
    File,
}

fn revision(source: &Node) -> Option<&Node> {
    let reference = source.find("spec.ref")?;
    ["commit", "name", "semver", "tag", "branch"].iter().find_map(|field| reference.get(field))
}
