//! What the operator refuses in a RayJob or a RayCronJob, and what it accepts and never runs.

mod deletion_strategy;
mod invalid_schedule;
mod job_cluster;
mod job_setting;
mod never_submitted;
mod no_entrypoint;
mod sidecar_mode;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &job_cluster::RULE,
    &job_setting::RULE,
    &sidecar_mode::RULE,
    &deletion_strategy::RULE,
    &never_submitted::RULE,
    &no_entrypoint::RULE,
    &invalid_schedule::RULE,
];

/// Those whose errors fail a RayJob for good, rather than hold it up.
pub const REFUSALS: [&Rule; 4] =
    [&job_cluster::RULE, &job_setting::RULE, &sidecar_mode::RULE, &deletion_strategy::RULE];
