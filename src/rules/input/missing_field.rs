use crate::rules::prelude::*;
use crate::values::Fault;

pub const RULE: Rule = Rule {
    name: "missing-field",
    summary: "A Kubernetes object lacks a field that it must have",
    reason: "The API server refuses the object. In a part that is switched off it is a warning.",
    example: Example::of(
        "worker:\n  volumeMounts:\n    - {name: log-volume}\n",
        "worker:\n  volumeMounts:\n    - {name: log-volume, mountPath: /tmp/ray}\n",
    ),
    check: Check::Values(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    for key in subject
        .values
        .invalid
        .iter()
        .filter(|invalid| matches!(invalid.fault, Fault::Missing))
        .map(|invalid| &invalid.key)
    {
        let severity =
            if subject.values.is_dormant(key) { Severity::Warning } else { Severity::Error };
        let (name, object) = (key.name(), key.parent());
        out.add(severity, format!("{object} has no {name}, and needs one"), format!("add {name}"))
            .at(object)
            .given(key)
            .as_written();
    }
}
