//! Requests and limits.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Quantity;

pub type Amounts = BTreeMap<String, Quantity>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resources {
    #[serde(skip_serializing_if = "Amounts::is_empty")]
    pub limits: Amounts,
    #[serde(skip_serializing_if = "Amounts::is_empty")]
    pub requests: Amounts,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub name: String,
    request: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Requests,
    Limits,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Requests, Self::Limits];

    pub fn key(self) -> &'static str {
        match self {
            Self::Requests => "requests",
            Self::Limits => "limits",
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key().trim_end_matches('s'))
    }
}

impl Resources {
    /// Requests equal to limits.
    pub fn fixed(cpu: Quantity, memory: Quantity) -> Self {
        let limits = Amounts::from([("cpu".into(), cpu), ("memory".into(), memory)]);
        Self { requests: limits.clone(), limits, claims: Vec::new() }
    }

    pub fn side(&self, side: Side) -> &Amounts {
        match side {
            Side::Requests => &self.requests,
            Side::Limits => &self.limits,
        }
    }

    pub fn get(&self, side: Side, name: &str) -> Option<Quantity> {
        self.side(side).get(name).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.requests.is_empty()
    }

    /// Adds `count` times `other`.
    pub fn add(&mut self, other: &Self, count: u64) {
        for (sums, amounts) in
            [(&mut self.requests, &other.requests), (&mut self.limits, &other.limits)]
        {
            for (name, amount) in amounts {
                let sum = sums.entry(name.clone()).or_default();
                *sum = *sum + amount.times(count);
            }
        }
    }
}

/// Gives `amounts` those of `defaults` that it lacks.
pub(super) fn fill(amounts: &mut Amounts, defaults: &Amounts) {
    for (name, &amount) in defaults {
        amounts.entry(name.clone()).or_insert(amount);
    }
}
