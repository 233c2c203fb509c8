use std::collections::HashMap;
use std::ops::Range;

use crate::finding::Origin;
use crate::rules::prelude::*;
use crate::values::credentials;
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    name: "literal-credential",
    summary: "A password, token or key is written as a literal",
    reason: "It is in Git for good, and anyone who may read the Ray object or its Pods can read it. \
        Credentials are told by their names and by common shapes, such as `user:password@host`.",
    example: Example::of(
        r#"head:
  containerEnv:
    - {name: HF_TOKEN, value: correct-horse-battery}
"#,
        r#"head:
  containerEnv:
    - name: HF_TOKEN
      valueFrom: {secretKeyRef: {name: hugging-face, key: token}}
"#,
    ),
    check: Check::Any(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    let tree = &subject.document.tree;
    let mut found = HashMap::new();
    credentials::find(tree, &mut |node, parts| {
        found.insert(std::ptr::from_ref(node), parts);
    });
    if found.is_empty() {
        return;
    }
    tree.walk(&mut |key, node| {
        let Some(parts) = found.get(&std::ptr::from_ref(node)) else {
            return;
        };
        if let Some(origin) = first_literal(node, parts)
            .filter(|_| reaches_a_pod(key) && !subject.document.is_dormant(key))
        {
            let help = match key.name() {
                "value" => "keep it in a Secret, and name that with valueFrom.secretKeyRef",
                _ => "keep it in a Secret, and pass it in a variable with valueFrom.secretKeyRef",
            };
            out.note(format!("{key} holds a credential as a literal"), help)
                .at(key)
                .at_origin(&origin)
                .as_written();
        }
    });
}

/// Masking errs on the side of hiding, and takes in names of Secrets, labels and selectors too.
fn reaches_a_pod(key: &Key) -> bool {
    const HOLDERS: [&str; 11] = [
        "value",
        "command",
        "args",
        "entrypoint",
        "rayStartParams",
        "initArgs",
        "runtimeEnvYAML",
        "serveConfigV2",
        "redisPassword",
        "redisAddress",
        "lifecycle",
    ];
    let has = |names: &[&str]| {
        key.steps().iter().filter_map(|step| step.field()).any(|name| names.contains(&name))
    };
    has(&HOLDERS) && !has(&["valueFrom", "tolerations"])
}

/// Where the first part is that is neither a stand-in nor a plain setting such as a count.
fn first_literal(node: &Node, parts: &[Range<usize>]) -> Option<Origin> {
    const SHORTEST: usize = 4;
    let (span, text) = (node.origin.span()?, node.as_str()?);
    let is_literal = |part: &str| {
        part.len() >= SHORTEST && !part.starts_with(['$', '<', '/']) && !part.contains("{{")
    };
    let part = parts.iter().find(|&part| text.get(part.clone()).is_some_and(is_literal))?;
    let written = credentials::where_written(span, text, std::slice::from_ref(part)).pop()?;
    Some(Origin::Written(span.source.span(written)))
}
