//! Which of a repository's operators reconciles each workload.

use std::sync::Arc;

use crate::catalog::Chart;
use crate::project::{self, Release};
use crate::values::{self, Resolved};

/// Gives each workload without an operator the one that leaves no doubt: the only one that
/// watches its namespace, or the only one that there is.
pub fn infer_operators(releases: &mut [Release]) {
    if releases.len() < 2 {
        return;
    }
    let is_live = |release: &&Release| !release.is_off() && !release.is_unchecked();
    let operators =
        releases.iter().filter(|release| release.is_of(Chart::KuberayOperator)).filter(is_live);
    let operators: Vec<_> = operators
        .map(|release| (Arc::new(release.clone()), values::resolve(release).ok()))
        .collect();
    for cluster in releases.iter_mut().filter(|_| !operators.is_empty()) {
        if cluster.operator.is_some() || cluster.is_of(Chart::KuberayOperator) {
            continue;
        }
        let beside = operators.iter().filter(|(operator, _)| {
            match (&operator.destination, &cluster.destination) {
                (Some(one), Some(other)) => one == other,
                _ => true,
            }
        });
        let watching = beside.clone().filter(|(_, resolved)| may_watch(resolved.as_ref(), cluster));
        let (only, only_watching) = (sole(beside), sole(watching));
        let found = only.or(only_watching).filter(|(_, resolved)| resolved.is_some());
        cluster.operator = found.map(|(release, _)| project::OperatorRelease {
            release: Arc::clone(release),
            is_inferred: true,
        });
    }
}

fn may_watch(operator: Option<&Resolved>, cluster: &Release) -> bool {
    let watched = operator
        .and_then(|resolved| Some(resolved.operator()?.watched(&resolved.identity.namespace)));
    cluster.stated_namespace.is_none()
        || watched
            .is_none_or(|watched| watched.is_empty() || watched.contains(&cluster.namespace()))
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
