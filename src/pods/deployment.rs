//! The Pods of a Deployment.

use super::{Counts, PodGroup, PodKind};
use crate::object::Site;
use crate::workload::Template;
use crate::yaml::Error;

pub(super) fn pods(deployment: &Site) -> Result<PodGroup, Error> {
    let (name, spec) =
        (deployment.join("metadata.name").read::<String>()?, deployment.child("spec"));
    let replicas: Option<u32> = spec.child("replicas").read()?;
    Ok(PodGroup {
        name_prefix: format!("{name}-"),
        counts: Counts::fixed(replicas.unwrap_or(1)),
        ..PodGroup::of_template(
            &name,
            PodKind::Operator,
            &spec,
            &Template::read(&spec.child("template"))?,
        )
    })
}
