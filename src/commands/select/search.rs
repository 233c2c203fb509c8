//! Looks around the releases that a command is about.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::commands::flags::ReleaseFlags;
use crate::failure::Result;
use crate::project::{Found, Overrides, Release, Workspace};

/// Finds what uses the files that the user names, with one search for all that are near each other.
pub struct Search<'a> {
    pub workspace: &'a Workspace<'a>,
    found: HashMap<PathBuf, Found>,
}

impl<'a> Search<'a> {
    pub fn new(workspace: &'a Workspace<'a>) -> Self {
        Self { workspace, found: HashMap::new() }
    }

    pub fn of_file(&mut self, typed: &Path) -> Result<Vec<Release>> {
        let Some(scope) = self.workspace.scope_of(typed) else {
            return self.workspace.of_file(typed);
        };
        let found = match self.found.entry(scope) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let found = self.workspace.search(new.key(), &[])?;
                new.insert(found)
            }
        };
        self.workspace.of_file_among(typed, found)
    }
}

/// The other releases around a folder that may share a quota with the `chosen` ones.
pub fn neighbours(
    workspace: &Workspace,
    folder: &Path,
    chosen: &[Release],
    flags: &ReleaseFlags,
) -> Result<Vec<Release>> {
    let limited = chosen.iter().filter(|release| release.has_quota());
    let namespaces: HashSet<_> = limited.map(Release::namespace).collect();
    if namespaces.is_empty() {
        return Ok(Vec::new());
    }
    let known: HashSet<_> = chosen.iter().map(Release::parent_id).collect();
    let mut others = workspace.around(folder)?;
    others.retain(|other| {
        // An overlay or a template may name a namespace of its own.
        let may_share = other.recipe.is_some() || namespaces.contains(other.namespace());
        may_share && !other.is_stray() && !other.is_off() && !known.contains(&*other.id)
    });
    let policies =
        Overrides { policies: flags.overrides(workspace)?.policies, ..Overrides::default() };
    others.iter_mut().for_each(|other| other.apply(&policies));
    Ok(workspace.built(others, flags.no_tools))
}
