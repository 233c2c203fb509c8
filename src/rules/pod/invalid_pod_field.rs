use serde_json::Value;

use crate::kube::names::{LABEL_VALUE, PORT, QUALIFIED, SUBDOMAIN};
use crate::kube::{Container, Toleration};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "invalid-pod-field",
    summary: "Another field of a Pod fails the API server's validation",
    reason: "The RayCluster CRD checks types only, so these surface when the operator creates the \
        Pod: the name of a ServiceAccount, class or port, a toleration or node affinity whose parts \
        contradict each other, a probe or hook without exactly one action, and a probe on an init \
        container that is not a sidecar.",
    example: Example::of(
        "head:\n  serviceAccountName: HEAD_ACCOUNT\n",
        "head:\n  serviceAccountName: ray-head\n",
    ),
    check: Check::Pods(check),
};

/// A key, why it is refused, and the help.
type Fault = (Key, String, String);

fn check(_: &Subject, group: &PodGroup, out: &mut Drafts) {
    let pod = &group.pod;
    let mut faults: Vec<Fault> = Vec::new();
    let account = if group.key.is_root() { "serviceAccount.name" } else { "serviceAccountName" };
    for (field, name) in [
        (account, &pod.service_account_name),
        ("priorityClassName", &pod.priority_class_name),
        ("runtimeClassName", &pod.runtime_class_name),
    ] {
        // The autoscaler's account is named after the cluster, whose name has a rule of its own.
        let is_clusters = pod.labels.get("ray.io/cluster").is_some_and(|cluster| {
            cluster.get(1..) == name.as_ref().and_then(|name| name.get(1..))
        });
        if let Some(name) = given(name).filter(|name| !SUBDOMAIN.accepts(name) && !is_clusters) {
            faults.push((
                group.key.join(field),
                format!("\"{name}\" is not an object's name"),
                format!("use {}", SUBDOMAIN.rule),
            ));
        }
    }
    for (index, toleration) in pod.tolerations.iter().enumerate() {
        let key = group.key.child("tolerations").item(index);
        faults.extend(
            toleration_fault(toleration)
                .map(|(cause, help)| (key, format!("this toleration {cause}"), help.into())),
        );
    }
    faults.extend(node_affinity_faults(&pod.affinity, &group.key));
    for (container, from) in group.own_containers() {
        container_faults(container, &from.key, &mut faults);
    }
    for (key, cause, help) in faults {
        out.error(group.refused(cause), help).at(&key).given(key);
    }
}

fn toleration_fault(toleration: &Toleration) -> Option<(&'static str, &'static str)> {
    let (key, value) = (given(&toleration.key), given(&toleration.value));
    let operator = given(&toleration.operator).unwrap_or("Equal");
    Some(if key.is_none() && operator != "Exists" {
        ("has no key", "add a key, or operator: Exists to tolerate every taint")
    } else if key.is_some_and(|key| !QUALIFIED.accepts(key)) {
        ("has a malformed key", "write the taint's key alone, without its value or effect")
    } else if operator == "Exists" && value.is_some() {
        ("has a value, which Exists forbids", "remove the value, or write operator: Equal")
    } else if operator == "Equal" && value.is_some_and(|value| !LABEL_VALUE.accepts(value)) {
        ("has a malformed value", "write the taint's value alone, without its effect")
    } else if toleration.toleration_seconds.is_some()
        && given(&toleration.effect) != Some("NoExecute")
    {
        ("has tolerationSeconds without effect: NoExecute", "remove tolerationSeconds")
    } else {
        return None;
    })
}

fn node_affinity_faults(affinity: &Value, pod_key: &Key) -> Vec<Fault> {
    const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    let Some(terms) = affinity["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].as_array() else {
        return Vec::new();
    };
    let key = pod_key.join("affinity.nodeAffinity").child(REQUIRED).child("nodeSelectorTerms");
    if terms.is_empty() {
        return vec![(
            key,
            "its node affinity has no terms".into(),
            "add a term, or remove the affinity".into(),
        )];
    }
    let mut faults = Vec::new();
    for (position, term) in terms.iter().enumerate() {
        for (index, test) in term["matchExpressions"].as_array().into_iter().flatten().enumerate() {
            let operator = test["operator"].as_str().unwrap_or_default();
            let wanted = match (operator, test["values"].as_array().map_or(0, Vec::len)) {
                ("In" | "NotIn", 0) => "at least one value",
                ("Exists" | "DoesNotExist", 1..) => "no values",
                ("Gt" | "Lt", 0 | 2..) => "exactly one value",
                _ => continue,
            };
            let key = key.item(position).child("matchExpressions").item(index);
            faults.push((
                key,
                format!("the operator {operator} takes {wanted}"),
                format!("give it {wanted}"),
            ));
        }
    }
    faults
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
        } else if actions.count() != 1 {
            faults.push((
                key.join(field),
                format!("its {field} needs exactly one action"),
                "give it one of exec, httpGet and tcpSocket".into(),
            ));
        }
    }
}
