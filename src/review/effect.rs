//! What a change does to a live release, and the warnings that follow from that.

use std::collections::HashMap;

use serde::Serialize;

use super::versions::Versions;
use super::{Fields, cluster_effects, job_effects, operator_effects, service_effects};
use crate::catalog::RayKind;
use crate::finding::wording::counted;
use crate::finding::{Finding, Key};
use crate::project::Release;
use crate::rules::change::{self, change_not_applied, pods_stranded, release_deleted};
use crate::rules::{Drafts, Subject};
use crate::workload::Workload;

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Deleted,
    Blocked,
    Refused,
    Stranded,
    Recreated,
    SecondCluster,
    Ignored,
    NewPodsOnly,
    AtOnce,
}

impl Effect {
    pub fn label(self) -> &'static str {
        match self {
            Self::Deleted => "deleted",
            Self::Blocked => "blocked by errors",
            Self::Refused => "refused as immutable",
            Self::Stranded => "Pods stranded",
            Self::Recreated => "all Pods re-created",
            Self::SecondCluster => "a second cluster",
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
    pub(super) fn blocked(is_live_job: bool) -> Self {
        let text = if is_live_job {
            "mend the new errors first: a RayJob that the operator once finds invalid has failed for \
                good, and a later edit does not revive it"
        } else {
            "the rest holds once the new errors are mended; until then the change may be refused, or \
                leave the running Pods unmanaged"
        };
        Self { effect: Effect::Blocked, text: text.into(), warning: None }
    }
}

#[derive(Default)]
pub(super) struct Effects {
    consequences: Vec<Consequence>,
    drafts: Drafts,
}

impl Effects {
    /// `subject` is `None` where the release could not be read.
    pub fn deletion(&mut self, release: &Release, subject: Option<&Subject>) {
        let (what, with) = match subject {
            Some(operator) if operator.workload.is_none() => (
                format!("the operator {}", address(operator)),
                ", and nothing then manages its clusters".into(),
            ),
            Some(subject) => (address(subject), format!(" with its {}", pods(subject))),
            None => (release.id.clone(), String::new()),
        };
        let text = format!("a deployer that prunes will delete {what}{with}");
        self.drafts
            .of(&release_deleted::RULE)
            .warning(&text, "make sure that its work can be lost, or keep it");
        self.add(Effect::Deleted, text);
    }

    pub fn add_all(&mut self, old: Option<&Subject>, new: &Subject, fields: &Fields) {
        let kind = |subject: &Subject| subject.workload.as_ref().map(|workload| workload.kind);
        match old {
            None => {
                self.add(Effect::AtOnce, format!("{} is created, with {}", address(new), pods(new)))
            }
            Some(old) if address(old) == address(new) && kind(old) == kind(new) => {
                self.update(old, new)
            }
            Some(old) => {
                let name = |subject| match kind(subject).filter(|_| kind(old) != kind(new)) {
                    Some(kind) => format!("{kind} {}", address(subject)),
                    None => address(subject),
                };
                let text = format!(
                    "{} replaces {}, which runs on unless the deployer prunes it",
                    name(new),
                    name(old)
                );
                let advice =
                    "make sure that the old one's work can be lost, or keep its name and namespace";
                let names = ["metadata.name", "fullnameOverride", "nameOverride"].map(Key::of);
                let draft = self.drafts.of(&release_deleted::RULE).warning(&text, advice);
                if let Some(key) = names.iter().find(|key| new.document.is_written(key)) {
                    draft.at(key).as_written();
                }
                self.add(Effect::Recreated, text);
            }
        }
        if self.consequences.is_empty() && !fields.is_empty() {
            self.add(Effect::AtOnce, "the objects are updated, and no Pod restarts".into());
        }
    }

    /// For an object that stays the same one.
    fn update(&mut self, old: &Subject, new: &Subject) {
        let (Some(before), Some(after), Some(objects)) =
            (&old.workload, &new.workload, Versions::of_workloads(old, new))
        else {
            return operator_effects::add(self, old, new);
        };
        if let Some(key) = immutable_change(&objects, after) {
            let text = format!("the API server refuses the update: {key} cannot change");
            return self.warn(
                Effect::Refused,
                &key,
                text,
                "keep the value, or delete the object first",
            );
        }
        match after.kind {
            RayKind::Cluster => {
                if let Some((before, after)) = before.cluster.as_ref().zip(after.cluster.as_ref()) {
                    cluster_effects::add(self, &objects, (old, before), (new, after));
                }
            }
            RayKind::Job => job_effects::of_job(self, &objects, (old, before), (new, after)),
            RayKind::CronJob => job_effects::of_cron_job(self, &objects, after),
            RayKind::Service => service_effects::add(self, &objects, (old, before), (new, after)),
        }
    }

    /// For a workload that is suspended before the change, after it, or both.
    pub fn suspension(&mut self, old: &Subject, new: &Subject) {
        let is_suspended =
            |subject: &Subject| subject.workload.as_ref().is_some_and(Workload::is_suspended);
        match (is_suspended(old), is_suspended(new)) {
            (false, true) => self.add(
                Effect::AtOnce,
                format!("it is suspended, which deletes its {} and their work", pods(old)),
            ),
            (true, false) => self
                .add(Effect::AtOnce, format!("it is resumed, and starts anew with {}", pods(new))),
            _ => {}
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
    pub fn finish(
        mut self,
        release: Option<&Release>,
        new: Option<&Subject>,
    ) -> (Vec<Consequence>, Vec<Finding>) {
        self.consequences.sort_by_key(|consequence| consequence.effect);
        let warnings = release.map(|release| self.drafts.locate(release, new));
        (self.consequences, warnings.unwrap_or_default())
    }
}

fn pods(subject: &Subject) -> String {
    counted(subject.prediction.total(|counts| counts.desired).0, "Pod")
}

fn address(subject: &Subject) -> String {
    format!("{}/{}", subject.release.namespace(), subject.name())
}

/// A field that the CRD lets be set once.
fn immutable_change(objects: &Versions, workload: &Workload) -> Option<Key> {
    let in_cluster = workload.cluster.iter().flat_map(|cluster| {
        ["managedBy", "gcsFaultToleranceOptions.backend"].map(|field| cluster.site.join(field))
    });
    let in_job = workload.job.iter().map(|job| job.site.child("managedBy"));
    let mut sites = in_cluster.chain(in_job).chain([workload.site.join("spec.managedBy")]);
    sites.find(|site| objects.at(site, site).is_replaced()).map(|site| site.nearest_key())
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
