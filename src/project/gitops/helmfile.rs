//! A helmfile's releases. Lowest first: `values` in order, `secrets`, `set`, then `setString`.

use std::path::PathBuf;

use super::helmfile_state::HelmfileState;
use super::{Declaration, local_chart, set_layer, template, yaml_1_2};
use crate::files::paths;
use crate::finding::Key;
use crate::project::mentions::names_ray;
use crate::project::set::SetFlag;
use crate::project::{Layer, Release, Standing, Stated};
use crate::yaml::Node;

pub(super) fn releases(file: &Declaration, helmfile: &Node) -> Vec<Release> {
    let state = HelmfileState::of(file);
    helmfile.find_items("releases").iter().flat_map(|entry| of_entry(file, &state, entry)).collect()
}

fn of_entry(file: &Declaration, state: &HelmfileState, written: &Node) -> Vec<Release> {
    let (entry, missing) = state.inherited(written);
    let entry = &with_own_fields(entry, state);
    let Some(reference) = entry.get("chart") else {
        let template = missing.first().filter(|name| {
            [entry.find_str("name"), name.as_str()].into_iter().flatten().any(names_ray)
        });
        let (cause, help) = (
            "its chart is in a template that raychart cannot read",
            "name the chart in the release",
        );
        return template
            .map(|name| file.unchecked(cause, help, &name.origin))
            .into_iter()
            .collect();
    };
    let folder = reference.as_str().map(|path| paths::join(file.folder(), path));
    let mut releases = file.charts(reference, folder.as_deref(), entry.get("version"));
    if releases.is_empty() {
        return file.if_rays(reference, folder.as_deref());
    }
    for release in &mut releases {
        release.name_in_id = written.find_str("name").map(str::to_owned);
        release.stated_name = Stated::of(entry.get("name"));
        release.stated_namespace =
            Stated::of(state.setting("namespace").or(entry.get("namespace")));
        release.destination = entry.find_str("kubeContext").map(str::to_owned);
        release.inputs.extend_from_slice(&state.bases);
        // A chart that only a base names gets no snapshot unlisted.
        release.needs_listing |= reference
            .origin
            .span()
            .is_some_and(|span| span.source.path.as_deref() != Some(file.path));
        if release.own_file.is_none() {
            settle_version(file, state, release);
        }
        if entry.get("installed").and_then(Node::as_bool) == Some(false)
            || entry.find_str("condition").is_some_and(|condition| state.switches_off(condition))
        {
            release.standing = Standing::Off;
        }
        for name in &missing {
            let what =
                format!("the template {} of another file", name.as_str().unwrap_or_default());
            release.layers.push(Layer::hidden(what, &name.origin));
        }
        for values in entry.find_items("values") {
            match values.as_str() {
                Some(path) => file.add_file(release, &paths::join(file.folder(), path), values),
                None => release.layers.push(Layer::of_node(yaml_1_2(values))),
            }
        }
        let present = |fields: &'static [&str]| {
            fields
                .iter()
                .filter_map(|field| entry.entry(field))
                .filter(|field| !field.node.is_empty())
        };
        for field in present(&["valuesTemplate", "secrets", "setTemplate", "env"]) {
            release.layers.push(Layer::hidden(format!("helmfile's {}", field.name), &field.origin));
        }
        add_settings(file, release, entry);
        for field in
            present(&["jsonPatches", "strategicMergePatches", "transformers", "postRenderer"])
        {
            release.layers.push(Layer::patch(format!("helmfile's {}", field.name), &field.origin));
        }
        let renderer = state.setting("helmDefaults.postRenderer");
        release
            .layers
            .extend(renderer.map(|node| Layer::patch("helmfile's postRenderer", &node.origin)));
    }
    releases
}

/// Fills in `{{ .Release.Name }}` and the like, where helmfile does.
fn with_own_fields(mut entry: Node, state: &HelmfileState) -> Node {
    const PARAMETERS: [(&str, &str); 5] = [
        ("name", "Name"),
        ("namespace", "Namespace"),
        ("chart", "Chart"),
        ("version", "Version"),
        ("labels", "Labels"),
    ];
    // A file that is a template itself guards these from its first pass.
    let unguarded = |node: &Node| {
        let text = node.as_str().filter(|text| text.contains("{{`"))?;
        Some(Node::text(text.replace("{{`", "").replace("`}}", ""), node.origin.clone()))
    };
    // One field can use another, so each is tried as often as there are fields.
    for _ in PARAMETERS {
        let mut parameters = Node::default();
        for (field, name) in PARAMETERS {
            let shared = state.setting("namespace").filter(|_| field == "namespace");
            parameters.set(
                &Key::of("Release").child(name),
                shared.or(entry.get(field)).cloned().unwrap_or_default(),
            );
        }
        let filled = |node: &Node| {
            let node = unguarded(node).unwrap_or(node.clone());
            let text = template::filled(&node, &parameters)
                .as_str()
                .filter(|_| node.as_str().is_some_and(|text| text.contains("{{")))?
                .to_owned();
            Some(Node::text(text, node.origin))
        };
        let fields = PARAMETERS.iter().map(|(field, _)| Key::of(field));
        let paths =
            (0..entry.find_items("values").len()).map(|index| Key::of("values").item(index));
        for key in fields.chain(paths) {
            if let Some(node) = entry.at(&key).and_then(filled) {
                entry.set(&key, node);
            }
        }
    }
    entry
}

fn settle_version(file: &Declaration, state: &HelmfileState, release: &mut Release) {
    let beside = || {
        let name = paths::file_name(file.path).trim_end_matches(".gotmpl");
        PathBuf::from(name).with_extension("lock")
    };
    let named = state.setting("lockFilePath").and_then(Node::as_str).map(PathBuf::from);
    let path = paths::join(file.folder(), named.unwrap_or_else(beside));
    let Some(lock) = file.repository.first_document(&path) else { return };
    let range = release.version.as_ref().map_or("*", |version| &version.text);
    release.version =
        local_chart::locked(&lock, release.kind(), Some(range)).or(release.version.take());
    release.inputs.push(path);
}

fn add_settings(file: &Declaration, release: &mut Release, entry: &Node) {
    let escaped = |node: &Node| {
        node.as_str()
            .unwrap_or_default()
            .replace(',', "\\,")
            .replace('{', "\\{")
            .replace('}', "\\}")
    };
    let mut files = Vec::new();
    for (list, kind) in [("set", SetFlag::Typed), ("setString", SetFlag::Text)] {
        for setting in entry.find_items(list) {
            let Some(name) = setting.get("name") else { continue };
            if let Some(value) = setting.get("value").filter(|value| !value.is_empty()) {
                release.layers.push(set_layer(kind, name, value, &escaped(value)));
            } else if let Some(path) = setting.find_str("file") {
                files.push(file.set_file(release, name, &paths::join(file.folder(), path)));
            } else if let Some(values) = setting.get("values").filter(|values| !values.is_empty()) {
                let items: Vec<_> = values.items().iter().map(escaped).collect();
                release.layers.push(set_layer(
                    kind,
                    name,
                    values,
                    &format!("{{{}}}", items.join(",")),
                ));
            }
        }
    }
    release.layers.extend(files);
}
