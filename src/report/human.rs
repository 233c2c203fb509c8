//! Findings as a compiler prints them.

use unicode_width::UnicodeWidthStr;

use super::{Coverage, Ink, Palette};
use crate::failure::Failure;
use crate::finding::wording::{counted, printable};
use crate::finding::{Finding, Severity};

/// `names_release` is for runs that have several.
pub fn finding(finding: &Finding, names_release: bool, palette: Palette) -> String {
    let ink = Ink::from(finding.severity);
    let title = palette.paint(ink, &format!("{}[{}]", finding.severity, finding.rule));
    let mut lines =
        vec![format!("{title}: {}", palette.paint(Ink::Bold, &printable(&finding.message)))];
    let span = finding.span.as_ref();
    let number = span
        .filter(|span| !span.source.is_flag)
        .map(|span| span.line().to_string())
        .unwrap_or_default();
    let gutter = |text: &str, sign: &str| {
        palette.paint(Ink::Blue, &format!("{text:>width$}{sign}", width = number.len().max(1)))
    };
    let key = finding.key.as_ref().map(|key| printable(&key.to_string()).into_owned());
    if let Some(span) = span {
        lines.push(format!("{} {}", gutter("", "-->"), printable(&span.to_string())));
    }
    if let Some(excerpt) = &finding.excerpt {
        let [before, marked, after] = [&excerpt.before, &excerpt.marked, &excerpt.after]
            .map(|text| printable(&text.replace('\t', "    ")).into_owned());
        let mark = format!("{} {}", "^".repeat(marked.width().max(1)), key.unwrap_or_default());
        lines.push(gutter("", " |"));
        lines.push(
            format!("{} {before}{marked}{after}", gutter(&number, " |")).trim_end().to_owned(),
        );
        lines.push(format!(
            "{} {}{}",
            gutter("", " |"),
            " ".repeat(before.width()),
            palette.paint(ink, mark.trim_end())
        ));
        lines.push(gutter("", " |"));
    } else if let Some(key) = key {
        lines.push(format!("{} key: {key}", gutter("", " =")));
    }
    let release = finding
        .release
        .as_ref()
        .filter(|&id| names_release && span.is_none_or(|span| !id.ends_with(&span.source.name)));
    let remarks = release
        .map(|id| ("release", id))
        .into_iter()
        .chain(finding.notes.iter().map(|note| ("note", note)));
    for (label, text) in remarks.chain([("help", &finding.help)]) {
        lines.push(format!(
            "{} {}: {}",
            gutter("", " ="),
            palette.paint(Ink::Bold, label),
            printable(text)
        ));
    }
    lines.join("\n") + "\n\n"
}

pub fn failure(failure: &Failure, palette: Palette) -> String {
    let help = failure
        .help
        .as_ref()
        .map(|help| format!("  {}: {}\n", palette.paint(Ink::Bold, "help"), printable(help)));
    format!(
        "{}: {}\n{}",
        palette.paint(Ink::Red, "error"),
        printable(&failure.cause),
        help.unwrap_or_default()
    )
}

/// A fix that was applied.
pub fn fixed(finding: &Finding, palette: Palette) -> String {
    let (Some(fix), Some(span)) = (&finding.fix, &finding.span) else { return String::new() };
    let [place, title, before, after] = [&span.place(), &fix.title, &fix.before, &fix.after]
        .map(|text| printable(text).into_owned());
    let label = palette.paint(Ink::Green, &format!("fixed[{}]", finding.rule));
    format!(
        "{label}: {place}: {title}\n  before, Helm deployed {before}\n  now it deploys {after}\n\n"
    )
}

pub fn summary(coverage: &Coverage, findings: &[Finding]) -> String {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (count(severity), severity));
    let found: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| counted(*count, &severity.to_string()))
        .collect();
    let fixable = findings.iter().filter(|finding| finding.fix.is_some()).count();
    let checked = format!("checked {}", counted(coverage.checked.len(), "release"));
    let scope = match coverage.passed_over.len() {
        0 if coverage.checked.is_empty() => return "found no Ray release to check".into(),
        0 if found.is_empty() => return format!("{checked}: no findings"),
        0 => checked,
        files => format!("{checked}, {} not checked", counted(files, "file")),
    };
    match (found.is_empty(), fixable) {
        (true, _) => scope,
        (_, 0) => format!("{scope}: {}", found.join(", ")),
        _ => format!("{scope}: {} (--fix may mend {fixable})", found.join(", ")),
    }
}
