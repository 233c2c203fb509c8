//! The values of `kuberay-operator` that take working out or checking. `None` is unset; zero, false
//! and empty are values.

use serde::Deserialize;

use super::image::Image;
use super::{Resolved, identity, non_empty};
use crate::catalog::Trait;
use crate::kube::{Container, EnvVar, TextMap};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperatorValues {
    pub component_override: Option<String>,
    pub replicas: Option<u32>,
    pub image: Image,
    #[serde(alias = "operatorComand")]
    pub operator_command: Option<String>,
    pub env: Vec<EnvVar>,
    pub labels: TextMap,
    pub service_account: ServiceAccount,
    pub rbac_enable: bool,
    pub single_namespace_install: bool,
    pub cr_namespaced_rbac_enable: bool,
    pub watch_namespace: Vec<String>,
    pub leader_election_enabled: Option<bool>,
    pub use_kubernetes_proxy: Option<bool>,
    pub reconcile_concurrency: Option<u32>,
    pub kube_client: KubeClient,
    pub feature_gates: Vec<FeatureGate>,
    pub batch_scheduler: BatchScheduler,
    pub logging: Logging,
    pub metrics: Metrics,
    pub configuration: Configuration,
    pub service: ServiceValues,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ServiceAccount {
    pub create: bool,
    pub name: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct KubeClient {
    pub qps: Option<serde_json::Number>,
    pub burst: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct FeatureGate {
    pub name: String,
    pub enabled: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct BatchScheduler {
    pub name: Option<String>,
    pub enabled: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Logging {
    pub stdout_encoder: Option<String>,
    pub file_encoder: Option<String>,
    pub base_dir: Option<String>,
    pub file_name: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metrics {
    pub enabled: Option<bool>,
    pub service_monitor: ServiceMonitor,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceMonitor {
    pub enabled: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Configuration {
    pub enabled: bool,
    pub head_sidecar_containers: Vec<Container>,
    pub worker_sidecar_containers: Vec<Container>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ServiceValues {
    pub r#type: Option<String>,
    pub port: Option<u32>,
}

impl OperatorValues {
    /// Empty for all of them.
    pub fn watched<'a>(&'a self, own_namespace: &'a str) -> Vec<&'a str> {
        match &self.watch_namespace[..] {
            [] if self.single_namespace_install => vec![own_namespace],
            listed => listed.iter().map(String::as_str).collect(),
        }
    }

    /// The last of that name, with its index.
    pub fn variable(&self, name: &str) -> Option<(usize, &EnvVar)> {
        self.env.iter().enumerate().rfind(|(_, variable)| variable.name == name)
    }

    pub fn has_gate_on(&self, name: &str) -> bool {
        self.feature_gates.iter().any(|gate| gate.name == name && gate.enabled)
    }

    pub fn log_file(&self) -> Option<String> {
        Some(format!(
            "{}/{}",
            non_empty(&self.logging.base_dir)?,
            non_empty(&self.logging.file_name)?
        ))
    }

    pub fn service_account_name<'a>(&'a self, resolved: &'a Resolved) -> &'a str {
        let otherwise =
            if self.service_account.create { &resolved.identity.full_name } else { "default" };
        non_empty(&self.service_account.name).unwrap_or(otherwise)
    }

    /// The account that the Deployment and the bindings name, which old releases do not default.
    pub fn service_account_in_use<'a>(&'a self, resolved: &'a Resolved) -> Option<&'a str> {
        if resolved.chart.has(Trait::ServiceAccountAsWritten) {
            non_empty(&self.service_account.name)
        } else {
            Some(self.service_account_name(resolved))
        }
    }

    pub fn pod_labels(&self, resolved: &Resolved) -> TextMap {
        let component = match non_empty(&self.component_override) {
            _ if resolved.chart.has(Trait::FixedComponent) => resolved.chart.chart.name(),
            Some(component) => component,
            None => &resolved.identity.chart,
        };
        let mut labels = resolved.identity.selector();
        labels.insert("app.kubernetes.io/component".into(), identity::fit(component));
        labels.extend(self.labels.iter().map(|(name, value)| (name.clone(), value.clone())));
        labels
    }
}
