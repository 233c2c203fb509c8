//! The rules, and the run of all of them on a release.

pub mod change;
mod cluster;
mod draft;
mod excerpt;
mod helm;
mod init;
pub mod input;
mod locate;
mod operator;
mod pod;
mod policy;
mod registry;
mod settle;

use crate::finding::{Finding, Severity};
use crate::pods::{self, PodGroup, Prediction};
use crate::project::{Deployer, Policy, Release, Standing};
use crate::threads;
use crate::values::{self, Cluster, OperatorValues, Resolved};

pub use draft::Drafts;
pub use registry::{SECTIONS, all, named};
pub use settle::{Settings, settle};

pub struct Rule {
    pub name: &'static str,
    /// One line, without a full stop.
    pub summary: &'static str,
    /// Why it matters, and when it is an error.
    pub reason: &'static str,
    pub example: Example,
    check: Check,
}

/// What a rule looks at.
enum Check {
    /// The files, even those that cannot be read.
    Release(fn(&Release, &mut Drafts)),
    Values(fn(&Subject, &mut Drafts)),
    Cluster(fn(&Subject, &Cluster, &mut Drafts)),
    Operator(fn(&Subject, &OperatorValues, &mut Drafts)),
    Pods(fn(&Subject, &PodGroup, &mut Drafts)),
    /// It needs more than one release, so its findings are made where those meet.
    Elsewhere,
}

/// A file that the rule fires on and its corrected twin. Tests run both.
pub struct Example {
    pub failing: &'static str,
    pub fixed: &'static str,
    pub file: &'static str,
    /// The arguments to raychart.
    pub command: &'static str,
    /// Another file that the command reads, with its name.
    pub beside: Option<(&'static str, &'static str)>,
}

impl Example {
    const fn of(failing: &'static str, fixed: &'static str) -> Self {
        Self { failing, fixed, file: "values.yaml", command: "check values.yaml", beside: None }
    }

    const fn run(self, command: &'static str) -> Self {
        Self { command, ..self }
    }

    const fn in_file(self, file: &'static str, command: &'static str) -> Self {
        Self { file, command, ..self }
    }

    const fn beside(self, name: &'static str, text: &'static str) -> Self {
        Self { beside: Some((name, text)), ..self }
    }

    const fn under_policy(self, text: &'static str) -> Self {
        self.beside("policy.yaml", text).run("check values.yaml --policy policy.yaml")
    }

    const fn under_operator(self, text: &'static str) -> Self {
        self.beside("operator.yaml", text).run("check values.yaml --operator operator.yaml")
    }

    const fn changed_from(self, text: &'static str) -> Self {
        self.beside("old.yaml", text).run("diff old.yaml values.yaml")
    }
}

/// A release whose values could be read, and what will come of them.
pub struct Subject<'a> {
    pub release: &'a Release,
    pub values: Resolved,
    pub prediction: Prediction,
}

impl<'a> Subject<'a> {
    pub fn of(release: &'a Release) -> Result<Self, crate::yaml::Error> {
        if let Standing::Unchecked(reason) = &release.standing {
            return Err(reason.clone());
        }
        let values = values::resolve(release)?;
        Ok(Self { release, prediction: pods::predict(release, &values), values })
    }

    pub fn policy(&self) -> Policy<'_> {
        Policy::of(&self.release.policies, self.release.namespace())
    }

    /// The severity of what goes wrong only where Helm deploys.
    fn under_helm(&self) -> Severity {
        let is_certain = self.release.deployer == Deployer::Helm && !self.release.is_approximate();
        if is_certain { Severity::Error } else { Severity::Warning }
    }

    /// Whether `helm-drops-zero` already reports this key.
    fn is_zero_lost(&self, key: &crate::finding::Key) -> bool {
        self.release.deployer == Deployer::Helm
            && self.values.written.at(key).is_some_and(|node| node.as_str() == Some("0"))
            && self.values.is_default(&key.parent().child("minReplicas"))
    }

    /// The severity of what operators refuse from `since`, and accept before it.
    fn refused_from(&self, since: crate::catalog::Version) -> Severity {
        if self.prediction.operator.version >= since { Severity::Error } else { Severity::Warning }
    }
}

/// A release after all its stages.
pub struct Examined<'a> {
    /// `None` where a layer cannot be read.
    pub subject: Option<Subject<'a>>,
    /// Before ignore comments and the project's severities.
    pub findings: Vec<Finding>,
}

pub fn examine(release: &Release) -> Examined<'_> {
    let subject = Subject::of(release);
    let mut drafts = Drafts::default();
    for rule in all() {
        rule.run(release, subject.as_ref().ok(), drafts.of(rule));
    }
    if let Err(error) = &subject {
        input::unreadable_file::report_unless_known(release, error, &mut drafts);
    }
    let subject = subject.ok();
    Examined { findings: drafts.locate(release, subject.as_ref()), subject }
}

/// The settled findings of releases that may share files.
pub fn check_all(releases: &[Release], settings: &Settings) -> Vec<Finding> {
    let findings = threads::flat_map(releases, |release| examine(release).findings);
    settle(findings, releases, settings)
}

/// The warning of a command that cannot do its job for this release, and goes on without it.
pub fn passed_over(release: &Release) -> Vec<Finding> {
    let mut drafts = Drafts::default();
    match release.standing {
        Standing::Unchecked(_) => {
            input::not_checked::RULE.run(release, None, drafts.of(&input::not_checked::RULE))
        }
        _ => input::unknown_release::passed_over(release, &mut drafts),
    }
    drafts.locate(release, None)
}

/// Whether a finding names something that raychart had to do without.
pub fn is_about_a_gap(finding: &Finding) -> bool {
    [
        input::out_of_reach::RULE.name,
        input::unfilled_variable::RULE.name,
        input::not_checked::RULE.name,
    ]
    .contains(&finding.rule)
}

impl Rule {
    fn run(&self, release: &Release, subject: Option<&Subject>, out: &mut Drafts) {
        match (&self.check, subject) {
            (Check::Release(check), _) => check(release, out),
            (Check::Elsewhere, _) | (_, None) => {}
            (Check::Values(check), Some(subject)) => check(subject, out),
            (Check::Cluster(check), Some(subject)) => {
                subject
                    .values
                    .cluster()
                    .into_iter()
                    .for_each(|cluster| check(subject, cluster, out));
            }
            (Check::Operator(check), Some(subject)) => {
                subject
                    .values
                    .operator()
                    .into_iter()
                    .for_each(|operator| check(subject, operator, out));
            }
            (Check::Pods(check), Some(subject)) => {
                subject.prediction.groups.iter().for_each(|group| check(subject, group, out));
            }
        }
    }
}

/// What nearly every rule's file needs.
mod prelude {
    pub(super) use super::{Check, Drafts, Example, Rule, Subject};
    pub(super) use crate::catalog::Version;
    pub(super) use crate::finding::wording::{all_of, counted, nearest, one_of};
    pub(super) use crate::finding::{Key, Severity};
    pub(super) use crate::pods::{PodGroup, Role};
    pub(super) use crate::project::Release;
    pub(super) use crate::values::{Cluster, OperatorValues, given};
}
