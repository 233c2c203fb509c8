//! What a release holds before and after Helm or Kustomize shows its objects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart_folder::ChartFolder;
use super::kustomization::Kustomization;

#[derive(Clone)]
pub enum Recipe {
    Chart(Arc<ChartFolder>),
    /// With the path of its kustomization file.
    Overlay(PathBuf, Arc<Kustomization>),
}

/// How a program's output came to be a release.
#[derive(Debug, Clone)]
pub struct Built {
    /// The id of the release that had the recipe.
    pub parent: String,
    /// The template or the overlay.
    pub file: Option<PathBuf>,
}

impl Built {
    /// Stands for a value that a chart leaves to whoever installs it.
    pub const BLANK: &str = "${left empty}";
}

impl std::fmt::Debug for Recipe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path().fmt(f)
    }
}

impl Recipe {
    pub fn path(&self) -> &Path {
        match self {
            Self::Chart(chart) => &chart.path,
            Self::Overlay(path, _) => path,
        }
    }

    /// The program, and what it is needed for.
    pub(super) fn wording(&self) -> (&'static str, &'static str) {
        match self {
            Self::Chart(_) => ("helm", "render this chart"),
            Self::Overlay(..) => ("kustomize", "build this overlay"),
        }
    }
}
