//! The releases of Ray that know an option or a key.

use super::Outcome;
use crate::catalog::Version;

/// The newest release that the tables were compared with.
pub const NEWEST: Version = Version(2, 61, 0);

/// From Ray 2.`since`, and before 2.`gone`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lifetime {
    pub since: Option<u64>,
    pub gone: Option<u64>,
    /// What took its place.
    pub successor: Option<&'static str>,
}

/// Why a release does not know a name.
pub(super) struct Absence {
    /// Whether the release is known.
    is_certain: bool,
    /// A clause to follow the name.
    pub clause: String,
    pub help: String,
}

impl Lifetime {
    pub const ALWAYS: Self = Self { since: None, gone: None, successor: None };

    pub fn is_current(self) -> bool {
        self.gone.is_none()
    }

    pub fn absence(self, ray: Option<Version>) -> Option<Absence> {
        let release = |minor| Version(2, minor, 0);
        if let Some((since, ray)) =
            self.since.map(release).zip(ray).filter(|(since, ray)| ray < since)
        {
            return Some(Absence {
                is_certain: true,
                clause: format!("came with Ray {since}, and the image has {ray}"),
                help: format!("remove it, or upgrade to Ray {since}"),
            });
        }
        let gone = self.gone.map(release).filter(|&gone| ray.is_none_or(|ray| ray >= gone))?;
        Some(Absence {
            is_certain: ray.is_some(),
            clause: format!("is gone from Ray {gone} on"),
            help: self.successor.map_or("remove it".into(), |name| format!("write {name}")),
        })
    }
}

impl Absence {
    /// `outcome` is what Ray does with a name that it does not know.
    pub fn outcome(&self, outcome: Outcome) -> Outcome {
        if self.is_certain { outcome } else { Outcome::Unfamiliar }
    }
}
