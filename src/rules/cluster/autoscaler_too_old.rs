use super::ray_version_of;
use crate::catalog::Trait;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "autoscaler-too-old",
    summary: "An autoscaler before Ray 2.45 meets a group without rayStartParams",
    reason: "From 1.5.0 the chart leaves an empty `rayStartParams` out, and older autoscalers crash \
        on a group that lacks the field. Ray's version is inferred from the image's tag.",
    example: Example::of(
        "image: {tag: 2.41.0}\nhead:\n  enableInTreeAutoscaling: true\n",
        "image: {tag: 2.46.0}\nhead:\n  enableInTreeAutoscaling: true\n",
    ),
    check: Check::Cluster(check),
};

const TOLERANT: Version = Version(2, 45, 0);

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let head = subject.prediction.groups.first();
    let autoscaler =
        head.and_then(|head| head.containers().find(|(_, from)| from.role == Role::Autoscaler));
    let Some((container, from)) = autoscaler.filter(|_| {
        !subject.values.chart.has(Trait::EmptyStartParams) && !subject.release.is_stray()
    }) else {
        return;
    };
    let bare: Vec<_> = cluster
        .groups
        .iter()
        .filter(|group| group.start_params().is_empty())
        .map(|group| &group.key)
        .collect();
    if let Some(version) =
        ray_version_of(&container.image).filter(|&version| version < TOLERANT && !bare.is_empty())
    {
        let message = format!(
            "the autoscaler of Ray {version} crashes where rayStartParams is absent, as in {}",
            all_of(&bare)
        );
        let help = format!(
            "upgrade to Ray {TOLERANT}, or give each a start parameter, such as disable-usage-stats: \"true\""
        );
        out.warning(message, help).at(from.image.child("tag")).at(&from.image).at(&from.cause);
    }
}
