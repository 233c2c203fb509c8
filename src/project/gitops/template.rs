//! Fills in `{{name}}`, `{{ .name }}` and `{{ .name | quote }}`. Anything else stays, and so stays
//! out of reach.

use crate::finding::Key;
use crate::yaml::{self, Node};

/// A copy with its keys and scalars filled in.
pub(super) fn filled(node: &Node, parameters: &Node) -> Node {
    if node.is_list() {
        let items = node.items().iter().map(|item| filled(item, parameters));
        return Node::list(items.collect(), node.origin.clone());
    }
    if !node.is_map() {
        return fill(node, parameters).unwrap_or_else(|| node.clone());
    }
    let (templated, plain): (Vec<_>, Vec<_>) =
        node.entries().iter().cloned().partition(|entry| entry.name.contains("{{"));
    let with_value =
        |entry: yaml::Entry| yaml::Entry { node: filled(&entry.node, parameters), ..entry };
    let mut map = Node::map(plain.into_iter().map(with_value).collect(), node.origin.clone());
    for entry in templated.into_iter().map(with_value) {
        let name = filled(&Node::text(entry.name, entry.origin.clone()), parameters);
        map.set_from(
            &Key::default().child(name.as_str().unwrap_or_default()),
            &entry.origin,
            entry.node,
        );
    }
    map
}

/// By its whole name, which may have dots in it, or else along them.
pub(super) fn parameter<'a>(parameters: &'a Node, name: &str) -> Option<&'a Node> {
    parameters.get(name).or_else(|| parameters.find(name))
}

fn fill(scalar: &Node, parameters: &Node) -> Option<Node> {
    let text = scalar.as_str().filter(|text| text.contains("{{"))?;
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((expression, after)) = after.split_once("}}")
    {
        filled.push_str(before);
        match evaluate(expression, parameters) {
            Some(value) if rest.len() == text.len() && before.is_empty() && after.is_empty() => {
                return Some(value);
            }
            Some(value) => filled.extend(value.as_str()),
            None => filled.extend(["{{", expression, "}}"]),
        }
        if filled.len() > crate::files::MAX_FILE_BYTES {
            return None;
        }
        rest = after;
    }
    Some(Node::text(filled + rest, scalar.origin.clone()))
}

fn evaluate(expression: &str, parameters: &Node) -> Option<Node> {
    let (operand, filter) = expression.split_once('|').unwrap_or((expression, ""));
    let name = match operand.split_whitespace().collect::<Vec<_>>()[..] {
        [name] => name.to_owned(),
        ["index", list, index] => format!("{list}[{index}]"),
        _ => return None,
    };
    let node = parameter(parameters, name.trim_start_matches('.'))?;
    let value = node.as_str()?;
    let value = match filter.trim() {
        "" | "toString" => value.to_owned(),
        "lower" => value.to_lowercase(),
        "upper" => value.to_uppercase(),
        "quote" => yaml::emit::quoted(value),
        _ => return None,
    };
    Some(Node::text(value, node.origin.clone()))
}
