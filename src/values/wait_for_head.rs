//! The init container that a worker group can have in place of the operator's.

use super::cluster::{Group, WorkerValues};
use super::given;
use crate::kube::{Container, Resources};

const WAIT_FOR_HEAD: &str = "wait-for-head";

/// Takes the port as its argument. It tries bash, then each of busybox's two builds of `nc`.
const SCRIPT: &str = include_str!("../../charts/ray-cluster/wait-for-head.sh");

/// What the group does not give comes from its Ray container.
pub(super) fn container(own: &WorkerValues, group: &Group, gcs_port: u32) -> Option<Container> {
    let image = given(&own.init_container_image);
    let security = own.init_container_security_context.given();
    let resources = own.init_container_resources.given();
    if image.is_none() && security.is_none() && resources.is_none() {
        return None;
    }
    Some(Container {
        is_init: true,
        name: WAIT_FOR_HEAD.into(),
        image: image.map_or_else(|| group.image.reference(), str::to_owned),
        image_pull_policy: given(&group.image.pull_policy).map(str::to_owned),
        command: ["sh", "-c", SCRIPT, WAIT_FOR_HEAD, &gcs_port.to_string()]
            .map(str::to_owned)
            .into(),
        security_context: security.or(group.pod.security_context.given()).cloned(),
        resources: resources.cloned().unwrap_or_else(|| cpu_and_memory(&group.pod.resources)),
        ..Container::default()
    })
}

/// Enough to meet a quota, and no more than the Pod reserves anyway.
fn cpu_and_memory(ray: &Resources) -> Resources {
    let mut resources = Resources { claims: Vec::new(), ..ray.clone() };
    for amounts in [&mut resources.requests, &mut resources.limits] {
        amounts.retain(|name, _| matches!(name.as_str(), "cpu" | "memory"));
    }
    resources
}
