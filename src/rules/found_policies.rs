//! The policies that lie in the repository. Nothing proves that they are installed, so they may
//! add warnings to a release's findings, and change none that it has.

use std::collections::HashSet;

use crate::finding::wording::all_of;
use crate::finding::{Finding, Severity};
use crate::project::Release;

/// `examine` gives the findings of a release under the policies that it was given.
pub fn add(
    release: &Release,
    findings: &mut Vec<Finding>,
    examine: impl Fn(&Release) -> Vec<Finding>,
) {
    let mut files: Vec<_> =
        release.policies_in_repository().map(|policy| &policy.source.name).collect();
    files.dedup();
    if files.is_empty() {
        return;
    }
    // A LimitRange's defaults can reword what another rule has said already.
    let identity = |finding: &Finding| {
        let is_policys = super::policy::RULES.iter().any(|rule| rule.name == finding.rule);
        (finding.rule, finding.span.clone(), is_policys.then(|| finding.message.clone()))
    };
    let known: HashSet<_> = findings.iter().map(identity).collect();
    let all = examine(&release.with_found_policies());
    for mut finding in all.into_iter().filter(|finding| !known.contains(&identity(finding))) {
        if finding.is_error() {
            finding.severity = Severity::Warning;
            finding.notes.push(format!(
                "not an error, since {} may not be installed; --policy says that it is",
                all_of(&files)
            ));
        }
        findings.push(Finding { fix: None, ..finding });
    }
}
