//! What flags and the project file say over a release's own files.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Deployer, Layer, OperatorRelease, PolicyFile, Release, Standing, Stated};
use crate::catalog::{Chart, Version};
use crate::finding::Span;
use crate::yaml;

/// What flags, or an entry of the project file, say about a release.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub chart: Option<Chart>,
    pub version: Option<Stated>,
    pub name: Option<Stated>,
    pub namespace: Option<Stated>,
    pub deployer: Option<Deployer>,
    pub layers: Vec<Layer>,
    pub inputs: Vec<PathBuf>,
    pub anchor: Option<Span>,
    pub operator: Option<Arc<Release>>,
    pub operator_version: Option<Version>,
    pub policies: Vec<Arc<PolicyFile>>,
}

impl Overrides {
    pub fn add_file(&mut self, text: &crate::files::Text) {
        let source = crate::files::source_of(text);
        self.layers.extend(Layer::of_documents(yaml::parse_text(text)));
        self.inputs.extend(source.path.clone());
        self.anchor = Some(source.span(0..0));
    }
}

impl Release {
    pub fn apply(&mut self, overrides: &Overrides) {
        if self.manifest.is_none() {
            self.apply_to_chart(overrides);
        }
        self.stated_namespace = overrides.namespace.clone().or(self.stated_namespace.take());
        self.operator_version = overrides.operator_version.or(self.operator_version);
        self.anchor = self.anchor.take().or_else(|| overrides.anchor.clone());
        if let Some(release) = overrides.operator.clone() {
            self.operator = Some(OperatorRelease { release, is_inferred: false });
        }
        if !overrides.policies.is_empty() {
            self.policies.clone_from(&overrides.policies);
        }
    }

    fn apply_to_chart(&mut self, overrides: &Overrides) {
        self.stated_chart = overrides.chart.or(self.stated_chart);
        self.version = overrides.version.clone().or(self.version.take());
        self.stated_name = overrides.name.clone().or(self.stated_name.take());
        self.deployer = overrides.deployer.unwrap_or(self.deployer);
        self.inputs.extend_from_slice(&overrides.inputs);
        if self.recipe.is_some() && self.is_stray() && !overrides.layers.is_empty() {
            self.standing = Standing::Declared;
        }
        // Patches work on the rendered objects, so they stay above every layer of values.
        let patches = self.layers.iter().position(|layer| matches!(layer, Layer::Patch(_)));
        let top = patches.unwrap_or(self.layers.len());
        self.layers.splice(top..top, overrides.layers.iter().cloned());
    }
}
