//! Hands a script or a Terraform file to its reader.

use std::sync::Arc;

use super::{Declaration, here_documents, script, terraform};
use crate::finding::Source;
use crate::project::repository::Repository;
use crate::project::{Program, Release, layer};

/// The releases of a file. `None` if it is no program.
pub fn program_releases(repository: &Repository, source: &Arc<Source>) -> Option<Vec<Release>> {
    let (path, text) = (source.path.as_deref()?, &source.text);
    let is_shell = text.starts_with("#!") && text.lines().next()?.contains("sh");
    let program = match Program::at(path) {
        None | Some(Program::Script) if path.extension().is_none() => {
            is_shell.then_some(Program::Script)
        }
        by_name => by_name,
    }?;
    let file = Declaration { repository, path, documents: &[] };
    let releases = match program {
        Program::Terraform => terraform::releases(&file, source),
        _ => script::releases(&file, source, program == Program::Makefile),
    };
    let finished = |mut release: Release| {
        layer::keep_unknown_maps(&mut release.layers);
        Release { needs_listing: true, ..release }
    };
    let objects = here_documents::releases(program, path, source);
    Some(releases.into_iter().map(finished).chain(objects).collect())
}
