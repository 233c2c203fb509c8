use crate::finding::Step;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unfilled-variable",
    summary: "A value is a variable that another tool fills in",
    reason: "`${NAME}`, `{{ name }}` and references to a vault have no value yet, so the rules \
        that would read them stay quiet. `render` passes one through where text goes, and refuses \
        one in the place of a number, a switch, a list or a map.",
    example: Example::of("worker:\n  replicas: ${WORKERS}\n", "worker:\n  replicas: 2\n"),
    check: Check::Values(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    for placeholder in &subject.values.placeholders {
        let key = &placeholder.key;
        // There the variable is as likely to be the container's own.
        let is_for_a_shell = key
            .steps()
            .iter()
            .filter_map(Step::field)
            .any(|name| matches!(name, "command" | "args" | "value" | "rayStartParams"));
        if !(subject.values.is_dormant(key) || (placeholder.is_text && is_for_a_shell)) {
            let message = format!("{key} is a template variable, which raychart cannot fill in");
            out.note(message, "give it a value with --set, or in a later layer")
                .at(key)
                .as_written();
        }
    }
}
