//! Reads YAML whose values hold variables that another tool fills in before anything parses it.
//!
//! The braces of `{{ name }}`, and of `${NAME}` inside `{a: b}`, are YAML's own punctuation. So the
//! parser gets a plain stand-in of the same length, and the tree gets the variable back.

use std::ops::Range;
use std::sync::Arc;

use super::parse::parse_in_place_of;
use super::{Error, Node};
use crate::finding::Source;

/// Fails where a template does more than fill in values.
pub fn parse_unfilled(source: &Arc<Source>) -> Result<Vec<Node>, Error> {
    let variables = variables(&source.text);
    let mut plain = String::with_capacity(source.text.len());
    for variable in &variables {
        plain.extend([&source.text[plain.len()..variable.start], &stand_in(variable)]);
    }
    plain.push_str(&source.text[plain.len()..]);

    let restored = |node: &Node| {
        let span = node.origin.span()?.range();
        let later = &variables[variables.partition_point(|variable| variable.start < span.start)..];
        let mut inside = later.iter().take_while(|variable| variable.end <= span.end).peekable();
        inside.peek()?;
        let (mut text, mut rest) = (String::new(), node.as_str()?);
        for variable in inside {
            let Some((before, after)) = rest.split_once(&stand_in(variable)) else { continue };
            text.extend([before, &source.text[variable.clone()]]);
            rest = after;
        }
        Some(Node::text(text + rest, node.origin.clone()))
    };
    let documents = parse_in_place_of(source, &plain)?;
    Ok(documents.iter().map(|document| document.with_scalars(&restored)).collect())
}

fn stand_in(variable: &Range<usize>) -> String {
    format!("${}", "_".repeat(variable.len() - 1))
}

/// Those that stand in a value, in order. One that starts a line may stand for any structure.
fn variables(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let item = line.trim_start().starts_with("- ").then(|| line.find('-')).flatten();
        let mut at = item.or_else(|| line.find(": ")).unwrap_or(line.len());
        while let Some(variable) = next_variable(&line[at..]) {
            found.push(line_start + at + variable.start..line_start + at + variable.end);
            at += variable.end;
        }
        line_start += line.len();
    }
    found
}

fn next_variable(text: &str) -> Option<Range<usize>> {
    let (start, close) = text.match_indices(['$', '{']).find_map(|(at, _)| {
        let mut delimiters = [("${", "}"), ("{{", "}}")].into_iter();
        delimiters.find(|(open, _)| text[at..].starts_with(open)).map(|(_, close)| (at, close))
    })?;
    Some(start..start + text[start..].find(close)? + close.len())
}
