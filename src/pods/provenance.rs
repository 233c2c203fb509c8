//! Which key, or which behaviour of the operator, each part of a container came from.

use crate::finding::Key;
use crate::kube::{Container, Resources, Side};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Ray, or the operator itself.
    Main,
    /// An item of `initContainers` or `sidecarContainers`.
    Listed,
    WaitForHead,
    /// `wait-gcs-ready`.
    Injected,
    Autoscaler,
    /// A sidecar from the operator's configuration. Its keys are in the operator's values.
    Configured,
}

#[derive(Debug, Clone)]
pub struct Provenance {
    pub role: Role,
    /// The map that holds its other fields, such as `ports`.
    pub key: Key,
    /// The key that makes the container exist.
    pub cause: Key,
    pub image: Key,
    /// Where its security context is set, or would be.
    pub security: Key,
    /// `None` where the operator fixes them.
    pub resources: Option<Key>,
    /// Before the API server and a LimitRange fill in the gaps.
    pub stated: Resources,
    /// The lists that make up its environment, each with its length.
    pub(super) env: Vec<(Key, usize)>,
}

impl Provenance {
    /// For a container whose fields all sit in the map at `key`.
    pub(super) fn at(role: Role, key: Key, container: &Container) -> Self {
        Self {
            role,
            cause: key.clone(),
            image: key.child("image"),
            security: key.child("securityContext"),
            resources: Some(key.child("resources")),
            stated: container.resources.clone(),
            env: vec![(key.child("env"), container.env.len())],
            key,
        }
    }

    pub fn resources_key(&self) -> Key {
        self.resources.clone().unwrap_or_else(|| self.cause.clone())
    }

    pub fn amount_key(&self, side: Side, resource: &str) -> Key {
        self.resources
            .as_ref()
            .map_or_else(|| self.cause.clone(), |key| key.child(side.key()).child(resource))
    }

    /// The key that decides an amount: a request that is not stated copies its limit.
    pub fn deciding_key(&self, side: Side, resource: &str) -> Key {
        let is_copied = self.stated.get(side, resource).is_none()
            && self.stated.get(Side::Limits, resource).is_some();
        self.amount_key(if is_copied { Side::Limits } else { side }, resource)
    }

    pub fn env_key(&self, mut index: usize) -> Key {
        for (list, length) in &self.env {
            match index.checked_sub(*length) {
                Some(later) => index = later,
                None => return list.item(index),
            }
        }
        self.key.clone()
    }
}
