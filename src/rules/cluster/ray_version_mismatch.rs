use super::ray_version_of;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "ray-version-mismatch",
    summary: "Parts of one cluster have different versions of Ray",
    reason: "A worker or an autoscaler of another version cannot join the head. `rayVersion` \
        picks the probes, so one from 2.53.0 on an older image keeps the Pods from getting ready. \
        Versions are inferred from the tags of Ray's own images.",
    example: Example::of(
        "worker:\n  image: {repository: rayproject/ray, tag: 2.46.0-gpu}\n",
        "worker:\n  image: {repository: rayproject/ray, tag: 2.52.0-gpu}\n",
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let tag = |group: &Group| group.ray_site().child("image").piece("tag");
    let Some(expected) = cluster.head.ray().and_then(|ray| ray_version_of(&ray.image)) else {
        return;
    };
    let head_tag = tag(&cluster.head);
    if subject.release.is_stray() && !head_tag.is_written() {
        return;
    }
    let workers = cluster.workers.iter().filter_map(|group| {
        Some((format!("group {}", group.name), &group.ray()?.image, tag(group)))
    });
    let autoscaler = cluster.autoscaler_options.image.as_ref().filter(|_| cluster.is_autoscaled());
    let autoscaler = autoscaler.map(|image| {
        ("the autoscaler".to_owned(), image, cluster.site.join("autoscalerOptions.image"))
    });
    for (who, image, site) in workers.chain(autoscaler) {
        if let Some(version) = ray_version_of(image).filter(|&version| version != expected) {
            let message =
                format!("{who} runs Ray {version}, and cannot join a head that runs {expected}");
            out.warning(message, "give every image of the cluster the same Ray version")
                .at(site)
                .at(&head_tag);
        }
    }
    let stated = cluster.ray_version.as_deref().and_then(Version::leading);
    if let Some(stated) = stated.filter(|&stated| stated != expected) {
        let site = cluster.site.child("rayVersion");
        let message = format!("{site} is {stated}, and the head's image has Ray {expected}");
        out.warning(message, format!("write {expected}")).at(site).given(head_tag);
    }
}
