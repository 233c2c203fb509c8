use crate::rules::prelude::*;
use crate::values::{Difference, Divergence};
use crate::yaml::{Node, edit, emit};

pub const RULE: Rule = Rule {
    name: "helm-misreads",
    summary: "Helm deploys another value than the one written",
    reason: "Helm lets YAML guess a scalar's type and then prints the guess: the tag `2.50` becomes \
        `2.5`, `2000000000` becomes `2e+09`, and the text `\"false\"` counts as true. raychart \
        reads a scalar as its key's type. Where Helm deploys, this is an error. `--fix` writes what \
        both read alike.",
    example: Example::of(
        "
image:
  tag: 2.50
",
        r#"
image:
  tag: "2.50"
"#,
    ),
    check: Check::Values(check),
};

fn check(subject: &ChartSubject, out: &mut Drafts) {
    let written = &subject.values.written;
    for Difference { key, divergence } in &subject.values.differences {
        match divergence {
            Divergence::Misread { helm, spelling } => {
                let (node, helm) = (written.at(key), &helm.text);
                let message = format!(
                    "{key} is {}, but Helm reads it as {helm}",
                    node.map(Node::describe).unwrap_or_default()
                );
                let edit = node.and_then(|node| edit::replace(node, spelling));
                out.add(subject.under_helm(), message, super::respelling(node, spelling))
                    .at(key)
                    .fix(
                        format!("write {key} as {spelling}"),
                        [helm.to_string(), spelling.trim_matches('"').to_owned()],
                        [edit],
                    );
            }
            Divergence::Renamed { helm } => {
                let (name, quoted) = (key.name(), emit::quoted(key.name()));
                let edit = written.entry_at(key).and_then(|entry| edit::rename(entry, &quoted));
                out.add(
                    subject.under_helm(),
                    format!("Helm reads the name {name} as {helm}"),
                    format!("write {quoted}"),
                )
                .at_name(key)
                .fix(
                    format!("quote the name {name}"),
                    [helm.clone(), name.to_owned()],
                    [edit],
                );
            }
            _ => {}
        }
    }
}
