//! A helmfile's releases. Lowest first: `values` in order, `secrets`, `set`, then `setString`.

use super::{Declaration, set_layer};
use crate::files::paths;
use crate::project::set::Kind;
use crate::project::{Layer, Release, Standing, Stated};
use crate::yaml::Node;

pub(super) fn releases(file: &Declaration, helmfile: &Node) -> Vec<Release> {
    let entries = helmfile.find_items("releases").iter();
    entries.flat_map(|entry| of_entry(file, helmfile, &inherited(helmfile, entry))).collect()
}

/// An entry over the templates that it inherits from.
fn inherited(helmfile: &Node, entry: &Node) -> Node {
    let parents = entry.find_items("inherit").iter().filter_map(|inherit| {
        let template = helmfile.get("templates")?.get(inherit.find_str("template")?)?;
        let excepted = |name: &str| {
            inherit.find_items("except").iter().any(|field| field.as_str() == Some(name))
        };
        let kept = template.entries().iter().filter(|field| !excepted(&field.name));
        Some(Node::map(kept.cloned().collect(), template.origin.clone()))
    });
    parents.fold(entry.clone(), |own, parent| {
        let mut merged = parent.merged(&own);
        for list in ["values", "secrets", "set", "setString"] {
            let joined = [parent.find_items(list), own.find_items(list)].concat();
            merged.set(&crate::finding::Key::of(list), Node::list(joined, own.origin.clone()));
        }
        merged
    })
}

fn of_entry(file: &Declaration, helmfile: &Node, entry: &Node) -> Vec<Release> {
    let Some(reference) = entry.get("chart") else { return Vec::new() };
    let folder = reference.as_str().map(|path| paths::join(file.folder(), path));
    let mut releases = file.charts(reference, folder.as_deref(), entry.get("version"));
    for release in &mut releases {
        release.stated_name = Stated::of(entry.get("name"));
        release.stated_namespace = Stated::of(helmfile.get("namespace").or(entry.get("namespace")));
        release.destination = entry.find_str("kubeContext").map(str::to_owned);
        if entry.get("installed").and_then(Node::as_bool) == Some(false) {
            release.standing = Standing::Off;
        }
        for name in entry.find_items("inherit").iter().filter_map(|inherit| inherit.get("template"))
        {
            let template = name.as_str().unwrap_or_default();
            if helmfile.get("templates").and_then(|templates| templates.get(template)).is_none() {
                release.layers.push(Layer::hidden(
                    format!("the template {template} of another file"),
                    &name.origin,
                ));
            }
        }
        for values in entry.find_items("values") {
            match values.as_str() {
                Some(path) => file.add_file(release, &paths::join(file.folder(), path), values),
                None => release.layers.push(Layer::of_node(values.clone())),
            }
        }
        let present = |fields: &'static [&str]| {
            fields
                .iter()
                .filter_map(|field| entry.entry(field))
                .filter(|field| !field.node.is_empty())
        };
        for field in present(&["valuesTemplate", "secrets", "setTemplate"]) {
            release.layers.push(Layer::hidden(format!("helmfile's {}", field.name), &field.origin));
        }
        add_settings(file, release, entry);
        for field in
            present(&["jsonPatches", "strategicMergePatches", "transformers", "postRenderer"])
        {
            release.layers.push(Layer::patch(format!("helmfile's {}", field.name), &field.origin));
        }
    }
    releases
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
    for (list, kind) in [("set", Kind::Typed), ("setString", Kind::Text)] {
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
