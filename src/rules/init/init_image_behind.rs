use crate::kube::image::Reference;
use crate::rules::cluster::ray_version_of;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "init-image-behind",
    summary: "An init container or sidecar runs another version of Ray's image",
    reason: "Its image is spelt out apart from the group's, so an upgrade leaves it behind. Ray \
        refuses to talk across versions, and the node pulls a second large image.",
    example: Example::of(
        "worker:\n  initContainers:\n    - {name: warm, image: rayproject/ray:2.41.0}\n",
        "worker:\n  initContainers:\n    - {name: warm, image: rayproject/ray:2.52.0}\n",
    ),
    check: Check::Pods(check),
};

fn check(_: &Subject, group: &PodGroup, out: &mut Drafts) {
    let Some((ray, ray_from)) = group.main_container() else { return };
    let ray_image = Reference::of(&ray.image);
    let Some(current) = ray_image.tag.and_then(Version::leading) else { return };
    for (container, from) in group.own_containers().filter(|(_, from)| from.role == Role::Listed) {
        let image = Reference::of(&container.image);
        let version = if image.repository == ray_image.repository {
            image.tag.and_then(Version::leading)
        } else {
            ray_version_of(&ray.image).and(ray_version_of(&container.image))
        };
        if let Some(version) = version.filter(|&version| version != current) {
            let message = format!(
                "{} runs {version}, and the Ray container beside it {current}",
                container.name
            );
            out.warning(message, format!("write {}", ray.image))
                .at(&from.image)
                .given(&ray_from.image);
        }
    }
}
