//! A cluster's spec, wherever it stands in its object.

use std::ops::Deref;

use serde::Deserialize;

use super::Template;
use super::options::{
    AuthOptions, AutoscalerOptions, FaultTolerance, HistoryServerOptions, NetworkPolicy, TlsOptions,
};
use crate::catalog::UNBOUNDED;
use crate::kube::{self, Container, EnvVar, TextMap};
use crate::object::{Site, View};
use crate::yaml::Error;

/// The name that the operator gives the head's group.
const HEAD_GROUP: &str = "headgroup";

#[derive(Debug)]
pub struct Cluster {
    pub site: Site,
    /// The RayCluster's name, which a RayJob or RayService derives from its own.
    pub name: String,
    /// The RayCluster's, which a RayJob or RayService passes on from its own.
    pub annotations: View<TextMap>,
    pub head: Group,
    pub workers: Vec<Group>,
    spec: Box<ClusterSpec>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub ray_version: Option<String>,
    pub suspend: bool,
    pub enable_in_tree_autoscaling: bool,
    pub autoscaler_options: AutoscalerOptions,
    pub gcs_fault_tolerance_options: Option<FaultTolerance>,
    pub auth_options: AuthOptions,
    pub network_policy: Option<NetworkPolicy>,
    pub tls_options: Option<TlsOptions>,
    pub history_server_options: Option<HistoryServerOptions>,
    pub upgrade_strategy: UpgradeStrategy,
    pub head_service_annotations: TextMap,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct UpgradeStrategy {
    pub r#type: Option<String>,
}

/// The head or a worker group.
#[derive(Debug)]
pub struct Group {
    pub site: Site,
    pub name: String,
    /// `None` for the head.
    pub scale: Option<Scale>,
    pub template: Template,
    spec: Box<GroupSpec>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GroupSpec {
    group_name: Option<String>,
    pub ray_start_params: TextMap,
    /// What Ray is told that each Pod has. The containers' own resources stay as they are.
    pub resources: TextMap,
    /// For Ray's nodes, and for the Pods too.
    pub labels: TextMap,
    pub suspend: bool,
    pub idle_timeout_seconds: Option<i32>,
    pub priority: i32,
    /// Only the head has these two.
    pub service_type: Option<String>,
    pub head_service: kube::Service,
}

/// A worker group's size. `None` is unset; zero is a value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Scale {
    pub replicas: Option<i32>,
    #[serde(rename = "minReplicas")]
    pub min: Option<i32>,
    #[serde(rename = "maxReplicas")]
    pub max: Option<i32>,
    #[serde(rename = "numOfHosts")]
    pub hosts: Option<i32>,
}

impl Deref for Cluster {
    type Target = ClusterSpec;

    fn deref(&self) -> &ClusterSpec {
        &self.spec
    }
}

impl Deref for Group {
    type Target = GroupSpec;

    fn deref(&self) -> &GroupSpec {
        &self.spec
    }
}

impl Cluster {
    pub(super) fn read(site: Site, name: String, annotations: Site) -> Result<Self, Error> {
        let worker = |site: Site| {
            let group = Group::read(site)?;
            let name = group.group_name.clone().unwrap_or_default();
            Ok(Group { name, scale: Some(group.site.read()?), ..group })
        };
        let workers =
            site.child("workerGroupSpecs").items().map(worker).collect::<Result<_, Error>>()?;
        let head = Group::read(site.child("headGroupSpec"))?;
        Ok(Self { name, annotations: annotations.view()?, head, workers, spec: site.read()?, site })
    }

    /// The head first.
    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        std::iter::once(&self.head).chain(&self.workers)
    }

    pub fn scales(&self) -> impl Iterator<Item = (&Group, Scale)> {
        self.workers.iter().filter_map(|group| Some((group, group.scale?)))
    }

    pub fn is_autoscaled(&self) -> bool {
        self.enable_in_tree_autoscaling
    }

    /// Whether the options name version 2, which also keeps every Pod from restarting.
    pub fn names_autoscaler_v2(&self) -> bool {
        self.autoscaler_options.version.as_deref() == Some("v2")
    }

    /// Whether the operator makes a second Service, for Ray Serve.
    pub fn has_serve_service(&self) -> bool {
        self.annotations.get("ray.io/enable-serve-service").is_some_and(|value| value == "true")
    }

    pub fn recreates_pods(&self) -> bool {
        self.upgrade_strategy.r#type.as_deref() == Some("Recreate")
    }

    /// Whether the operator sets up TLS itself.
    pub fn has_managed_tls(&self) -> bool {
        self.tls_options.as_ref().is_some_and(|options| options.enabled)
    }
}

impl Group {
    fn read(site: Site) -> Result<Self, Error> {
        let template = Template::read(&site.child("template"))?;
        Ok(Self { name: HEAD_GROUP.into(), scale: None, template, spec: site.read()?, site })
    }

    pub fn is_head(&self) -> bool {
        self.scale.is_none()
    }

    /// The container that runs Ray. `None` where the template has none.
    pub fn ray(&self) -> Option<&Container> {
        self.template.pod.main_container()
    }

    pub fn ray_site(&self) -> Site {
        self.template.main_site()
    }

    /// Of the Ray container. The last of that name is the one that counts.
    pub fn variable(&self, name: &str) -> Option<(Site, &EnvVar)> {
        let (index, variable) =
            self.ray()?.env.iter().enumerate().rfind(|(_, own)| own.name == name)?;
        Some((self.ray_site().child("env").item(index), variable))
    }

    pub fn start_param(&self, name: &str) -> Option<(Site, &str)> {
        let value = self.ray_start_params.get(name)?;
        Some((self.site.child("rayStartParams").child(name), value))
    }
}

/// A negative count gives no Pods.
impl Scale {
    pub fn min(self) -> u32 {
        count(self.min, 0)
    }

    pub fn max(self) -> u32 {
        count(self.max, UNBOUNDED)
    }

    pub fn hosts(self) -> u32 {
        count(self.hosts, 1)
    }

    /// The replicas that the operator runs: it clamps, and the floor wins.
    pub fn clamped(self) -> u32 {
        count(self.replicas, 0).min(self.max()).max(self.min())
    }
}

fn count(written: Option<i32>, default: u32) -> u32 {
    written.map_or(default, |count| count.try_into().unwrap_or(0))
}
