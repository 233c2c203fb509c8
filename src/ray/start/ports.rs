//! The ports that `ray start` reserves before it starts anything.

use std::ops::RangeInclusive;

use super::{Start, values};

/// Each option that names one port, with Ray's default. Workers reserve the dashboard's and the
/// client server's too, though they run neither.
const PORTS: [(&str, Option<u64>); 9] = [
    ("port", Some(6379)),
    ("dashboard-port", Some(8265)),
    ("ray-client-server-port", Some(10001)),
    ("dashboard-agent-listen-port", Some(52365)),
    ("metrics-export-port", None),
    ("dashboard-agent-grpc-port", None),
    ("runtime-env-agent-port", None),
    ("object-manager-port", None),
    ("node-manager-port", None),
];

const WORKER_PORTS: RangeInclusive<u64> = 10002..=19999;

#[derive(Debug, PartialEq)]
pub enum Collision {
    /// Two options have one port.
    Shared {
        port: u64,
        options: [&'static str; 2],
    },
    /// An option's port is among those of the worker processes.
    InRange {
        port: u64,
        option: &'static str,
        range: RangeInclusive<u64>,
    },
    InList {
        port: u64,
        option: &'static str,
    },
    /// The worker processes' range does not rise.
    Backwards(RangeInclusive<u64>),
}

impl Start {
    /// The port of an option or its default; `None` if it is unknown or left to the system.
    pub fn port(&self, option: &str) -> Option<u64> {
        let &(_, default) = PORTS.iter().find(|(name, _)| *name == option)?;
        let is_used = self.is_head || option != "port";
        self.number_or(option, default).filter(|&port| port != 0 && is_used)
    }

    pub fn collisions(&self) -> Vec<Collision> {
        let ports: Vec<_> =
            PORTS.iter().filter_map(|&(option, _)| Some((option, self.port(option)?))).collect();
        let listed: Vec<_> = self
            .value("worker-port-list")
            .into_iter()
            .flat_map(|list| list.split(',').filter_map(values::whole))
            .collect();
        let range = self.worker_range();
        let collision = |(index, &(option, port)): (usize, &(&'static str, u64))| {
            if let Some(&(other, _)) = ports.iter().take(index).find(|&&(_, taken)| taken == port) {
                Some(Collision::Shared { port, options: [option, other] })
            } else if self.has("worker-port-list") {
                listed.contains(&port.into()).then_some(Collision::InList { port, option })
            } else {
                let range = range.clone().filter(|range| range.contains(&port))?;
                Some(Collision::InRange { port, option, range })
            }
        };
        let backwards =
            range.clone().filter(|range| *range.end() != 0 && range.end() <= range.start());
        backwards
            .map(Collision::Backwards)
            .into_iter()
            .chain(ports.iter().enumerate().filter_map(collision))
            .collect()
    }

    /// Whether an option's port is in a collision.
    pub fn is_contested(&self, option: &str) -> bool {
        self.collisions().iter().any(|collision| match collision {
            Collision::Shared { options, .. } => options.contains(&option),
            Collision::InRange { option: own, .. } | Collision::InList { option: own, .. } => {
                *own == option
            }
            Collision::Backwards(_) => false,
        })
    }

    fn worker_range(&self) -> Option<RangeInclusive<u64>> {
        let min = self.number_or("min-worker-port", Some(*WORKER_PORTS.start()))?;
        Some(min..=self.number_or("max-worker-port", Some(*WORKER_PORTS.end()))?)
    }

    fn number_or(&self, option: &str, default: Option<u64>) -> Option<u64> {
        if self.has(option) { self.number(option) } else { default }
    }
}
