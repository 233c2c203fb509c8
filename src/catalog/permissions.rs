//! The operator's RBAC rules, from `permissions.yaml`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Version;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Permissions {
    pub operator: Vec<Grant>,
    pub leader_election: Vec<Grant>,
}

/// Serializes as a rule of a Role.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    #[serde(rename(serialize = "apiGroups"))]
    groups: Vec<String>,
    resources: Vec<String>,
    verbs: Vec<String>,
    #[serde(skip_serializing)]
    since: Option<Version>,
    #[serde(skip_serializing)]
    before: Option<Version>,
    #[serde(skip_serializing)]
    when: Option<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    ClusterWide,
    Volcano,
    SchedulerPlugins,
    WorkloadScheduling,
}

pub static PERMISSIONS: LazyLock<Permissions> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(
        env!("OUT_DIR"),
        "/kuberay-operator.permissions.json"
    )))
    .expect("the table of permissions is well formed")
});

impl Grant {
    pub fn applies(&self, version: Version, conditions: &[Condition]) -> bool {
        self.since.is_none_or(|since| since <= version)
            && self.before.is_none_or(|before| version < before)
            && self.when.is_none_or(|condition| conditions.contains(&condition))
    }
}
