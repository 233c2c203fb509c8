//! A chart in the repository: an umbrella that depends on one of ours, or a copy of one.

use std::path::Path;

use crate::catalog::Chart;
use crate::project::repository::Repository;
use crate::project::{Deployer, Layer, Nest, Release, Stated};
use crate::yaml::Node;

pub const CHART_FILE: &str = "Chart.yaml";
pub const VALUES_FILE: &str = "values.yaml";

/// Each with the chart's own `values.yaml` as its first layer.
pub fn releases(repository: &Repository, folder: &Path) -> Vec<Release> {
    let (chart_file, values_file) = (folder.join(CHART_FILE), folder.join(VALUES_FILE));
    let Some(chart) = repository.first_document(&chart_file) else { return Vec::new() };
    let dependencies = chart.find_items("dependencies");
    let mut releases: Vec<_> = dependencies
        .iter()
        .filter_map(|dependency| {
            let is_copy = dependency
                .find_str("repository")
                .is_none_or(|url| url.is_empty() || url.starts_with("file:"));
            let release = named(dependency)?;
            Some(Release {
                is_copy,
                nest: Some(nest(repository, folder, dependencies, dependency)),
                ..release
            })
        })
        .collect();
    if releases.is_empty() && chart.get("dependencies").is_none() {
        releases.extend(named(&chart).map(|release| Release { is_copy: true, ..release }));
    }
    for release in &mut releases {
        release.deployer = Deployer::Helm;
        release.layers =
            repository.parse(&values_file).map(Layer::of_documents).unwrap_or_default();
        release.inputs = vec![chart_file.clone(), values_file.clone()];
        release.declared_in = Some(chart_file.clone());
    }
    releases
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
