//! A chart in the repository: an umbrella that depends on one of ours, or a copy of one.

use std::path::Path;

use crate::catalog::{Chart, Version};
use crate::project::repository::Repository;
use crate::project::{Deployer, Layer, Nest, Release, Stated};
use crate::yaml::Node;

pub const CHART_FILE: &str = "Chart.yaml";
pub const VALUES_FILE: &str = "values.yaml";

/// Each with the chart's own `values.yaml` as its first layer.
pub fn releases(repository: &Repository, folder: &Path) -> Vec<Release> {
    let [chart_file, lock_file, values_file] =
        [CHART_FILE, "Chart.lock", VALUES_FILE].map(|name| folder.join(name));
    let Some(chart) = repository.first_document(&chart_file) else { return Vec::new() };
    let (dependencies, lock) = (
        dependencies(repository, folder, &chart),
        repository.first_document(&lock_file).unwrap_or_default(),
    );
    let of_dependency = |dependency: &Node| {
        let is_copy = dependency
            .find_str("repository")
            .is_none_or(|url| url.is_empty() || url.starts_with("file:"));
        let release = named(dependency)?;
        let version = locked(&lock, dependency).or(release.version.clone());
        Some(Release {
            is_copy,
            version,
            nest: Some(nest(repository, folder, &dependencies, dependency)),
            ..release
        })
    };
    let mut releases: Vec<_> = dependencies.iter().filter_map(of_dependency).collect();
    if dependencies.is_empty() {
        releases.extend(named(&chart).map(|release| Release { is_copy: true, ..release }));
    }
    for release in &mut releases {
        // In Helm 4, only a later layer's null removes a dependency's default.
        let without_nulls =
            |documents: Vec<Node>| documents.iter().map(Node::without_nulls).collect();
        let parsed = repository.parse(&values_file).map(|parsed| parsed.map(without_nulls));
        release.layers = parsed.map(Layer::of_documents).unwrap_or_default();
        release.deployer = Deployer::Helm;
        release.inputs = vec![chart_file.clone(), lock_file.clone(), values_file.clone()];
        release.own_file = Some(values_file.clone());
        release.declared_in = Some(chart_file.clone());
    }
    releases
}

/// Those that the chart lists, and ours that merely lie in its `charts` folder.
fn dependencies(repository: &Repository, folder: &Path, chart: &Node) -> Vec<Node> {
    let listed = chart.find_items("dependencies");
    let unlisted = Chart::ALL
        .map(Chart::name)
        .into_iter()
        .filter(|&name| listed.iter().all(|entry| entry.find_str("name") != Some(name)));
    let unpacked = unlisted.filter_map(|name| {
        repository.first_document(&folder.join("charts").join(name).join(CHART_FILE))
    });
    listed.iter().cloned().chain(unpacked).collect()
}

/// The lock file settles a range, as long as it is in step with it.
fn locked(lock: &Node, dependency: &Node) -> Option<Stated> {
    let entries = lock
        .find_items("dependencies")
        .iter()
        .filter(|entry| entry.find_str("name") == dependency.find_str("name"));
    let range = dependency.find_str("version").filter(|range| Version::parse(range).is_none())?;
    entries.filter_map(|entry| Stated::of(entry.get("version"))).find(|version| {
        Version::parse(&version.text).is_some_and(|version| version.satisfies(range))
    })
}

fn named(entry: &Node) -> Option<Release> {
    let name = entry.get("name")?;
    Some(Release {
        stated_chart: Some(Chart::from_reference(name.as_str()?)?),
        version: Stated::of(entry.get("version")),
        anchor: name.origin.span().cloned(),
        ..Release::default()
    })
}

fn nest(repository: &Repository, folder: &Path, dependencies: &[Node], dependency: &Node) -> Nest {
    let key = |dependency: &Node| {
        dependency.find_str("alias").or(dependency.find_str("name")).map(str::to_owned)
    };
    let conditions = dependency.find_str("condition").unwrap_or_default().split(',');
    let mut claimed: Vec<String> = dependencies.iter().filter_map(key).collect();
    let templates = repository.files.walk(&folder.join("templates"));
    for source in templates.iter().filter_map(|path| repository.text(path)?.ok()) {
        let reads = source
            .text
            .split(".Values")
            .skip(1)
            .map(|rest| rest.trim_start_matches(['.', ' ', '"']));
        claimed.extend(
            reads
                .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next())
                .map(str::to_owned),
        );
    }
    Nest {
        key: key(dependency).unwrap_or_default(),
        conditions: conditions
            .map(|path| path.trim().to_owned())
            .filter(|path| !path.is_empty())
            .collect(),
        tags: dependency
            .find_items("tags")
            .iter()
            .filter_map(Node::as_str)
            .map(str::to_owned)
            .collect(),
        claimed,
    }
}
