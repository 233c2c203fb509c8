//! Gives each path of a `check` to its nearest project file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::failure::Result;
use crate::files::{Files, paths};
use crate::project::{Config, FILE_NAME, Release, Workspace};
use crate::subject;

/// The paths that one project answers for.
pub struct Scope {
    /// Where the search for its project file starts.
    pub folder: PathBuf,
    pub paths: Vec<PathBuf>,
    /// The projects below its paths, which answer for their own files.
    nested: Vec<PathBuf>,
}

impl Scope {
    fn new(folder: PathBuf, paths: Vec<PathBuf>) -> Self {
        Self { folder, paths, nested: Vec::new() }
    }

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
        by_folder.into_iter().map(|(folder, paths)| Self::new(folder, paths)).collect()
    }

    /// As `all`, and each project below a folder that is given.
    pub fn with_nested(files: &dyn Files, typed: &[PathBuf]) -> Result<Vec<Self>> {
        let mut scopes = Self::all(files, typed);
        for scope in &mut scopes {
            let mut folders: Vec<_> = scope.paths.iter().map(|path| files.absolute(path)).collect();
            folders.extend(typed.is_empty().then(|| files.working_folder().to_owned()));
            folders.retain(|folder| files.is_folder(folder));
            scope.nested = projects_below(files, &scope.folder, &folders)?;
        }
        let nested: Vec<_> = scopes.iter().flat_map(|scope| scope.nested.clone()).collect();
        for home in &nested {
            scopes.retain(|scope| scope.folder != *home);
            let below = nested.iter().filter(|other| *other != home && other.starts_with(home));
            let nested = below.cloned().collect();
            scopes.push(Self { folder: home.clone(), paths: vec![home.clone()], nested });
        }
        Ok(scopes)
    }

    /// Whether a nested project answers for a release that this one came upon.
    pub fn hands_on(&self, release: &Release) -> bool {
        let is_nested = |file: &PathBuf| self.nested.iter().any(|home| file.starts_with(home));
        !release.is_listed && release.file().is_some_and(is_nested)
    }

    /// As `all`, but always with the working folder's project, whose releases may read any file.
    pub fn of_changed(files: &dyn Files, typed: &[PathBuf]) -> Vec<Self> {
        let (mut scopes, folder) = (Self::all(files, typed), Homes::of(files).otherwise);
        if scopes.iter().all(|scope| scope.folder != folder) {
            scopes.insert(0, Self::new(folder, Vec::new()));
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

/// The folders of the project files within `folders`, but for `home` and those that are excluded.
pub fn projects_below(files: &dyn Files, home: &Path, folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = folders.iter().flat_map(|folder| files.walk(folder));
    let found = found.filter(|path| Config::is_at(files, path));
    // In this order a project comes before those that it may exclude.
    let found: BTreeSet<_> = found.map(|path| paths::folder_of(&path).to_owned()).collect();
    let mut configs = Vec::from_iter(Config::find(files, home)?);
    let mut homes = Vec::new();
    for folder in found.into_iter().filter(|folder| folder != home) {
        if !configs.iter().any(|outer| outer.excludes(&folder.join(FILE_NAME))) {
            configs.extend(Config::find(files, &folder)?);
            homes.push(folder);
        }
    }
    Ok(homes)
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
