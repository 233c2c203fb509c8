//! Users' text in a comment, where it must stay text: no markup, link, mention or emoji.

use crate::finding::wording::{abridged, printable};

const LONGEST: usize = 500;

pub fn text(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(&abridged(text, LONGEST)).chars() {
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

/// An id or a place, as code where nothing in it could end a span or a table's cell.
pub fn name(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:".contains(c);
    if (1..=LONGEST).contains(&name.len()) && name.chars().all(is_plain) {
        format!("`{name}`")
    } else {
        text(name)
    }
}

/// The first few, and how many more there are.
pub fn names(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 6;
    let shown: Vec<_> = names.iter().take(MOST).map(|own| name(own.as_ref())).collect();
    match names.len().saturating_sub(MOST) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
