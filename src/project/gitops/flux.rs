//! Flux's HelmRelease. Lowest first: `valuesFrom` in order, `values`, then the `valuesFrom` entries
//! whose `targetPath` leads into `values`.

use std::path::Path;

use super::flux_scope::{Data, FluxScope};
use super::{Controller, Declaration, set_layer, yaml_1_2};
use crate::digest;
use crate::files::paths;
use crate::finding::Key;
use crate::kube::names;
use crate::project::mentions::names_ray;
use crate::project::set::SetFlag;
use crate::project::{Layer, Release, Stated, fold, is_placeholder};
use crate::yaml::{self, Node};

pub(super) fn releases(file: &Declaration, object: &Node) -> Vec<Release> {
    let Some(spec) = object.get("spec") else { return Vec::new() };
    let scope = FluxScope { file, object };
    let mut releases = match (spec.find("chart.spec"), spec.get("chartRef")) {
        (Some(template), _) => of_template(&scope, template),
        (None, Some(reference)) => of_reference(&scope, reference),
        (None, None) => Vec::new(),
    };
    let target = Stated::of(spec.get("targetNamespace"));
    for release in releases.iter_mut().filter(|release| !release.is_unchecked()) {
        let in_target = |name: Stated| match &target {
            Some(target) => Stated { text: format!("{}-{}", target.text, name.text), ..name },
            None => name,
        };
        let [given, own] = [spec.get("releaseName"), object.find("metadata.name")].map(Stated::of);
        let built = own.clone().map(|name| file.repository.overlays().renamed(file.path, name));
        release.name_in_id = given.clone().or(own.map(in_target)).map(|name| name.text);
        release.stated_name = given.or(built.map(in_target));
        release.stated_name.iter_mut().for_each(|name| shorten(&mut name.text));
        release.stated_namespace = target.clone().or_else(|| scope.namespace_of(file.path, object));
        release.controller = Some(Controller::of_helm_release(object));
        add_values(&scope, release, spec);
        if let Some(renderers) = spec.entry("postRenderers").filter(|entry| !entry.node.is_empty())
        {
            release.layers.push(Layer::patch("a post-renderer", &renderers.origin));
        }
    }
    releases
}

/// Flux makes a name that is too long for Helm fit, and keeps it apart from others by a hash.
fn shorten(name: &mut String) {
    if name.len() > 53 && !is_placeholder(name) {
        *name = format!("{}-{}", names::cut(name, 40), digest::hex(name, 6));
    }
}

/// Each cluster may have its own copy of the object. Those that differ give a release each.
fn of_reference(scope: &FluxScope, reference: &Node) -> Vec<Release> {
    let sources = scope.find_all(reference);
    let Some(name) = reference.get("name") else { return Vec::new() };
    let mut names = [name.as_str(), scope.object.find_str("metadata.name")].into_iter().flatten();
    if sources.is_empty() && names.any(names_ray) {
        let cause = "the object that names this release's chart is not in the repository";
        let help = "commit it, or list the release in raychart.yaml";
        return vec![scope.file.unchecked(cause, help, &name.origin)];
    }
    let mut releases: Vec<Release> = Vec::new();
    for (path, source) in &sources {
        let found = match (source.find("spec.url"), source.get("spec")) {
            (Some(url), _) => scope.file.charts(url, None, revision(source)),
            (None, Some(template)) => of_template(scope, template),
            (None, None) => Vec::new(),
        };
        for mut release in found {
            release.anchor = name.origin.span().cloned();
            release.needs_listing |= sources.len() > 1;
            release.inputs.push(path.clone());
            let chart = |release: &Release| {
                (
                    release.stated_chart,
                    release.version.clone().map(|version| version.text),
                    release.nest.as_ref().map(|nest| nest.path()),
                )
            };
            match releases.iter_mut().find(|other| chart(other) == chart(&release)) {
                Some(same) => same.inputs.push(path.clone()),
                None => releases.push(release),
            }
        }
    }
    releases
}

fn of_template(scope: &FluxScope, template: &Node) -> Vec<Release> {
    let Some(reference) = template.get("chart") else { return Vec::new() };
    let git =
        template.get("sourceRef").filter(|source| source.find_str("kind") == Some("GitRepository"));
    let folder =
        git.and(reference.as_str()).map(|path| paths::join(&scope.file.repository.root, path));
    let mut releases = scope.file.charts(reference, folder.as_deref(), template.get("version"));
    if releases.is_empty() {
        return scope.file.if_rays(reference, folder.as_deref());
    }
    for release in &mut releases {
        if release.own_file.is_some() {
            replace_defaults(scope.file, release, template);
            continue;
        }
        if let Some(git) = git {
            let source = scope.find(git);
            let unknown =
                Stated { text: "the GitRepository's branch".into(), origin: git.origin.clone() };
            release.version = Stated::of(source.as_ref().and_then(|(_, source)| revision(source)))
                .or(Some(unknown));
            release.inputs.extend(source.map(|(path, _)| path));
        }
        for mention in template.find_items("valuesFiles") {
            let written = mention.as_str().unwrap_or_default();
            if paths::file_name(Path::new(written)) != "values.yaml" {
                release
                    .layers
                    .push(Layer::hidden(format!("the remote file {written}"), &mention.origin));
            }
        }
    }
    releases
}

/// `valuesFiles` take the place of a local chart's `values.yaml`.
fn replace_defaults(file: &Declaration, release: &mut Release, template: &Node) {
    let mentions = template.find_items("valuesFiles");
    if mentions.is_empty() {
        return;
    }
    release.layers.retain(|layer| match layer {
        Layer::Values(Node { origin, .. }) | Layer::Unreadable(yaml::Error { origin, .. }) => {
            origin.span().is_none_or(|span| span.source.path != release.own_file)
        }
        _ => !matches!(layer, Layer::EndOfChart),
    });
    let may_be_missing =
        template.get("ignoreMissingValuesFiles").and_then(Node::as_bool) == Some(true);
    for mention in mentions {
        let path = paths::join(&file.repository.root, mention.as_str().unwrap_or_default());
        if !may_be_missing || file.repository.files.is_file(&path) {
            file.add_file(release, &path, mention);
        }
    }
    release.layers.push(Layer::EndOfChart);
}

fn add_values(scope: &FluxScope, release: &mut Release, spec: &Node) {
    // Flux builds every file with Kustomize.
    let inline = spec.get("values").map(yaml_1_2);
    let (mut below, mut above) = (Vec::new(), Vec::new());
    for reference in spec.find_items("valuesFrom") {
        let [kind, name] =
            ["kind", "name"].map(|field| reference.find_str(field).unwrap_or_default());
        let hidden = |what: &str| Layer::hidden(format!("{what} {kind} {name}"), &reference.origin);
        let mut layers =
            referenced(scope, release, reference).unwrap_or_else(|| vec![hidden("the")]);
        layers.extend(scope.is_overlaid(reference).then(|| hidden("an overlay's version of the")));
        let target = layers.iter().find_map(|layer| match layer {
            Layer::Set(assignments) => assignments.first(),
            _ => None,
        });
        let leads_into_inline = target
            .zip(inline.as_ref())
            .is_some_and(|(target, inline)| holds(inline, &target.key, &below));
        if leads_into_inline { &mut above } else { &mut below }.extend(layers);
    }
    release.layers.extend(below.into_iter().chain(inline.map(Layer::of_node)).chain(above));
}

/// Whether a `targetPath` overrides `values`, or is written into them. Flux merges those last, so
/// it then beats later entries too.
fn holds(inline: &Node, target: &Key, earlier: &[Layer]) -> bool {
    let earlier = fold(earlier);
    let mut parents = std::iter::successors(Some(target.clone()), |key| {
        Some(key.parent()).filter(|_| !key.is_root())
    });
    inline.at(target).is_some()
        || parents.any(|key| {
            inline.at(&key).is_some_and(|own| {
                own.is_list() || (own.is_map() && !earlier.at(&key).is_some_and(Node::is_map))
            })
        })
}

fn referenced(scope: &FluxScope, release: &mut Release, reference: &Node) -> Option<Vec<Layer>> {
    let target = reference.get("targetPath");
    let Some((path, data)) = scope.data(reference) else {
        // Only the one value is out of reach.
        let name = reference.find_str("name")?;
        return target.map(|target| {
            vec![set_layer(SetFlag::Literal, target, target, &format!("${{{name}}}"))]
        });
    };
    release.inputs.push(path.clone());
    Some(match (target, data) {
        (None, Data::Inline(text)) => {
            Layer::of_referenced(yaml::parse_embedded(&text), &reference.origin)
        }
        (None, Data::File) => {
            Layer::of_referenced(scope.file.repository.parse(&path)?, &reference.origin)
        }
        (Some(target), Data::File) => vec![scope.file.set_file(release, target, &path)],
        (Some(target), Data::Inline(value)) => {
            let text = value.as_str()?;
            let unquoted =
                ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
            let kind = match unquoted {
                _ if reference.get("literal").and_then(Node::as_bool) == Some(true) => {
                    SetFlag::Literal
                }
                Some(_) => SetFlag::Text,
                None => SetFlag::Typed,
            };
            vec![set_layer(
                kind,
                target,
                &value,
                unquoted.filter(|_| kind == SetFlag::Text).unwrap_or(text),
            )]
        }
    })
}

fn revision(source: &Node) -> Option<&Node> {
    let reference = source.find("spec.ref")?;
    ["commit", "name", "semver", "tag", "branch"].iter().find_map(|field| reference.get(field))
}
