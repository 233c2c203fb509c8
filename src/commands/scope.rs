//! Gives each path of a `check` to its nearest project file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::failure::Result;
use crate::files::{Files, paths};
use crate::project::{Config, Release, Workspace};
use crate::subject;

/// The paths that one project answers for.
pub struct Scope {
    /// Where the search for its project file starts.
    pub folder: PathBuf,
    pub paths: Vec<PathBuf>,
}

impl Scope {
    /// A path under no project file belongs with the working folder.
    pub fn all(files: &dyn Files, typed: &[PathBuf]) -> Vec<Self> {
        let mut homes = Homes::of(files);
        let mut by_folder: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for typed in typed {
            let path = files.absolute(typed);
            let folder = if files.is_folder(&path) { &path } else { paths::folder_of(&path) };
            by_folder.entry(homes.of_folder(folder).clone()).or_default().push(typed.clone());
        }
        if typed.is_empty() {
            by_folder.insert(homes.otherwise, Vec::new());
        }
        by_folder.into_iter().map(|(folder, paths)| Self { folder, paths }).collect()
    }

    /// As `all`, but always with the working folder's project, whose releases may read any file.
    pub fn of_changed(files: &dyn Files, typed: &[PathBuf]) -> Vec<Self> {
        let (mut scopes, folder) = (Self::all(files, typed), Homes::of(files).otherwise);
        if scopes.iter().all(|scope| scope.folder != folder) {
            scopes.insert(0, Self { folder, paths: Vec::new() });
        }
        scopes
    }

    /// This project's releases that use any of the `changed` files, which are absolute.
    pub fn touched(&self, workspace: &Workspace, changed: &[PathBuf]) -> Result<Vec<Release>> {
        let (files, config) = (workspace.files, workspace.config.as_ref());
        let named: Vec<_> = self.paths.iter().map(|path| files.absolute(path)).collect();
        let mut releases = workspace.within(&workspace.root, &named)?;
        subject::infer_operators(&mut releases);
        let changed: HashSet<&Path> = changed.iter().map(PathBuf::as_path).collect();
        if config.is_none_or(|config| !changed.contains(&*config.path)) {
            releases.retain(|release| release.files_used().any(|path| changed.contains(path)));
        }
        releases.iter_mut().for_each(|release| release.vouch_for(&changed));
        let mut homes = Homes::of(files);
        releases.retain(|release| {
            config.is_some_and(|config| config.lists(&release.id))
                || release.file().is_none_or(|file| {
                    // A nested project that no changed file is in does not get its own turn.
                    let home = homes.of_folder(paths::folder_of(file));
                    *home == self.folder || !changed.iter().any(|path| path.starts_with(home))
                })
        });
        Ok(releases)
    }
}

/// The folder of the nearest project file, remembered for each folder.
struct Homes<'a> {
    files: &'a dyn Files,
    otherwise: PathBuf,
    known: BTreeMap<PathBuf, PathBuf>,
}

impl<'a> Homes<'a> {
    fn of(files: &'a dyn Files) -> Self {
        let here = files.working_folder();
        let otherwise = Config::home(files, here).unwrap_or(here).to_owned();
        Self { files, otherwise, known: BTreeMap::new() }
    }

    fn of_folder(&mut self, folder: &Path) -> &PathBuf {
        let find = || Config::home(self.files, folder).unwrap_or(&self.otherwise).to_owned();
        self.known.entry(folder.to_owned()).or_insert_with(find)
    }
}
