use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "fault-tolerance",
    summary: "Fault tolerance is set up in two ways, or in part",
    reason: "`gcsFaultTolerance` replaces the annotation `ray.io/ft-enabled`, the head's Redis \
        variables and its `redis-password`. From 1.3.0 the operator refuses a cluster that mixes the \
        two ways, or names Redis without either. It accepts an empty `redisAddress`, and the head \
        then has nowhere to store its state.",
    example: Example::of(
        "head:\n  containerEnv:\n    - {name: RAY_REDIS_ADDRESS, value: redis:6379}\n",
        "gcsFaultTolerance:\n  enabled: true\n  redisAddress: redis:6379\n",
    ),
    check: Check::Cluster(check),
};

const ANNOTATION: &str = "ray.io/ft-enabled";

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let (options, head) = (&cluster.gcs_fault_tolerance, cluster.head_group());
    let (switch, switch_annotation) =
        (Key::of("gcsFaultTolerance.enabled"), Key::of("annotations").child(ANNOTATION));
    let annotation = |name| {
        cluster
            .annotations
            .get(name)
            .filter(|value| !value.is_empty())
            .map(|_| (Key::of("annotations").child(name), name))
    };
    let variable = |name| cluster.variable(head, name).map(|(key, _)| (key, name));
    let parameter = |name| {
        head.start_param(name).filter(|(_, value)| !value.is_empty()).map(|(key, _)| (key, name))
    };
    let severity = subject.refused_from(Version(1, 3, 0));
    let mut refuse = |key: Key, cause: String, help: String, premises: &[&Key]| {
        let draft = out
            .add(severity, format!("the operator will refuse this cluster: {cause}"), help)
            .at_name(key);
        for &premise in premises {
            draft.given(premise);
        }
    };
    for (key, name) in
        [variable("REDIS_USERNAME"), parameter("redis-username")].into_iter().flatten()
    {
        refuse(
            key,
            format!("the head may not set {name}"),
            "move it to gcsFaultTolerance.redisUsername".into(),
            &[],
        );
    }
    if options.enabled {
        let older = [
            (annotation(ANNOTATION), "enabled"),
            (annotation("ray.io/external-storage-namespace"), "externalStorageNamespace"),
            (variable("RAY_REDIS_ADDRESS"), "redisAddress"),
            (variable("REDIS_PASSWORD"), "redisPassword"),
            (parameter("redis-password"), "redisPassword"),
        ];
        for ((key, name), field) in
            older.into_iter().filter_map(|(found, field)| Some((found?, field)))
        {
            refuse(
                key,
                format!("{name} is set beside gcsFaultTolerance"),
                format!("remove it, and use gcsFaultTolerance.{field}"),
                &[&switch],
            );
        }
    } else if let Some((key, name)) = variable("RAY_REDIS_ADDRESS")
        && !cluster
            .annotations
            .get(ANNOTATION)
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    {
        let help = match subject.values.chart.unread(&switch.parent()) {
            None => "move it to gcsFaultTolerance.redisAddress, and set gcsFaultTolerance.enabled to true".into(),
            Some(_) => format!("add {ANNOTATION}: \"true\" to annotations"),
        };
        refuse(
            key,
            format!("the head has {name}, and fault tolerance is off"),
            help,
            &[&switch, &switch_annotation],
        );
    }
    if options.enabled
        && given(&options.redis_address).is_none()
        && variable("RAY_REDIS_ADDRESS").is_none()
    {
        let address = Key::of("gcsFaultTolerance.redisAddress");
        out.warning("fault tolerance is on without a redisAddress, so the head has nowhere to store its state", format!("set {address} to host:port"))
            .at(&address)
            .at(switch);
    }
}
