//! The type of every key, read from the JSON Schemas in `schemas/`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::{Chart, Crd, RayKind};
use crate::finding::{Key, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueType {
    Map,
    List,
    Text,
    Bool,
    Integer,
    Number,
    Quantity,
    IntOrText,
}

/// `x-helm`: how KubeRay's templates treat a key, which decides when Helm reads it otherwise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Use {
    /// Handed on with the type that YAML gave it.
    #[default]
    Passed,
    /// A map of the chart's own keys.
    Keys,
    /// The same, and Helm fails without it.
    Required,
    /// Printed into text.
    Printed,
    /// Printed into text, as a flag of `ray start`.
    Parameter,
    /// Printed without quotes, so that YAML types it again.
    Bare,
    /// Only tested for being empty.
    Tested,
    /// A boolean of the operator's flags, or of its configuration file.
    Flag,
    /// A boolean that is always in a flag.
    Gate,
    /// A list that is joined with commas.
    Joined,
    /// Not read by Helm.
    Ignored,
}

/// One node of a schema, as `build.rs` leaves it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Keywords {
    /// A place in `DEFINITIONS`.
    #[serde(rename = "$ref")]
    reference: Option<usize>,
    r#type: Option<&'static str>,
    format: Option<&'static str>,
    properties: BTreeMap<&'static str, Box<Keywords>>,
    #[serde(rename = "additionalProperties")]
    others: Option<Box<Keywords>>,
    closed: bool,
    items: Option<Box<Keywords>>,
    required: Vec<&'static str>,
    #[serde(rename = "enum")]
    choices: Vec<&'static str>,
    minimum: Option<i64>,
    maximum: Option<i64>,
    #[serde(alias = "minItems")]
    min_length: u8,
    default: Option<Box<serde_json::Value>>,
    #[serde(rename = "x-helm")]
    used: Use,
    #[serde(rename = "x-crd")]
    crd: Option<Box<Crd>>,
    #[serde(rename = "x-admission")]
    is_for_admission: bool,
}

/// The address and JSON of each schema and definition, sorted by address.
const DEFINITIONS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/definitions.rs"));

/// Each is parsed on first use, since one file touches few of them.
fn definition(place: usize) -> &'static Keywords {
    static PARSED: [OnceLock<Box<Keywords>>; DEFINITIONS.len()] =
        [const { OnceLock::new() }; DEFINITIONS.len()];
    let parse = || serde_json::from_str(DEFINITIONS[place].1).expect("the schema is well formed");
    PARSED[place].get_or_init(parse)
}

/// What a schema says of one key.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// As its holder lists it, which may be a reference.
    listed: &'static Keywords,
    own: &'static Keywords,
}

impl Chart {
    pub fn shape(self) -> Shape {
        Shape::by_address(match self {
            Self::RayCluster => "ray-cluster.json",
            Self::KuberayOperator => "kuberay-operator.json",
        })
    }
}

impl RayKind {
    /// Of the whole object, from `apiVersion` down.
    pub fn shape(self) -> Shape {
        Shape::by_address(match self {
            Self::Cluster => "ray.json#/$defs/RayCluster",
            Self::Job => "ray.json#/$defs/RayJob",
            Self::Service => "ray.json#/$defs/RayService",
            Self::CronJob => "ray.json#/$defs/RayCronJob",
        })
    }
}

impl Shape {
    pub fn of_project() -> Self {
        Self::by_address("raychart.json")
    }

    fn by_address(address: &str) -> Self {
        let place = DEFINITIONS.binary_search_by_key(&address, |row| row.0);
        Self::of(definition(place.expect("schemas/ has it")))
    }

    fn of(listed: &'static Keywords) -> Self {
        let mut own = listed;
        while let Some(place) = own.reference {
            own = definition(place);
        }
        Self { listed, own }
    }

    pub fn kind(self) -> ValueType {
        match (self.own.format, self.own.r#type) {
            (Some("quantity"), _) => ValueType::Quantity,
            (Some("int-or-string"), _) => ValueType::IntOrText,
            (_, Some("object")) => ValueType::Map,
            (_, Some("array")) => ValueType::List,
            (_, Some("boolean")) => ValueType::Bool,
            (_, Some("integer")) => ValueType::Integer,
            (_, Some("number")) => ValueType::Number,
            _ => ValueType::Text,
        }
    }

    pub fn used(self) -> Use {
        self.own.used
    }

    /// Whether this map's keys are the chart's, as opposed to a Kubernetes object's.
    pub fn has_chart_keys(self) -> bool {
        matches!(self.used(), Use::Keys | Use::Required)
    }

    /// The names that the schema lists. A map of labels lists none.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.own.properties.keys().copied()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        Some(Self::of(self.own.properties.get(name).or(self.own.others.as_ref())?))
    }

    pub fn item(self) -> Option<Self> {
        Some(Self::of(self.own.items.as_ref()?))
    }

    pub fn at(self, key: &Key) -> Option<Self> {
        key.steps().iter().try_fold(self, |shape, step| match step {
            Step::Field(name) => shape.field(name),
            Step::Index(_) => shape.item(),
        })
    }

    /// Whether this map refuses a name that it does not list.
    pub fn is_closed(self) -> bool {
        self.own.closed
    }

    /// The fields that this map must have, in the newest release.
    pub fn required(self) -> &'static [&'static str] {
        &self.own.required
    }

    /// Empty where any text will do.
    pub fn choices(self) -> &'static [&'static str] {
        &self.own.choices
    }

    pub fn minimum(self) -> Option<i64> {
        self.own.minimum
    }

    pub fn maximum(self) -> Option<i64> {
        self.own.maximum
    }

    pub fn may_be_empty(self) -> bool {
        self.own.min_length == 0
    }

    /// What the API server stores where a Ray object leaves this field out.
    pub fn default(self) -> Option<&'static serde_json::Value> {
        self.listed.default.as_deref()
    }

    /// Which CRDs have this field, given that they have its holder.
    pub fn crd(self) -> &'static Crd {
        self.listed.crd.as_deref().unwrap_or(&Crd::ALWAYS)
    }

    /// `x-admission`: the CRDs do not enforce its choices or its range. Those hold
    /// once it is in a Pod or a Service.
    pub fn is_for_admission(self) -> bool {
        self.own.is_for_admission
    }
}
