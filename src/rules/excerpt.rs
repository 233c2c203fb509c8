//! Cuts a finding's source line, with its credentials masked.

use std::ops::Range;

use super::secrets::Secrets;
use crate::finding::{Excerpt, Source, Span};
use crate::values::credentials;

/// How much of a long line is shown on each side of the mark, and of the mark.
const REACH: usize = 100;

pub(super) fn of(span: &Span, is_unparsed: bool, secrets: &Secrets) -> Excerpt {
    let (source, number) = (&span.source, span.line());
    let line = source.line(number);
    let boundary =
        |offset: usize| source.text.floor_char_boundary(offset.clamp(line.start, line.end));
    let mut marked =
        boundary(span.range().start)..boundary(span.range().end.min(span.range().start + REACH));
    let shown = boundary(marked.start.saturating_sub(REACH))..boundary(marked.end + REACH);
    let in_text = credentials::parts_in_text(&source.text[shown.clone()]);
    let mut hidden: Vec<_> =
        in_text.into_iter().map(|part| shown.start + part.start..shown.start + part.end).collect();
    hidden.extend(secrets.ranges(source, &shown));
    let is_broken = is_unparsed || secrets.is_broken_line(source, number);
    hidden.extend(is_broken.then(|| by_looks(source, number)).flatten());
    hidden.sort_by_key(|range| range.start);
    let overlaps = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && a.end > b.start;
    // One credential is one mask, so the mark takes in all of any that it touches.
    for range in &hidden {
        if overlaps(range, &marked) {
            marked = marked.start.min(range.start).max(shown.start)
                ..marked.end.max(range.end).min(shown.end);
        }
    }
    let piece = |piece: Range<usize>| {
        let inside = hidden.iter().filter(|range| overlaps(range, &piece));
        let parts: Vec<_> = inside
            .map(|r| r.start.saturating_sub(piece.start)..r.end.min(piece.end) - piece.start)
            .collect();
        credentials::masked(&source.text[piece], &parts).into_owned()
    };
    let cut = |is_cut| if is_cut { "..." } else { "" };
    Excerpt {
        before: cut(shown.start > line.start).to_owned() + &piece(shown.start..marked.start),
        after: piece(marked.end..shown.end) + cut(shown.end < line.end),
        marked: piece(marked),
    }
}

/// In a file that does not parse, nothing says where a value ends or whose it is. So this is the
/// rest of the line after a sensitive key, or after a `value` near a sensitive name.
fn by_looks(source: &Source, number: usize) -> Option<Range<usize>> {
    const NEAR: usize = 3;
    fn words(line: &str) -> impl Iterator<Item = &str> {
        line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').take(REACH)
    }
    let mut near =
        (number.saturating_sub(NEAR)..=number + NEAR).map(|number| source.line_text(number));
    let is_near_name = near.any(|line| words(line).any(credentials::is_sensitive));
    let (line, text) = (source.line(number), source.line_text(number));
    let (colon, _) = text.match_indices(':').take(REACH).find(|&(colon, _)| {
        let key = text[..colon]
            .trim_end_matches(['"', '\'', ' '])
            .rsplit([' ', '\t', '{', ',', '"', '\''])
            .next()
            .unwrap_or_default();
        credentials::is_sensitive(key) || (key == "value" && is_near_name)
    })?;
    Some(line.end - text[colon + 1..].trim_start().len()..line.end).filter(|rest| !rest.is_empty())
}
