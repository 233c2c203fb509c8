//! A scratch API server, which only `RAYCHART_KUBECONFIG` names, so that no test can reach another.

use serde_json::{Value, json};

use crate::support::{Project, Run};

pub fn kubectl(arguments: &str, objects: &[Value]) -> Run {
    let kubeconfig = std::env::var("RAYCHART_KUBECONFIG")
        .expect("RAYCHART_KUBECONFIG names a scratch API server");
    let project = Project::with(
        "objects.json",
        json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
    );
    let input = if objects.is_empty() { "" } else { "-f objects.json" };
    project.shell(&format!(
        "kubectl --kubeconfig '{kubeconfig}' --cache-dir '{kubeconfig}.cache' {arguments} {input}"
    ))
}

/// The objects that `-o json` printed, one after another or in a List.
pub fn printed(run: &Run) -> Vec<Value> {
    let values =
        serde_json::Deserializer::from_str(&run.out).into_iter::<Value>().map(Result::unwrap);
    values
        .flat_map(|value| value["items"].as_array().cloned().unwrap_or_else(|| vec![value]))
        .collect()
}

/// A name that no earlier run on the same server has used.
pub fn fresh(name: &str) -> String {
    format!("{name}-{}", std::process::id())
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}
