//! How containers add up to a Pod.

use super::resources::fill;
use super::{Amounts, Container, Pod, Quantity, Resources, Side};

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
