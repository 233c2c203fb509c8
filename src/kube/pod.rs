//! The Pod and its parts. A part that no rule reads is kept as plain JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Amounts, Resources, TextMap, image, resources};

/// Every field of a Pod's spec, with its labels and annotations.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pod {
    #[serde(skip)]
    pub labels: TextMap,
    #[serde(skip)]
    pub annotations: TextMap,
    /// In the order that they start: init containers first.
    #[serde(skip)]
    pub containers: Vec<Container>,
    pub volumes: Vec<Volume>,
    pub security_context: Option<PodSecurityContext>,
    pub service_account_name: Option<String>,
    pub restart_policy: Option<String>,
    pub runtime_class_name: Option<String>,
    pub priority_class_name: Option<String>,
    pub priority: Option<i32>,
    pub node_selector: Option<TextMap>,
    pub tolerations: Vec<Toleration>,
    pub affinity: Value,
    pub topology_spread_constraints: Value,
    pub dns_config: Value,
    pub image_pull_secrets: Value,
    pub resource_claims: Value,
    /// For the Pod as a whole, in place of its containers' sum.
    pub resources: Option<Resources>,
    pub overhead: Option<Amounts>,
    pub active_deadline_seconds: Option<i64>,
    pub host_network: Option<bool>,
    #[serde(rename = "hostPID")]
    pub host_pid: Option<bool>,
    #[serde(rename = "hostIPC")]
    pub host_ipc: Option<bool>,
    pub host_users: Option<bool>,
    pub share_process_namespace: Option<bool>,
    pub dns_policy: Option<String>,
    pub hostname: Option<String>,
    pub subdomain: Option<String>,
    pub node_name: Option<String>,
    pub scheduler_name: Option<String>,
    /// An older name for `serviceAccountName`.
    pub service_account: Option<String>,
    pub automount_service_account_token: Value,
    pub enable_service_links: Value,
    pub ephemeral_containers: Value,
    pub host_aliases: Value,
    pub hostname_override: Value,
    pub os: Value,
    pub preemption_policy: Value,
    pub readiness_gates: Value,
    pub scheduling_gates: Value,
    pub scheduling_group: Value,
    #[serde(rename = "setHostnameAsFQDN")]
    pub set_hostname_as_fqdn: Value,
    pub termination_grace_period_seconds: Value,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    #[serde(skip)]
    pub is_init: bool,
    pub name: String,
    pub image: String,
    pub image_pull_policy: Option<String>,
    pub restart_policy: Option<String>,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub env: Vec<EnvVar>,
    pub env_from: Vec<Value>,
    pub ports: Vec<Port>,
    pub volume_mounts: Vec<VolumeMount>,
    pub resources: Resources,
    pub security_context: Option<SecurityContext>,
    pub lifecycle: Value,
    pub liveness_probe: Value,
    pub readiness_probe: Value,
    pub startup_probe: Value,
    pub working_dir: Option<String>,
    pub stdin: Option<bool>,
    pub stdin_once: Option<bool>,
    pub tty: Option<bool>,
    pub termination_message_path: Option<String>,
    pub termination_message_policy: Option<String>,
    pub resize_policy: Vec<Value>,
    pub restart_policy_rules: Vec<Value>,
    pub volume_devices: Vec<Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvVar {
    pub name: String,
    pub value: Option<String>,
    pub value_from: Option<BTreeMap<String, Value>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Port {
    pub name: Option<String>,
    pub container_port: u32,
    pub protocol: Option<String>,
    pub host_port: Option<u32>,
    #[serde(rename = "hostIP")]
    pub host_ip: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeMount {
    pub name: String,
    pub mount_path: String,
    pub sub_path: Option<String>,
    pub sub_path_expr: Option<String>,
    pub read_only: Option<bool>,
    pub recursive_read_only: Option<String>,
    pub mount_propagation: Option<String>,
}

/// A name, and one source out of thirty.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Volume(pub BTreeMap<String, Value>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toleration {
    pub key: Option<String>,
    pub operator: Option<String>,
    pub value: Option<String>,
    pub effect: Option<String>,
    pub toleration_seconds: Option<i64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecurityContext {
    pub privileged: Option<bool>,
    pub run_as_user: Option<i64>,
    pub run_as_group: Option<i64>,
    pub run_as_non_root: Option<bool>,
    pub allow_privilege_escalation: Option<bool>,
    pub read_only_root_filesystem: Option<bool>,
    pub capabilities: Option<Capabilities>,
    pub proc_mount: Option<String>,
    pub seccomp_profile: Option<Profile>,
    pub app_armor_profile: Option<Profile>,
    pub se_linux_options: Option<TextMap>,
    pub windows_options: Value,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSecurityContext {
    pub run_as_user: Option<i64>,
    pub run_as_group: Option<i64>,
    pub run_as_non_root: Option<bool>,
    pub fs_group: Option<i64>,
    pub fs_group_change_policy: Option<String>,
    pub supplemental_groups: Vec<i64>,
    pub supplemental_groups_policy: Option<String>,
    pub sysctls: Vec<TextMap>,
    pub seccomp_profile: Option<Profile>,
    pub app_armor_profile: Option<Profile>,
    pub se_linux_options: Option<TextMap>,
    pub se_linux_change_policy: Option<String>,
    pub windows_options: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capabilities {
    pub add: Vec<String>,
    pub drop: Vec<String>,
}

/// A seccomp or AppArmor profile.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub r#type: String,
    pub localhost_profile: Option<String>,
}

impl Pod {
    /// Fills in what the API server does before it admits a Pod.
    pub fn apply_defaults(&mut self) {
        for container in &mut self.containers {
            if container.image_pull_policy.as_ref().is_none_or(String::is_empty) {
                let policy = image::default_pull_policy(&container.image);
                container.image_pull_policy = Some(policy.into());
            }
            let Resources { requests, limits, .. } = &mut container.resources;
            resources::fill(requests, limits);
        }
    }

    /// The first that is not an init container: Ray's, in one of Ray's Pods.
    pub fn main_container(&self) -> Option<&Container> {
        self.containers.iter().find(|container| !container.is_init)
    }

    /// A container's own settings, with the Pod's where it has none.
    pub fn effective_security(&self, container: &Container) -> SecurityContext {
        let mut own = container.security_context.clone().unwrap_or_default();
        if let Some(pod) = &self.security_context {
            own.run_as_user = own.run_as_user.or(pod.run_as_user);
            own.run_as_group = own.run_as_group.or(pod.run_as_group);
            own.run_as_non_root = own.run_as_non_root.or(pod.run_as_non_root);
            own.seccomp_profile = own.seccomp_profile.or_else(|| pod.seccomp_profile.clone());
        }
        own
    }

    /// As a v1 object.
    pub fn manifest(&self, name_prefix: &str, namespace: &str) -> Value {
        let (init, main): (Vec<_>, Vec<_>) = self.containers.iter().partition(|c| c.is_init);
        let mut spec = json!({"initContainers": init, "containers": main});
        if let (Value::Object(spec), Value::Object(rest)) = (&mut spec, json!(self)) {
            spec.extend(rest);
        }
        let mut metadata =
            json!({"generateName": name_prefix, "namespace": namespace, "labels": self.labels});
        if !self.annotations.is_empty() {
            metadata["annotations"] = json!(self.annotations);
        }
        let mut manifest = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata});
        manifest["spec"] = without_unset(spec);
        manifest
    }
}

/// Drops nulls and empty lists. An empty map stays, since `emptyDir: {}` means something.
fn without_unset(value: Value) -> Value {
    let is_set = |value: &Value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty);
    match value {
        Value::Array(items) => items.into_iter().map(without_unset).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, field)| is_set(field));
            set.map(|(name, field)| (name, without_unset(field))).collect()
        }
        scalar => scalar,
    }
}

impl Container {
    /// True of ordinary containers and of native sidecars.
    pub fn keeps_running(&self) -> bool {
        !self.is_init || self.restart_policy.as_deref() == Some("Always")
    }

    /// The command and its arguments, as one line.
    pub fn command_line(&self) -> String {
        [&self.command[..], &self.args].concat().join(" ")
    }

    pub fn to_json(&self) -> Value {
        without_unset(json!(self))
    }

    pub fn probes(&self) -> [(&'static str, &Value); 3] {
        [
            ("livenessProbe", &self.liveness_probe),
            ("readinessProbe", &self.readiness_probe),
            ("startupProbe", &self.startup_probe),
        ]
    }
}

impl EnvVar {
    pub fn text(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }
}

impl Volume {
    pub fn of(name: &str, source: &str, options: Value) -> Self {
        Self(BTreeMap::from([("name".into(), name.into()), (source.into(), options)]))
    }

    pub fn name(&self) -> &str {
        self.0.get("name").and_then(Value::as_str).unwrap_or_default()
    }

    /// The kinds of source that it names. With none, it is an emptyDir.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|&field| field != "name")
    }
}

impl SecurityContext {
    pub fn added(&self) -> &[String] {
        self.capabilities.as_ref().map_or(&[], |capabilities| &capabilities.add)
    }

    pub fn drops_all(&self) -> bool {
        self.capabilities.iter().flat_map(|c| &c.drop).any(|name| name == "ALL")
    }

    pub fn seccomp(&self) -> Option<&str> {
        self.seccomp_profile.as_ref().map(|profile| profile.r#type.as_str())
    }
}
