//! What the operator refuses in a RayService.

mod incremental_upgrade;
mod serve_service;
mod service_setting;

use super::Rule;

pub const RULES: &[&Rule] =
    &[&service_setting::RULE, &incremental_upgrade::RULE, &serve_service::RULE];
