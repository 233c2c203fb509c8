//! The type of every key, read from the chart's JSON Schema.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use serde::Deserialize;

use super::Chart;
use crate::finding::{Key, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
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
#[serde(default)]
struct Keywords {
    #[serde(rename = "$ref")]
    reference: Option<&'static str>,
    r#type: Option<&'static str>,
    format: Option<&'static str>,
    #[serde(rename = "x-helm")]
    used: Use,
    properties: BTreeMap<&'static str, Keywords>,
    #[serde(rename = "additionalProperties")]
    others: Option<Box<Keywords>>,
    items: Option<Box<Keywords>>,
}

/// By reference. Each is parsed on first use, since a values file touches few of them.
#[derive(Debug)]
struct Definitions(BTreeMap<&'static str, (&'static str, OnceLock<Box<Keywords>>)>);

impl Definitions {
    fn of(texts: &[(&'static str, &'static str)]) -> Self {
        Self(texts.iter().map(|&(reference, json)| (reference, (json, OnceLock::new()))).collect())
    }

    fn get(&self, reference: &str) -> &Keywords {
        let (json, parsed) = &self.0[reference];
        parsed.get_or_init(|| serde_json::from_str(json).expect("the schema is well formed"))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    definitions: &'static Definitions,
    own: &'static Keywords,
}

impl Chart {
    pub fn shape(self) -> Shape {
        static CLUSTER: LazyLock<Definitions> = LazyLock::new(|| {
            Definitions::of(include!(concat!(env!("OUT_DIR"), "/ray-cluster.shapes.rs")))
        });
        static OPERATOR: LazyLock<Definitions> = LazyLock::new(|| {
            Definitions::of(include!(concat!(env!("OUT_DIR"), "/kuberay-operator.shapes.rs")))
        });
        let definitions: &Definitions = match self {
            Self::RayCluster => &CLUSTER,
            Self::KuberayOperator => &OPERATOR,
        };
        Shape { definitions, own: definitions.get("#") }
    }
}

impl Shape {
    fn to(self, mut own: &'static Keywords) -> Self {
        while let Some(reference) = own.reference {
            own = self.definitions.get(reference);
        }
        Self { own, ..self }
    }

    pub fn kind(self) -> Kind {
        match (self.own.format, self.own.r#type) {
            (Some("quantity"), _) => Kind::Quantity,
            (Some("int-or-string"), _) => Kind::IntOrText,
            (_, Some("object")) => Kind::Map,
            (_, Some("array")) => Kind::List,
            (_, Some("boolean")) => Kind::Bool,
            (_, Some("integer")) => Kind::Integer,
            (_, Some("number")) => Kind::Number,
            _ => Kind::Text,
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
        Some(self.to(self.own.properties.get(name).or(self.own.others.as_deref())?))
    }

    pub fn item(self) -> Option<Self> {
        Some(self.to(self.own.items.as_ref()?))
    }

    pub fn at(self, key: &Key) -> Option<Self> {
        key.steps().iter().try_fold(self, |shape, step| match step {
            Step::Field(name) => shape.field(name),
            Step::Index(_) => shape.item(),
        })
    }
}
