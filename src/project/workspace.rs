//! Answers a command's question of which releases it is about.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::DEFAULT_SNAPSHOTS;
use super::parts::may_be_part;
use super::repository::Repository;
use super::tools::Tools;
use super::{Config, Found, Purpose, Recipe, Release, Stated, discover, file_type, strays};
use crate::catalog::Chart;
use crate::failure::{Failure, Result};
use crate::files::{self, Files, Text, paths};
use crate::yaml;

pub struct Workspace<'a> {
    pub files: &'a dyn Files,
    pub config: Option<Config>,
    /// The project file's folder, the Git root or the working folder. Ids start from here.
    pub root: PathBuf,
    pub purpose: Purpose,
}

impl<'a> Workspace<'a> {
    pub fn open(files: &'a dyn Files) -> Result<Self> {
        Self::nearest(files, files.working_folder())
    }

    /// That of the project file in or above a folder.
    pub fn nearest(files: &'a dyn Files, folder: &Path) -> Result<Self> {
        let (config, plain) = (Config::find(files, folder)?, Self::without_config(files));
        let root = config.as_ref().map_or(plain.root, |config| config.folder().to_owned());
        Ok(Self { config, root, ..plain })
    }

    pub fn without_config(files: &'a dyn Files) -> Self {
        let root = Repository::around(files, files.working_folder()).root;
        Self { files, config: None, root, purpose: Purpose::default() }
    }

    pub fn snapshot_folder(&self) -> PathBuf {
        self.config
            .as_ref()
            .map_or_else(|| self.root.join(DEFAULT_SNAPSHOTS), |config| config.snapshots.clone())
    }

    /// The releases of a file that the user named: the project's that use it, or else its own.
    pub fn of_file(&self, typed: &Path) -> Result<Vec<Release>> {
        let path = self.files.absolute(typed);
        let mut declared = self.declared()?;
        if self.config.as_ref().is_none_or(|config| config.path != path) {
            let is_policy = |release: &Release| {
                release.policies.iter().any(|policy| policy.paths.contains(&path))
            };
            declared.retain(|release| release.reads(&path) || is_policy(release));
        }
        if !declared.is_empty() {
            return Ok(declared);
        }
        if self.files.is_folder(&path) {
            return Err(Failure::new(format!("{} is a folder", self.files.name(&path)))
                .help("name a file in it"));
        }
        let mut own = self.of_text(&self.files.named_text(typed)?);
        self.give_policies(&mut own)?;
        Ok(own)
    }

    /// The folder to search for what uses a file. Outside a project and a repository, a folder may
    /// be a whole home directory, so only a small one counts.
    pub fn scope_of(&self, typed: &Path) -> Option<PathBuf> {
        let (path, here) = (self.files.absolute(typed), self.files.working_folder());
        let small =
            || (path.starts_with(here) && self.files.is_small(here)).then(|| here.to_owned());
        self.files.is_file(&path).then(|| self.home_of(paths::folder_of(&path)).or_else(small))?
    }

    /// `of_file`, given what a search found around the file. Values that declare nothing
    /// themselves are judged as those that use them.
    pub fn of_file_among(&self, typed: &Path, around: &Found) -> Result<Vec<Release>> {
        let path = self.files.absolute(typed);
        let mut own = self.of_file(typed)?;
        let is_loose = |release: &Release| {
            !release.is_listed && (may_be_part(release) || release.is_unchecked())
        };
        let is_user = |other: &&Release| {
            other.reads(&path)
                && !other.is_unchecked()
                && !other.is_off()
                && (!may_be_part(other)
                    || (other.recipe.is_some() && own.iter().all(|own| own.recipe.is_none())))
        };
        let users: Vec<_> = around.releases.iter().filter(is_user).cloned().collect();
        if own.iter().all(is_loose) && !users.is_empty() {
            own = users;
        }
        own.iter_mut().for_each(|release| release.found_policies = around.policies.clone());
        Ok(own)
    }

    /// A values file in a team's chart, for a user who says that it is for one of KubeRay's.
    pub fn for_kuberay(&self, typed: &Path, of_file: Vec<Release>) -> Result<Vec<Release>> {
        let path = self.files.absolute(typed);
        let is_teams = |release: &Release| {
            let is_namesake = release.is_unchecked() && !release.copied_templates.is_empty();
            (release.recipe.is_some() || is_namesake)
                && !release.is_listed
                && may_be_part(release)
                && release.own_file.as_ref() == Some(&path)
        };
        if of_file.is_empty() || !of_file.iter().all(is_teams) {
            return Ok(of_file);
        }
        let text = self.files.text(&path)?;
        Ok(self.identified(vec![strays::bare(files::source_of(&text), yaml::parse_text(&text))]))
    }

    /// The project or repository that a folder is in.
    fn home_of(&self, folder: &Path) -> Option<PathBuf> {
        let project =
            self.config.as_ref().map(|_| &self.root).filter(|root| folder.starts_with(root));
        project.cloned().or_else(|| self.files.git_root(folder))
    }

    /// Runs Helm and Kustomize for the releases that need them, whose layers must all be there.
    pub fn built(&self, releases: Vec<Release>, no_tools: bool) -> Vec<Release> {
        let no_tools = no_tools || self.config.as_ref().is_some_and(|config| config.no_tools);
        Tools::new(self.files, !no_tools).build(releases)
    }

    /// Every release of the project or repository that a folder is in, since a file there may be a
    /// layer of one that is declared elsewhere. Outside both, those in the folder.
    pub fn around(&self, folder: &Path) -> Result<Vec<Release>> {
        let scope = self.home_of(folder).unwrap_or_else(|| folder.to_owned());
        let named = if scope == folder { Vec::new() } else { self.files.walk(folder) };
        self.within(&scope, &named)
    }

    /// Every release in a folder and in the project file. `named` files count even where Git
    /// ignores them.
    pub fn within(&self, scope: &Path, named: &[PathBuf]) -> Result<Vec<Release>> {
        Ok(self.search(scope, named)?.releases)
    }

    pub fn search(&self, scope: &Path, named: &[PathBuf]) -> Result<Found> {
        let repository = Repository::around(self.files, scope);
        let mut paths = repository.searched_files(scope);
        paths.extend(
            named
                .iter()
                .filter(|path| file_type::is_searched(path) && self.files.is_file(path))
                .cloned(),
        );
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        paths.dedup();
        let mut releases = self.declared()?;
        let mut found = self.scan(&repository, paths, &releases);
        self.give_policies(&mut found.releases)?;
        releases.append(&mut found.releases);
        releases.iter_mut().for_each(|release| release.found_policies = found.policies.clone());
        Ok(Found { releases, ..found })
    }

    /// The operator in a values file, or in another tool's file.
    pub fn operator(&self, text: &Text) -> Result<Arc<Release>> {
        let mut releases = self.of_text(text);
        releases.retain(|release| {
            release.manifest.is_none() && release.stated_chart != Some(Chart::RayCluster)
        });
        match <[Release; 1]>::try_from(releases) {
            Ok([release]) => {
                Ok(Arc::new(Release { stated_chart: Some(Chart::KuberayOperator), ..release }))
            }
            Err(_) => Err(Failure::new(format!(
                "{} does not hold exactly one operator",
                files::source_of(text).name
            ))
            .help("name the values file of a kuberay-operator release")),
        }
    }

    fn of_text(&self, text: &Text) -> Vec<Release> {
        let source = files::source_of(text);
        let folder = source.path.as_deref().map_or(self.files.working_folder(), paths::folder_of);
        self.identified(discover::named(&Repository::around(self.files, folder), text))
    }

    /// What the project file neither lists nor leaves out.
    fn scan(
        &self,
        repository: &Repository,
        mut paths: Vec<PathBuf>,
        declared: &[Release],
    ) -> Found {
        if let Some(config) = &self.config {
            paths.retain(|path| !config.excludes(path) && *path != config.path);
        }
        let identity = |release: &Release| {
            (release.anchor.clone(), release.name().to_owned(), release.recipe.is_some())
        };
        let anchors: HashSet<_> = declared.iter().map(identity).collect();
        let operators = declared
            .iter()
            .filter_map(|release| release.operator.as_ref())
            .map(|operator| &*operator.release);
        let layers: HashSet<_> =
            declared.iter().chain(operators).flat_map(|release| &release.inputs).collect();
        let mut found = discover::scan(repository, &paths, self.purpose);
        found.releases.retain(|release| match &release.declared_in {
            Some(path) if matches!(release.recipe, Some(Recipe::Overlay(..))) => declared
                .iter()
                .all(|listed| listed.recipe.is_none() || listed.declared_in.as_ref() != Some(path)),
            Some(_) if !release.is_stray() => {
                let is_renamed = |listed: &Release| {
                    listed.anchor == release.anchor
                        && listed.stated_name.as_ref().is_some_and(|name| self.is_in_config(name))
                };
                !anchors.contains(&identity(release)) && !declared.iter().any(is_renamed)
            }
            _ => release.own_file.as_ref().is_none_or(|own| !layers.contains(own)),
        });
        Found { releases: self.identified(found.releases), ..found }
    }

    fn is_in_config(&self, stated: &Stated) -> bool {
        let path = stated.origin.span().and_then(|span| span.source.path.as_ref());
        self.config.as_ref().is_some_and(|config| path == Some(&config.path))
    }

    pub(super) fn identified(&self, mut releases: Vec<Release>) -> Vec<Release> {
        let mut seen: HashMap<String, usize> = HashMap::new();
        // A snapshot is named by its id, so releases without one take the later numbers.
        let mut in_order: Vec<_> = releases.iter_mut().collect();
        in_order.sort_by_key(|release| !release.has_snapshot());
        for release in in_order {
            let file =
                release.file().map_or_else(|| "-".into(), |path| paths::relative(&self.root, path));
            let stated = release.stated_name.as_ref().map(|name| name.text.as_str());
            let name = release.name_in_id.as_deref().or(stated).filter(|name| !name.is_empty());
            let parts =
                [Some(file.as_str()), name, release.nest.as_ref().map(|nest| nest.key.as_str())];
            let id = parts.into_iter().flatten().collect::<Vec<_>>().join(":");
            let count = seen.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
            release.id = if *count == 1 { id } else { format!("{id}:{count}") };
        }
        releases
    }
}
