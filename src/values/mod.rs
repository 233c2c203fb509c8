//! From a release's layers to typed values: merge, set aside what is not read, read scalars as
//! their key's type, validate, apply the deployer's reading, deserialize.

mod cluster;
pub mod credentials;
mod differences;
mod identity;
mod operator;
mod read;
mod scalars;
mod wait_for_head;

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::catalog::{Chart, ChartRelease};
use crate::finding::{Key, Origin};
use crate::project::{Deployer, Layer, Release};
use crate::yaml::{self, Node};

pub use crate::document::{Fault, Invalid, Placeholder};
pub use cluster::{Cluster, Group, Scale, UNBOUNDED};
pub use differences::{Difference, Divergence, Refusal};
pub use identity::Identity;
pub use operator::OperatorValues;
pub use read::Ignored;

/// A release's values, as its deployer reads them.
#[derive(Debug)]
pub struct Resolved {
    pub chart: ChartRelease,
    pub identity: Identity,
    pub typed: Typed,
    /// What `typed` was read from, with origins.
    pub tree: Node,
    /// The layers over the defaults, before any reading.
    pub written: Node,
    pub ignored: Vec<Ignored>,
    pub invalid: Vec<Invalid>,
    pub placeholders: Vec<Placeholder>,
    /// Where the other deployer would read something else.
    pub differences: Vec<Difference>,
    unknown: BTreeSet<Key>,
    dormant: Dormant,
}

#[derive(Debug)]
pub enum Typed {
    Cluster(Box<Cluster>),
    Operator(Box<OperatorValues>),
}

/// Fails where a layer cannot be read at all.
pub fn resolve(release: &Release) -> Result<Resolved, yaml::Error> {
    if let Some(Layer::Unreadable(error)) =
        release.layers.iter().find(|l| matches!(l, Layer::Unreadable(_)))
    {
        return Err(error.clone());
    }
    let chart = release.pin().release();
    let user = release.values(&release.layers);
    if !user.is_map() {
        return Err(yaml::Error::expected("a map of the chart's values", &user));
    }
    let written = defaults(chart).merged(&user);
    let read::Reading { mut tree, ignored, placeholders, mut differences, mut invalid } =
        read::read(chart, &written);
    let mut unknown: BTreeSet<Key> =
        placeholders.iter().map(|placeholder| placeholder.key.clone()).collect();
    invalid.extend(crate::document::validate(chart.chart.shape(), &mut tree, &unknown));
    unknown.extend(invalid.iter().filter_map(|invalid| invalid.spoils(chart.chart.shape(), &tree)));
    differences.retain(|difference| !unknown.contains(&difference.key));
    differences::settle(chart, release.deployer, &written, &mut tree, &mut differences);

    let mut dormant = Dormant::of(&tree);
    differences.retain(|difference| !dormant.covers(&difference.key));
    if release.deployer == Deployer::Helm {
        unknown.extend(differences.iter().filter(|d| d.stops_helm()).map(|d| d.key.clone()));
        dormant
            .0
            .extend(differences.iter().filter(|d| d.is_ignored_by_helm()).map(|d| d.key.clone()));
    }
    let typed = match chart.chart {
        Chart::RayCluster => Typed::Cluster(Box::new(Cluster::read(chart, &tree)?)),
        Chart::KuberayOperator => Typed::Operator(Box::new(tree.read()?)),
    };
    let identity = Identity::of(release, chart, &typed);
    Ok(Resolved {
        chart,
        identity,
        typed,
        tree,
        written,
        ignored,
        invalid,
        placeholders,
        differences,
        unknown,
        dormant,
    })
}

fn defaults(chart: ChartRelease) -> Node {
    static PARSED: LazyLock<Mutex<HashMap<ChartRelease, Node>>> = LazyLock::new(Mutex::default);
    let mut parsed = PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    let parse = || {
        chart.defaults().fold(Node::default(), |all, text| all.merged(&yaml::parse_built_in(text)))
    };
    parsed.entry(chart).or_insert_with(parse).clone()
}

impl Resolved {
    pub fn cluster(&self) -> Option<&Cluster> {
        match &self.typed {
            Typed::Cluster(cluster) => Some(cluster),
            Typed::Operator(_) => None,
        }
    }

    pub fn operator(&self) -> Option<&OperatorValues> {
        match &self.typed {
            Typed::Operator(operator) => Some(operator),
            Typed::Cluster(_) => None,
        }
    }

    /// `Origin::Default` for a key that nothing sets, too.
    pub fn origin(&self, key: &Key) -> Origin {
        self.tree.at(key).map(|node| node.origin.clone()).unwrap_or_default()
    }

    pub fn is_written(&self, key: &Key) -> bool {
        self.tree.at(key).is_some_and(|node| node.origin.is_written())
    }

    pub fn is_default(&self, key: &Key) -> bool {
        self.tree.at(key).is_some_and(|node| !node.origin.is_written())
    }

    /// A scalar for a message, which says so where it is a default.
    pub fn shown(&self, key: &Key) -> String {
        let text = self.tree.at(key).and_then(Node::as_str).unwrap_or("unset");
        if self.is_default(key) { format!("{text} (the chart's default)") } else { text.to_owned() }
    }

    /// Whether the value, or one that holds it, is invalid or out of reach.
    pub fn is_unknown(&self, key: &Key) -> bool {
        is_within(&self.unknown, key)
    }

    /// `is_unknown`, or true of any part of the value.
    pub fn is_partly_unknown(&self, key: &Key) -> bool {
        self.is_unknown(key)
            || self.unknown.range(key.clone()..).next().is_some_and(|next| next.starts_with(key))
    }

    /// Whether the manifests lack the value, or hold a variable that cannot stand there.
    pub fn is_unrenderable(&self, key: &Key) -> bool {
        // The walk that finds placeholders goes in the order of keys.
        let placeholder =
            self.placeholders.binary_search_by(|placeholder| placeholder.key.cmp(key));
        let is_lost = placeholder.map_or_else(
            |_| self.tree.is_unknown_at(key),
            |index| !self.placeholders[index].can_stand,
        );
        is_lost && !self.is_dormant(key)
    }

    pub fn unrenderable(&self) -> impl Iterator<Item = &Key> {
        let keys = self
            .invalid
            .iter()
            .map(|invalid| &invalid.key)
            .chain(self.placeholders.iter().map(|placeholder| &placeholder.key));
        keys.filter(|key| self.is_unrenderable(key))
    }

    /// Whether the value is in a part that is switched off, and so reaches no cluster.
    pub fn is_dormant(&self, key: &Key) -> bool {
        self.dormant.covers(key)
    }
}

fn is_within(keys: &BTreeSet<Key>, key: &Key) -> bool {
    !keys.is_empty() && (1..=key.steps().len()).any(|length| keys.contains(&key.steps()[..length]))
}

/// The parts of the values that are switched off.
#[derive(Debug)]
struct Dormant(BTreeSet<Key>);

impl Dormant {
    fn of(tree: &Node) -> Self {
        let is = |key: &Key, switch, state| {
            tree.at(&key.child(switch)).and_then(Node::as_bool) == Some(state)
        };
        let groups = cluster::worker_keys(tree).filter(|group| is(group, "disabled", true));
        let sections =
            ["gcsFaultTolerance", "configuration", "metrics.serviceMonitor"].map(Key::of);
        Self(
            groups
                .chain(sections.into_iter().filter(|section| is(section, "enabled", false)))
                .collect(),
        )
    }

    /// The switch itself is always read.
    fn covers(&self, key: &Key) -> bool {
        !matches!(key.name(), "disabled" | "enabled") && is_within(&self.0, key)
    }
}

/// Text that is set and not empty. The charts treat the other two alike.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

#[cfg(test)]
mod agreement;
