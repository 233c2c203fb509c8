//! How a field differs between the CRDs of KubeRay's releases: the schemas' `x-crd`.

use serde::Deserialize;

use super::Version;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, bound(deserialize = "'de: 'static"))]
pub struct Crd {
    /// The first release that has the field.
    pub since: Option<Version>,
    /// The first release that no longer has it.
    pub removed: Option<Version>,
    /// Earlier releases require it.
    pub optional_since: Option<Version>,
    pub v1alpha1: Option<Alpha>,
    /// The fields that tell this list's items apart. With none, whole items must differ.
    pub keys: Option<Vec<&'static str>>,
    /// The first release that refuses a repeated item.
    pub keys_since: Option<Version>,
}

/// How `ray.io/v1alpha1` differs from `ray.io/v1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Alpha {
    Absent,
    Required,
    /// The operator still refuses an object without it.
    Optional,
}

impl Crd {
    pub(super) const ALWAYS: Self = Self {
        since: None,
        removed: None,
        optional_since: None,
        v1alpha1: None,
        keys: None,
        keys_since: None,
    };

    pub fn is_in(&self, release: Version) -> bool {
        self.since.is_none_or(|since| since <= release)
            && self.removed.is_none_or(|removed| release < removed)
    }
}
