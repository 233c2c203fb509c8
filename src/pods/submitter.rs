//! What hands a RayJob's entrypoint to Ray: a Job of one Pod, or a container in the head.

use super::{PodGroup, PodKind, Predicted, Provenance, Role};
use crate::kube::{Container, Pod, Quantity, Resources};
use crate::workload::{Cluster, Job, Mode, Template, Workload};

const GROUP: &str = "submitter";

/// The Job's Pod. A template replaces the default whole.
pub(super) fn pods(workload: &Workload) -> Option<PodGroup> {
    let job = workload.job.as_ref().filter(|job| job.mode() == Some(Mode::K8sJob))?;
    let site = job.site.child("submitterPodTemplate");
    let group = match &job.submitter {
        Some(template) => PodGroup::of_template(GROUP, PodKind::Submitter, &site, template),
        None if workload.cluster.is_none() && !job.borrows_cluster() => return None,
        None => {
            let pod = Box::new(Pod { restart_policy: Some("Never".into()), ..Pod::default() });
            let template =
                Template { metadata: site.child("metadata"), spec: site.child("spec"), pod };
            let mut group = PodGroup::of_template(GROUP, PodKind::Submitter, &site, &template);
            let (container, from) = default_container(job, workload.own_cluster());
            let own = Provenance::at(Role::Submitter, template.main_site(), &container);
            group.push((container, Provenance { cause: from.cause, image: from.image, ..own }));
            group
        }
    };
    Some(PodGroup { name_prefix: format!("{}-", job.name), ..group })
}

/// It inherits the head's image and nothing else.
pub(super) fn default_container(job: &Job, cluster: Option<&Cluster>) -> Predicted {
    let image =
        cluster.map(|cluster| cluster.head.ray().map(|ray| ray.image.clone()).unwrap_or_default());
    let container = Container {
        name: "ray-job-submitter".into(),
        image: image.unwrap_or_else(|| "(the selected cluster's)".into()),
        resources: Resources {
            requests: Resources::fixed(Quantity::milli(500), Quantity::mebi(200)).requests,
            ..Resources::fixed(Quantity::whole(1), Quantity::mebi(1024))
        },
        ..Container::default()
    };
    let mode = job.site.child("submissionMode");
    let cause = if mode.is_written() { mode } else { job.site.child("entrypoint") };
    let from = Provenance {
        image: cluster.map_or_else(
            || job.site.child("clusterSelector"),
            |cluster| cluster.head.ray_site().child("image"),
        ),
        security: None,
        resources: None,
        ..Provenance::at(Role::Submitter, cause, &container)
    };
    (container, from)
}
