use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unfilled-variable",
    summary: "A value is a variable that another tool fills in",
    reason: "`${NAME}`, `{{ name }}` and references to a vault have no value yet, so the rules \
        that would read them stay quiet. `render` passes `${NAME}` through where text goes, and refuses \
        the others. In commands, variables' values and annotations, all are taken for plain text.",
    example: Example::of("worker:\n  replicas: ${WORKERS}\n", "worker:\n  replicas: 2\n"),
    check: Check::Values(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    for placeholder in &subject.values.placeholders {
        let key = &placeholder.key;
        if !subject.values.is_dormant(key) && !placeholder.may_be_literal {
            let message = format!("{key} is a template variable, which raychart cannot fill in");
            out.note(message, "give it a value with --set, or in a later layer")
                .at(key)
                .as_written();
        }
    }
}
