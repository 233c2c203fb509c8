//! Turns arguments, the project file and GitOps files into releases.

mod chart_folder;
mod config;
mod discover;
mod found_policies;
mod gitops;
mod here_documents;
mod kustomization;
mod layer;
mod listed;
mod manifest;
mod mentions;
mod overlaid;
mod overlays;
mod own_chart;
mod parts;
mod policy;
mod release;
mod repository;
pub mod set;
mod signature;
mod strays;
mod tools;
mod unread;
mod workspace;

pub use chart_folder::ChartFolder;
pub use config::{Config, FILE_NAME, FORMAT_VERSION, RuleSetting, SCHEMA, SNAPSHOT_MARK};
pub use discover::{Found, Purpose};
pub use found_policies::FoundPolicies;
pub use gitops::{Controller, Program, ReferencedFile, Tool};
pub use layer::{Layer, Nest, fold, is_placeholder};
pub use manifest::Manifest;
pub use policy::{Policy, PolicyFile};
pub use release::{Deployer, Operator, Overrides, Pin, Release, Standing, Stated};
pub use tools::{Built, Recipe};
pub use workspace::Workspace;
