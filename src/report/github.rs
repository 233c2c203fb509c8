//! Findings as GitHub Actions' workflow commands, which become annotations.

use crate::finding::wording::printable;
use crate::finding::{Finding, Severity};

pub fn annotations(findings: &[Finding]) -> String {
    findings.iter().map(annotation).collect()
}

fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = finding.span.as_ref().filter(|span| span.source.path.is_some()).map(|span| {
        let file = escaped(&span.source.name).replace(':', "%3A").replace(',', "%2C");
        format!("file={file},line={},col={},", span.line(), span.column())
    });
    let notes =
        finding.notes.iter().map(|note| format!("%0Anote: {}", escaped(note))).collect::<String>();
    format!(
        "::{level} {}title={}::{}{notes}%0Ahelp: {}\n",
        place.unwrap_or_default(),
        finding.rule,
        escaped(&finding.message),
        escaped(&finding.help)
    )
}

/// The runner also obeys `##[command]` anywhere in a line.
fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25").replace("##[", "## [")
}
