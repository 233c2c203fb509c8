//! The options of a cluster.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::kube::{EnvVar, Resources, SecurityContext, VolumeMount};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerOptions {
    pub version: Option<String>,
    pub idle_timeout_seconds: Option<i32>,
    pub image: Option<String>,
    pub image_pull_policy: Option<String>,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub env: Vec<EnvVar>,
    pub env_from: Vec<Json>,
    pub resources: Option<Resources>,
    pub security_context: Option<SecurityContext>,
    pub volume_mounts: Vec<VolumeMount>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FaultTolerance {
    pub backend: Option<String>,
    pub redis_address: Option<String>,
    pub redis_username: Option<EnvVar>,
    pub redis_password: Option<EnvVar>,
    pub external_storage_namespace: Option<String>,
    pub storage: Option<Storage>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Storage {
    pub claim_name: Option<String>,
    pub sub_path: Option<String>,
    pub size: Option<String>,
    pub storage_class_name: Option<String>,
    pub access_modes: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AuthOptions {
    pub mode: Option<String>,
    pub enable_k8s_token_auth: bool,
    pub secret_name: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkPolicy {
    pub mode: Option<String>,
    pub worker_groups: Vec<GroupRules>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GroupRules {
    pub group_name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TlsOptions {
    pub enabled: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HistoryServerOptions {
    pub collector_options: Option<CollectorOptions>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CollectorOptions {
    pub image: Option<String>,
    pub image_pull_policy: Option<String>,
    pub env: Vec<EnvVar>,
    pub resources: Option<Resources>,
}

impl FaultTolerance {
    /// Whether the state is kept on a volume of the head, and not in Redis.
    pub fn is_embedded(&self) -> bool {
        self.backend.as_deref() == Some("rocksdb")
    }
}

impl AuthOptions {
    pub fn uses_tokens(&self) -> bool {
        self.mode.as_deref() == Some("token")
    }
}
