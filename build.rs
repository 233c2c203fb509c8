//! Moves work from start-up to build time. Reading the charts' tables and schemas as they are
//! written would be half the work of a render, so they become compact JSON.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

const TABLES: [&str; 3] =
    ["ray-cluster/releases", "kuberay-operator/releases", "kuberay-operator/permissions"];

const SCHEMAS: [&str; 5] =
    ["ray-cluster.json", "kuberay-operator.json", "ray.json", "kubernetes.json", "raychart.json"];

/// What `catalog/shape.rs` reads of a schema's nodes.
#[rustfmt::skip]
const KEYWORDS: [&str; 16] = [
    "$ref", "type", "format", "properties", "additionalProperties", "items", "required", "enum",
    "minimum", "maximum", "minItems", "minLength", "default", "x-helm", "x-crd", "x-admission",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=charts\ncargo::rerun-if-changed=schemas");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for table in TABLES {
        let path = format!("charts/{table}.yaml");
        let rows: Value = serde_yaml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{path}: {error}"))?;
        fs::write(out.join(format!("{}.json", table.replace('/', "."))), rows.to_string())?;
    }
    fs::write(out.join("definitions.rs"), definitions()?)?;
    Ok(())
}

/// A Rust array of the address and JSON of every schema and every definition, sorted by address.
fn definitions() -> Result<String, Box<dyn Error>> {
    let mut nodes = BTreeMap::new();
    for file in SCHEMAS {
        let schema: Value = serde_json::from_str(&fs::read_to_string(format!("schemas/{file}"))?)
            .map_err(|error| format!("schemas/{file}: {error}"))?;
        for (name, node) in schema["$defs"].as_object().into_iter().flatten() {
            nodes.insert(format!("{file}#/$defs/{name}"), (file, node.clone()));
        }
        nodes.insert(file.to_owned(), (file, schema));
    }
    let addresses: Vec<&String> = nodes.keys().collect();
    let rows = nodes
        .iter()
        .map(|(address, (file, node))| (address, trimmed(node, file, &addresses).to_string()));
    Ok(format!("{:?}", rows.collect::<Vec<_>>()))
}

/// Keeps the keywords that are read, and turns each reference into its place in `addresses`.
fn trimmed(node: &Value, file: &str, addresses: &[&String]) -> Value {
    let inner = |node| trimmed(node, file, addresses);
    let keywords = node.as_object().into_iter().flatten();
    let kept = keywords.filter(|(name, _)| KEYWORDS.contains(&name.as_str()));
    kept.map(|(name, value)| match (name.as_str(), value) {
        ("properties", Value::Object(fields)) => {
            (name.as_str(), fields.iter().map(|(field, node)| (field, inner(node))).collect())
        }
        ("additionalProperties", Value::Bool(is_open)) => ("closed", (!is_open).into()),
        (name @ ("additionalProperties" | "items"), _) => (name, inner(value)),
        ("type", Value::Array(types)) => ("type", types.first().cloned().unwrap_or_default()),
        ("enum", Value::Array(words)) => {
            ("enum", words.iter().filter(|word| word.is_string()).cloned().collect())
        }
        ("$ref", Value::String(to)) => {
            let address = if to.starts_with('#') { format!("{file}{to}") } else { to.clone() };
            let place = addresses.binary_search(&&address);
            ("$ref", place.unwrap_or_else(|_| panic!("schemas/{file}: {to} is nowhere")).into())
        }
        (name, _) => (name, value.clone()),
    })
    .collect()
}
