//! Tells values for a team's own chart from values for KubeRay's, where nothing declares them.

use std::path::Path;
use std::sync::Arc;

use super::chart_folder::{CHART_FILE, ChartFolder};
use super::repository::Repository;
use super::{Layer, Recipe, Release, Standing, fold};
use crate::catalog::Chart;
use crate::finding::Key;
use crate::yaml::Node;

/// The team's charts, for values files that nothing declares.
pub struct OwnCharts {
    /// Each with only its own `values.yaml`.
    bare: Vec<(Arc<ChartFolder>, Release)>,
    /// Whether anything deploys KubeRay's `ray-cluster` too.
    has_rival: bool,
}

impl OwnCharts {
    pub fn among(releases: &[Release]) -> Self {
        let is_bare = |release: &&Release| {
            release.declared_in.as_ref().is_some_and(|path| path.ends_with(CHART_FILE))
        };
        let bare = releases.iter().filter(is_bare).filter_map(|release| match &release.recipe {
            Some(Recipe::Chart(chart)) => Some((Arc::clone(chart), release.clone())),
            _ => None,
        });
        let has_rival = releases.iter().any(|release| {
            release.declared_in.is_some()
                && release.recipe.is_none()
                && release.stated_chart == Some(Chart::RayCluster)
        });
        Self { bare: bare.collect(), has_rival }
    }

    /// The release of the chart that reads a file's keys better than KubeRay's does.
    pub fn adopt(&self, repository: &Repository, path: &Path) -> Option<Release> {
        let layers = Layer::of_documents((!self.bare.is_empty()).then(|| repository.parse(path))??);
        let keys = upper_keys(&fold(&layers));
        let shape = Chart::RayCluster.shape();
        let upstream = keys.iter().filter(|key| shape.at(key).is_some()).count();
        let ranked = self.bare.iter().map(|(chart, release)| {
            let read = keys.iter().filter(|key| is_read(chart, release, key)).count();
            ((read, path.starts_with(&chart.path)), release)
        });
        let ((read, is_inside), release) = ranked.max_by_key(|&(rank, _)| rank)?;
        let wins = read > upstream || (read == upstream && (is_inside || !self.has_rival));
        (wins && read * 2 > keys.len()).then(|| {
            let mut release = Release { standing: Standing::Stray, ..release.clone() };
            release.add_own_file(path, layers);
            release
        })
    }
}

/// Those of the first two levels, below which charts hand Kubernetes' own keys on.
fn upper_keys(values: &Node) -> Vec<Key> {
    let mut keys = Vec::new();
    values.walk(&mut |key, _| {
        keys.extend((key.steps().len() <= 2 && !key.name().is_empty()).then(|| key.clone()));
    });
    keys
}

fn is_read(chart: &ChartFolder, bare: &Release, key: &Key) -> bool {
    let has_default =
        |layer: &Layer| matches!(layer, Layer::Values(values) if values.at(key).is_some());
    bare.layers.iter().any(has_default) || chart.mentions(&format!(".Values.{key}"))
}
