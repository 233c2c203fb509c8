use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "no-ceiling",
    summary: "An autoscaled group has no maxReplicas",
    reason: "An additional group takes no bounds from `worker`, and without one its ceiling is \
        2147483647. A burst of tasks then asks for more Pods than any cluster can place.",
    example: Example::of(
        "head:\n  enableInTreeAutoscaling: true\nadditionalWorkerGroups:\n  burst: {replicas: 1}\n",
        "head:\n  enableInTreeAutoscaling: true\nadditionalWorkerGroups:\n  burst: {replicas: 1, maxReplicas: 10}\n",
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for (group, _) in
        cluster.scales().filter(|(_, scale)| cluster.is_autoscaled() && scale.max.is_none())
    {
        let key = group.key.child("maxReplicas");
        if !subject.values.is_written(&group.key.child("maxiReplicas")) {
            out.warning(
                format!("the autoscaler may grow group {} without bound", group.name),
                format!("set {key}"),
            )
            .at(&group.key)
            .given(key);
        }
    }
}
