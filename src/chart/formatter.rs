//! Writes every `{{ value }}` as YAML, so that no template can forget to quote or indent.
//!
//! A line whose value is unset or an empty collection is left out. Zero, false and empty text
//! are written. A formatter cannot see the column that it writes at, so it leaves marks that
//! `lay_out` resolves. Users' text never holds a mark: control characters are escaped.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};

use crate::yaml::emit;

/// Starts each line of a block.
const LINE: char = '\u{1}';
const UNSET: char = '\u{2}';

/// `templates` are names with their sources. Only those that are used get compiled.
pub(super) fn environment(templates: &'static [(&str, &str)]) -> Environment<'static> {
    let mut environment = Environment::empty();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    environment.set_syntax(syntax.unwrap_or_default());
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // Under auto-escaping, a macro's output is marked safe, which tells it from a user's text.
    environment.set_auto_escape_callback(|_| AutoEscape::Custom("yaml".into()));
    environment.set_formatter(|out, _, value| Ok(out.write_str(&format(value)?)?));
    environment.add_test("list", |value: &Value| value.kind() == ValueKind::Seq);
    environment.add_filter("literal", |file: &str| Value::from_safe_string(format!("|\n{file}")));
    environment.set_loader(|wanted| {
        Ok(templates
            .iter()
            .find(|(name, _)| *name == wanted)
            .map(|(_, source)| (*source).to_owned()))
    });
    environment
}

/// Anything that serializes, as a template's value.
pub(super) fn value(of: impl serde::Serialize) -> Value {
    Value::from(Serde(of))
}

fn format(value: &Value) -> Result<String, Error> {
    let is_collection =
        matches!(value.kind(), ValueKind::Seq | ValueKind::Map | ValueKind::Iterable);
    let block = match value.as_str() {
        _ if value.is_none() || (is_collection && value.len() == Some(0)) => {
            return Ok(UNSET.into());
        }
        Some(rendered) if value.is_safe() => lay_out(rendered),
        Some(text) => return Ok(emit::text(text).into_owned()),
        None => {
            let unwritable = |error: serde_json::Error| {
                Error::new(ErrorKind::InvalidOperation, error.to_string())
            };
            let json = serde_json::to_value(value).map_err(unwritable)?;
            if !is_collection {
                return Ok(emit::flow(&json));
            }
            emit::block(&json)
        }
    };
    let (header, lines) = block.strip_prefix("|\n").map_or(("", &*block), |lines| ("|", lines));
    let mut marked = String::with_capacity(block.len() + 1);
    marked.push_str(header);
    for line in lines.split_terminator('\n') {
        marked.push(LINE);
        marked.push_str(line);
    }
    Ok(marked)
}

/// Indents each block under its key, or in line with its first line where it has no key.
pub(super) fn lay_out(rendered: &str) -> String {
    let mut out = String::with_capacity(rendered.len() * 2);
    for line in rendered.split('\n').filter(|line| !line.contains(UNSET)) {
        let mut parts = line.split(LINE);
        let start = parts.next().unwrap_or_default();
        let margin = start.len() - start.trim_start_matches([' ', '-']).len();
        let indent = if margin == start.len() {
            let Some(first) = parts.next() else { continue };
            out.extend([start, first]);
            margin
        } else {
            out.push_str(start.trim_end());
            margin + 2
        };
        for part in parts {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', if part.is_empty() { 0 } else { indent }));
            out.push_str(part);
        }
        out.push('\n');
    }
    out
}
