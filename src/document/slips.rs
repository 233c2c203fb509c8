//! What the author of an unknown field may have meant.

use crate::catalog::shape::{Shape, ValueType};
use crate::finding::wording::nearest;
use crate::finding::{Key, Step};
use crate::yaml::{Node, Value};

/// Names that another kind, or a chart, has for the same thing.
const NAMESAKES: [(&str, &str); 5] = [
    ("rayClusterSpec", "rayClusterConfig"),
    ("rayClusterConfig", "rayClusterSpec"),
    ("containerEnv", "env"),
    ("podSecurityContext", "securityContext"),
    ("workerGroups", "workerGroupSpecs"),
];

/// How many levels, up and down together, a field is looked for.
const FARTHEST: usize = 3;

/// The key that was meant: one of another name beside `key`, or of its name at another level.
/// `root` and `tree` are the whole document's.
pub fn meant(key: &Key, root: Shape, tree: &Node) -> Option<Key> {
    let (name, holder) = (key.name(), key.parent());
    let shape = root.at(&holder)?;
    let namesake = NAMESAKES.iter().find(|(theirs, ours)| *theirs == name && has(shape, ours));
    let respelt = namesake.map(|(_, ours)| *ours).or_else(|| nearest(name, shape.names()));
    // `port` for `ports` is a slip only while `ports` itself is not there.
    let respelt = respelt.map(|name| holder.child(name));
    let is_free = |key: &&Key| tree.at(key).is_none();
    respelt.as_ref().filter(is_free).cloned().or_else(|| elsewhere(key, root, tree)).or(respelt)
}

fn has(shape: Shape, name: &str) -> bool {
    shape.names().any(|own| own == name)
}

fn elsewhere(key: &Key, root: Shape, tree: &Node) -> Option<Key> {
    let search = SlipSearch { name: key.name(), value: tree.at(key)? };
    let above =
        std::iter::successors(Some(key.parent()), |key| (!key.is_root()).then(|| key.parent()));
    let holders: Vec<(Key, Shape)> = above
        .filter_map(|key| {
            root.at(&key).filter(|it| it.kind() == ValueType::Map).map(|it| (key, it))
        })
        .collect();
    (1..=FARTHEST).find_map(|distance| {
        holders.iter().zip((0..=distance).rev()).find_map(|((holder, shape), down)| {
            let below = search.down(*shape, tree.at(holder), down)?;
            Some(holder.steps().iter().cloned().chain(below).collect())
        })
    })
}

struct SlipSearch<'a> {
    name: &'a str,
    value: &'a Node,
}

impl SlipSearch<'_> {
    /// The way to a field of that name, exactly `levels` maps down. It leads through maps that may
    /// be absent, and only through lists that are there.
    fn down(&self, shape: Shape, node: Option<&Node>, levels: usize) -> Option<Vec<Step>> {
        let prefixed = |step: Step, rest: Vec<Step>| [vec![step], rest].concat();
        if let Some(item) = shape.item() {
            let rest = self.down(item, Some(node?.items().first()?), levels)?;
            return Some(prefixed(Step::Index(0), rest));
        }
        let Some(levels) = levels.checked_sub(1) else {
            let field = shape.field(self.name).filter(|_| has(shape, self.name))?;
            return self.fits(field).then(|| vec![Step::Field(self.name.into())]);
        };
        let inner = |name: &str| node.and_then(|node| node.get(name));
        let written = shape.names().filter(|name| inner(name).is_some());
        // Suggest few maps that the user has not written: `path` would fit every volume source.
        let absent =
            shape.names().filter(|name| inner(name).is_none() && is_worth_adding(name, levels));
        written.chain(absent).find_map(|name| {
            let rest = self.down(shape.field(name)?, inner(name), levels)?;
            Some(prefixed(Step::Field(name.into()), rest))
        })
    }

    fn fits(&self, field: Shape) -> bool {
        match self.value.as_written().value {
            Value::Map(_) => field.kind() == ValueType::Map,
            Value::List(_) => field.kind() == ValueType::List,
            _ => !matches!(field.kind(), ValueType::Map | ValueType::List),
        }
    }
}

fn is_worth_adding(name: &str, levels_below: usize) -> bool {
    levels_below == 0 || matches!(name, "spec" | "template" | "jobTemplate")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::RayKind;
    use crate::yaml::parse_built_in;

    #[test]
    fn a_field_is_found_under_another_name_or_at_another_level() {
        let pod = "spec.submitterPodTemplate";
        let tree = parse_built_in(
            "spec:
               rayClusterConfig: {}
               headGroupSpec: {}
               submitterPodTemplate:
                 labels: {}
                 spec:
                   colour: red
                   env: []
                   restartpolicy: Never
                   containers: [{nodeSelector: {}, limits: {}}]",
        );
        let container = Key::of(pod).join("spec.containers").item(0);
        for (written, expected) in [
            (Key::of("spec.rayClusterConfig"), Some(Key::of("spec.rayClusterSpec"))),
            (Key::of("spec.headGroupSpec"), Some(Key::of("spec.rayClusterSpec.headGroupSpec"))),
            (Key::of(pod).join("labels"), Some(Key::of(pod).join("metadata.labels"))),
            (Key::of(pod).join("spec.env"), Some(container.child("env"))),
            (
                Key::of(pod).join("spec.restartpolicy"),
                Some(Key::of(pod).join("spec.restartPolicy")),
            ),
            (container.child("nodeSelector"), Some(Key::of(pod).join("spec.nodeSelector"))),
            (container.child("limits"), Some(container.join("resources.limits"))),
            (Key::of(pod).join("spec.colour"), None),
        ] {
            assert_eq!(meant(&written, RayKind::Job.shape(), &tree), expected, "{written}");
        }
    }
}
