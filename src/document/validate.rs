//! Enforces a schema, and says what is wrong in raychart's own terms.

use std::collections::BTreeSet;

use super::slips;
use crate::catalog::shape::{Shape, ValueType};
use crate::finding::{Key, Step};
use crate::kube::Quantity;
use crate::yaml::{Node, Scalar, Type, Value};

#[derive(Debug)]
pub struct Invalid {
    pub key: Key,
    pub misfit: Misfit,
}

#[derive(Debug, PartialEq)]
pub enum Misfit {
    WrongType,
    EmptyItem,
    /// A list or a text that must hold something.
    Empty,
    BadQuantity,
    /// An unquoted amount such as `0.5`, which a Pod takes and the CRDs do not.
    Fraction,
    TooSmall(String),
    TooLarge(String),
    NotAChoice(Vec<String>),
    /// A Kubernetes object has no such field.
    UnknownField,
    /// The same for a null field, which some clients strip before they send the object.
    UnknownNull,
    Missing,
    /// The CRD tells a list's items apart by some fields, and this earlier item has the same.
    Repeats(usize),
}

impl Invalid {
    /// The value that rules cannot rely on. `shape` and `tree` are the whole document's.
    pub fn spoils(&self, shape: Shape, tree: &Node) -> Option<Key> {
        match self.misfit {
            Misfit::UnknownField => self.meant(shape, tree).filter(|key| tree.at(key).is_none()),
            Misfit::UnknownNull | Misfit::Repeats(_) => None,
            Misfit::EmptyItem => Some(self.key.parent()),
            _ => Some(self.key.clone()),
        }
    }

    /// The field that an unknown one stands for.
    pub fn meant(&self, shape: Shape, tree: &Node) -> Option<Key> {
        (self.misfit == Misfit::UnknownField).then(|| slips::meant(&self.key, shape, tree))?
    }
}

/// Marks the values that no Rust type could hold as unknown. `excused` keys are not judged.
pub fn validate(shape: Shape, tree: &mut Node, excused: &BTreeSet<Key>) -> Vec<Invalid> {
    let mut walk = Walk::default();
    walk.node(tree, shape);
    let mut invalid = walk.invalid;
    // A misspelt or misplaced field is one mistake, even if the field that was meant is required.
    let meant: BTreeSet<Key> = invalid.iter().filter_map(|it| it.meant(shape, tree)).collect();
    let is_meant =
        |key: &Key| meant.range(key.clone()..).next().is_some_and(|it| it.starts_with(key));
    invalid.retain(|Invalid { key, misfit }| {
        !(excused.contains(key) || (*misfit == Misfit::Missing && is_meant(key)))
    });
    for Invalid { key, misfit } in &invalid {
        let is_typed =
            matches!(misfit, Misfit::UnknownField | Misfit::Missing | Misfit::NotAChoice(_));
        if let Some(node) = tree.at(key).filter(|_| !is_typed).cloned()
            && !tree.is_unknown_at(key)
        {
            tree.set(key, node.into_unknown());
        }
    }
    invalid
}

#[derive(Default)]
struct Walk {
    key: Key,
    invalid: Vec<Invalid>,
}

impl Walk {
    fn node(&mut self, node: &Node, shape: Shape) {
        let node = node.as_written();
        let misfit = match (&node.value, shape.kind()) {
            (Value::Null, _) => None,
            (Value::Map(_), ValueType::Map) => return self.map(node, shape),
            (Value::List(items), ValueType::List) if items.is_empty() => emptiness(shape),
            (Value::List(items), ValueType::List) => return self.list(items, shape),
            (Value::Scalar(scalar), _) => fault_of(scalar, shape),
            _ => Some(Misfit::WrongType),
        };
        self.invalid.extend(misfit.map(|misfit| Invalid { key: self.key.clone(), misfit }));
    }

    fn map(&mut self, node: &Node, shape: Shape) {
        for entry in node.entries().iter().filter(|entry| !entry.node.is_null()) {
            match shape.field(&entry.name) {
                Some(field) => self.below(Step::Field(entry.name.clone()), &entry.node, field),
                None if shape.is_closed() => self.refuse(&entry.name, Misfit::UnknownField),
                None => {}
            }
        }
        for name in shape.required().filter(|name| node.get(name).is_none()) {
            self.refuse(name, Misfit::Missing);
        }
    }

    fn list(&mut self, items: &[Node], shape: Shape) {
        let Some(shape) = shape.item() else { return };
        for (index, item) in items.iter().enumerate() {
            self.below(Step::Index(index), item, shape);
        }
    }

    fn below(&mut self, step: Step, node: &Node, shape: Shape) {
        self.key.push(step);
        self.node(node, shape);
        self.key.pop();
    }

    fn refuse(&mut self, field: &str, misfit: Misfit) {
        self.invalid.push(Invalid { key: self.key.child(field), misfit });
    }
}

fn fault_of(scalar: &Scalar, shape: Shape) -> Option<Misfit> {
    let number = match scalar.kind {
        Type::Int(number) | Type::SetInt(number) => Some(number as f64),
        Type::Float(number) => Some(number),
        Type::Text | Type::Bool(_) => None,
    };
    match (shape.kind(), number) {
        (ValueType::Text, _) if scalar.is_text() => choice(&scalar.text, shape),
        (ValueType::Quantity, _) if scalar.is_text() => {
            scalar.text.parse::<Quantity>().is_err().then_some(Misfit::BadQuantity)
        }
        (ValueType::IntOrText, _) if scalar.is_text() => None,
        (ValueType::Bool, _) if matches!(scalar.kind, Type::Bool(_)) => None,
        (ValueType::Number | ValueType::Quantity, Some(number)) => range(number, shape),
        (ValueType::Integer | ValueType::IntOrText, Some(number)) if number.fract() == 0.0 => {
            range(number, shape).or_else(|| scalar.whole().is_none().then_some(Misfit::WrongType))
        }
        _ => Some(Misfit::WrongType),
    }
}

fn choice(text: &str, shape: Shape) -> Option<Misfit> {
    if shape.choices().next().is_none() || shape.choices().any(|word| word == text) {
        return emptiness(shape).filter(|_| text.is_empty());
    }
    let words = shape.choices().filter(|word| !word.is_empty());
    Some(Misfit::NotAChoice(words.map(str::to_owned).collect()))
}

fn emptiness(shape: Shape) -> Option<Misfit> {
    (!shape.may_be_empty()).then_some(Misfit::Empty)
}

fn range(number: f64, shape: Shape) -> Option<Misfit> {
    match (shape.minimum(), shape.maximum()) {
        (Some(least), _) if number < least as f64 => Some(Misfit::TooSmall(least.to_string())),
        (_, Some(most)) if number > most as f64 => Some(Misfit::TooLarge(most.to_string())),
        _ => None,
    }
}
