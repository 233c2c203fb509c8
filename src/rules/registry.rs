//! Every rule, by section.

use super::{Rule, change, chart, cluster, helm, init, input, operator, pod, policy};

/// Each with its title.
pub const SECTIONS: [(&str, &[&Rule]); 9] = [
    ("Files and keys", input::RULES),
    ("The charts' defaults", chart::RULES),
    ("Differences from Helm", helm::RULES),
    ("Init containers", init::RULES),
    ("Pods", pod::RULES),
    ("Namespace policy", policy::RULES),
    ("The cluster", cluster::RULES),
    ("The operator", operator::RULES),
    ("Changes to a live release", change::RULES),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    SECTIONS.into_iter().flat_map(|(_, rules)| rules).copied()
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}
