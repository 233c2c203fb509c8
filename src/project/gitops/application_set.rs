//! Argo CD's ApplicationSet: an Application for each element of its generators.

use std::path::PathBuf;

use globset::Glob;

use super::{Declaration, argo, generators, local_chart, template};
use crate::files::paths;
use crate::project::chart_folder::CHART_FILE;
use crate::project::{Layer, Release, is_placeholder};
use crate::yaml::{Entry, Node};

pub(super) fn releases(file: &Declaration, set: &Node) -> Vec<Release> {
    let Some(shared) = set.find("spec.template") else { return Vec::new() };
    let mut releases = Vec::new();
    for generator in set.find_items("spec.generators") {
        let Some(kind) = generators::kind(generator) else { continue };
        let template = kind
            .node
            .get("template")
            .map_or(shared.clone(), |own| shared.merged(&what_is_set(own)));
        let Some(elements) = generators::elements(file.repository, generator) else {
            releases.extend(unchecked(file, &template, kind));
            continue;
        };
        for element in elements {
            for mut release in
                argo::releases(file, &template::filled(&template, &element.parameters))
            {
                release.inputs.extend_from_slice(&element.inputs);
                release.needs_listing |= &*kind.name != "list";
                releases.push(release);
            }
        }
    }
    if let Some(patch) = set.get("spec").and_then(|spec| spec.entry("templatePatch")) {
        for release in &mut releases {
            release.layers.push(Layer::patch("a templatePatch", &patch.origin));
        }
    }
    releases
}

/// The CRD makes a generator's template spell out fields that it does not mean to override.
fn what_is_set(node: &Node) -> Node {
    if !node.is_map() {
        return node.clone();
    }
    let entries = node
        .entries()
        .iter()
        .map(|entry| Entry { node: what_is_set(&entry.node), ..entry.clone() });
    let is_set = |entry: &Entry| !entry.node.is_empty() && entry.node.as_bool() != Some(false);
    Node::map(entries.filter(is_set).collect(), node.origin.clone())
}

/// Its inputs are the umbrellas that it may deploy, whose own values then prove no error.
fn unchecked(file: &Declaration, template: &Node, generator: &Entry) -> Option<Release> {
    let mut found = argo::releases(file, template);
    for folder in argo::sources(template).iter().flat_map(|source| may_be_charts(file, source)) {
        found.extend(local_chart::releases(file.repository, &folder));
    }
    let first = found.first()?;
    let cause = format!(
        "this ApplicationSet makes {} releases with a {} generator",
        first.kind(),
        generator.name
    );
    let help = "list them in raychart.yaml, each with its values files";
    let mut release = file.unchecked(cause, help, &generator.origin);
    release.inputs.extend(found.iter().filter_map(|release| release.own_file.clone()));
    Some(Release {
        stated_chart: first.stated_chart,
        stated_name: first.stated_name.clone(),
        ..release
    })
}

/// The folders of charts that a `path` with parameters in it can stand for.
fn may_be_charts(file: &Declaration, source: &Node) -> Vec<PathBuf> {
    let path = source.find_str("path").filter(|path| is_placeholder(path)).unwrap_or_default();
    let literal = path.split("{{").map(|part| part.rsplit("}}").next().unwrap_or(part));
    let pattern = literal.collect::<Vec<_>>().join("*");
    let Ok(glob) = Glob::new(pattern.trim_start_matches("./").trim_end_matches('/')) else {
        return Vec::new();
    };
    let glob = glob.compile_matcher();
    let charts = file.repository.listing().iter().filter(|path| path.ends_with(CHART_FILE));
    let folders = charts.map(|chart| paths::folder_of(chart));
    folders
        .filter(|folder| !path.is_empty() && glob.is_match(file.repository.relative(folder)))
        .map(PathBuf::from)
        .collect()
}
