//! A Pod template.

use crate::kube::{Container, Metadata, Pod};
use crate::object::Site;
use crate::yaml::Error;

#[derive(Debug)]
pub struct Template {
    /// The template's `metadata`.
    pub metadata: Site,
    /// The template's `spec`.
    pub spec: Site,
    /// As written, before the operator and the API server add to it.
    pub pod: Box<Pod>,
}

impl Template {
    pub fn read(site: &Site) -> Result<Self, Error> {
        let (metadata, spec) = (site.child("metadata"), site.child("spec"));
        let Metadata { labels, annotations, .. } = metadata.read()?;
        let mut containers: Vec<Container> = spec.child("initContainers").read()?;
        containers.iter_mut().for_each(|container| container.is_init = true);
        containers.append(&mut spec.child("containers").read()?);
        let pod = Box::new(Pod { labels, annotations, containers, ..spec.read()? });
        Ok(Self { metadata, spec, pod })
    }

    /// Init containers first, each with its site.
    pub fn containers(&self) -> impl Iterator<Item = (&Container, Site)> {
        let inits = self.pod.containers.iter().filter(|container| container.is_init).count();
        let lists = ["initContainers", "containers"].map(|list| self.spec.child(list));
        self.pod.containers.iter().enumerate().map(move |(index, container)| {
            (
                container,
                index
                    .checked_sub(inits)
                    .map_or_else(|| lists[0].item(index), |index| lists[1].item(index)),
            )
        })
    }

    /// Where the first container is, which the operator takes for Ray's.
    pub fn main_site(&self) -> Site {
        self.spec.child("containers").item(0)
    }
}
