//! The JSON Schemas as they are printed: each with the definitions that it uses inside it.

use serde_json::{Map, Value, json};

use super::{Chart, RayKind};

const RAY: &str = include_str!("../../schemas/ray.json");
const KUBERNETES: &str = include_str!("../../schemas/kubernetes.json");

impl Chart {
    pub fn schema(self) -> Value {
        bundled(parse(match self {
            Self::RayCluster => include_str!("../../schemas/ray-cluster.json"),
            Self::KuberayOperator => include_str!("../../schemas/kuberay-operator.json"),
        }))
    }
}

impl RayKind {
    pub fn schema(self) -> Value {
        let ray = parse(RAY);
        let mut schema = json!({"$schema": ray["$schema"], "title": self.name()});
        for (keyword, value) in ray["$defs"][self.name()].as_object().into_iter().flatten() {
            schema[keyword] = value.clone();
        }
        bundled(schema)
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).expect("the schema is well formed")
}

fn bundled(mut schema: Value) -> Value {
    let mut used = Map::new();
    localise(&mut schema, &[parse(RAY), parse(KUBERNETES)], &mut used);
    used.sort_keys();
    for (name, definition) in used {
        schema["$defs"][name] = definition;
    }
    schema
}

/// Points each reference at this document, and gathers the shared definitions that they name. No
/// two files give a definition the same name.
fn localise(node: &mut Value, shared: &[Value], used: &mut Map<String, Value>) {
    let Value::Object(keywords) = node else { return };
    if let Some(Value::String(reference)) = keywords.get_mut("$ref") {
        let name = reference.rsplit('/').next().unwrap_or_default().to_owned();
        *reference = format!("#/$defs/{name}");
        let definition = shared.iter().find_map(|file| file["$defs"].get(&name));
        if let Some(mut definition) = definition.filter(|_| !used.contains_key(&name)).cloned() {
            localise(&mut definition, shared, used);
            used.insert(name, definition);
        }
    }
    keywords.values_mut().for_each(|inner| localise(inner, shared, used));
}
