//! What Kubernetes does with a Pod. Nothing here knows of Ray.

mod claim;
pub mod image;
pub mod limit_range;
pub mod names;
mod pod;
pub mod pod_security;
mod pod_size;
mod quantity;
pub mod quota;
mod resources;
mod service;

pub use claim::VolumeClaim;
pub use pod::{
    Container, EnvVar, Pod, PodSecurityContext, Port, SecurityContext, Toleration, Volume,
    VolumeMount,
};
pub use quantity::Quantity;
pub use resources::{Amounts, Resources, Side};
pub use service::{Metadata, Service, ServicePort};

/// Labels, annotations and the like.
pub type TextMap = std::collections::BTreeMap<String, String>;

/// Text that is set and not empty. Kubernetes and the charts treat the other two alike.
pub fn non_empty(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}
