//! The init container that a worker group can have in place of the operator's.

use serde::Deserialize;

use super::image::Image;
use super::non_empty;
use crate::catalog::DEFAULT_GCS_PORT;
use crate::finding::Key;
use crate::kube::{Container, Resources, SecurityContext};
use crate::yaml::{Error, Node, Sourced};

const WAIT_FOR_HEAD: &str = "wait-for-head";

/// Takes the port as its argument. It tries bash, then each of busybox's two builds of `nc`.
const SCRIPT: &str = include_str!("../../charts/ray-cluster/wait-for-head.sh");

/// The container, and the key that each of its parts comes from.
#[derive(Debug)]
pub struct WaitForHead {
    pub container: Container,
    /// The first of the keys that ask for it.
    pub cause: Key,
    pub image_key: Key,
    pub security_key: Key,
    pub resources_key: Key,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WaitKeys {
    init_container_image: Option<String>,
    init_container_security_context: Sourced<SecurityContext>,
    init_container_resources: Sourced<Resources>,
    security_context: Sourced<SecurityContext>,
    resources: Resources,
}

/// The keys that ask for it.
pub(super) const KEYS: [&str; 3] =
    ["initContainerImage", "initContainerSecurityContext", "initContainerResources"];

impl WaitForHead {
    /// What the group does not give comes from its Ray container.
    pub(super) fn of(
        tree: &Node,
        group: &Key,
        (image, image_from): (&Image, &Key),
        gcs_port: Option<&str>,
    ) -> Result<Option<Self>, Error> {
        let Some(node) = tree.at(group) else { return Ok(None) };
        let own_key =
            |name| node.get(name).filter(|own| !own.is_empty()).map(|_| group.child(name));
        let [image_key, security_key, resources_key] = KEYS.map(own_key);
        let Some(cause) = [&image_key, &security_key, &resources_key].into_iter().flatten().next()
        else {
            return Ok(None);
        };
        let written: WaitKeys = node.read()?;
        let port =
            gcs_port.and_then(|port| port.parse().ok()).unwrap_or(DEFAULT_GCS_PORT).to_string();
        let security = written
            .init_container_security_context
            .non_empty()
            .or(written.security_context.non_empty());
        let resources = written.init_container_resources.non_empty().cloned();
        let container = Container {
            name: WAIT_FOR_HEAD.into(),
            image: non_empty(&written.init_container_image)
                .map_or_else(|| image.reference(), str::to_owned),
            image_pull_policy: non_empty(&image.pull_policy).map(str::to_owned),
            command: ["sh", "-c", SCRIPT, WAIT_FOR_HEAD, &port].map(str::to_owned).into(),
            security_context: security.cloned(),
            resources: resources.unwrap_or_else(|| cpu_and_memory(&written.resources)),
            ..Container::default()
        };
        Ok(Some(Self {
            container,
            cause: cause.clone(),
            image_key: image_key.unwrap_or_else(|| image_from.clone()),
            security_key: security_key.unwrap_or_else(|| group.child("securityContext")),
            resources_key: resources_key.unwrap_or_else(|| group.child("resources")),
        }))
    }
}

/// Enough to meet a quota, and no more than the Pod reserves anyway.
fn cpu_and_memory(ray: &Resources) -> Resources {
    let mut resources = Resources { claims: Vec::new(), ..ray.clone() };
    for amounts in [&mut resources.requests, &mut resources.limits] {
        amounts.retain(|name, _| matches!(name.as_str(), "cpu" | "memory"));
    }
    resources
}
