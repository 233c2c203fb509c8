//! A namespace's quotas, LimitRanges and Pod Security level.

mod limit_range;
mod pod_security;
mod policy_not_applied;
mod quota_exceeded;
mod quota_needs_resources;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &quota_needs_resources::RULE,
    &quota_exceeded::RULE,
    &limit_range::RULE,
    &pod_security::RULE,
    &policy_not_applied::RULE,
];
