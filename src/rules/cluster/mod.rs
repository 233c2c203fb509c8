//! What the operator refuses in a RayCluster, and what it accepts that was not meant.

mod autoscaler_conflict;
mod fault_tolerance;
mod floor_above_ceiling;
mod group_name;
mod head_ports;
pub(super) mod invalid_service;
mod misplaced_metadata;
mod namespace_not_watched;
mod no_ceiling;
mod replicas_clamped;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &group_name::RULE,
    &floor_above_ceiling::RULE,
    &replicas_clamped::RULE,
    &no_ceiling::RULE,
    &head_ports::RULE,
    &invalid_service::RULE,
    &misplaced_metadata::RULE,
    &fault_tolerance::RULE,
    &autoscaler_conflict::RULE,
    &namespace_not_watched::RULE,
];
