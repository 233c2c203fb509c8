//! The operator's own Pod, as far as admission looks at it.

use serde_json::json;

use super::{Counts, Kind, PodGroup, Provenance, Role};
use crate::finding::Key;
use crate::kube::{Container, Pod, Resources, TextMap};
use crate::values::{OperatorValues, Resolved, given};

pub(super) fn pods(resolved: &Resolved, values: &OperatorValues) -> PodGroup {
    let container = Container {
        name: resolved.identity.chart.clone(),
        image: values.image.reference(),
        image_pull_policy: values.image.pull_policy.clone(),
        env: values.env.to_vec(),
        resources: Resources::clone(&values.resources),
        security_context: values.security_context.given().cloned(),
        ..Container::default()
    };
    PodGroup {
        name: resolved.identity.full_name.clone(),
        kind: Kind::Operator,
        key: Key::default(),
        name_prefix: format!("{}-", resolved.identity.full_name),
        counts: Counts::fixed(values.replicas.unwrap_or(1)),
        provenance: vec![Provenance::at(Role::Main, Key::default(), &container)],
        pod: Pod {
            labels: values.pod_labels(resolved),
            annotations: TextMap::clone(&values.annotations),
            containers: vec![container],
            security_context: values.pod_security_context.given().cloned(),
            service_account_name: values.service_account_in_use(resolved).map(str::to_owned),
            priority_class_name: given(&values.priority_class_name).map(str::to_owned),
            node_selector: values.node_selector.given().cloned(),
            tolerations: values.tolerations.to_vec(),
            affinity: json!(values.affinity.given()),
            image_pull_secrets: json!(values.image_pull_secrets.given()),
            ..Pod::default()
        },
        size: Resources::default(),
    }
}
