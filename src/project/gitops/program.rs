//! The files that deploy charts and are not YAML.

use std::path::Path;
use std::sync::Arc;

use super::{Declaration, script, terraform};
use crate::files::paths;
use crate::finding::Source;
use crate::project::repository::Repository;
use crate::project::{Release, layer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Script,
    Makefile,
    Terraform,
}

impl Program {
    /// By its name. A file with no extension counts only where scripts are kept or if it is named
    /// like one, since any other would have to be opened to tell.
    pub fn at(path: &Path) -> Option<Self> {
        let (name, folder) = (paths::file_name(path), paths::file_name(paths::folder_of(path)));
        match (name, name.rsplit_once('.').map(|(_, extension)| extension)) {
            ("Makefile" | "makefile" | "GNUmakefile", _) | (_, Some("mk")) => Some(Self::Makefile),
            (_, Some("sh" | "bash" | "zsh")) => Some(Self::Script),
            (_, Some("tf" | "tofu")) => Some(Self::Terraform),
            (_, None) if matches!(folder, "bin" | "hack" | "script" | "scripts") => {
                Some(Self::Script)
            }
            ("bootstrap" | "deploy" | "install" | "setup", _) => Some(Self::Script),
            _ => None,
        }
    }

    /// A quick test, so that most programs are never parsed.
    pub fn may_install(self, text: &str) -> bool {
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        match self {
            Self::Terraform => has(&["helm_release", "kuberay", "ray-cluster"]),
            Self::Script | Self::Makefile => {
                has(&["helm", "HELM"]) && has(&["install", "upgrade", "template"])
            }
        }
    }

    /// The releases of a file. `None` if it is no program.
    pub fn releases(repository: &Repository, source: &Arc<Source>) -> Option<Vec<Release>> {
        let (path, text) = (source.path.as_deref()?, &source.text);
        let is_shell = text.starts_with("#!") && text.lines().next()?.contains("sh");
        let program = match Self::at(path) {
            None | Some(Self::Script) if path.extension().is_none() => {
                is_shell.then_some(Self::Script)
            }
            by_name => by_name,
        }?;
        let file = Declaration { repository, path, documents: &[] };
        let releases = match program {
            Self::Terraform => terraform::releases(&file, source),
            _ => script::releases(&file, source, program == Self::Makefile),
        };
        let finished = |mut release: Release| {
            layer::keep_unknown_maps(&mut release.layers);
            Release { needs_listing: true, ..release }
        };
        Some(releases.into_iter().map(finished).collect())
    }
}
