use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "replicas-clamped",
    summary: "A group's replicas lie outside its bounds",
    reason: "The operator runs the nearest bound and says nothing, with or without an autoscaler. \
        `worker` has default bounds.",
    example: Example::of(
        "worker:\n  replicas: 20\n",
        "worker:\n  replicas: 20\n  maxReplicas: 20\n",
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for (group, scale) in cluster.scales().filter(|(_, scale)| scale.min() <= scale.max()) {
        let key = group.key.child("replicas");
        let Some(asked) = scale.replicas.filter(|&asked| asked != scale.clamped()) else {
            continue;
        };
        if !subject.values.is_written(&key)
            || subject.is_zero_lost(&key)
            || subject.is_zero_lost(&group.key.child("maxReplicas"))
        {
            continue;
        }
        let name = if asked > scale.max() { "maxReplicas" } else { "minReplicas" };
        let bound = group.key.child(name);
        let message = format!(
            "{key} is {asked}, and the operator will run {}: {name} is {}",
            scale.clamped(),
            subject.values.shown(&bound)
        );
        out.warning(message, format!("set {bound} to {asked}, or replicas to {}", scale.clamped()))
            .at(key)
            .given(bound);
    }
}
