//! Moves work from start-up to build time. Reading the charts' tables and schemas as they are
//! written would be half the work of a render, so they become compact JSON.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;

const TABLES: [&str; 3] =
    ["ray-cluster/releases", "kuberay-operator/releases", "kuberay-operator/permissions"];

/// What `catalog/shape.rs` reads of a schema's nodes.
const KEYWORDS: [&str; 7] =
    ["$ref", "type", "format", "x-helm", "properties", "additionalProperties", "items"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=charts\ncargo::rerun-if-changed=schemas");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for table in TABLES {
        let path = format!("charts/{table}.yaml");
        let rows: Value = serde_yaml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{path}: {error}"))?;
        fs::write(out.join(format!("{}.json", table.replace('/', "."))), rows.to_string())?;
    }
    for chart in ["ray-cluster", "kuberay-operator"] {
        let schema = serde_json::from_str(&fs::read_to_string(format!("schemas/{chart}.json"))?)?;
        fs::write(out.join(format!("{chart}.shapes.rs")), shapes(&schema))?;
    }
    // Relocating the binary would be a tenth of a render's time.
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|on| on.contains("crt-static"));
    if env::var("TARGET")? == "x86_64-unknown-linux-gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

/// A Rust slice of each definition's reference and JSON. The root is `#`.
fn shapes(schema: &Value) -> String {
    let definitions = schema["$defs"].as_object().into_iter().flatten();
    let named = definitions.map(|(name, node)| (format!("#/$defs/{name}"), node));
    let all = named.chain([("#".into(), schema)]);
    format!("&{:?}", all.map(|(name, node)| (name, trimmed(node).to_string())).collect::<Vec<_>>())
}

fn trimmed(node: &Value) -> Value {
    let keywords = node.as_object().into_iter().flatten();
    let kept =
        keywords.filter(|(name, value)| KEYWORDS.contains(&name.as_str()) && **value != false);
    kept.map(|(name, value)| match (name.as_str(), value) {
        ("properties", Value::Object(fields)) => {
            (name, fields.iter().map(|(field, node)| (field, trimmed(node))).collect())
        }
        ("additionalProperties" | "items", _) => (name, trimmed(value)),
        ("type", Value::Array(types)) => (name, types.first().cloned().unwrap_or_default()),
        _ => (name, value.clone()),
    })
    .collect()
}
