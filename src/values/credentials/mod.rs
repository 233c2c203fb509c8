//! Finds passwords, tokens and keys that are written as literals, so that output can mask them.

mod text;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value as Json;

use crate::yaml::{Node, emit};

use text::secret_parts;
pub use text::{is_sensitive, parts_in_text};

pub const MASK: &str = "********";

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
            if let ("data", Some(Json::String(text))) = (name, fields.get_mut("config.yaml"))
                && let Ok(mut file) = serde_yaml::from_str::<Json>(text)
            {
                mask_json(&mut file);
                *text = emit::document(&file);
                return;
            }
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
