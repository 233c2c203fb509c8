//! Finds passwords, tokens and keys that are written as literals, so that output can mask them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value as Json;

use crate::project::is_placeholder;
use crate::yaml::{Node, Type, emit};

pub const MASK: &str = "********";

/// Whether a variable, key or flag of this name holds a credential.
pub fn is_sensitive(name: &str) -> bool {
    const HOLDERS: [&str; 9] = [
        "secret",
        "token",
        "pass",
        "pwd",
        "apikey",
        "credential",
        "credentials",
        "authorization",
        "auth",
    ];
    const POINTERS: [&str; 11] = [
        "name",
        "ref",
        "file",
        "path",
        "dir",
        "namespace",
        "enabled",
        "mode",
        "type",
        "url",
        "limit",
    ];
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    match words[..] {
        [.., last] if POINTERS.contains(&last) => false,
        [.., "topology" | "values", "key"] => false,
        [.., _, "key"] => true,
        _ => spaced.contains("passw") || words.iter().any(|word| HOLDERS.contains(word)),
    }
}

/// The parts of a scalar to mask. `name` is its key, or for a `value` the name that goes with it.
fn secret_parts(name: &str, text: &str) -> Vec<Range<usize>> {
    let is_literal = !text.is_empty() && !is_placeholder(text) && !text.starts_with("$(");
    let is_switch = matches!(Type::of_plain(text), Some(Type::Bool(_)));
    if is_literal && !is_switch && is_sensitive(name) {
        std::iter::once(0..text.len()).collect()
    } else {
        parts_in_text(text)
    }
}

/// Credentials within text: `redis://user:this@host`, `TOKEN=this`, `--password this`, `token: this`.
pub fn parts_in_text(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    if !text.contains([':', '=', ' ']) {
        return parts;
    }
    let mut announced = false;
    for word in text
        .split(|c: char| c.is_whitespace() || "\"',;&?{}".contains(c))
        .filter(|word| !word.is_empty())
    {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let part = if announced && !matches!(word, ":" | "Bearer" | "Basic") {
            Some(0..word.len()).filter(|_| !word.starts_with('-') && !word.ends_with(':'))
        } else {
            part_in_word(word)
        };
        let is_variable = |part: &Range<usize>| word[part.clone()].starts_with('$');
        parts.extend(
            part.filter(|part| !is_variable(part)).map(|part| start + part.start..start + part.end),
        );
        let is_label =
            (word.starts_with("--") && !word.contains('=')) || word.ends_with([':', '=']);
        announced =
            (is_label && is_sensitive(word)) || word == "Bearer" || (announced && word == "Basic");
    }
    parts
}

fn part_in_word(word: &str) -> Option<Range<usize>> {
    let in_url = || {
        let (scheme, rest) = word.split_once("://")?;
        let (account, _) = rest.split('/').next()?.rsplit_once('@')?;
        let start = scheme.len() + "://".len();
        Some(start + account.find(':').map_or(0, |colon| colon + 1)..start + account.len())
    };
    let assigned = || {
        word.split_once('=')
            .filter(|(name, _)| is_sensitive(name))
            .map(|(name, _)| name.len() + 1..word.len())
    };
    assigned().or_else(in_url).filter(|part| !part.is_empty())
}

/// The text with these parts, which must be in order, masked.
pub fn masked<'a>(text: &'a str, parts: &[Range<usize>]) -> Cow<'a, str> {
    if parts.is_empty() {
        return text.into();
    }
    let mut out = String::new();
    let mut done = 0;
    for part in parts {
        if let Some(between) = text.get(done..part.start) {
            out.extend([between, MASK]);
        }
        done = done.max(part.end);
    }
    (out + text.get(done..).unwrap_or_default()).into()
}

/// Calls `found` with each scalar that holds a credential, and the parts of its text that do.
pub fn find<'a>(node: &'a Node, found: &mut impl FnMut(&'a Node, Vec<Range<usize>>)) {
    find_named(node, "", found);
}

fn find_named<'a>(node: &'a Node, name: &str, found: &mut impl FnMut(&'a Node, Vec<Range<usize>>)) {
    let node = node.as_written();
    if let Some(parts) =
        node.as_str().map(|text| secret_parts(name, text)).filter(|parts| !parts.is_empty())
    {
        found(node, parts);
    }
    let own_name = node.find_str("name").unwrap_or(name);
    for entry in node.entries() {
        find_named(&entry.node, name_of_field(&entry.name, own_name), found);
    }
    let mut previous = "";
    for item in node.items() {
        find_named(item, name_of_item(previous), found);
        previous = item.as_str().unwrap_or_default();
    }
}

/// A `value` goes by the name beside it, or that of its map. So does a slip for `value`.
fn name_of_field<'a>(field: &'a str, own_name: &'a str) -> &'a str {
    if field.to_lowercase().starts_with("val") && field != "valueFrom" { own_name } else { field }
}

/// An argument goes by the flag before it.
fn name_of_item(previous: &str) -> &str {
    if previous.starts_with("--") && !previous.contains('=') { previous } else { "" }
}

pub fn mask_tree(tree: &Node) -> Node {
    let mut masks = HashMap::new();
    find(tree, &mut |node, parts| {
        masks.insert(
            std::ptr::from_ref(node),
            masked(node.as_str().unwrap_or_default(), &parts).into_owned(),
        );
    });
    tree.with_scalars(&|node| {
        Some(Node::text(&**masks.get(&std::ptr::from_ref(node))?, node.origin.clone()))
    })
}

pub fn mask_json(value: &mut Json) {
    mask_named(value, "");
}

fn mask_named(value: &mut Json, name: &str) {
    match value {
        Json::Object(fields) => {
            let own_name = fields.get("name").and_then(Json::as_str).unwrap_or(name).to_owned();
            fields
                .iter_mut()
                .for_each(|(field, value)| mask_named(value, name_of_field(field, &own_name)));
        }
        Json::Array(items) => {
            let mut previous = String::new();
            for item in items {
                mask_named(item, name_of_item(&previous));
                previous = item.as_str().unwrap_or_default().to_owned();
            }
        }
        Json::String(text) if name == "config.yaml" => {
            let mut file: Json = serde_yaml::from_str(text).unwrap_or_default();
            mask_json(&mut file);
            *text = emit::document(&file);
        }
        Json::String(text) => *text = masked(text, &secret_parts(name, text)).into_owned(),
        Json::Number(_) if is_sensitive(name) => *value = MASK.into(),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_of_credentials_and_of_pointers_to_them() {
        for name in [
            "redis-password",
            "PGPASSWORD",
            "HF_TOKEN",
            "AWS_SECRET_ACCESS_KEY",
            "apiKey",
            "redisPassword",
        ] {
            assert!(is_sensitive(name), "{name}");
        }
        for name in ["secretName", "TOKENIZERS_PARALLELISM", "key", "topologyKey", "TOKEN_FILE"] {
            assert!(!is_sensitive(name), "{name}");
        }
    }

    #[test]
    fn credentials_are_masked_wherever_they_stand() {
        let mut pod = json!({
            "env": [{"name": "HF_TOKEN", "value": "one"}, {"name": "URL", "value": "redis://ray:two@cache:6379"}],
            "args": ["--password", "three", "ray start --redis-password=four --port 1"],
            "redisPassword": {"value": "five"},
        });
        mask_json(&mut pod);
        let expected = json!({
            "env": [{"name": "HF_TOKEN", "value": MASK}, {"name": "URL", "value": "redis://ray:********@cache:6379"}],
            "args": ["--password", MASK, "ray start --redis-password=******** --port 1"],
            "redisPassword": {"value": MASK},
        });
        assert_eq!(pod, expected);
    }
}
