use std::collections::BTreeMap;

use crate::kube::pod_security::{Place, Violation};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "pod-security",
    summary: "A Pod breaks the Pod Security level that its namespace enforces",
    reason: "`baseline` and `restricted` hold for every container. The operator copies the Ray \
        container's security context to `wait-gcs-ready` and not to the autoscaler, so an autoscaled \
        head needs `head.autoscalerOptions.securityContext` too. Only the label \
        `pod-security.kubernetes.io/enforce` and its version are read.",
    example: Example::of("worker:\n  securityContext: {privileged: true}\n", "worker:\n  securityContext: {privileged: false}\n")
        .under_policy("kind: Namespace\nmetadata:\n  name: default\n  labels: {pod-security.kubernetes.io/enforce: baseline}\n"),
    check: Check::Pods(check),
};

fn check(subject: &Subject, group: &PodGroup, out: &mut Drafts) {
    let Some(standard) = subject.policy().security else { return };
    // Containers that share a security context share its finding.
    let mut by_key: BTreeMap<Key, (String, Key, Vec<Violation>)> = BTreeMap::new();
    for violation in standard.violations(&group.pod) {
        let Some((key, whose, cause)) = site(group, violation.place) else { continue };
        let (name, _, found) = by_key.entry(key).or_insert((whose.clone(), cause, Vec::new()));
        if group.main_container().is_some_and(|(main, _)| main.name == whose) {
            *name = whose;
        }
        if found.iter().all(|earlier| earlier.demand != violation.demand) {
            found.push(violation);
        }
    }
    for (key, (whose, cause, violations)) in by_key {
        let message = group.refused(format_args!(
            "{whose} breaks the {standard} Pod Security level of its namespace"
        ));
        let draft = out.error(
            message,
            format!("{key} needs {}", all_of(violations.iter().map(|violation| violation.demand))),
        );
        for violation in &violations {
            draft.at(key.join(violation.field));
        }
        draft.at(&key).at(cause);
    }
}

/// The key to change, what a message calls it, and the key that makes it exist.
fn site(group: &PodGroup, place: Place) -> Option<(Key, String, Key)> {
    let of_pod = |key: Key, whose: String| Some((key.clone(), whose, key));
    match place {
        Place::ContainerSecurity(index) => group
            .container(index)
            .map(|(c, from)| (from.security.clone(), c.name.clone(), from.cause.clone())),
        Place::Container(index) => group
            .container(index)
            .map(|(c, from)| (from.key.clone(), c.name.clone(), from.cause.clone())),
        Place::PodSecurity => {
            of_pod(group.key.child("podSecurityContext"), "its podSecurityContext".into())
        }
        Place::Volume(index) => of_pod(
            group.key.child("volumes").item(index),
            format!("volume {}", group.pod.volumes.get(index)?.name()),
        ),
        Place::Annotations => of_pod(group.key.clone(), "an annotation".into()),
    }
}
