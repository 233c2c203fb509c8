//! Cuts a finding's source line, and keeps credentials out of it and of the finding's text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::document::Document;
use crate::finding::{Excerpt, Finding, Source, Span};
use crate::project::{Layer, Release};
use crate::values::credentials::{self, MASK};
use crate::yaml::Node;

/// How much of a long line is shown on each side of the mark, and of the mark.
const REACH: usize = 100;

/// The credentials in a release's layers.
#[derive(Default)]
pub(super) struct Secrets {
    /// In order.
    found: HashMap<SourceId, Vec<Secret>>,
    /// The lines whose values the tree does not hold, or holds under the wrong name.
    broken_lines: HashSet<(SourceId, usize)>,
}

type SourceId = (String, String);

struct Secret {
    range: Range<usize>,
    /// As it is written, and as Helm would print it.
    spellings: Vec<String>,
}

impl Secrets {
    pub fn of(release: &Release, documents: &[&Document]) -> Self {
        let layers = release.layers.iter().filter_map(|layer| match layer {
            Layer::Values(node) => Some(node),
            _ => None,
        });
        let mut secrets = Self::default();
        for tree in layers.chain(documents.iter().map(|document| &document.written)) {
            credentials::find(tree, &mut |node, parts| secrets.add(node, parts));
            tree.walk(&mut |_, node| secrets.add_repeats(node));
        }
        secrets.found.values_mut().for_each(|found| found.sort_by_key(|secret| secret.range.start));
        secrets
    }

    fn add(&mut self, node: &Node, parts: Vec<Range<usize>>) {
        let (Some(span), Some(scalar)) = (node.origin.span(), node.scalar()) else { return };
        let found = self.found.entry(owned_identity(&span.source)).or_default();
        for (part, range) in
            parts.iter().zip(credentials::where_written(span, &scalar.text, &parts))
        {
            let mut spellings = Vec::from_iter(scalar.text.get(part.clone()).map(str::to_owned));
            let is_whole = part.len() == scalar.text.len();
            if is_whole {
                spellings.extend([scalar.printed_by_helm(), scalar.canonical()]);
            }
            found.push(Secret { range: if is_whole { span.range() } else { range }, spellings });
        }
    }

    /// A list that lacks a dash repeats its keys, and the tree keeps only the last of each.
    fn add_repeats(&mut self, map: &Node) {
        for entry in map.entries().iter().filter(|entry| entry.hides.is_some()) {
            for span in entry.hides.iter().chain(entry.origin.span()) {
                self.broken_lines.insert((owned_identity(&span.source), span.line()));
            }
        }
    }

    fn touching<'a>(
        &'a self,
        source: &Source,
        range: &Range<usize>,
    ) -> impl Iterator<Item = &'a Secret> + use<'a> {
        let found = self.found.get(&owned_identity(source)).map_or(&[][..], Vec::as_slice);
        let (start, end) = (range.start, range.end);
        let before_end = &found[..found.partition_point(|secret| secret.range.start < end)];
        before_end.iter().rev().take_while(move |secret| secret.range.end > start)
    }

    pub fn mask(&self, mut finding: Finding) -> Finding {
        let fix = finding
            .fix
            .iter_mut()
            .flat_map(|fix| fix.helm.iter_mut().flatten().chain([&mut fix.title]));
        let own: Vec<_> = finding
            .span
            .iter()
            .flat_map(|span| self.touching(&span.source, &span.range()))
            .collect();
        let help = finding.help.clone();
        for text in [&mut finding.message, &mut finding.help]
            .into_iter()
            .chain(&mut finding.notes)
            .chain(fix)
        {
            for spelling in own.iter().flat_map(|secret| &secret.spellings) {
                *text = without(text, spelling);
            }
        }
        // The one fix to a credential is to quote it, and a masked spelling cannot be typed.
        if finding.fix.is_some() && finding.help != help {
            finding.help = "put it in quotes".into();
        }
        let is_unparsed = finding.key.is_none();
        finding.excerpt = finding
            .span
            .as_ref()
            .filter(|span| !span.range().is_empty())
            .map(|span| self.excerpt(span, is_unparsed));
        finding
    }

    fn excerpt(&self, span: &Span, is_unparsed: bool) -> Excerpt {
        let (source, number) = (&span.source, span.line());
        let line = source.line(number);
        let boundary =
            |offset: usize| source.text.floor_char_boundary(offset.clamp(line.start, line.end));
        let mut marked = boundary(span.range().start)
            ..boundary(span.range().end.min(span.range().start + REACH));
        let shown = boundary(marked.start.saturating_sub(REACH))..boundary(marked.end + REACH);
        let in_text = credentials::parts_in_text(&source.text[shown.clone()]);
        let mut hidden: Vec<_> = in_text
            .into_iter()
            .map(|part| shown.start + part.start..shown.start + part.end)
            .collect();
        hidden.extend(self.touching(source, &shown).map(|secret| secret.range.clone()));
        let is_broken =
            is_unparsed || self.broken_lines.contains(&(owned_identity(source), number));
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
}

fn owned_identity(source: &Source) -> SourceId {
    let (name, flag) = source.identity();
    (name.to_owned(), flag.to_owned())
}

/// Masks a credential where it stands as a word, or where a message cut it short.
fn without(text: &str, secret: &str) -> String {
    let shortened = crate::finding::wording::abridged(secret, crate::yaml::DESCRIBED_LENGTH);
    let escaped = crate::yaml::emit::quoted(secret);
    [secret, &shortened, escaped.trim_matches('"')].iter().fold(text.to_owned(), |text, form| {
        let is_word = |&(at, _): &(usize, &str)| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + form.len()..].starts_with(char::is_alphanumeric)
        };
        let found =
            text.match_indices(form).filter(|_| !form.is_empty() && *form != MASK).filter(is_word);
        credentials::masked(&text, &found.map(|(at, _)| at..at + form.len()).collect::<Vec<_>>())
            .into_owned()
    })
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
