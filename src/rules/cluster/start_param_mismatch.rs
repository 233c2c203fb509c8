use crate::kube::{Quantity, Side};
use crate::pods::DEFAULT_PORTS;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "start-param-mismatch",
    summary: "A start parameter is at odds with the container's resources or ports",
    reason: "A start parameter beats what the operator derives from the container. Ray then \
        schedules work onto GPUs, CPUs or memory that the container does not have, or listens on a \
        port that the head's Service does not list.",
    example: Example::of(
        "worker:\n  rayStartParams: {num-gpus: 1}\n",
        "worker:\n  resources:\n    limits: {nvidia.com/gpu: 1}\n",
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for group in cluster.groups() {
        resources(group, out);
    }
    let (head, Some(service)) = (&cluster.head, &subject.prediction.head_service) else {
        return;
    };
    let ports = head.ray_site().child("ports");
    for (name, usual, parameter) in DEFAULT_PORTS {
        let Some((site, value)) = parameter.and_then(|parameter| head.start_param(parameter))
        else {
            continue;
        };
        if let Some(port) =
            value.parse().ok().filter(|&port| port != usual && port != 0 && !service.has_port(port))
        {
            let help = format!(
                "list {{name: {name}, containerPort: {port}}} in {ports}, beside the head's other ports"
            );
            out.warning(format!("{site} is {port}, which the head's Service does not list"), help)
                .at(site)
                .given(&ports);
        }
    }
}

fn resources(group: &Group, out: &mut Drafts) {
    let Some(ray) = group.ray() else { return };
    let limits = &ray.resources.limits;
    let limit = |name| ray.resources.get(Side::Limits, name);
    let is_gpu = |name: &&String| name.contains("gpu") || name.contains("/mig-");
    let gpus = limits
        .keys()
        .filter(is_gpu)
        .filter_map(|name| limit(name))
        .fold(Quantity::default(), |sum, count| sum + count);
    let has_claims = !group.template.pod.resource_claims.is_null();
    // The operator itself rounds CPUs up.
    let cpus = limit("cpu").map(|cpus| Quantity::whole(cpus.as_f64().ceil() as u64));
    let ceilings = [
        ("num-gpus", "GPU", Some(gpus).filter(|_| !has_claims)),
        ("num-cpus", "CPU", cpus),
        ("memory", "memory", limit("memory")),
        ("object-store-memory", "memory", limit("memory")),
    ];
    for (name, what, ceiling) in ceilings {
        let (Some((site, value)), Some(ceiling)) = (group.start_param(name), ceiling) else {
            continue;
        };
        let limits_site = group.ray_site().join("resources.limits");
        if value.parse::<f64>().is_err() && !value.contains('$') {
            out.warning(
                format!("ray start will exit: {name} takes a plain number, and is \"{value}\""),
                "write digits only, without a unit",
            )
            .at(site);
        } else if value.parse().is_ok_and(|told: Quantity| told > ceiling) {
            let has = if ceiling.is_zero() {
                format!("no {what} limit")
            } else {
                format!("a {what} limit of {ceiling}")
            };
            let help = format!("raise the limit in {limits_site}, or remove the parameter");
            out.warning(format!("{site} is {value}, and the container has {has}"), help)
                .at(site)
                .given(limits_site);
        }
    }
}
