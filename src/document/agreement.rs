//! The printed schemas are JSON Schemas, and a standard validator reads them as ours does.

use std::collections::BTreeSet;

use serde_json::json;

use super::validate;
use crate::catalog::shape::{Shape, Use, ValueType};
use crate::catalog::{Chart, RayKind};
use crate::finding::{Key, Origin};
use crate::kube::Quantity;
use crate::yaml::{Node, parse_built_in};

const PROBES: &str = "[word, '', 1Gi, -1, 0, 1, 70000, 3000000000, 0.5, true, [], {}, {odd: []}]";

/// The smallest value that the shape accepts.
fn least(shape: Shape) -> Node {
    match shape.kind() {
        ValueType::Map => {
            let mut map = Node::map(Vec::new(), Origin::Default);
            for name in shape.required() {
                map.set(&Key::of(name), least(shape.field(name).unwrap()));
            }
            map
        }
        ValueType::List => Node::list(vec![least(shape.item().unwrap())], Origin::Default),
        ValueType::Text => Node::text(shape.choices().next().unwrap_or("a"), Origin::Default),
        ValueType::Bool => Node::bool(true, Origin::Default),
        _ => Node::int(1, Origin::Default),
    }
}

/// Visits each field with a valid document that holds it, once for each kind of holder.
fn each_field(
    (shape, key, tree): (Shape, &Key, &Node),
    seen: &mut BTreeSet<Vec<&'static str>>,
    visit: &mut impl FnMut(Shape, &Key, &Node),
) {
    let names: Vec<_> = shape.names().collect();
    if !names.is_empty() && !seen.insert(names.clone()) {
        return;
    }
    let names = names.into_iter().chain(["any"]);
    let fields = names.filter_map(|name| Some((shape.field(name)?, key.child(name))));
    for (shape, key) in fields.chain(shape.item().map(|item| (item, key.item(0)))) {
        let mut tree = tree.clone();
        tree.set(&key, least(shape));
        visit(shape, &key, &tree);
        each_field((shape, &key, &tree), seen, visit);
    }
}

#[test]
fn a_standard_validator_agrees_on_every_field() {
    let kinds = RayKind::ALL.map(|kind| (kind.shape(), kind.schema()));
    let charts = Chart::ALL.map(|chart| (chart.shape(), chart.schema()));
    let (probes, mut seen, mut compared) = (parse_built_in(PROBES), BTreeSet::new(), 0);
    for (root, schema) in kinds.into_iter().chain(charts) {
        assert!(jsonschema::meta::is_valid(&schema));
        let standard = jsonschema::options()
            .should_validate_formats(true)
            .with_format("quantity", |text: &str| text.parse::<Quantity>().is_ok())
            .build(&schema)
            .unwrap();
        each_field((root, &Key::default(), &least(root)), &mut seen, &mut |shape, key, tree| {
            // A chart's key also takes other spellings, which are read as its type beforehand.
            let is_respelt = shape.used() != Use::Passed;
            for probe in probes.items().iter().filter(|it| !is_respelt || it.scalar().is_none()) {
                let mut tree = tree.clone();
                tree.set(key, probe.clone());
                let theirs = standard.is_valid(&json!(tree));
                let ours = validate(root, &mut tree, &BTreeSet::new()).is_empty();
                assert_eq!(ours, theirs, "{key}: {}", probe.describe());
                compared += 1;
            }
        });
    }
    assert!(compared > 5000, "{compared}");
}
