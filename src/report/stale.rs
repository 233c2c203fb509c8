//! Stale snapshots, in few enough lines for a hook.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};

use super::{Ink, Palette};
use crate::files::Files;
use crate::finding::wording::{abridged, counted, printable};
use crate::review::snapshot::Update;

const MOST_FILES: usize = 10;
/// Shared among the files.
const MOST_LINES: usize = 12;
const WIDEST: usize = 120;

pub fn text(files: &dyn Files, changes: &[Update], palette: Palette) -> String {
    let room = MOST_LINES / changes.len().max(1);
    let mut lines = Vec::new();
    for Update { path, old, new } in changes.iter().take(MOST_FILES) {
        let name = printable(&files.name(path)).into_owned();
        match (old, new) {
            (None, _) => lines.push(format!("{name} is missing")),
            (_, None) => lines.push(format!("{name} is of a release that is gone")),
            (Some(old), Some(new)) => {
                let changed = changed_lines(old, new, palette);
                lines.push(format!("{name} differs in {}", counted(changed.len(), "line")));
                lines.extend(changed.into_iter().take(room));
            }
        }
    }
    if changes.len() > MOST_FILES {
        lines.push(format!("and {} more", changes.len() - MOST_FILES));
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn changed_lines(old: &str, new: &str, palette: Palette) -> Vec<String> {
    let input = InternedInput::new(old, new);
    let lines = |sign: char, ink, tokens: &[Token], range: Range<u32>| -> Vec<String> {
        let line = |&token: &Token| {
            let text = abridged(input.interner[token].trim_end(), WIDEST);
            palette.paint(ink, &format!("{sign}{}", printable(&text)))
        };
        tokens[range.start as usize..range.end as usize].iter().map(line).collect()
    };
    let diff = Diff::compute(Algorithm::Myers, &input);
    let hunk = |Hunk { before, after }| {
        [lines('-', Ink::Red, &input.before, before), lines('+', Ink::Green, &input.after, after)]
    };
    diff.hunks().flat_map(hunk).flatten().collect()
}
