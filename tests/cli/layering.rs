//! Data flows one way: no module uses one that comes after it.

use std::fs;

use crate::support::{files_below, repository};

#[rustfmt::skip]
const ORDER: &[&str] = &[
    "threads", "failure", "finding", "catalog", "grammar", "kube", "files", "yaml", "ray", "project", "document",
    "object", "workload", "pods", "values", "chart", "subject", "rules", "fix", "review", "report",
    "commands",
];

#[test]
fn no_module_uses_a_later_one() {
    let source = repository().join("src");
    for path in files_below(&source) {
        let module = path.strip_prefix(&source).unwrap().iter().next().unwrap().to_string_lossy();
        let Some(rank) = ORDER.iter().position(|name| *name == module.trim_end_matches(".rs"))
        else {
            assert!(
                ["lib.rs", "main.rs", "fuzzing.rs"].contains(&&*module),
                "{module} has no place in the order"
            );
            continue;
        };
        let text = fs::read_to_string(&path).unwrap();
        let grouped = text
            .split("crate::{")
            .skip(1)
            .flat_map(|rest| rest.split('}').next().unwrap().split(", "));
        let used = text
            .split("crate::")
            .skip(1)
            .filter_map(|rest| rest.split(|c: char| !c.is_alphabetic()).next());
        for name in used.chain(grouped) {
            assert!(!ORDER[rank + 1..].contains(&name), "{} uses {name}", path.display());
        }
    }
}

#[test]
fn rules_below_the_waist_know_nothing_of_charts() {
    for section in ["cluster", "init", "pod", "policy"] {
        for path in files_below(&repository().join("src/rules").join(section)) {
            let text = fs::read_to_string(&path).unwrap();
            for word in ["crate::values", "ChartSubject", ".chart()", "Key::of("] {
                assert!(!text.contains(word), "{} uses {word}", path.display());
            }
        }
    }
}
