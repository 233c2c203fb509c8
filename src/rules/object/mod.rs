//! What the CRDs and the operator refuse in any of the four kinds, beyond what a chart can write.

mod auth_options;
mod embedded_storage;
mod embedded_yaml;
pub(super) mod field_not_in_crd;
mod gate_off;
mod group_resources;
mod group_setting;
mod history_collector;
mod managed_tls;
mod nested_upgrade_strategy;
mod network_policy;
mod no_containers;
mod port_not_named;

use super::Rule;
use crate::catalog::Version;
use crate::grammar::ray_version;
use crate::workload::Cluster;

pub const RULES: &[&Rule] = &[
    &field_not_in_crd::RULE,
    &gate_off::RULE,
    &no_containers::RULE,
    &embedded_yaml::RULE,
    &port_not_named::RULE,
    &group_resources::RULE,
    &group_setting::RULE,
    &auth_options::RULE,
    &nested_upgrade_strategy::RULE,
    &embedded_storage::RULE,
    &network_policy::RULE,
    &managed_tls::RULE,
    &history_collector::RULE,
];

/// Why `rayVersion` does not vouch for a feature of Ray `least`; `None` where it does.
fn short_of(cluster: &Cluster, least: Version) -> Option<String> {
    let why = match crate::kube::non_empty(&cluster.ray_version) {
        None => "it is unset".to_owned(),
        Some(text) => match ray_version::generic(text) {
            Some(version) if version >= least => return None,
            Some(_) => format!("it is {text}"),
            None => format!("\"{text}\" is no version"),
        },
    };
    Some(format!("needs a rayVersion of {least} or later, and {why}"))
}
