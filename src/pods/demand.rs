//! What a release asks of each entry of a quota.

use super::{Counts, Prediction};
use crate::kube::Quantity;
use crate::kube::quota::{self, Quota};
use crate::values::{Resolved, Typed};

pub struct Demand {
    /// A key of the quota's `hard`.
    pub entry: String,
    pub hard: Quantity,
    pub used: Quantity,
    pub desired: Quantity,
    pub max: Quantity,
    pub is_unbounded: bool,
}

impl Demand {
    /// Leaves out the entries that the release takes nothing of.
    pub fn all(quota: &Quota, resolved: &Resolved, prediction: &Prediction) -> Vec<Self> {
        let groups: Vec<_> =
            prediction.groups.iter().filter(|group| quota.covers(&group.pod)).collect();
        let demand = |(entry, &hard): (&String, &Quantity)| {
            let charges = groups
                .iter()
                .filter_map(|group| Some((group.counts, quota::charge(entry, &group.size)?)));
            let objects = Quantity::whole(if quota.is_scoped() {
                0
            } else {
                objects(entry, resolved, prediction)
            });
            let total = |count: fn(Counts) -> u64| {
                charges.clone().fold(objects, |sum, (counts, each)| sum + each.times(count(counts)))
            };
            Self {
                entry: entry.clone(),
                hard,
                used: quota.used.get(entry).copied().unwrap_or_default(),
                desired: total(|counts| counts.desired),
                max: total(|counts| counts.max),
                is_unbounded: charges
                    .clone()
                    .any(|(counts, each)| counts.is_unbounded() && !each.is_zero()),
            }
        };
        quota.spec.hard.iter().map(demand).filter(|demand| !demand.max.is_zero()).collect()
    }
}

/// How many objects other than Pods an entry counts, those that the operator makes included.
fn objects(entry: &str, resolved: &Resolved, prediction: &Prediction) -> u64 {
    let (service_type, ports) = match (&resolved.typed, &prediction.head_service) {
        (Typed::Operator(values), _) => (values.service.r#type.as_deref(), 1),
        (_, service) => (
            service.as_ref().map(|service| &*service.r#type),
            service.as_ref().map_or(0, |service| service.ports.len()),
        ),
    };
    let count = match (entry.trim_start_matches("count/"), &resolved.typed) {
        ("services.nodeports", typed) => {
            let declines = matches!(typed, Typed::Cluster(c) if c.head.head_service.spec.allocate_load_balancer_node_ports == Some(false));
            let has_node_ports = service_type == Some("NodePort")
                || (service_type == Some("LoadBalancer") && !declines);
            return if has_node_ports { ports as u64 } else { 0 };
        }
        ("services.loadbalancers", _) => service_type == Some("LoadBalancer"),
        ("services", Typed::Cluster(cluster)) => return 1 + u64::from(cluster.has_serve_service()),
        ("rayclusters.ray.io", Typed::Cluster(_)) => true,
        ("serviceaccounts", Typed::Cluster(cluster)) => {
            cluster.is_autoscaled()
                && crate::values::given(&cluster.head_group().pod.service_account_name).is_none()
        }
        ("roles.rbac.authorization.k8s.io" | "rolebindings.rbac.authorization.k8s.io", typed) => {
            match typed {
                Typed::Cluster(cluster) => cluster.is_autoscaled(),
                Typed::Operator(values) => values.rbac_enable,
            }
        }
        ("services" | "deployments.apps" | "replicasets.apps", Typed::Operator(_)) => true,
        ("serviceaccounts", Typed::Operator(values)) => values.service_account.create,
        ("configmaps", Typed::Operator(values)) => values.configuration.enabled,
        _ => false,
    };
    count.into()
}
