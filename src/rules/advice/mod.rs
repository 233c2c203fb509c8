//! Notes on what works, and a team may want to forbid. The project file can raise each.

mod dashboard_exposed;
mod literal_credential;
mod moving_tag;

use super::Rule;

pub const RULES: &[&Rule] =
    &[&dashboard_exposed::RULE, &literal_credential::RULE, &moving_tag::RULE];
