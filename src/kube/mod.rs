//! What Kubernetes does with a Pod. Nothing here knows of Ray.

pub mod image;
pub mod limit_range;
pub mod names;
mod pod;
pub mod pod_security;
mod quantity;
pub mod quota;
mod resources;
mod service;

pub use pod::{
    Container, EnvVar, Pod, PodSecurityContext, Port, SecurityContext, Toleration, Volume,
    VolumeMount,
};
pub use quantity::Quantity;
pub use resources::{Amounts, Resources, Side};
pub use service::{Service, ServicePort};

/// Labels, annotations and the like.
pub type TextMap = std::collections::BTreeMap<String, String>;
