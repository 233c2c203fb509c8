//! Where Helm would deploy something else than raychart renders.

mod helm_drops_zero;
mod helm_fails;
mod helm_ignores;
mod helm_misreads;
mod old_spelling;
mod partial_image;
mod release_fault;

use super::Rule;
use crate::yaml::Node;

pub const RULES: &[&Rule] = &[
    &helm_drops_zero::RULE,
    &helm_misreads::RULE,
    &helm_fails::RULE,
    &partial_image::RULE,
    &old_spelling::RULE,
    &helm_ignores::RULE,
    &release_fault::RULE,
];

/// The help for a scalar that needs another spelling. A flag has no quotes to give it one.
fn respelling(node: Option<&Node>, spelling: &str) -> String {
    let is_flag =
        node.and_then(|node| node.origin.span()).is_some_and(|span| span.source.name == "--set");
    if is_flag && spelling.starts_with('"') {
        "pass it with --set-string".into()
    } else {
        format!("write {spelling}")
    }
}
