//! The rules, and the run of all of them on a release.

mod advice;
mod autoscaler;
pub mod change;
mod chart;
mod cluster;
mod draft;
mod embedded;
mod examples;
mod excerpt;
mod found_policies;
mod helm;
mod init;
pub mod input;
mod job;
mod ledger;
mod locate;
mod object;
mod operator;
mod others_templates;
mod pod;
mod policy;
mod rayjob;
mod rayservice;
mod refusal;
mod registry;
mod serve;
mod settle;
mod start;

use crate::finding::Finding;
use crate::pods::PodGroup;
use crate::project::{Release, Standing};
use crate::subject::ChartSubject;
pub use crate::subject::Subject;
use crate::threads;
use crate::values::OperatorValues;
use crate::workload::{Cluster, Job, Service, Workload};
pub use draft::Drafts;
pub use ledger::{Headroom, Ledger};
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
    /// A chart's values.
    Values(fn(&ChartSubject, &mut Drafts)),
    /// The values of the operator's chart.
    Operator(fn(&ChartSubject, &OperatorValues, &mut Drafts)),
    /// Any release that could be read: a chart's, or a manifest.
    Any(fn(&Subject, &mut Drafts)),
    /// An object of any of the four kinds.
    Workload(fn(&Subject, &Workload, &mut Drafts)),
    /// A RayJob's spec, on its own or in a RayCronJob.
    Job(fn(&Subject, &Job, &mut Drafts)),
    Service(fn(&Subject, &Service, &mut Drafts)),
    /// A cluster's spec, in whichever kind of object.
    Cluster(fn(&Subject, &Cluster, &mut Drafts)),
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

/// A release after all its stages.
pub struct Examined<'a> {
    /// `None` where a layer cannot be read.
    pub subject: Option<Subject<'a>>,
    /// Before ignore comments and the project's severities.
    pub findings: Vec<Finding>,
}

pub fn examine(release: &Release) -> Examined<'_> {
    let mut examined = under_given_policies(release);
    found_policies::add(release, &mut examined.findings, |other| {
        under_given_policies(other).findings
    });
    others_templates::temper(release, &mut examined.findings);
    examined
}

fn under_given_policies(release: &Release) -> Examined<'_> {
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
    check_together(releases, &Ledger::default(), settings)
}

/// `check_all`, with what they overrun together with the other releases of a ledger.
pub fn check_together(releases: &[Release], ledger: &Ledger, settings: &Settings) -> Vec<Finding> {
    let mut findings = threads::flat_map(releases, |release| examine(release).findings);
    findings.extend(ledger.findings(releases));
    policy::drop_needless(&mut findings, releases);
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
        let Some(subject) = subject else {
            if let Check::Release(check) = self.check {
                check(release, out);
            }
            return;
        };
        let (chart, workload) = (subject.chart(), subject.workload.iter());
        match self.check {
            Check::Release(check) => check(release, out),
            Check::Values(check) => chart.iter().for_each(|chart| check(chart, out)),
            Check::Operator(check) => {
                if let Some((chart, values)) =
                    chart.as_ref().and_then(|chart| Some((chart, chart.values.operator()?)))
                {
                    check(chart, values, out);
                }
            }
            Check::Any(check) => check(subject, out),
            Check::Workload(check) => workload.for_each(|workload| check(subject, workload, out)),
            Check::Job(check) => {
                workload.flat_map(|own| &own.job).for_each(|job| check(subject, job, out))
            }
            Check::Service(check) => workload
                .flat_map(|own| &own.service)
                .for_each(|service| check(subject, service, out)),
            Check::Cluster(check) => workload
                .flat_map(|own| &own.cluster)
                .for_each(|cluster| check(subject, cluster, out)),
            Check::Pods(check) => {
                subject.prediction.groups.iter().for_each(|group| check(subject, group, out))
            }
            Check::Elsewhere => {}
        }
    }
}

/// What nearly every rule's file needs.
mod prelude {
    pub(super) use super::examples::{head, manifest};
    pub(super) use super::{Check, Drafts, Example, Rule, Subject};
    pub(super) use crate::catalog::Version;
    pub(super) use crate::finding::wording::{all_of, counted, nearest, one_of};
    pub(super) use crate::finding::{Key, Severity};
    pub(super) use crate::kube::given;
    pub(super) use crate::object::Site;
    pub(super) use crate::pods::{PodGroup, Role};
    pub(super) use crate::project::Release;
    pub(super) use crate::subject::ChartSubject;
    pub(super) use crate::values::OperatorValues;
    pub(super) use crate::workload::{Cluster, Group, Job, Service, Workload};
}
