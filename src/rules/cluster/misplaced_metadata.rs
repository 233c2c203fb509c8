use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "misplaced-metadata",
    summary: "An annotation or a label does not do its job where it is",
    reason: "A load balancer reads the annotations of its Service. On the Pod or the RayCluster they \
        do nothing, and a balancer that was meant to be internal gets a public address. The head's \
        Service selects by the label `app.kubernetes.io/created-by`, so overriding that cuts it off \
        from the head.",
    example: Example::of(
        "service: {type: LoadBalancer}\nhead:\n  annotations: {networking.gke.io/load-balancer-type: Internal}\n",
        "service: {type: LoadBalancer}\nhead:\n  headService:\n    metadata:\n      annotations: {networking.gke.io/load-balancer-type: Internal}\n",
    ),
    check: Check::Cluster(check),
};

const FOR_SERVICES: [&str; 7] = [
    "service.beta.kubernetes.io/",
    "service.kubernetes.io/",
    "networking.gke.io/load-balancer",
    "networking.gke.io/internal-load-balancer",
    "cloud.google.com/load-balancer-type",
    "cloud.google.com/neg",
    "metallb.",
];

fn check(_: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let head = &cluster.head_group().pod;
    let on_service = &cluster.head.head_service.metadata.annotations;
    for (key, annotations) in
        [("annotations", &cluster.annotations), ("head.annotations", &head.annotations)]
    {
        let is_misplaced = |name: &&String| {
            FOR_SERVICES.iter().any(|prefix| name.starts_with(prefix))
                && !on_service.contains_key(*name)
        };
        for name in annotations.keys().filter(is_misplaced) {
            let message =
                format!("{name} is for a Service, and the head's does not get it from {key}");
            out.warning(message, "move it to head.headService.metadata.annotations")
                .at_name(Key::of(key).child(name));
        }
    }
    let label = "app.kubernetes.io/created-by";
    if head.labels.get(label).is_some_and(|value| value != "kuberay-operator") {
        let message = format!(
            "workers will not find the head: its Service selects {label}: kuberay-operator"
        );
        out.warning(message, "remove this label").at(Key::of("head.labels").child(label));
    }
}
