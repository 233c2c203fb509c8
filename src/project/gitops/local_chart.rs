//! A chart in the repository: an umbrella that depends on one of ours, perhaps through other
//! umbrellas, or a copy of one.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use crate::catalog::{Chart, Version};
use crate::files::paths;
use crate::finding::Key;
use crate::project::layer::Switch;
use crate::project::repository::Repository;
use crate::project::{Deployer, Layer, Nest, Release, Stated};
use crate::yaml::Node;

pub const CHART_FILE: &str = "Chart.yaml";
pub const VALUES_FILE: &str = "values.yaml";

/// So that charts that depend on each other come to an end.
const MOST_CHARTS: usize = 256;

/// Each with the charts' own `values.yaml` as its first layers, up to a `Layer::EndOfChart`.
pub fn releases(repository: &Repository, folder: &Path) -> Vec<Release> {
    let Some(chart) = LocalChart::open(repository, folder) else { return Vec::new() };
    let mut releases = chart.of_dependencies(&Cell::new(MOST_CHARTS));
    if chart.dependencies.is_empty() {
        let copy = named(&chart.metadata).map(|release| Release { is_copy: true, ..release });
        releases.extend(copy.map(|release| chart.with_own_files(release)));
    }
    for release in &mut releases {
        release.layers.push(Layer::EndOfChart);
        release.deployer = Deployer::Helm;
        release.own_file = Some(folder.join(VALUES_FILE));
        release.declared_in = Some(folder.join(CHART_FILE));
    }
    releases
}

struct LocalChart<'a> {
    repository: &'a Repository<'a>,
    folder: PathBuf,
    metadata: Node,
    /// The file that lists the dependencies, and the one that locks them.
    lists: [PathBuf; 2],
    dependencies: Vec<Dependency>,
}

struct Dependency {
    /// Its entry in the list, or its own `Chart.yaml` if it merely lies in the `charts` folder.
    entry: Node,
    folder: Option<PathBuf>,
}

impl<'a> LocalChart<'a> {
    fn open(repository: &'a Repository, folder: &Path) -> Option<Self> {
        let metadata = repository.first_document(&folder.join(CHART_FILE))?;
        let requirements = repository.first_document(&folder.join("requirements.yaml"));
        let lists = match requirements {
            Some(_) => ["requirements.yaml", "requirements.lock"],
            None => [CHART_FILE, "Chart.lock"],
        };
        let listed = requirements.as_ref().unwrap_or(&metadata).find_items("dependencies");
        Some(Self {
            repository,
            folder: folder.to_owned(),
            lists: lists.map(|name| folder.join(name)),
            dependencies: dependencies(repository, folder, listed),
            metadata,
        })
    }

    fn of_dependencies(&self, budget: &Cell<usize>) -> Vec<Release> {
        let of_one = |dependency: &Dependency| match named(&dependency.entry) {
            Some(release) => vec![self.of_ours(release, dependency)],
            None => self.of_umbrella(dependency, budget).unwrap_or_default(),
        };
        let releases = self.dependencies.iter().flat_map(of_one);
        releases.map(|release| self.with_own_files(release)).collect()
    }

    fn of_ours(&self, release: Release, dependency: &Dependency) -> Release {
        let entry = &dependency.entry;
        let lock = self.repository.first_document(&self.lists[1]).unwrap_or_default();
        let name = entry.find_str("name").unwrap_or_default();
        let nest =
            Nest { key: dependency.key(), switches: vec![dependency.switch()], ..Nest::default() };
        Release {
            is_copy: entry
                .find_str("repository")
                .is_none_or(|url| url.is_empty() || url.starts_with("file:")),
            version: locked(&lock, name, entry.find_str("version")).or(release.version.clone()),
            nest: Some(nest),
            needs_listing: !self.lists[0].ends_with(CHART_FILE),
            ..release
        }
    }

    /// The releases of a dependency that is an umbrella itself, with its values under its name.
    fn of_umbrella(&self, dependency: &Dependency, budget: &Cell<usize>) -> Option<Vec<Release>> {
        budget.set(budget.get().checked_sub(1)?);
        let folder =
            dependency.folder.as_ref().filter(|folder| !self.folder.starts_with(folder))?;
        let mut releases = Self::open(self.repository, folder)?.of_dependencies(budget);
        let key = dependency.key();
        for release in &mut releases {
            for layer in &mut release.layers {
                if let Layer::Values(values) = layer {
                    let mut wrapped = Node::map(Vec::new(), values.origin.clone());
                    wrapped.set(&Key::default().child(&key), values.clone());
                    *values = wrapped;
                }
            }
            release.nest.iter_mut().for_each(|nest| nest.put_within(&key, dependency.switch()));
            release.needs_listing = true;
        }
        Some(releases)
    }

    fn with_own_files(&self, mut release: Release) -> Release {
        let values_file = self.folder.join(VALUES_FILE);
        let parsed = self.repository.parse(&values_file);
        if let Some(nest) = &mut release.nest {
            nest.claimed = self.claimed();
            parsed.iter().flatten().flatten().for_each(|values| nest.note_nulls(values));
        }
        // In Helm 4, only a later layer's null removes a dependency's default.
        let without_nulls =
            |documents: Vec<Node>| documents.iter().map(Node::without_nulls).collect();
        release.layers.extend(
            parsed.into_iter().flat_map(|parsed| Layer::of_documents(parsed.map(without_nulls))),
        );
        let own = [self.folder.join(CHART_FILE), values_file];
        for path in own.into_iter().chain(self.lists.clone()) {
            release.inputs.extend((!release.reads(&path)).then_some(path));
        }
        release
    }

    /// The top-level keys that the chart's templates and dependencies read.
    fn claimed(&self) -> Vec<String> {
        let mut claimed: Vec<String> = self.dependencies.iter().map(Dependency::key).collect();
        let templates = self.repository.files.walk(&self.folder.join("templates"));
        for source in templates.iter().filter_map(|path| self.repository.text(path)?.ok()) {
            let reads = source
                .text
                .split(".Values")
                .skip(1)
                .map(|rest| rest.trim_start_matches(['.', ' ', '"']));
            let names = reads.filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
            claimed.extend(names.map(str::to_owned));
        }
        claimed
    }
}

impl Dependency {
    fn key(&self) -> String {
        self.entry.find_str("alias").or(self.entry.find_str("name")).unwrap_or_default().to_owned()
    }

    fn switch(&self) -> Switch {
        let conditions = self.entry.find_str("condition").unwrap_or_default().split(',');
        let tags = self.entry.find_items("tags").iter().filter_map(Node::as_str);
        Switch {
            conditions: conditions
                .map(str::trim)
                .filter(|path| !path.is_empty())
                .map(str::to_owned)
                .collect(),
            tags: tags.map(str::to_owned).collect(),
        }
    }
}

/// Those that a chart lists, and those that merely lie in its `charts` folder.
fn dependencies(repository: &Repository, folder: &Path, listed: &[Node]) -> Vec<Dependency> {
    let home = folder.join("charts");
    let walked =
        if repository.files.is_folder(&home) { repository.files.walk(&home) } else { Vec::new() };
    let walked = walked.iter().filter_map(|path| path.strip_prefix(&home).ok()?.iter().next());
    // Git often ignores the folder, so those that are expected are looked for by name too.
    let expected =
        listed.iter().filter_map(|entry| entry.find_str("name")).chain(Chart::ALL.map(Chart::name));
    let mut folders: Vec<_> =
        walked.map(|name| home.join(name)).chain(expected.map(|name| home.join(name))).collect();
    folders.sort();
    folders.dedup();
    let unpacked = folders.into_iter().filter_map(|folder| {
        Some(Dependency {
            entry: repository.first_document(&folder.join(CHART_FILE))?,
            folder: Some(folder),
        })
    });
    let unpacked: Vec<_> = unpacked.collect();
    let is_same = |one: &Node, other: &Node| one.find_str("name") == other.find_str("name");
    let of_entry = |entry: &Node| {
        let linked = entry.find_str("repository").and_then(|url| url.strip_prefix("file://"));
        let found = || unpacked.iter().find(|chart| is_same(&chart.entry, entry))?.folder.clone();
        Dependency {
            entry: entry.clone(),
            folder: linked.map(|path| paths::join(folder, path)).or_else(found),
        }
    };
    let mut all: Vec<_> = listed.iter().map(of_entry).collect();
    all.extend(
        unpacked
            .into_iter()
            .filter(|chart| !listed.iter().any(|entry| is_same(&chart.entry, entry))),
    );
    all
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

fn named(entry: &Node) -> Option<Release> {
    let name = entry.get("name")?;
    Some(Release {
        stated_chart: Some(Chart::from_reference(name.as_str()?)?),
        version: Stated::of(entry.get("version")),
        anchor: name.origin.span().cloned(),
        ..Release::default()
    })
}
