//! Findings as a SARIF 2.1.0 log, for code scanning.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::finding::Finding;
use crate::rules;

pub fn log(findings: &[Finding]) -> Value {
    let used = rules::all().filter(|rule| findings.iter().any(|finding| finding.rule == rule.name));
    let described = used.map(|rule| json!({"id": rule.name, "shortDescription": {"text": rule.summary}, "fullDescription": {"text": rule.reason}, "help": {"text": rule.reason}}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "raychart", "version": env!("CARGO_PKG_VERSION"), "rules": described.collect::<Value>()}},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let locations = finding.span.iter().filter(|span| span.source.path.is_some()).map(|span| {
        let region = json!({"startLine": span.line(), "startColumn": span.column()});
        json!({"physicalLocation": {"artifactLocation": {"uri": uri(&span.source.name)}, "region": region}})
    });
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": format!("{}\nhelp: {}", finding.message, finding.help)},
        "locations": locations.collect::<Value>(),
        "properties": {"release": finding.release, "key": finding.key.as_ref().map(ToString::to_string)},
    })
}

fn uri(path: &str) -> String {
    path.bytes().fold(String::new(), |mut uri, byte| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into())
        } else {
            write!(uri, "%{byte:02X}").unwrap_or_default()
        }
        uri
    })
}
