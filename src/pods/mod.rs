//! The Pods that will really run: the templates, what the operator adds to them, and what the
//! API server fills in.

mod demand;
mod deployment;
mod operator;
mod provenance;
mod ray;
mod service;

use crate::finding::Key;
use crate::kube::{Container, Pod, Resources};
use crate::project::{Policy, Release};
use crate::values::{Resolved, Scale, Typed, UNBOUNDED};

pub use demand::Demand;
pub use operator::{INJECTION_SWITCH, Injection, Operator, infer_operators};
pub use provenance::{Provenance, Role};
pub use ray::{WAIT_GCS_READY, pod_name_prefix};
pub use service::{DEFAULT_PORTS, HeadService};

#[derive(Debug)]
pub struct Prediction {
    /// The head first. For the operator's chart, its one Deployment.
    pub groups: Vec<PodGroup>,
    /// The operator that reconciles a cluster.
    pub operator: Operator,
    pub head_service: Option<HeadService>,
}

/// Pods that are all alike.
#[derive(Debug)]
pub struct PodGroup {
    pub name: String,
    pub kind: Kind,
    /// Where the Pod's own keys are, such as `worker`.
    pub key: Key,
    pub name_prefix: String,
    pub counts: Counts,
    pub pod: Pod,
    /// One for each of the Pod's containers.
    provenance: Vec<Provenance>,
    /// One Pod's effective requests and limits.
    pub size: Resources,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Head,
    Worker,
    Operator,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub min: u64,
    pub desired: u64,
    pub max: u64,
}

pub fn predict(release: &Release, resolved: &Resolved) -> Prediction {
    let operator = Operator::of(release, resolved);
    let (mut groups, head_service) = match &resolved.typed {
        Typed::Cluster(cluster) => {
            let groups =
                cluster.groups.iter().map(|group| ray::pods(resolved, cluster, group, &operator));
            (groups.collect(), Some(HeadService::of(cluster)))
        }
        Typed::Operator(values) => (vec![deployment::pods(resolved, values)], None),
    };
    let policy = Policy::of(&release.policies, release.namespace());
    for group in &mut groups {
        group.pod.apply_defaults();
        policy.limit_ranges.iter().for_each(|range| range.apply_defaults(&mut group.pod));
        group.size = group.pod.size();
    }
    Prediction { groups, operator, head_service }
}

impl Prediction {
    /// The Pods of all groups at one scale, and what they reserve.
    pub fn total(&self, count: fn(Counts) -> u64) -> (u64, Resources) {
        let mut total = (0u64, Resources::default());
        for group in &self.groups {
            total.0 = total.0.saturating_add(count(group.counts));
            total.1.add(&group.size, count(group.counts));
        }
        total
    }

    pub fn is_unbounded(&self) -> bool {
        self.groups.iter().any(|group| group.counts.is_unbounded())
    }
}

impl PodGroup {
    /// In the order that they start.
    pub fn containers(&self) -> impl Iterator<Item = (&Container, &Provenance)> {
        self.pod.containers.iter().zip(&self.provenance)
    }

    pub fn container(&self, index: usize) -> Option<(&Container, &Provenance)> {
        self.pod.containers.get(index).zip(self.provenance.get(index))
    }

    /// Without `wait-gcs-ready`, whose mistakes are all the Ray container's.
    pub fn own_containers(&self) -> impl Iterator<Item = (&Container, &Provenance)> {
        self.containers().filter(|(_, from)| from.role != Role::Injected)
    }

    /// The init containers that the values ask for.
    pub fn init_containers(&self) -> impl Iterator<Item = (&Container, &Provenance)> {
        self.own_containers().filter(|(container, _)| container.is_init)
    }

    /// Without those that copy the Ray container's resources, and so its mistakes.
    pub fn containers_with_own_resources(&self) -> impl Iterator<Item = (&Container, &Provenance)> {
        self.containers().filter(|(_, from)| !self.copies_resources(from))
    }

    pub fn copies_resources(&self, from: &Provenance) -> bool {
        matches!(from.role, Role::Injected | Role::WaitForHead)
            && from.resources == Some(self.key.child("resources"))
    }

    /// Ray's container, or the operator's.
    pub fn main_container(&self) -> Option<(&Container, &Provenance)> {
        self.containers().find(|(_, from)| from.role == Role::Main)
    }

    /// For a message: "the head Pod", "the Pods of group gpu".
    pub fn subject(&self) -> String {
        match self.kind {
            Kind::Head => "the head Pod".into(),
            Kind::Worker => format!("the Pods of group {}", self.name),
            Kind::Operator => "the operator's Pod".into(),
        }
    }

    /// A message's start, which a cause completes.
    pub fn refused(&self, cause: impl std::fmt::Display) -> String {
        format!("{} will be refused: {cause}", self.subject())
    }
}

impl Counts {
    fn fixed(count: u32) -> Self {
        Self { min: count.into(), desired: count.into(), max: count.into() }
    }

    fn of(scale: Scale) -> Self {
        let pods = |replicas: u32| u64::from(replicas) * u64::from(scale.hosts());
        Self { min: pods(scale.min()), desired: pods(scale.clamped()), max: pods(scale.max()) }
    }

    pub fn is_unbounded(self) -> bool {
        self.max >= UNBOUNDED.into()
    }
}
