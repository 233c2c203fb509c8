//! What keeps Ray from starting in a Pod that Kubernetes has accepted.

mod command_ends;
mod command_is_prefix;
mod dashboard_closed;
mod port_collision;
mod python_version_mismatch;
mod ray_version_mismatch;
mod shm_above_limit;
mod sidecar_first;
mod start_param_mismatch;
mod start_param_syntax;
mod too_little_memory;

use super::Rule;

/// The options that restate the container's resources. `start-param-mismatch` judges their values.
const AMOUNTS: [&str; 4] = ["num-gpus", "num-cpus", "memory", "object-store-memory"];

pub const RULES: &[&Rule] = &[
    &start_param_syntax::RULE,
    &start_param_mismatch::RULE,
    &port_collision::RULE,
    &dashboard_closed::RULE,
    &command_is_prefix::RULE,
    &command_ends::RULE,
    &sidecar_first::RULE,
    &too_little_memory::RULE,
    &shm_above_limit::RULE,
    &ray_version_mismatch::RULE,
    &python_version_mismatch::RULE,
];
