//! The values of the RayCluster's template.

use minijinja::{Value, context};

use super::Object;
use super::formatter::value;
use crate::catalog::Trait;
use crate::values::{Cluster, Group, Resolved, given};

pub(super) const TEMPLATES: &[(&str, &str)] =
    &[("raycluster", include_str!("../../charts/ray-cluster/templates/raycluster.yaml.j2"))];

pub(super) fn objects(resolved: &Resolved, cluster: &Cluster) -> Vec<Object> {
    let identity = &resolved.identity;
    let group = |group| group_context(resolved, cluster, group);
    let context = context! {
        name => &identity.full_name,
        namespace => resolved.chart.has(Trait::Namespaced).then_some(&identity.namespace),
        labels => value(&identity.labels),
        annotations => value(&cluster.annotations),
        upgrade_strategy => value(&cluster.upgrade_strategy),
        fault_tolerance => value(&cluster.gcs_fault_tolerance),
        service_type => given(&cluster.service.r#type),
        pull_secrets => value(&cluster.image_pull_secrets),
        writes_empty_start_params => resolved.chart.has(Trait::EmptyStartParams),
        options => value(&cluster.head),
        head => group(cluster.head_group()),
        workers => cluster.workers().iter().map(group).collect::<Value>(),
    };
    vec![Object { upstream: "raycluster-cluster".into(), template: "raycluster", context }]
}

fn group_context(resolved: &Resolved, cluster: &Cluster, group: &Group) -> Value {
    let scale = group.scale.unwrap_or_default();
    let has_hosts = resolved.chart.unread(&group.key.child("numOfHosts")).is_none();
    let env = [&cluster.common.container_env, &group.pod.container_env]
        .map(|list| list.node.as_written().items());
    let init_containers = group.pod.init_containers.node.as_written().items().iter().map(value);
    let wait_for_head = group.wait_for_head.as_ref().map(|container| value(container.to_json()));
    context! {
        name => &group.name,
        replicas => scale.replicas,
        min => scale.min(),
        max => scale.max(),
        hosts => has_hosts.then(|| scale.hosts()),
        start_params => value(group.start_params()),
        labels => value(group.labels(resolved)),
        init_containers => init_containers.chain(wait_for_head).collect::<Value>(),
        container_name => group.container_name(),
        image => group.image.reference(),
        pull_policy => given(&group.image.pull_policy),
        env => env.into_iter().flatten().map(value).collect::<Value>(),
        pod => value(&group.pod),
    }
}
