//! What the API server and the kubelet ask of any Pod.

mod container_name;
mod duplicate_entry;
mod invalid_env;
mod invalid_image;
mod invalid_label;
mod invalid_pod_field;
mod invalid_resources;
mod invalid_scheduling;
mod invalid_volume;
mod mount_without_volume;
mod request_above_limit;
mod security_conflict;
pub mod wrong_unit;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &invalid_image::RULE,
    &container_name::RULE,
    &request_above_limit::RULE,
    &invalid_resources::RULE,
    &wrong_unit::RULE,
    &mount_without_volume::RULE,
    &invalid_volume::RULE,
    &duplicate_entry::RULE,
    &invalid_env::RULE,
    &invalid_label::RULE,
    &invalid_scheduling::RULE,
    &invalid_pod_field::RULE,
    &security_conflict::RULE,
];
