//! A review as one GitHub comment: the verdict, the worst thing first, and the rest folded away.

mod escape;
mod points;

use std::collections::HashMap;
use std::hash::Hash;

use super::review_text::{field_blocks, summary};
use crate::finding::wording::{abridged, counted, printable};
use crate::review::{Review, Status, size};
use points::{Point, Rank};

/// GitHub's limit is in characters, and this is in bytes. It leaves room for the action's lines.
const LONGEST: usize = 65_536 - 1000;

/// The parts take their room in order, so the least important is cut first.
pub fn text(review: &Review) -> String {
    let points = points::of(review);
    if points.is_empty() && review.changes.is_empty() {
        return format!("## raychart: {}\n", summary(review));
    }
    let (sign, verdict) = points.first().map_or(Rank::Routine, |worst| worst.rank).verdict();
    let mut comment = Comment(format!("## {sign} raychart: {verdict}\n\n{}.\n", summary(review)));
    let (main, minor) = points.split_at(points.partition_point(|own| own.rank <= Rank::Routine));
    let items = |points: &[Point]| points.iter().map(|own| format!("- {}", own.markdown)).collect();
    comment.add("", items(main), "", "point");
    let columns = "| Release | Requests | Desired | Maximum |\n|---|---|--:|--:|\n";
    comment.add(columns, size_rows(review), "", "row");
    comment.add(&folded(&minor_title(minor)), items(minor), "\n</details>\n", "finding");
    let (title, fence) = (folded("Changed fields") + "```diff\n", "```\n\n</details>\n");
    comment.add(&title, field_lines(review), fence, "field line");
    comment.0
}

struct Comment(String);

impl Comment {
    /// As many lines as fit, and a word on the rest. A part without lines is left out.
    fn add(&mut self, opening: &str, lines: Vec<String>, closing: &str, noun: &str) {
        /// For the words on what was cut, of every part.
        const RESERVE: usize = 500;
        let mut length = self.0.len() + opening.len() + closing.len() + RESERVE;
        let fits = |line: &&String| {
            length += line.len() + 1;
            length <= LONGEST
        };
        let shown: Vec<_> = lines.iter().take_while(fits).collect();
        if !shown.is_empty() {
            self.0.extend(["\n", opening]);
            self.0.extend(shown.iter().flat_map(|line| [line, "\n"]));
            self.0.push_str(closing);
        }
        if shown.len() < lines.len() {
            let rest = counted(lines.len() - shown.len(), &format!("more {noun}"));
            self.0 += &format!("\n_Cut to fit: {rest}. `raychart diff` shows all._\n");
        }
    }
}

fn folded(title: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n")
}

fn minor_title(points: &[Point]) -> String {
    let count = |(rank, noun)| {
        let count = points.iter().filter(|point| point.rank == rank).count();
        (count > 0).then(|| counted(count, noun))
    };
    let kinds = [(Rank::Note, "new note"), (Rank::Cleared, "cleared finding")];
    kinds.into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
}

fn size_rows(review: &Review) -> Vec<String> {
    let compared = review.changes.iter().filter(|change| change.status != Status::Unreadable);
    let tables = compared.map(|change| (size::changed_rows(change, "→"), &*change.id));
    let mut lines = Vec::new();
    for (rows, releases) in grouped(tables) {
        let mut first = Some(escape::names(&releases));
        for row in rows {
            let cells: Vec<_> = row.iter().map(|cell| escape::text(cell)).collect();
            lines.push(format!("| {} | {} |", first.take().unwrap_or_default(), cells.join(" | ")));
        }
    }
    lines
}

/// No line can close the fence, since each starts with a sign or four spaces, or is a path.
fn field_lines(review: &Review) -> Vec<String> {
    let blocks = review.changes.iter().flat_map(|change| {
        let blocks = field_blocks(&change.fields).into_iter();
        // Each environment has its own name for the same object.
        blocks.map(|block| ((block.kind(), block.lines), &*change.id))
    });
    let by_releases = grouped(blocks).into_iter().map(|(block, mut releases)| {
        releases.dedup();
        (releases, block)
    });
    let mut lines = Vec::new();
    for (releases, blocks) in grouped(by_releases) {
        let heading = printable(&abridged(&releases.join(", "), 300)).into_owned();
        let mut last_kind = None;
        for (kind, block) in blocks {
            if last_kind.as_ref() != Some(&kind) {
                let of_kind = if kind.is_empty() { String::new() } else { format!(": {kind}") };
                lines.push(format!("# {heading}{of_kind}"));
            }
            lines.extend(block);
            last_kind = Some(kind);
        }
    }
    lines
}

/// The values of each key, with the keys in the order that they first came in.
fn grouped<K: Eq + Hash, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: HashMap<K, (usize, Vec<V>)> = HashMap::new();
    for (position, (key, value)) in pairs.into_iter().enumerate() {
        groups.entry(key).or_insert((position, Vec::new())).1.push(value);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, (position, _))| *position);
    groups.into_iter().map(|(key, (_, values))| (key, values)).collect()
}
