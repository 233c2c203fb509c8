//! A Ray Pod, as the operator builds it from a group's template.

use serde_json::{Value as Json, json};

use super::operator::Size;
use super::{Counts, Injection, Kind, Operator, PodGroup, Provenance, Role};
use crate::finding::Key;
use crate::kube::{Container, Pod, Port, Quantity, Resources, Side, Volume, VolumeMount, names};
use crate::values::{Cluster, Group, Resolved, given};

pub const WAIT_GCS_READY: &str = "wait-gcs-ready";

type Placed = (Container, Provenance);

pub(super) fn pods(
    resolved: &Resolved,
    cluster: &Cluster,
    group: &Group,
    operator: &Operator,
) -> PodGroup {
    let mut pod = template(resolved, cluster, group, operator);
    let mut ray = ray_container(cluster, group);
    let injected = operator
        .injection()
        .filter(|_| !group.is_head())
        .map(|injection| wait_gcs_ready(&ray, injection));
    let mut autoscaler =
        (group.is_head() && cluster.is_autoscaled()).then(|| autoscaler(cluster, &ray));
    add_metrics_port(&mut ray.0);
    if group.start_param("plasma-directory").is_none() {
        let memory = [Side::Limits, Side::Requests]
            .into_iter()
            .find_map(|side| ray.0.resources.get(side, "memory"));
        mount_empty_dir(
            &mut pod,
            &mut ray.0,
            "shared-mem",
            "/dev/shm",
            json!({"medium": "Memory", "sizeLimit": memory}),
        );
    }
    if let Some((autoscaler, _)) = &mut autoscaler {
        for container in [&mut ray.0, autoscaler] {
            mount_empty_dir(&mut pod, container, "ray-logs", "/tmp/ray", json!({}));
        }
    }
    let wait_for_head = group
        .wait_for_head
        .as_ref()
        .map(|container| wait_for_head(resolved, group, container, &ray.1));
    let (configured_key, configured) = operator.sidecars(group.is_head());
    let provenance;
    (pod.containers, provenance) =
        listed(Role::Listed, group.key.child("initContainers"), &group.pod.init_containers, true)
            .chain(wait_for_head)
            .chain(injected)
            .chain([ray])
            .chain(listed(
                Role::Listed,
                group.key.child("sidecarContainers"),
                &group.pod.sidecar_containers,
                false,
            ))
            .chain(autoscaler)
            .chain(listed(
                Role::Configured,
                Key::of("configuration").child(configured_key),
                configured,
                false,
            ))
            .unzip();
    PodGroup {
        name: group.name.clone(),
        kind: if group.is_head() { Kind::Head } else { Kind::Worker },
        key: group.key.clone(),
        name_prefix: pod_name_prefix(&resolved.identity.full_name, group),
        counts: group.scale.map_or(Counts::fixed(1), Counts::of),
        pod,
        provenance,
        size: Resources::default(),
    }
}

/// Five random characters follow it.
pub fn pod_name_prefix(cluster_name: &str, group: &Group) -> String {
    let (stem, role) = if group.is_head() {
        (cluster_name.to_owned(), "head")
    } else {
        (format!("{cluster_name}-{}", group.name), "worker")
    };
    format!("{}-{role}-", names::cut(&stem, 50).to_lowercase())
}

/// All but the containers.
fn template(resolved: &Resolved, cluster: &Cluster, group: &Group, operator: &Operator) -> Pod {
    let values = &group.pod;
    let text = |value| given(value).map(str::to_owned);
    let mut pod = Pod {
        volumes: values.volumes.to_vec(),
        security_context: values.pod_security_context.given().cloned(),
        service_account_name: text(&values.service_account_name),
        restart_policy: text(&values.restart_policy),
        runtime_class_name: text(&values.runtime_class_name),
        priority_class_name: text(&values.priority_class_name),
        priority: values.priority,
        node_selector: values.node_selector.given().cloned(),
        tolerations: values.tolerations.to_vec(),
        affinity: json!(values.affinity.given()),
        topology_spread_constraints: json!(values.topology_spread_constraints.given()),
        dns_config: json!(values.dns_config.given()),
        image_pull_secrets: json!(cluster.image_pull_secrets.given()),
        resource_claims: json!(values.resource_claims.given()),
        ..Pod::default()
    };
    if let Some(configuration) =
        operator.values().map(|values| &values.configuration).filter(|c| c.enabled)
    {
        pod.labels.clone_from(&configuration.default_pod_labels);
        pod.annotations.clone_from(&configuration.default_pod_annotations);
    }
    pod.annotations
        .extend(values.annotations.iter().map(|(name, value)| (name.clone(), value.clone())));
    pod.labels.extend(group.labels(resolved));
    let node_type = if group.is_head() { "head" } else { "worker" };
    let own_labels = [
        ("cluster", &*resolved.identity.full_name),
        ("group", &group.name),
        ("node-type", node_type),
    ];
    pod.labels.extend(own_labels.map(|(name, value)| (format!("ray.io/{name}"), value.to_owned())));
    if cluster.is_autoscaled() && cluster.head.autoscaler_options.version.as_deref() == Some("v2") {
        pod.restart_policy = Some("Never".into());
    }
    if cluster.is_autoscaled() && group.is_head() {
        let account = pod.service_account_name.as_deref().unwrap_or(&resolved.identity.full_name);
        pod.service_account_name = Some(as_operator_names_it(account));
    }
    pod
}

/// The last 50 characters, starting with a letter.
fn as_operator_names_it(name: &str) -> String {
    let tail = &name[name.ceil_char_boundary(name.len().saturating_sub(50))..];
    tail.strip_prefix(|c: char| c.is_ascii_digit() || c.is_ascii_punctuation())
        .map_or_else(|| tail.to_owned(), |rest| format!("r{rest}"))
}

fn ray_container(cluster: &Cluster, group: &Group) -> Placed {
    let (values, common) = (&group.pod, &cluster.common.container_env);
    let container = Container {
        name: group.container_name().into(),
        image: group.image.reference(),
        image_pull_policy: group.image.pull_policy.clone(),
        command: values.command.to_vec(),
        args: values.args.to_vec(),
        env: [&common[..], &values.container_env].concat(),
        env_from: values.env_from.to_vec(),
        ports: values.ports.to_vec(),
        volume_mounts: values.volume_mounts.to_vec(),
        resources: Resources::clone(&values.resources),
        security_context: values.security_context.given().cloned(),
        lifecycle: json!(values.lifecycle.given()),
        ..Container::default()
    };
    let provenance = Provenance {
        image: group.image_key.clone(),
        env: vec![
            (Key::of("common.containerEnv"), common.len()),
            (group.key.child("containerEnv"), values.container_env.len()),
        ],
        ..Provenance::at(Role::Main, group.key.clone(), &container)
    };
    (container, provenance)
}

fn listed(
    role: Role,
    key: Key,
    containers: &[Container],
    is_init: bool,
) -> impl Iterator<Item = Placed> {
    containers.iter().enumerate().map(move |(index, container)| {
        (
            Container { is_init, ..container.clone() },
            Provenance::at(role, key.item(index), container),
        )
    })
}

fn wait_for_head(
    resolved: &Resolved,
    group: &Group,
    container: &Container,
    ray: &Provenance,
) -> Placed {
    let own = |name| {
        Some(group.key.child(name))
            .filter(|key| resolved.tree.at(key).is_some_and(|node| !node.is_empty()))
    };
    let [image, security, resources] =
        ["initContainerImage", "initContainerSecurityContext", "initContainerResources"].map(own);
    let cause =
        [&image, &security, &resources].into_iter().flatten().next().unwrap_or(&group.key).clone();
    let provenance = Provenance {
        cause,
        image: image.unwrap_or_else(|| ray.image.clone()),
        security: security.unwrap_or_else(|| ray.security.clone()),
        resources: resources.or_else(|| ray.resources.clone()),
        ..Provenance::at(Role::WaitForHead, group.key.clone(), container)
    };
    (container.clone(), provenance)
}

/// It does not inherit `envFrom`, ports or hooks, nor the mounts that the operator adds.
fn wait_gcs_ready((ray, from): &Placed, injection: &Injection) -> Placed {
    let (resources, resources_key) = match injection.size {
        Size::None => (Resources::default(), None),
        Size::AsRay => (ray.resources.clone(), from.resources.clone()),
        Size::Fixed => (Resources::fixed(Quantity::milli(200), Quantity::mebi(256)), None),
    };
    let provenance = Provenance {
        role: Role::Injected,
        resources: resources_key,
        stated: resources.clone(),
        ..from.clone()
    };
    let container = Container {
        is_init: true,
        name: WAIT_GCS_READY.into(),
        image: ray.image.clone(),
        image_pull_policy: if injection.inherits_pull_policy {
            ray.image_pull_policy.clone()
        } else {
            Some("IfNotPresent".into())
        },
        env: ray.env.clone(),
        volume_mounts: ray.volume_mounts.clone(),
        security_context: ray.security_context.clone(),
        resources,
        ..Container::default()
    };
    (container, provenance)
}

/// It inherits the head's image and nothing else. Each option replaces its field whole.
fn autoscaler(cluster: &Cluster, (head, from): &Placed) -> Placed {
    let options = &cluster.head.autoscaler_options;
    let container = Container {
        name: "autoscaler".into(),
        image: options.image.clone().unwrap_or_else(|| head.image.clone()),
        image_pull_policy: options
            .image_pull_policy
            .clone()
            .or_else(|| Some("IfNotPresent".into())),
        command: options.command.clone(),
        args: options.args.clone(),
        env: options.env.clone(),
        env_from: options.env_from.clone(),
        volume_mounts: options.volume_mounts.clone(),
        security_context: options.security_context.clone(),
        resources: options
            .resources
            .clone()
            .unwrap_or_else(|| Resources::fixed(Quantity::milli(500), Quantity::mebi(512))),
        ..Container::default()
    };
    let mut provenance =
        Provenance::at(Role::Autoscaler, Key::of("head.autoscalerOptions"), &container);
    provenance.cause = Key::of("head.enableInTreeAutoscaling");
    if options.image.is_none() {
        provenance.image = from.image.clone();
    }
    (container, provenance)
}

fn add_metrics_port(ray: &mut Container) {
    if !ray.ports.iter().any(|port| port.name.as_deref() == Some("metrics")) {
        ray.ports.push(Port {
            name: Some("metrics".into()),
            container_port: 8080,
            ..Port::default()
        });
    }
}

/// Leaves alone a container that already mounts something there, and reuses a volume of that name.
fn mount_empty_dir(
    pod: &mut Pod,
    container: &mut Container,
    name: &str,
    path: &str,
    options: Json,
) {
    if container.volume_mounts.iter().any(|mount| mount.mount_path == path) {
        return;
    }
    container.volume_mounts.push(VolumeMount {
        name: name.into(),
        mount_path: path.into(),
        ..VolumeMount::default()
    });
    if !pod.volumes.iter().any(|volume| volume.name() == name) {
        pod.volumes.push(Volume::empty_dir(name, options));
    }
}
