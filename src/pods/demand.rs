//! What a release asks of each entry of a quota.

use super::{Counts, PodGroup, Prediction};
use crate::kube::quota::{self, Quota};
use crate::kube::{Quantity, VolumeClaim};

pub struct Demand {
    /// A key of the quota's `hard`.
    pub entry: String,
    pub hard: Quantity,
    pub used: Quantity,
    pub desired: Quantity,
    /// While a RayService upgrades. Else `desired`.
    pub peak: Quantity,
    pub max: Quantity,
    pub is_unbounded: bool,
}

impl PodGroup {
    /// What one Pod and its claims take of an entry of a quota; `None` where that counts neither.
    pub fn charge(&self, entry: &str) -> Option<Quantity> {
        let claims = || {
            VolumeClaim::of_pod(&self.pod)
                .filter_map(|claim| claim.charge(entry))
                .reduce(|a, b| a + b)
        };
        quota::charge(entry, &self.size).or_else(claims)
    }
}

impl Demand {
    /// Leaves out the entries that the release takes nothing of.
    pub fn all(quota: &Quota, prediction: &Prediction) -> Vec<Self> {
        let groups: Vec<_> =
            prediction.groups.iter().filter(|group| quota.covers(&group.pod)).collect();
        let demand = |(entry, &hard): (&String, &Quantity)| {
            let charges =
                groups.iter().filter_map(|group| Some((group.counts, group.charge(entry)?)));
            let state =
                prediction.objects.state_claim.as_ref().and_then(|(claim, _)| claim.charge(entry));
            let objects =
                Quantity::whole(prediction.objects.count(entry)) + state.unwrap_or_default();
            let objects = if quota.is_scoped() { Quantity::default() } else { objects };
            let total = |count: fn(Counts) -> u64| {
                charges.clone().fold(objects, |sum, (counts, each)| sum + each.times(count(counts)))
            };
            Self {
                entry: entry.clone(),
                hard,
                used: quota.used.get(entry).copied().unwrap_or_default(),
                desired: total(|counts| counts.desired),
                peak: total(|counts| counts.peak),
                max: total(|counts| counts.max),
                is_unbounded: charges
                    .clone()
                    .any(|(counts, each)| counts.is_unbounded() && !each.is_zero()),
            }
        };
        quota.spec.hard.iter().map(demand).filter(|demand| !demand.max.is_zero()).collect()
    }
}
