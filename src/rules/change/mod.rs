//! What an update does to a running release. `review` makes these findings.

pub mod change_not_applied;
pub mod pods_stranded;

use super::Rule;

pub const RULES: &[&Rule] = &[&change_not_applied::RULE, &pods_stranded::RULE];
