use std::collections::HashSet;

use serde_json::Value;

use crate::kube::Container;
use crate::kube::names::{PORT, SUBDOMAIN};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "invalid-pod-field",
    summary: "Another field of a Pod fails the API server's validation",
    reason: "The RayCluster CRD checks types only, so these surface when the operator creates the \
        Pod: the name of a ServiceAccount, class or port, a name server that is no address, \
        a host port used twice, a probe or hook without exactly one action, and a probe on an init \
        container that is not a sidecar.",
    example: Example::of(
        "head:\n  serviceAccountName: HEAD_ACCOUNT\n",
        "head:\n  serviceAccountName: ray-head\n",
    ),
    check: Check::Pods(check),
};

/// A key, why it is refused, and the help.
type Fault = (Key, String, String);

fn check(subject: &Subject, group: &PodGroup, out: &mut Drafts) {
    let pod = &group.pod;
    let mut faults = dns_faults(&pod.dns_config, &group.key.child("dnsConfig"));
    let account = if group.key.is_root() { "serviceAccount.name" } else { "serviceAccountName" };
    let names = [
        (account, &pod.service_account_name),
        ("priorityClassName", &pod.priority_class_name),
        ("runtimeClassName", &pod.runtime_class_name),
    ];
    for (key, name) in names.map(|(field, name)| (group.key.join(field), given(name))) {
        // An account that is named after the release is that name's mistake.
        let is_own = subject.values.tree.at(&key).is_some_and(|node| !node.is_empty());
        if let Some(name) = name.filter(|name| is_own && !SUBDOMAIN.accepts(name)) {
            faults.push((
                key,
                format!("\"{name}\" is not an object's name"),
                format!("use {}", SUBDOMAIN.rule),
            ));
        }
    }
    let mut host_ports = HashSet::new();
    for (container, from) in group.own_containers() {
        container_faults(container, &from.key, &mut faults);
        for (index, port) in container.ports.iter().enumerate().filter(|_| !container.is_init) {
            let Some(number) = port.host_port.filter(|&number| number != 0) else { continue };
            if !host_ports.insert((number, given(&port.protocol).unwrap_or("TCP"), &port.host_ip)) {
                faults.push((
                    from.key.child("ports").item(index),
                    format!("it has hostPort {number} twice"),
                    "keep one".into(),
                ));
            }
        }
    }
    for (key, cause, help) in faults {
        out.error(group.refused(cause), help).at(&key).given(key);
    }
}

fn dns_faults(config: &Value, key: &Key) -> Vec<Fault> {
    let servers = config["nameservers"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_name =
        |server: &str| server.contains(|c: char| c.is_alphabetic()) && !server.contains(':');
    let faults = servers.enumerate().filter(|&(index, server)| index >= 3 || is_name(server));
    let fault = |(index, server)| {
        let cause = format!("{server} is not one of up to three addresses of name servers");
        (
            key.child("nameservers").item(index),
            cause,
            "list at most three, each an IP address".into(),
        )
    };
    faults.map(fault).collect()
}

fn container_faults(container: &Container, key: &Key, faults: &mut Vec<Fault>) {
    for (index, port) in container.ports.iter().enumerate() {
        if let Some(name) = given(&port.name).filter(|name| !PORT.accepts(name)) {
            faults.push((
                key.child("ports").item(index).child("name"),
                format!("\"{name}\" is not a port name"),
                format!("use {}", PORT.rule),
            ));
        }
    }
    let hooks = [
        ("lifecycle.postStart", &container.lifecycle["postStart"]),
        ("lifecycle.preStop", &container.lifecycle["preStop"]),
    ];
    for (field, handler) in
        container.probes().into_iter().chain(hooks).filter(|(_, handler)| !handler.is_null())
    {
        let actions = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"]
            .iter()
            .filter(|action| !handler[action].is_null());
        if !container.keeps_running() {
            let help = "remove it, or make the container a sidecar with restartPolicy: Always";
            faults.push((
                key.join(field),
                format!("init container {} cannot have a {field}", container.name),
                help.into(),
            ));
        } else if field != "readinessProbe"
            && handler["successThreshold"].as_i64().is_some_and(|threshold| threshold > 1)
        {
            faults.push((
                key.join(field),
                format!("a {field} cannot have a successThreshold above 1"),
                "remove it".into(),
            ));
        } else if actions.count() != 1
            || (handler["exec"].is_object() && handler["exec"]["command"][0].is_null())
        {
            faults.push((
                key.join(field),
                format!("its {field} needs exactly one action"),
                "give it one of exec, httpGet and tcpSocket".into(),
            ));
        }
    }
}
