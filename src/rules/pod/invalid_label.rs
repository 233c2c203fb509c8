use crate::kube::TextMap;
use crate::kube::names::{ANNOTATION_KEY, LABEL_VALUE, QUALIFIED};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "invalid-label",
    summary: "A label, a node selector or an annotation's name is malformed",
    reason: "A label's value has up to 63 letters, digits and `-_.`, so no spaces, slashes or `@`. \
        Free text goes in an annotation. The RayCluster is accepted, and then no Pod is.",
    example: Example::of(
        "head:\n  labels: {owner: ml team}\n",
        "head:\n  labels: {owner: ml-team}\n",
    ),
    check: Check::Values(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    let mut maps: Vec<(Key, &TextMap)> = Vec::new();
    if let Some(cluster) = subject.values.cluster() {
        let service = &cluster.head.head_service.metadata;
        maps.push((Key::of("annotations"), &cluster.annotations));
        maps.push((Key::of("head.headService.metadata.labels"), &service.labels));
        maps.push((Key::of("head.headService.metadata.annotations"), &service.annotations));
        for group in &cluster.groups {
            let own = [
                ("labels", &group.pod.labels),
                ("annotations", &group.pod.annotations),
                ("nodeSelector", &group.pod.node_selector),
            ];
            maps.extend(own.map(|(name, map)| (group.key.child(name), &**map)));
        }
    }
    if let Some(operator) = subject.values.operator() {
        let own = [
            ("labels", &operator.labels),
            ("annotations", &operator.annotations),
            ("nodeSelector", &operator.node_selector),
        ];
        maps.extend(own.map(|(name, map)| (Key::of(name), &**map)));
        if operator.configuration.enabled {
            maps.push((
                Key::of("configuration.defaultPodLabels"),
                &operator.configuration.default_pod_labels,
            ));
            maps.push((
                Key::of("configuration.defaultPodAnnotations"),
                &operator.configuration.default_pod_annotations,
            ));
        }
    }
    for (key, map) in maps {
        let is_annotations = matches!(key.name(), "annotations" | "defaultPodAnnotations");
        let grammar = if is_annotations { ANNOTATION_KEY } else { QUALIFIED };
        for (name, value) in map.iter().filter(|(name, _)| !crate::project::is_placeholder(name)) {
            if !grammar.accepts(name) {
                out.error(
                    format!("the API server will refuse the name \"{name}\" in {key}"),
                    format!("use {}", grammar.rule),
                )
                .at_name(key.child(name));
            } else if !is_annotations && !LABEL_VALUE.accepts(value) {
                let key = key.child(name);
                out.error(
                    format!("the API server will refuse {key}: \"{value}\" is not a label's value"),
                    format!("use {}", LABEL_VALUE.rule),
                )
                .at(key);
            }
        }
    }
}
