//! For pull requests: snapshots, and what a change does to a running release.

mod cluster_effects;
mod effect;
mod fields;
mod job_effects;
mod live;
mod operator_effects;
mod pairing;
mod service_effects;
pub mod size;
pub mod snapshot;
mod spec_changes;
mod stored;
mod versions;

use std::collections::HashSet;

use crate::catalog::RayKind;
use crate::failure::Result;
use crate::finding::Finding;
use crate::project::Release;
use crate::rules::{self, Examined, Headroom, Ledger, Settings, Subject};
use crate::threads;

pub use effect::{Consequence, Effect};
pub use fields::Fields;
pub use live::align;
pub use pairing::{Pair, pair};
use size::Size;

#[derive(Default)]
pub struct Review {
    /// Only the releases that differ.
    pub changes: Vec<Change>,
    /// The new side's, and the warnings about the change itself.
    pub findings: Vec<Finding>,
    /// Warnings about releases that could not be compared.
    pub passed_over: Vec<Finding>,
    pub compared: usize,
}

impl Review {
    /// The warnings that only a comparison can give.
    pub fn own_warnings(&self) -> impl Iterator<Item = &Finding> {
        let consequences = self.changes.iter().flat_map(|change| &change.consequences);
        self.passed_over.iter().chain(consequences.flat_map(|consequence| &consequence.warning))
    }
}

pub struct Change {
    pub id: String,
    pub status: Status,
    /// The gravest first.
    pub consequences: Vec<Consequence>,
    pub before: Option<Size>,
    pub after: Option<Size>,
    /// Before and after.
    pub headroom: [Vec<Headroom>; 2],
    pub added: Vec<Finding>,
    pub cleared: Vec<Finding>,
    pub fields: Fields,
}

#[derive(PartialEq, Eq)]
pub enum Status {
    Added,
    Removed,
    Changed,
    /// Its id was this.
    Renamed(String),
    /// One side's values cannot be read, so only findings are compared.
    Unreadable,
}

pub fn of(pairs: &[Pair], settings: &Settings) -> Result<Review> {
    let (comparable, passed_over): (Vec<_>, Vec<_>) =
        pairs.iter().partition(|pair| pair.sides().all(Release::is_reviewable));
    let passed_over = passed_over
        .iter()
        .filter_map(|pair| pair.sides().rfind(|side| !side.is_reviewable()))
        .flat_map(rules::passed_over);
    let mut review = Review {
        compared: comparable.len(),
        passed_over: passed_over.collect(),
        ..Review::default()
    };
    review.findings.clone_from(&review.passed_over);
    let ledgers = [
        Ledger::of(pairs.iter().flat_map(|pair| &pair.old)),
        Ledger::of(pairs.iter().flat_map(|pair| &pair.new)),
    ];
    for compared in threads::flat_map(&comparable, |pair| [compare(pair, &ledgers, settings)]) {
        let (change, findings) = compared?;
        // An error in one of many releases that the change leaves alone is not the change's.
        if change.is_some() || pairs.len() == 1 {
            review.findings.extend(findings);
        }
        review.changes.extend(change);
    }
    Ok(review)
}

/// The change, if there is one, and the new side's findings.
fn compare(
    pair: &Pair,
    ledgers: &[Ledger; 2],
    settings: &Settings,
) -> Result<(Option<Change>, Vec<Finding>)> {
    let examine = |release| {
        let Examined { subject, findings } = rules::examine(release);
        (subject, findings)
    };
    let (old, mut old_findings) = pair.old.as_ref().map(examine).unwrap_or_default();
    let (new, mut findings) = pair.new.as_ref().map(examine).unwrap_or_default();
    let [ledger_before, ledger_after] = ledgers;
    let is_readable = old.is_some() == pair.old.is_some() && new.is_some() == pair.new.is_some();
    let mut effects = effect::Effects::default();
    let mut fields = Fields::default();
    if is_readable {
        fields = Fields::between(old.as_ref(), new.as_ref())?;
        effects.add_all(old.as_ref(), new.as_ref(), &fields);
    }
    let (mut consequences, warnings) = effects.finish(new.as_ref());
    findings.extend(warnings);
    // A neighbour's growth is no change of this release's.
    if !fields.is_empty() {
        old_findings.extend(ledger_before.findings(pair.old.as_slice()));
        findings.extend(ledger_after.findings(pair.new.as_slice()));
    }
    let old_findings = rules::settle(old_findings, &pair.old, settings);
    let findings = rules::settle(findings, &pair.new, settings);
    let size = |side: &Option<Subject>| side.as_ref().map(|subject| Size::of(&subject.prediction));
    let mut added = missing_from(&old_findings, &findings);
    effect::attach(&mut consequences, &mut added);
    if is_readable && added.iter().any(Finding::is_error) {
        let is_live_job =
            old.iter().flat_map(|old| &old.workload).any(|workload| workload.kind == RayKind::Job);
        consequences.insert(0, Consequence::blocked(is_live_job));
    }
    let change = Change {
        id: pair.sides().next_back().map(|release| release.id.clone()).unwrap_or_default(),
        status: if is_readable { pair.status() } else { Status::Unreadable },
        consequences,
        before: size(&old),
        after: size(&new),
        headroom: [(ledger_before, &pair.old), (ledger_after, &pair.new)].map(|(ledger, side)| {
            side.iter().flat_map(|release| ledger.headroom(release)).collect()
        }),
        added,
        cleared: missing_from(&findings, &old_findings),
        fields,
    };
    let is_same = matches!(change.status, Status::Changed | Status::Unreadable)
        && change.consequences.is_empty()
        && change.fields.is_empty()
        && change.before == change.after
        && change.added.is_empty()
        && change.cleared.is_empty();
    Ok(((!is_same).then_some(change), findings))
}

/// Lines move, so a finding is known by its rule, key and severity.
fn missing_from(others: &[Finding], findings: &[Finding]) -> Vec<Finding> {
    let identity = |finding: &Finding| (finding.rule, finding.key.clone(), finding.severity);
    let others: HashSet<_> = others.iter().map(identity).collect();
    findings.iter().filter(|finding| !others.contains(&identity(finding))).cloned().collect()
}
