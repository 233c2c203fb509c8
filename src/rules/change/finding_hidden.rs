use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "finding-hidden",
    summary: "A change hides a finding, and does not mend it",
    reason: "A new ignore comment, a rule that the project file lowers, or a file that it now \
        excludes makes a check pass as a mended file would. The reviewer should know which it was. \
        It never fails a run, and cannot be switched off. Only `diff` reports this.",
    example: Example::of(
        "
worker:
  replicas: 9  # raychart: ignore[replicas-clamped]
",
        "
worker:
  replicas: 9
  maxReplicas: 9
",
    )
    .changed_from(
        "
worker: {replicas: 9}
",
    ),
    check: Check::Elsewhere,
};
