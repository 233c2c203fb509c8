//! What the operator refuses in a RayCluster, and what it accepts that was not meant.

mod argo_replicas_drift;
mod autoscaler_conflict;
mod autoscaler_too_old;
mod autoscaler_without_tls;
mod command_is_prefix;
mod fault_tolerance;
mod floor_above_ceiling;
mod group_name;
mod head_ports;
mod invalid_service;
mod misplaced_metadata;
mod namespace_not_watched;
mod no_ceiling;
mod ray_version_mismatch;
mod replicas_clamped;
mod start_param_mismatch;
mod start_param_syntax;

use super::Rule;
use crate::catalog::Version;
use crate::kube::image::Reference;

pub const RULES: &[&Rule] = &[
    &group_name::RULE,
    &floor_above_ceiling::RULE,
    &replicas_clamped::RULE,
    &no_ceiling::RULE,
    &ray_version_mismatch::RULE,
    &start_param_syntax::RULE,
    &start_param_mismatch::RULE,
    &command_is_prefix::RULE,
    &head_ports::RULE,
    &invalid_service::RULE,
    &misplaced_metadata::RULE,
    &fault_tolerance::RULE,
    &autoscaler_conflict::RULE,
    &autoscaler_too_old::RULE,
    &autoscaler_without_tls::RULE,
    &namespace_not_watched::RULE,
    &argo_replicas_drift::RULE,
];

/// The version in the tag of one of Ray's own images, or of a mirror's copy of it.
pub(super) fn ray_version_of(image: &str) -> Option<Version> {
    let Reference { repository, tag, .. } = Reference::of(image);
    let is_rays = matches!(repository.rsplit('/').next()?, "ray" | "ray-ml" | "ray-llm");
    Version::leading(tag?).filter(|version| is_rays && version.0 == 2)
}
