//! Enforces a chart's JSON Schema, and says what is wrong in raychart's own terms.

use std::collections::{BTreeSet, HashSet};

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Keyword;

use crate::catalog::Chart;
use crate::finding::Key;
use crate::finding::wording::nearest;
use crate::kube::Quantity;
use crate::yaml::Node;

#[jsonschema::validator(
    path = "schemas/ray-cluster.json",
    validate_formats = true,
    formats = { "quantity" => crate::values::validate::is_quantity, "integer" => crate::values::validate::is_number },
    methods = { is_valid = false, validate = false, evaluate = false }
)]
struct ClusterSchema;

#[jsonschema::validator(
    path = "schemas/kuberay-operator.json",
    validate_formats = true,
    formats = {
        "quantity" => crate::values::validate::is_quantity,
        "integer" => crate::values::validate::is_number,
        "number" => crate::values::validate::is_number
    },
    methods = { is_valid = false, validate = false, evaluate = false }
)]
struct OperatorSchema;

fn is_quantity(text: &str) -> bool {
    text.parse::<Quantity>().is_ok()
}

/// Text that spells a number has been read as one by now, so any that is left does not.
fn is_number(_: &str) -> bool {
    false
}

#[derive(Debug)]
pub struct Invalid {
    pub key: Key,
    pub fault: Fault,
}

#[derive(Debug)]
pub enum Fault {
    WrongType,
    EmptyItem,
    BadQuantity,
    TooSmall(String),
    TooLarge(String),
    NotAChoice(Vec<String>),
    /// A Kubernetes object has no such field.
    UnknownField,
    Missing,
}

impl Invalid {
    /// The value that rules cannot rely on.
    pub(super) fn spoils(&self, chart: Chart, tree: &Node) -> Option<Key> {
        match self.fault {
            Fault::UnknownField => meant(chart, self).filter(|key| tree.at(key).is_none()),
            Fault::EmptyItem => Some(self.key.parent()),
            _ => Some(self.key.clone()),
        }
    }
}

/// Marks the values that no Rust type could hold as unknown. `excused` keys are not judged.
pub(super) fn validate(chart: Chart, tree: &mut Node, excused: &BTreeSet<Key>) -> Vec<Invalid> {
    let json = serde_json::json!(tree);
    let errors = match chart {
        Chart::RayCluster => ClusterSchema::iter_errors(&json),
        Chart::KuberayOperator => OperatorSchema::iter_errors(&json),
    };
    let mut invalid: Vec<Invalid> = errors.flat_map(|error| faults(tree, &error)).collect();
    invalid.sort_by_key(|invalid| !matches!(invalid.fault, Fault::WrongType));
    // A misspelt field is one mistake, even if the field that was meant is required.
    let mut seen: HashSet<Key> =
        invalid.iter().filter_map(|invalid| meant(chart, invalid)).collect();
    invalid.retain(|invalid| !excused.contains(&invalid.key) && seen.insert(invalid.key.clone()));
    for Invalid { key, fault } in &invalid {
        let is_typed = matches!(fault, Fault::UnknownField | Fault::Missing | Fault::NotAChoice(_));
        if let Some(node) = tree.at(key).filter(|_| !is_typed).cloned()
            && !tree.is_unknown_at(key)
        {
            tree.set(key, node.into_unknown());
        }
    }
    invalid
}

fn meant(chart: Chart, invalid: &Invalid) -> Option<Key> {
    let object = matches!(invalid.fault, Fault::UnknownField).then(|| invalid.key.parent())?;
    Some(object.child(nearest(invalid.key.name(), chart.shape().at(&object)?.names())?))
}

fn faults(tree: &Node, error: &ValidationError) -> Vec<Invalid> {
    let key = tree.key_of_pointer(error.instance_path().as_str());
    let fault = match error.kind() {
        Keyword::AdditionalProperties { unexpected } => {
            let unknown =
                |name: &String| Invalid { key: key.child(name), fault: Fault::UnknownField };
            return unexpected.iter().map(unknown).collect();
        }
        Keyword::Required { property } => {
            return vec![Invalid {
                key: key.child(property.as_str().unwrap_or_default()),
                fault: Fault::Missing,
            }];
        }
        Keyword::Enum { options } => {
            let words =
                options.as_array().into_iter().flatten().filter_map(|option| option.as_str());
            Fault::NotAChoice(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
        }
        Keyword::Format { format } if format == "quantity" => Fault::BadQuantity,
        Keyword::Minimum { limit } => Fault::TooSmall(limit.to_string()),
        Keyword::Maximum { limit } => Fault::TooLarge(limit.to_string()),
        _ => Fault::WrongType,
    };
    vec![Invalid { key, fault }]
}
