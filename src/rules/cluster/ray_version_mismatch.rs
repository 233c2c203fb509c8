use super::ray_version_of;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "ray-version-mismatch",
    summary: "Parts of one cluster have different versions of Ray",
    reason: "A worker or an autoscaler of another version cannot join the head. `head.rayVersion` \
        picks the probes, so one from 2.53.0 on an older image keeps the Pods from getting ready. \
        Versions are inferred from the tags of Ray's own images.",
    example: Example::of(
        "worker:\n  image: {repository: rayproject/ray, tag: 2.46.0-gpu}\n",
        "worker:\n  image: {repository: rayproject/ray, tag: 2.52.0-gpu}\n",
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let head = cluster.head_group();
    let (Some(expected), head_tag) =
        (ray_version_of(&head.image.reference()), head.image_key.child("tag"))
    else {
        return;
    };
    if subject.release.is_stray() && !subject.values.is_written(&head_tag) {
        return;
    }
    let workers = cluster.workers().iter().map(|group| {
        (format!("group {}", group.name), group.image.reference(), group.image_key.child("tag"))
    });
    let autoscaler =
        cluster.head.autoscaler_options.image.clone().filter(|_| cluster.is_autoscaled());
    let autoscaler = autoscaler
        .map(|image| ("the autoscaler".to_owned(), image, Key::of("head.autoscalerOptions.image")));
    for (who, image, key) in workers.chain(autoscaler) {
        if let Some(version) = ray_version_of(&image).filter(|&version| version != expected) {
            let message =
                format!("{who} runs Ray {version}, and cannot join a head that runs {expected}");
            out.warning(message, "give every image of the cluster the same Ray version")
                .at(key)
                .at(&head_tag);
        }
    }
    if let Some(stated) = cluster
        .head
        .ray_version
        .as_deref()
        .and_then(Version::leading)
        .filter(|&stated| stated != expected)
    {
        let message =
            format!("head.rayVersion is {stated}, and the head's image has Ray {expected}");
        out.warning(message, format!("write {expected}"))
            .at(Key::of("head.rayVersion"))
            .given(head_tag);
    }
}
