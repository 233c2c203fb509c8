//! A review as one GitHub comment.

use super::review_text::{field_lines, place, status, summary};
use crate::finding::wording::{abridged, counted, printable};
use crate::finding::{Finding, Severity};
use crate::review::{Change, Effect, Review, Status, size};

/// GitHub's limit is in characters, and this is in bytes. It leaves room for a marker line.
const LONGEST: usize = 65_536 - 100;

/// How many items of each list are shown.
#[derive(Clone, Copy)]
struct Room {
    releases: usize,
    remarks: usize,
    fields: usize,
}

/// Cuts fields first, then consequences and findings, then whole releases.
pub fn text(review: &Review) -> String {
    const FEW: usize = 8;
    let mut room = Room {
        releases: review.changes.len().max(review.passed_over.len()),
        remarks: 1 << 10,
        fields: 1 << 11,
    };
    loop {
        let text = within(review, room);
        match room {
            _ if text.len() <= LONGEST => return text,
            Room { fields: 1.., .. } => room.fields /= 2,
            Room { remarks, .. } if remarks > FEW => room.remarks /= 2,
            Room { releases, .. } => room.releases = releases * 3 / 4,
        }
    }
}

fn within(review: &Review, room: Room) -> String {
    let mut text = format!("## raychart: {}\n", summary(review));
    text += &list(
        review.passed_over.iter().map(|finding| finding_item(finding, false)),
        room.releases,
        "warning",
    );
    text.extend(review.changes.iter().take(room.releases).map(|change| section(change, room)));
    text + &cut(review.changes.len(), room.releases, "release")
}

fn section(change: &Change, room: Room) -> String {
    let mut text = format!("\n### {}: {}\n", escaped(&change.id), escaped(&status(&change.status)));
    let consequences = change.consequences.iter().map(|consequence| {
        let sign = match consequence.effect {
            Effect::AtOnce => "✅",
            Effect::NewPodsOnly | Effect::Ignored => "⚠️",
            Effect::Blocked | Effect::Refused | Effect::Stranded | Effect::Recreated => "🛑",
        };
        let advice = consequence.warning.as_ref().map(|warning| {
            format!("{}<br>help: {}", escaped(&place(warning)), escaped(&warning.help))
        });
        format!(
            "{sign} **{}**: {}{}",
            consequence.effect.label(),
            escaped(&consequence.text),
            advice.unwrap_or_default()
        )
    });
    text += &list(consequences, room.remarks, "consequence");
    if change.status != Status::Unreadable {
        text += "\n| Requests | Desired | Maximum |\n|---|--:|--:|\n";
        for row in size::comparison(change.before.as_ref(), change.after.as_ref(), "→")
            .iter()
            .take(room.remarks)
        {
            let cell = |cell: &String| {
                if cell.contains('→') { format!("**{}**", escaped(cell)) } else { escaped(cell) }
            };
            text += &format!("| {} |\n", row.iter().map(cell).collect::<Vec<_>>().join(" | "));
        }
    }
    for (title, findings, with_help) in
        [("New findings", &change.added, true), ("Cleared findings", &change.cleared, false)]
    {
        let mut findings: Vec<_> = findings.iter().collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        if !findings.is_empty() {
            text += &format!(
                "\n**{title}**\n{}",
                list(
                    findings.into_iter().map(|finding| finding_item(finding, with_help)),
                    room.remarks,
                    "finding"
                )
            );
        }
    }
    let lines = field_lines(&change.fields);
    if !lines.is_empty() && room.fields > 0 {
        // No line can close the fence, since each starts with a sign or is a path after two spaces.
        let shown: String = lines.iter().take(room.fields).flat_map(|line| [line, "\n"]).collect();
        text += &format!(
            "\n<details><summary>Changed fields</summary>\n\n```diff\n{shown}```\n\n</details>\n"
        );
    }
    text + &cut(lines.len(), room.fields, "field line")
}

fn finding_item(finding: &Finding, with_help: bool) -> String {
    let severity = if finding.severity == Severity::Error {
        "**error**".into()
    } else {
        finding.severity.to_string()
    };
    let help = if with_help {
        format!("<br>{}", escaped(&format!("help: {}", finding.help)))
    } else {
        String::new()
    };
    format!(
        "{severity} `{}`: {}{}{help}",
        finding.rule,
        escaped(&finding.message),
        escaped(&place(finding))
    )
}

fn list(items: impl ExactSizeIterator<Item = String>, room: usize, noun: &str) -> String {
    let count = items.len();
    let shown: String = items.take(room).map(|item| format!("- {item}\n")).collect();
    if count == 0 { String::new() } else { format!("\n{shown}{}", cut(count, room, noun)) }
}

fn cut(count: usize, room: usize, noun: &str) -> String {
    match count.saturating_sub(room) {
        0 => String::new(),
        more => format!(
            "\n_Cut to fit: {}. `raychart diff` shows all._\n",
            counted(more, &format!("more {noun}"))
        ),
    }
}

/// Text that stays text: no markup, link, mention or emoji.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(&abridged(text, 500)).chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => escaped.extend(['\\', c]),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub finds these after it has undone escapes, and a word joiner hides them.
            '@' | '#' => escaped.extend([c, '\u{2060}']),
            _ => escaped.push(c),
        }
    }
    escaped.replace("://", ":\u{2060}//").replace("www.", "www\u{2060}.")
}
