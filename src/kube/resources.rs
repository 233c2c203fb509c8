//! Requests and limits, and how containers add up to a Pod.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Container, Pod, Quantity};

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

impl Pod {
    /// What the scheduler, a quota and a LimitRange count for the whole Pod.
    pub fn size(&self) -> Resources {
        let side = |side| {
            let mut amounts = Amounts::new();
            for name in self.containers.iter().flat_map(|c| c.resources.side(side).keys()) {
                if !amounts.contains_key(name) {
                    amounts.insert(name.clone(), self.peak(side, name).0);
                }
            }
            amounts
        };
        let mut size = Resources {
            requests: side(Side::Requests),
            limits: side(Side::Limits),
            claims: Vec::new(),
        };
        if let Some(whole) = &self.resources {
            size.limits.extend(whole.limits.clone());
            size.requests.extend(whole.requests.clone());
            fill(&mut size.requests, &whole.limits);
        }
        for (name, &extra) in self.overhead.iter().flatten() {
            let request = size.requests.entry(name.clone()).or_default();
            *request = *request + extra;
            size.limits.entry(name.clone()).and_modify(|limit| *limit = *limit + extra);
        }
        size
    }

    /// Whether it states resources as a whole, which excuses its containers from stating any.
    pub fn is_sized_whole(&self) -> bool {
        self.resources.as_ref().is_some_and(|whole| !whole.is_empty())
    }

    /// What the Pod holds once it has started.
    pub fn running(&self, side: Side, name: &str) -> Quantity {
        let amounts = self
            .containers
            .iter()
            .filter(|c| c.keeps_running())
            .filter_map(|c| c.resources.get(side, name));
        amounts.fold(Quantity::default(), |sum, amount| sum + amount)
    }

    /// The most of a resource that the Pod holds at one time, and the index of the init
    /// container that is running then, if that is more than it holds once started.
    ///
    /// Init containers run one at a time, each beside the native sidecars listed before it.
    pub fn peak(&self, side: Side, name: &str) -> (Quantity, Option<usize>) {
        let amount = |c: &Container| c.resources.get(side, name).unwrap_or_default();
        let mut running = Quantity::default();
        let mut starting = (Quantity::default(), None);
        for (index, container) in self.containers.iter().enumerate() {
            let with_it = running + amount(container);
            if container.keeps_running() {
                running = with_it;
            } else if with_it > starting.0 {
                starting = (with_it, Some(index));
            }
        }
        if starting.0 > running { starting } else { (running, None) }
    }
}
