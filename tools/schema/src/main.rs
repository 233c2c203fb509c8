//! Rewrites the `k8s.*` definitions in `schemas/`, and leaves the charts' own keys alone.
//!
//! Field names and types come from k8s-openapi. Descriptions, enums and ranges come from
//! `notes.yaml`.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use k8s_openapi::api::core::v1::{Pod, Service};
use serde_json::{Map, Value, json};

const PREFIX: &str = "#/$defs/k8s.";

type Definitions = Map<String, Value>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut definitions = kubernetes_definitions();
    annotate(&mut definitions)?;
    let schemas = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas");
    for chart in ["ray-cluster", "kuberay-operator"] {
        rewrite(&schemas.join(format!("{chart}.json")), &definitions)?;
    }
    Ok(())
}

fn kubernetes_definitions() -> Definitions {
    let mut generator = schemars::SchemaGenerator::default();
    generator.subschema_for::<Pod>();
    generator.subschema_for::<Service>();
    let mut definitions: Definitions = generator
        .definitions()
        .iter()
        .map(|(name, schema)| (short_name(name).to_owned(), convert(schema)))
        .collect();
    definitions["Quantity"] = json!({"type": ["string", "number", "null"], "format": "quantity"});
    definitions["IntOrString"] =
        json!({"type": ["string", "integer", "null"], "format": "int-or-string"});
    definitions
}

fn short_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Keeps the structure and drops the prose. Null is allowed everywhere, since it means unset.
fn convert(schema: &Value) -> Value {
    if let Some(target) = schema["$ref"].as_str() {
        return json!({"$ref": format!("{PREFIX}{}", short_name(target))});
    }
    let mut converted = json!({"type": [schema["type"], "null"]});
    if schema["format"] == "int32" {
        converted["minimum"] = i32::MIN.into();
        converted["maximum"] = i32::MAX.into();
    }
    for keyword in ["items", "additionalProperties"] {
        if let Some(inner) = schema.get(keyword) {
            converted[keyword] = convert(inner);
        }
    }
    if let Some(properties) = schema["properties"].as_object() {
        let fields = properties.iter().map(|(name, field)| (name, convert(field)));
        converted["properties"] = fields.collect();
        converted["additionalProperties"] = false.into();
    }
    if let Some(required) = schema.get("required") {
        converted["required"] = required.clone();
    }
    converted
}

/// A note is a description, or a map of keywords, for `Type` or `Type.field`.
fn annotate(definitions: &mut Definitions) -> Result<(), Box<dyn Error>> {
    let notes: Definitions = serde_yaml::from_str(include_str!("../notes.yaml"))?;
    for (path, note) in notes {
        let target = match path.split_once('.') {
            Some((name, field)) => definitions
                .get_mut(name)
                .and_then(|definition| definition["properties"].get_mut(field)),
            None => definitions.get_mut(&path),
        };
        let target = target.ok_or_else(|| format!("notes.yaml: Kubernetes has no {path}"))?;
        match note {
            Value::Object(keywords) => keywords.into_iter().for_each(|(k, v)| target[k] = v),
            description => target["description"] = description,
        }
        if let Some(Value::Array(choices)) = target.get_mut("enum") {
            choices.push(Value::Null);
        }
    }
    Ok(())
}

fn rewrite(path: &Path, kubernetes: &Definitions) -> Result<(), Box<dyn Error>> {
    let mut schema: Value = serde_json::from_str(&fs::read_to_string(path)?)?;
    let own = schema["$defs"].as_object_mut().ok_or("no $defs")?;
    own.retain(|name, _| !name.starts_with("k8s."));
    let mut used = BTreeSet::new();
    collect_used(&schema, kubernetes, &mut used);
    for name in used {
        schema["$defs"][format!("k8s.{name}")] = kubernetes[&name].clone();
    }
    Ok(fs::write(path, format!("{schema:#}\n"))?)
}

fn collect_used(schema: &Value, kubernetes: &Definitions, used: &mut BTreeSet<String>) {
    let target = schema["$ref"].as_str().and_then(|to| to.strip_prefix(PREFIX));
    if let Some(name) = target
        && used.insert(name.to_owned())
    {
        collect_used(&kubernetes[name], kubernetes, used);
    }
    for inner in schema.as_object().into_iter().flat_map(Map::values) {
        collect_used(inner, kubernetes, used);
    }
}
