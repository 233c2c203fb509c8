//! What is known of the operator that reconciles a cluster.

use std::sync::Arc;

use crate::catalog::{Chart, Version};
use crate::kube::Container;
use crate::project::{self, Release};
use crate::values::{self, OperatorValues, Resolved};

pub const INJECTION_SWITCH: &str = "ENABLE_INIT_CONTAINER_INJECTION";

#[derive(Debug)]
pub struct Operator {
    /// From `--operator-version`, the operator's chart, or else the cluster's chart.
    pub version: Version,
    /// `None` where no operator is named or found.
    pub resolved: Option<Resolved>,
}

/// What `wait-gcs-ready` is like in the releases from `since`.
pub struct Injection {
    since: Version,
    pub inherits_pull_policy: bool,
    pub size: Size,
    has_switch: bool,
}

#[derive(Clone, Copy)]
pub enum Size {
    None,
    /// GPUs included.
    AsRay,
    /// 200m and 256Mi.
    Fixed,
}

/// Newest first. Before the last, nothing is injected.
const INJECTIONS: [Injection; 3] = [
    Injection {
        since: Version(1, 0, 0),
        inherits_pull_policy: true,
        size: Size::Fixed,
        has_switch: true,
    },
    Injection {
        since: Version(0, 5, 2),
        inherits_pull_policy: true,
        size: Size::AsRay,
        has_switch: true,
    },
    Injection {
        since: Version(0, 5, 0),
        inherits_pull_policy: false,
        size: Size::None,
        has_switch: false,
    },
];

impl Operator {
    pub(super) fn of(release: &Release, cluster: &Resolved) -> Self {
        let named = release.operator.as_ref().filter(|_| cluster.cluster().is_some());
        let resolved = named.and_then(|operator| values::resolve(&operator.release).ok());
        let is_pinned = named.is_some_and(|operator| operator.release.version.is_some());
        let of_chart = resolved.as_ref().filter(|_| is_pinned).unwrap_or(cluster).chart.version;
        // An older image lacks the chart's checks. A tag below 1.0.0 is likelier a fork's own.
        let of_image = resolved
            .as_ref()
            .and_then(|resolved| Version::leading(resolved.operator()?.image.tag.as_deref()?));
        let inferred =
            of_image.filter(|image| image.0 > 0).map_or(of_chart, |image| image.min(of_chart));
        Self { version: release.operator_version.unwrap_or(inferred), resolved }
    }

    pub fn values(&self) -> Option<&OperatorValues> {
        self.resolved.as_ref()?.operator()
    }

    /// `None` where workers get no init container from the operator.
    pub fn injection(&self) -> Option<&'static Injection> {
        let injection = INJECTIONS.iter().find(|injection| injection.since <= self.version)?;
        let switch = self.values().and_then(|values| values.variable(INJECTION_SWITCH));
        let is_off = switch.is_some_and(|(_, switch)| switch.text().eq_ignore_ascii_case("false"));
        (!is_off || !injection.has_switch).then_some(injection)
    }

    /// Whether the switch is set to something that the files do not show.
    pub fn is_injection_unknown(&self) -> bool {
        let switch = self.values().and_then(|values| values.variable(INJECTION_SWITCH));
        switch.is_some_and(|(_, switch)| {
            switch.value_from.is_some() || project::is_placeholder(switch.text())
        })
    }

    /// The name of their key under `configuration`, and the containers.
    pub(super) fn sidecars(&self, for_head: bool) -> (&'static str, &[Container]) {
        match self
            .values()
            .map(|values| &values.configuration)
            .filter(|configuration| configuration.enabled)
        {
            Some(configuration) if for_head => {
                ("headSidecarContainers", &configuration.head_sidecar_containers)
            }
            Some(configuration) => {
                ("workerSidecarContainers", &configuration.worker_sidecar_containers)
            }
            None => ("", &[]),
        }
    }
}

/// Gives each cluster without an operator the one that leaves no doubt: the only one that
/// watches its namespace, or the only one that there is.
pub fn infer_operators(releases: &mut [Release]) {
    if releases.len() < 2 {
        return;
    }
    let is_live = |release: &&Release| !release.is_off() && !release.is_unchecked();
    let operators =
        releases.iter().filter(|release| release.chart() == Chart::KuberayOperator).filter(is_live);
    let operators: Vec<_> = operators
        .map(|release| (Arc::new(release.clone()), values::resolve(release).ok()))
        .collect();
    for cluster in releases.iter_mut().filter(|_| !operators.is_empty()) {
        if cluster.operator.is_some() || cluster.chart() != Chart::RayCluster {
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
        cluster.operator = found.map(|(release, _)| project::Operator {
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
