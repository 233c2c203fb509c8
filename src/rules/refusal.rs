//! One wording and one severity for what the operator's own validation refuses.

use std::fmt::Display;

use super::draft::Draft;
use super::{Drafts, Subject};
use crate::catalog::Version;
use crate::workload::Workload;

impl Drafts {
    /// For what no operator runs.
    pub(super) fn refusal(
        &mut self,
        subject: &Subject,
        cause: impl Display,
        help: impl Into<String>,
    ) -> &mut Draft {
        let message = format!("the operator will refuse this {}: {cause}", kind(subject));
        if !subject.workload.as_ref().is_some_and(Workload::runs_elsewhere) {
            return self.error(message, help);
        }
        self.warning(message, help).because("not an error, since MultiKueue runs it elsewhere")
    }

    /// For what operators accept before `since`.
    pub(super) fn refusal_from(
        &mut self,
        subject: &Subject,
        since: Version,
        cause: impl Display,
        help: impl Into<String>,
    ) -> &mut Draft {
        if subject.operator.is_surely_from(since) {
            return self.refusal(subject, cause, help);
        }
        self.warning(
            format!("from {since} the operator refuses this {}: {cause}", kind(subject)),
            help,
        )
    }
}

fn kind(subject: &Subject) -> &'static str {
    subject.workload.as_ref().map_or("release", |workload| workload.kind.name())
}
