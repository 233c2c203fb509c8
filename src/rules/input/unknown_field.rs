use crate::document::Fault;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unknown-field",
    summary: "A Kubernetes object has a field that Kubernetes does not know",
    reason: "The charts hand containers, volumes and the like to the API server as they are, and \
        it refuses a field that it does not know. In the operator's `configuration` such a field \
        is dropped instead, so there it is a warning.",
    example: Example::of(
        "head:\n  containerEnv:\n    - {name: LOG_LEVEL, values: debug}\n",
        "head:\n  containerEnv:\n    - {name: LOG_LEVEL, value: debug}\n",
    ),
    check: Check::Any(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    let document = &subject.document;
    for key in document
        .invalid
        .iter()
        .filter(|invalid| matches!(invalid.fault, Fault::UnknownField))
        .map(|invalid| &invalid.key)
    {
        let (name, object) = (key.name(), key.parent());
        let Some(shape) = document.shape.at(&object) else { continue };
        let holder = shape.names().find(|own| {
            shape.field(own).is_some_and(|inner| inner.names().any(|field| field == name))
        });
        let help = match (nearest(name, shape.names()), holder) {
            (Some(field), _) => format!("write {field}"),
            (None, _) if shape.field("limits").is_some() => {
                "move it under requests or limits".into()
            }
            (None, Some(holder)) => format!("move it under {holder}"),
            (None, None) if key.steps().len() <= 3 && object.name().ends_with("ecurityContext") => {
                "remove it, or move it between securityContext and podSecurityContext".into()
            }
            (None, None) if shape.names().count() <= 8 => {
                format!("remove it; the fields here are {}", all_of(shape.names()))
            }
            (None, None) => "remove it, or check its indentation".into(),
        };
        let is_dropped = document.is_dormant(key) || key.starts_with(&Key::of("configuration"));
        let severity = match (subject.release.is_approximate(), is_dropped) {
            (true, _) => Severity::Note,
            (_, true) => Severity::Warning,
            _ => Severity::Error,
        };
        out.add(severity, format!("{object} has no field {name} in Kubernetes"), help)
            .at_name(key)
            .as_written();
    }
}
