use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "pods-stranded",
    summary: "A change leaves Pods running that nothing manages",
    reason: "The operator looks only at the groups in the RayCluster. The Pods of one that is removed, \
        disabled or renamed keep running, and an autoscaler crashes on them. So do a group's Pods when \
        it goes from one host to several. Scale the group to zero first. Only `diff` reports this.",
    example: Example::of(
        "
worker: {disabled: true}
",
        "
worker: {replicas: 0, minReplicas: 0}
",
    )
    .changed_from(
        "
worker: {replicas: 2}
",
    ),
    check: Check::Elsewhere,
};
