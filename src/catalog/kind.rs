//! The kinds of object that KubeRay's operator runs.

use std::fmt;

use crate::finding::Key;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RayKind {
    Cluster,
    Job,
    Service,
    CronJob,
}

impl RayKind {
    pub const ALL: [Self; 4] = [Self::Cluster, Self::Job, Self::Service, Self::CronJob];

    /// As an object's `kind` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cluster => "RayCluster",
            Self::Job => "RayJob",
            Self::Service => "RayService",
            Self::CronJob => "RayCronJob",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Where an object of this kind has its cluster's spec.
    pub fn cluster_key(self) -> Key {
        Key::of(match self {
            Self::Cluster => "spec",
            Self::Job => "spec.rayClusterSpec",
            Self::Service => "spec.rayClusterConfig",
            Self::CronJob => "spec.jobTemplate.rayClusterSpec",
        })
    }

    /// Where it has a RayJob's spec.
    pub fn job_key(self) -> Option<Key> {
        match self {
            Self::Job => Some(Key::of("spec")),
            Self::CronJob => Some(Key::of("spec.jobTemplate")),
            Self::Cluster | Self::Service => None,
        }
    }
}

impl fmt::Display for RayKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
