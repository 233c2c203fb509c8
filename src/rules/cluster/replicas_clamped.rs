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

fn check(_: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for (group, scale) in cluster.scales().filter(|(_, scale)| scale.min() <= scale.max()) {
        let site = group.site.child("replicas");
        let asked = scale.replicas.and_then(|asked| u32::try_from(asked).ok());
        let Some(asked) = asked.filter(|&asked| asked != scale.clamped()) else {
            continue;
        };
        if !site.is_written()
            || site.is_overruled()
            || group.site.child("maxReplicas").is_overruled()
        {
            continue;
        }
        let name = if asked > scale.max() { "maxReplicas" } else { "minReplicas" };
        let bound = group.site.child(name);
        let message = format!(
            "{site} is {asked}, and the operator will run {}: {name} is {}",
            scale.clamped(),
            bound.shown()
        );
        out.warning(message, format!("set {bound} to {asked}, or replicas to {}", scale.clamped()))
            .at(site)
            .given(bound);
    }
}
