use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "release-deleted",
    summary: "A change deletes a release or a workload",
    reason: "A deployer that prunes deletes the object, its Pods and their work. A new name or \
        namespace makes a new object, and so deletes the old one too. To delete under `--strict`, \
        first land an ignore comment on the line that this finding names. Only `diff` reports this.",
    example: Example::of(
        "
fullnameOverride: search-v2
worker:
  replicas: 2
",
        "
fullnameOverride: search
worker:
  replicas: 2
",
    )
    .changed_from(
        "
fullnameOverride: search
",
    ),
    check: Check::Elsewhere,
};
