//! Turns arguments, the project file and GitOps files into releases.

mod config;
mod discover;
mod gitops;
mod layer;
mod manifest;
mod overlays;
mod policy;
mod release;
mod repository;
pub mod set;
mod signature;
mod workspace;

pub use config::{Config, FILE_NAME, FORMAT_VERSION, RuleSetting, SCHEMA};
pub use gitops::{Controller, ReferencedFile, Tool};
pub use layer::{Layer, Nest, fold, is_placeholder};
pub use manifest::Manifest;
pub use policy::{Policy, PolicyFile};
pub use release::{Deployer, Operator, Overrides, Pin, Release, Standing, Stated};
pub use workspace::Workspace;
