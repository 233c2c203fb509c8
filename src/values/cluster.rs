//! The values of `ray-cluster`. `None` is unset; zero, false and empty are values.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Resolved, given, wait_for_head};
use crate::catalog::{ChartRelease, Trait};
use crate::finding::Key;
use crate::kube::{self, Container, EnvVar, Resources, SecurityContext, TextMap};
use crate::yaml::{Error, Node, Sourced};

/// The CRD's `maxReplicas` where none is given.
pub const UNBOUNDED: u32 = i32::MAX as u32;
pub const DEFAULT_GCS_PORT: u32 = 6379;

#[derive(Debug)]
pub struct Cluster {
    values: ClusterValues,
    /// The head, then the worker groups that are switched on, in the order that they are rendered.
    pub groups: Vec<Group>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterValues {
    pub image: Image,
    pub name_override: Option<String>,
    pub fullname_override: Option<String>,
    pub image_pull_secrets: Sourced<Json>,
    pub annotations: Sourced<TextMap>,
    pub upgrade_strategy: Sourced<UpgradeStrategy>,
    pub gcs_fault_tolerance: FaultTolerance,
    pub common: Common,
    pub head: HeadValues,
    pub service: ServiceValues,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Image {
    pub repository: Option<String>,
    pub tag: Option<String>,
    pub pull_policy: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct UpgradeStrategy {
    pub r#type: Option<String>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FaultTolerance {
    pub enabled: bool,
    pub redis_address: Option<String>,
    pub external_storage_namespace: Option<String>,
    pub redis_password: Sourced<EnvVar>,
    pub redis_username: Sourced<EnvVar>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Common {
    pub container_env: Sourced<Vec<EnvVar>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ServiceValues {
    pub r#type: Option<String>,
}

/// The keys that only `head` has.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HeadValues {
    pub ray_version: Option<String>,
    pub enable_in_tree_autoscaling: bool,
    pub autoscaler_options: Sourced<AutoscalerOptions>,
    pub head_service: Sourced<kube::Service>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerOptions {
    pub version: Option<String>,
    pub upscaling_mode: Option<String>,
    pub idle_timeout_seconds: Option<i32>,
    pub image: Option<String>,
    pub image_pull_policy: Option<String>,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub env: Vec<EnvVar>,
    pub env_from: Vec<Json>,
    pub resources: Option<Resources>,
    pub security_context: Option<SecurityContext>,
    pub volume_mounts: Vec<kube::VolumeMount>,
}

/// The keys that only worker groups have, besides their `Scale`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct WorkerValues {
    pub group_name: Option<String>,
    pub disabled: bool,
    pub init_container_image: Option<String>,
    pub init_container_security_context: Sourced<SecurityContext>,
    pub init_container_resources: Sourced<Resources>,
}

/// A worker group's size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Scale {
    pub replicas: Option<u32>,
    #[serde(rename = "minReplicas")]
    pub min: Option<u32>,
    #[serde(rename = "maxReplicas")]
    pub max: Option<u32>,
    #[serde(rename = "numOfHosts")]
    pub hosts: Option<u32>,
}

/// The keys that the head and worker groups share.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodValues {
    #[serde(skip_serializing)]
    pub image: Sourced<Image>,
    pub command: Sourced<Vec<String>>,
    pub args: Sourced<Vec<String>>,
    #[serde(skip_serializing)]
    pub ray_start_params: TextMap,
    #[serde(skip_serializing)]
    pub init_args: TextMap,
    #[serde(skip_serializing)]
    pub container_env: Sourced<Vec<EnvVar>>,
    pub env_from: Sourced<Vec<Json>>,
    pub ports: Sourced<Vec<kube::Port>>,
    pub resources: Sourced<Resources>,
    pub security_context: Sourced<SecurityContext>,
    pub lifecycle: Sourced<Json>,
    pub volume_mounts: Sourced<Vec<kube::VolumeMount>>,
    pub volumes: Sourced<Vec<kube::Volume>>,
    #[serde(skip_serializing)]
    pub init_containers: Sourced<Vec<Container>>,
    pub sidecar_containers: Sourced<Vec<Container>>,
    #[serde(skip_serializing)]
    pub labels: Sourced<TextMap>,
    pub annotations: Sourced<TextMap>,
    pub node_selector: Sourced<TextMap>,
    pub affinity: Sourced<Json>,
    pub tolerations: Sourced<Vec<kube::Toleration>>,
    pub topology_spread_constraints: Sourced<Json>,
    pub pod_security_context: Sourced<kube::PodSecurityContext>,
    pub service_account_name: Option<String>,
    pub restart_policy: Option<String>,
    pub runtime_class_name: Option<String>,
    pub priority_class_name: Option<String>,
    pub priority: Option<i32>,
    pub dns_config: Sourced<Json>,
    pub resource_claims: Sourced<Json>,
}

/// The head or a worker group.
#[derive(Debug)]
pub struct Group {
    /// `head`, `worker` or `additionalWorkerGroups.NAME`.
    pub key: Key,
    pub name: String,
    pub name_key: Key,
    /// `None` for the head.
    pub scale: Option<Scale>,
    pub image: Image,
    /// The group's own `image`, or the top-level one.
    pub image_key: Key,
    pub pod: PodValues,
    pub wait_for_head: Option<Container>,
}

impl Deref for Cluster {
    type Target = ClusterValues;

    fn deref(&self) -> &ClusterValues {
        &self.values
    }
}

impl Cluster {
    pub(super) fn read(chart: ChartRelease, tree: &Node) -> Result<Self, Error> {
        let values: ClusterValues = tree.read()?;
        let head = Group::read(&values, tree, Key::of("head"))?;
        let mut workers = Vec::new();
        for key in worker_keys(tree) {
            let node = tree.at(&key).unwrap_or(tree);
            let own: WorkerValues = node.read()?;
            if own.disabled {
                continue;
            }
            let mut group = Group { scale: Some(node.read()?), ..Group::read(&values, tree, key)? };
            (group.name, group.name_key) = match group.key.steps() {
                [_] => (own.group_name.clone().unwrap_or_default(), group.key.child("groupName")),
                _ => (group.key.name().to_owned(), group.key.clone()),
            };
            group.wait_for_head = wait_for_head::container(&own, &group, head.gcs_port());
            workers.push(group);
        }
        if chart.has(Trait::WorkerLast) {
            workers.sort_by_key(|group| !group.is_additional());
        }
        Ok(Self { values, groups: [head].into_iter().chain(workers).collect() })
    }

    pub fn head_group(&self) -> &Group {
        &self.groups[0]
    }

    pub fn workers(&self) -> &[Group] {
        &self.groups[1..]
    }

    pub fn scales(&self) -> impl Iterator<Item = (&Group, Scale)> {
        self.groups.iter().filter_map(|group| Some((group, group.scale?)))
    }

    /// Whether the operator makes a second Service, for Ray Serve.
    pub fn has_serve_service(&self) -> bool {
        self.annotations.get("ray.io/enable-serve-service").is_some_and(|value| value == "true")
    }

    pub fn is_autoscaled(&self) -> bool {
        self.head.enable_in_tree_autoscaling
    }

    pub fn recreates_pods(&self) -> bool {
        self.upgrade_strategy.r#type.as_deref() == Some("Recreate")
    }

    /// The last of that name, which is the one that counts.
    pub fn variable<'a>(&'a self, group: &'a Group, name: &str) -> Option<(Key, &'a EnvVar)> {
        let last = |list: &'a [EnvVar], owner: &Key| {
            let index = list.iter().rposition(|variable| variable.name == name)?;
            Some((owner.child("containerEnv").item(index), list.get(index)?))
        };
        last(&group.pod.container_env, &group.key)
            .or_else(|| last(&self.common.container_env, &Key::of("common")))
    }
}

impl Group {
    fn read(cluster: &ClusterValues, tree: &Node, key: Key) -> Result<Self, Error> {
        let pod: PodValues = tree.at(&key).map_or_else(|| Ok(PodValues::default()), Node::read)?;
        let (image, image_key) = match pod.image.given() {
            Some(own) => (own.clone(), key.child("image")),
            None => (cluster.image.clone(), Key::of("image")),
        };
        let (name, name_key) = ("headgroup".into(), key.clone());
        Ok(Self { key, name, name_key, scale: None, image, image_key, pod, wait_for_head: None })
    }

    pub fn is_head(&self) -> bool {
        self.scale.is_none()
    }

    pub fn is_additional(&self) -> bool {
        self.key.steps().len() > 1
    }

    pub fn container_name(&self) -> &'static str {
        if self.is_head() { "ray-head" } else { "ray-worker" }
    }

    /// `rayStartParams`, under `initArgs`.
    pub fn start_params(&self) -> TextMap {
        self.pod.ray_start_params.clone().into_iter().chain(self.pod.init_args.clone()).collect()
    }

    pub fn start_param(&self, name: &str) -> Option<(Key, &str)> {
        let maps =
            [("initArgs", &self.pod.init_args), ("rayStartParams", &self.pod.ray_start_params)];
        maps.into_iter().find_map(|(map, params)| {
            params.get(name).map(|value| (self.key.child(map).child(name), value.as_str()))
        })
    }

    pub fn gcs_port(&self) -> u32 {
        self.start_param("port").and_then(|(_, port)| port.parse().ok()).unwrap_or(DEFAULT_GCS_PORT)
    }

    /// The user's labels and the chart's, in the order of precedence that this release has.
    pub fn labels(&self, resolved: &Resolved) -> TextMap {
        let mut layers = [&resolved.identity.labels, &self.pod.labels];
        if resolved.chart.has(Trait::ChartLabelsWin) {
            layers.reverse();
        }
        layers.into_iter().flat_map(TextMap::clone).collect()
    }
}

impl Image {
    pub fn reference(&self) -> String {
        let [repository, tag] =
            [&self.repository, &self.tag].map(|part| given(part).unwrap_or_default());
        format!("{repository}:{tag}")
    }
}

impl Scale {
    pub fn min(self) -> u32 {
        self.min.unwrap_or(0)
    }

    pub fn max(self) -> u32 {
        self.max.unwrap_or(UNBOUNDED)
    }

    pub fn hosts(self) -> u32 {
        self.hosts.unwrap_or(1)
    }

    /// The replicas that the operator runs: it clamps, and the floor wins.
    pub fn clamped(self) -> u32 {
        self.replicas.unwrap_or(0).min(self.max()).max(self.min())
    }
}

/// The key of every worker group, switched on or off: `worker`, then the others by name.
pub(super) fn worker_keys(tree: &Node) -> impl Iterator<Item = Key> {
    let additional = tree.get("additionalWorkerGroups").map_or(&[][..], Node::entries);
    let additional = additional.iter().filter(|entry| entry.node.is_map());
    let worker = tree.get("worker").filter(|worker| worker.is_map()).map(|_| Key::of("worker"));
    worker
        .into_iter()
        .chain(additional.map(|entry| Key::of("additionalWorkerGroups").child(&entry.name)))
}
