//! What the operator refuses in a RayService.

mod incremental_upgrade;
mod service_setting;

use super::Rule;

pub const RULES: &[&Rule] = &[&service_setting::RULE, &incremental_upgrade::RULE];
