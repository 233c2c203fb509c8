//! Helm as the judge of `--fix`. It needs KubeRay's charts, so it is run by hand:
//!
//!     RAYCHART_CHARTS=FOLDER cargo test --test helm -- --ignored --nocapture
//!
//! FOLDER holds `ray-cluster` and `kuberay-operator` of the newest release.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod support;

use serde_json::Value;
use support::{files_below, repository};

/// Without what makes no difference to a cluster.
fn meaning(value: &Value) -> Value {
    let is_set = |value: &Value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty);
    let amount = |amount: &Value| {
        Value::from(amount.as_str().map_or_else(|| amount.to_string(), str::to_owned))
    };
    match value {
        Value::Array(items) => items.iter().map(meaning).collect(),
        Value::Object(fields) => {
            let field = |(name, field): (&String, &Value)| match name.as_str() {
                "cpu" | "memory" => (name.clone(), amount(field)),
                // The two group the same permissions differently.
                "rules" => (name.clone(), Value::Null),
                _ => (name.clone(), meaning(field)),
            };
            fields.iter().filter(|(_, field)| is_set(field)).map(field).collect()
        }
        other => other.clone(),
    }
}

#[test]
#[ignore = "needs Helm and KubeRay's charts"]
fn helm_renders_each_fixed_file_as_raychart_does() {
    let charts = std::env::var("RAYCHART_CHARTS").expect("RAYCHART_CHARTS names KubeRay's charts");
    let mut fixes = 0;
    for case in files_below(&repository().join("tests/cases/fix")) {
        let text = std::fs::read_to_string(&case).unwrap();
        let (project, _) = support::case(&text);
        for chart in ["ray-cluster", "kuberay-operator"]
            .into_iter()
            .filter(|chart| project.path(format!("{chart}.yaml")).exists())
        {
            fixes += project
                .run(&format!("check {chart}.yaml --chart {chart} --fix"))
                .out
                .matches("fixed[")
                .count();
            let helm = project
                .shell(&format!("helm template demo '{charts}/{chart}' -f {chart}.yaml"))
                .success()
                .objects();
            let ours =
                project.run(&format!("template demo {chart} -f {chart}.yaml")).success().objects();
            assert_eq!(meaning(&ours.into()), meaning(&helm.into()), "{}", case.display());
        }
    }
    println!("Helm agrees after {fixes} fixes");
    assert!(fixes > 0);
}
