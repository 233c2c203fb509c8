//! What a RayJob deletes once it ends.

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeletionStrategy {
    pub deletion_rules: Vec<DeletionRule>,
    pub on_success: JobEnd,
    pub on_failure: JobEnd,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct JobEnd {
    pub policy: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DeletionRule {
    pub policy: String,
    pub condition: DeletionCondition,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeletionCondition {
    pub job_status: Option<String>,
    pub job_deployment_status: Option<String>,
    pub ttl_seconds: i32,
}

impl DeletionRule {
    /// Whether both wait for the same status.
    pub fn waits_like(&self, other: &Self) -> bool {
        let (own, other) = (&self.condition, &other.condition);
        own.job_status == other.job_status
            && own.job_deployment_status == other.job_deployment_status
    }
}
