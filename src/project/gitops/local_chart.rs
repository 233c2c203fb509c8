//! A chart in the repository: a copy of one of ours, an umbrella that depends on one, perhaps
//! through other umbrellas, or a team's own.

use std::path::Path;
use std::sync::Arc;

use crate::catalog::{Chart, Version};
use crate::files::paths;
use crate::finding::Key;
use crate::project::chart_folder::{CHART_FILE, ChartFolder, Dependency, VALUES_FILE};
use crate::project::layer::Switch;
use crate::project::mentions;
use crate::project::repository::Repository;
use crate::project::{Deployer, Layer, Nest, Recipe, Release, Standing, Stated};
use crate::yaml::{Error, Node};

/// Each with the charts' own `values.yaml` as its first layers, up to a `Layer::EndOfChart`.
pub fn releases(repository: &Repository, folder: &Path) -> Vec<Release> {
    let Some(chart) = repository.chart_folder(folder) else { return Vec::new() };
    let mut releases = of_dependencies(repository, &chart);
    releases.extend(of_copy(&chart).map(|release| with_own_files(repository, &chart, release)));
    releases.extend(of_own_templates(repository, &chart));
    if releases.is_empty() {
        releases.extend(of_namesake(repository, &chart));
    }
    for release in &mut releases {
        release.layers.push(Layer::EndOfChart);
        release.deployer = Deployer::Helm;
        release.own_file = Some(folder.join(VALUES_FILE));
        release.declared_in = Some(folder.join(CHART_FILE));
    }
    releases
}

fn of_copy(chart: &ChartFolder) -> Option<Release> {
    let upstream = chart.upstream()?;
    let is_renamed = chart.name() != upstream.name();
    let mut release = named(upstream, &chart.chart, Some(chart));
    // Under another name, the version is the team's and not KubeRay's.
    release.version.take_if(|_| is_renamed);
    Some(Release {
        is_copy: true,
        needs_listing: is_renamed || !chart.dependencies.is_empty(),
        ..release
    })
}

fn of_own_templates(repository: &Repository, chart: &Arc<ChartFolder>) -> Option<Release> {
    let values_file = chart.path.join(VALUES_FILE);
    (!chart.ray_templates().is_empty()).then(|| Release {
        recipe: Some(Recipe::Chart(Arc::clone(chart))),
        needs_listing: true,
        layers: repository.parse(&values_file).map(Layer::of_documents).unwrap_or_default(),
        inputs: [chart.all_files(repository.files), vec![values_file]].concat(),
        version: None,
        ..named(Chart::RayCluster, &chart.chart, None)
    })
}

/// It makes no Ray object, and yet its name says that it is Ray's.
fn of_namesake(repository: &Repository, chart: &ChartFolder) -> Option<Release> {
    let name = chart.chart.get("name").filter(|_| chart.dependencies.is_empty())?;
    let release = named(Chart::from_reference(name.as_str()?)?, &chart.chart, Some(chart));
    let reason = Error::new(
        "this chart has the name of one of KubeRay's, and other templates",
        "depend on KubeRay's chart instead, or add this folder to exclude in raychart.yaml",
        name.origin.clone(),
    );
    let release = with_own_files(repository, chart, release);
    Some(Release { standing: Standing::Unchecked(reason), needs_listing: true, ..release })
}

/// Whether a path, from the repository's root or from beside `user`, is a chart that deploys Ray.
pub fn is_at(repository: &Repository, user: &Path, written: &str) -> bool {
    let folders = [&repository.root, paths::folder_of(user)].map(|home| paths::join(home, written));
    folders.iter().any(|folder| !releases(repository, folder).is_empty())
}

/// For a `Chart.yaml` that depends on a packed or remote chart with Ray in its name.
pub fn unseen_dependency(repository: &Repository, path: &Path) -> Option<Error> {
    let folder = path.ends_with(CHART_FILE).then(|| paths::folder_of(path))?;
    let chart = repository.chart_folder(folder)?;
    let unseen = chart.dependencies.iter().find(|dependency| {
        dependency.folder().is_none()
            && dependency.upstream().is_none()
            && mentions::names_ray_chart(dependency.name())
    })?;
    Some(Error::new(
        format!("raychart cannot see the templates of the chart {}", unseen.name()),
        "unpack it into charts, or pipe what helm template prints to raychart check -",
        unseen.entry.get("name")?.origin.clone(),
    ))
}

fn of_dependencies(repository: &Repository, chart: &ChartFolder) -> Vec<Release> {
    let of_one = |dependency: &Dependency| match dependency.upstream() {
        Some(upstream) => vec![of_ours(chart, upstream, dependency)],
        None => of_umbrella(repository, dependency),
    };
    let releases = chart.dependencies.iter().flat_map(of_one);
    releases.map(|release| with_own_files(repository, chart, release)).collect()
}

fn of_ours(parent: &ChartFolder, upstream: Chart, dependency: &Dependency) -> Release {
    let (entry, is_renamed) = (&dependency.entry, dependency.name() != upstream.name());
    let release = named(upstream, entry, dependency.folder());
    let version = locked(&parent.lock, dependency.name(), entry.find_str("version"));
    let (key, switches) = (dependency.key().to_owned(), vec![Switch::of(entry)]);
    Release {
        is_copy: is_renamed
            || entry
                .find_str("repository")
                .is_none_or(|url| url.is_empty() || url.starts_with("file:")),
        version: version.or(release.version.clone()).filter(|_| !is_renamed),
        nest: Some(Nest { key, switches, ..Nest::default() }),
        needs_listing: is_renamed || !parent.lists[0].ends_with(CHART_FILE),
        ..release
    }
}

/// The releases of a dependency that is an umbrella itself, with its values under its name.
fn of_umbrella(repository: &Repository, dependency: &Dependency) -> Vec<Release> {
    let Some(chart) = dependency.folder() else { return Vec::new() };
    let (mut releases, key) = (of_dependencies(repository, chart), dependency.key());
    for release in &mut releases {
        for layer in &mut release.layers {
            if let Layer::Values(values) = layer {
                let mut wrapped = Node::map(Vec::new(), values.origin.clone());
                wrapped.set(&Key::default().child(key), values.clone());
                *values = wrapped;
            }
        }
        release
            .nest
            .iter_mut()
            .for_each(|nest| nest.put_within(key, Switch::of(&dependency.entry)));
        release.needs_listing = true;
    }
    releases
}

fn with_own_files(repository: &Repository, chart: &ChartFolder, mut release: Release) -> Release {
    let values_file = chart.path.join(VALUES_FILE);
    let parsed = repository.parse(&values_file);
    if let Some(nest) = &mut release.nest {
        nest.claimed = claimed(chart);
        parsed.iter().flatten().flatten().for_each(|values| nest.note_nulls(values));
    }
    // In Helm 4, only a later layer's null removes a dependency's default.
    let without_nulls = |documents: Vec<Node>| documents.iter().map(Node::without_nulls).collect();
    release.layers.extend(
        parsed.into_iter().flat_map(|parsed| Layer::of_documents(parsed.map(without_nulls))),
    );
    let own = [chart.path.join(CHART_FILE), values_file];
    for path in own.into_iter().chain(chart.lists.clone()) {
        release.inputs.extend((!release.reads(&path)).then_some(path));
    }
    release
}

/// The top-level keys that the chart's templates and dependencies read.
fn claimed(chart: &ChartFolder) -> Vec<String> {
    let reads = chart.templates.iter().flat_map(|source| source.text.split(".Values").skip(1));
    let reads = reads.map(|rest| rest.trim_start_matches(['.', ' ', '"']));
    let names = reads.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
    chart.dependencies.iter().map(Dependency::key).chain(names).map(str::to_owned).collect()
}

/// A lock file settles a range, as long as it is in step with it.
pub(super) fn locked(lock: &Node, name: &str, range: Option<&str>) -> Option<Stated> {
    let range = range.filter(|range| Version::parse(range).is_none())?;
    let entries =
        lock.find_items("dependencies").iter().filter(|entry| entry.find_str("name") == Some(name));
    entries.filter_map(|entry| Stated::of(entry.get("version"))).find(|version| {
        Version::parse(&version.text).is_some_and(|version| version.satisfies(range))
    })
}

/// `entry` has the chart's name and version, and `copy` its templates.
fn named(chart: Chart, entry: &Node, copy: Option<&ChartFolder>) -> Release {
    let copied_templates = copy.map(|copy| copy.templates.clone()).unwrap_or_default();
    Release {
        stated_chart: Some(chart),
        version: Stated::of(entry.get("version")),
        anchor: entry.get("name").and_then(|name| name.origin.span().cloned()),
        inputs: copied_templates.iter().filter_map(|source| source.path.clone()).collect(),
        copied_templates,
        ..Release::default()
    }
}
