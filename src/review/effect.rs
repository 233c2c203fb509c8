//! What a change does to a live release, and the warnings that follow from that.

use std::collections::HashMap;

use serde::Serialize;

use super::{Fields, cluster_effects, operator_effects};
use crate::finding::wording::counted;
use crate::finding::{Finding, Key};
use crate::rules::change::{self, change_not_applied, pods_stranded};
use crate::rules::{Drafts, Subject};
use crate::values::Typed;

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Blocked,
    Refused,
    Stranded,
    Recreated,
    Ignored,
    NewPodsOnly,
    AtOnce,
}

impl Effect {
    pub fn label(self) -> &'static str {
        match self {
            Self::Blocked => "blocked by errors",
            Self::Refused => "refused as immutable",
            Self::Stranded => "Pods stranded",
            Self::Recreated => "all Pods re-created",
            Self::Ignored => "ignored",
            Self::NewPodsOnly => "new Pods only",
            Self::AtOnce => "applies at once",
        }
    }
}

pub struct Consequence {
    pub effect: Effect,
    pub text: String,
    /// Where the change does not simply happen.
    pub warning: Option<Finding>,
}

impl Consequence {
    pub(super) fn blocked() -> Self {
        let text = "the rest holds once the new errors are mended; until then the change may be \
            refused, or leave the running Pods unmanaged";
        Self { effect: Effect::Blocked, text: text.into(), warning: None }
    }
}

#[derive(Default)]
pub(super) struct Effects {
    consequences: Vec<Consequence>,
    drafts: Drafts,
}

impl Effects {
    pub fn add_all(&mut self, old: Option<&Subject>, new: Option<&Subject>, fields: &Fields) {
        let pods =
            |subject: &Subject| counted(subject.prediction.total(|counts| counts.desired).0, "Pod");
        let address = |subject: &Subject| {
            format!("{}/{}", subject.values.identity.namespace, subject.values.identity.full_name)
        };
        match (old, new) {
            (None, Some(new)) => {
                self.add(Effect::AtOnce, format!("{} is created, with {}", address(new), pods(new)))
            }
            (Some(old), None) => self.add(
                Effect::AtOnce,
                format!(
                    "{} is deleted, with {}, if the deployer prunes it",
                    address(old),
                    pods(old)
                ),
            ),
            (Some(old), Some(new)) => match (&old.values.typed, &new.values.typed) {
                (Typed::Cluster(before), Typed::Cluster(after)) if address(old) == address(new) => {
                    cluster_effects::add(self, (old, before), (new, after), fields);
                }
                (Typed::Operator(before), Typed::Operator(after))
                    if address(old) == address(new) =>
                {
                    operator_effects::add(self, (old, before), (new, after), fields);
                }
                _ => self.add(
                    Effect::Recreated,
                    format!(
                        "{} replaces {}, which runs on unless the deployer prunes it",
                        address(new),
                        address(old)
                    ),
                ),
            },
            (None, None) => {}
        }
        if self.consequences.is_empty() && !fields.is_empty() {
            self.add(Effect::AtOnce, "the objects are updated, and no Pod restarts".into());
        }
    }

    pub fn add(&mut self, effect: Effect, text: String) {
        self.consequences.push(Consequence { effect, text, warning: None });
    }

    /// Also a warning, at a key of the new side.
    pub fn warn(&mut self, effect: Effect, key: &Key, text: String, advice: &str) {
        let rule = if effect == Effect::Stranded {
            &pods_stranded::RULE
        } else {
            &change_not_applied::RULE
        };
        self.drafts.of(rule).warning(&text, advice).at(key).as_written();
        self.add(effect, text);
    }

    /// The consequences, and the warnings for `attach` once they are settled.
    pub fn finish(mut self, new: Option<&Subject>) -> (Vec<Consequence>, Vec<Finding>) {
        self.consequences.sort_by_key(|consequence| consequence.effect);
        (
            self.consequences,
            new.map(|new| self.drafts.locate(new.release, Some(new))).unwrap_or_default(),
        )
    }
}

/// Moves each warning about the change out of `findings`, to its consequence.
pub(super) fn attach(consequences: &mut [Consequence], findings: &mut Vec<Finding>) {
    let is_about_change =
        |finding: &mut Finding| change::RULES.iter().any(|rule| rule.name == finding.rule);
    let mut warnings: HashMap<_, _> = findings
        .extract_if(.., is_about_change)
        .map(|warning| (warning.message.clone(), warning))
        .collect();
    for consequence in consequences {
        consequence.warning = warnings.remove(&consequence.text);
    }
}
