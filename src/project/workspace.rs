//! Answers a command's question of which releases it is about.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::{DEFAULT_SNAPSHOTS, Entry};
use super::repository::{self, Repository};
use super::{Config, Overrides, PolicyFile, Release, Stated, discover};
use crate::catalog::Chart;
use crate::failure::{Failure, Result};
use crate::files::{self, Files, Text, paths};
use crate::finding::Key;
use crate::finding::wording::one_of;
use crate::yaml::{Error, Node};

pub struct Workspace<'a> {
    pub files: &'a dyn Files,
    pub config: Option<Config>,
    /// The project file's folder, the Git root or the working folder. Ids start from here.
    pub root: PathBuf,
}

impl<'a> Workspace<'a> {
    pub fn open(files: &'a dyn Files) -> Result<Self> {
        Self::nearest(files, files.working_folder())
    }

    /// That of the project file in or above a folder.
    pub fn nearest(files: &'a dyn Files, folder: &Path) -> Result<Self> {
        let (config, plain) = (Config::find(files, folder)?, Self::without_config(files));
        let root = config.as_ref().map_or(plain.root, |config| config.folder().to_owned());
        Ok(Self { files, config, root })
    }

    pub fn without_config(files: &'a dyn Files) -> Self {
        Self { files, config: None, root: Repository::around(files, files.working_folder()).root }
    }

    pub fn snapshot_folder(&self) -> PathBuf {
        self.config
            .as_ref()
            .map_or_else(|| self.root.join(DEFAULT_SNAPSHOTS), |config| config.snapshots.clone())
    }

    /// The releases that the project file lists.
    pub fn declared(&self) -> Result<Vec<Release>> {
        let Some(config) = &self.config else { return Ok(Vec::new()) };
        let repository = Repository::around(self.files, &self.root);
        let entries = config.releases.iter();
        let mut releases = entries
            .map(|(id, entry)| self.entry(&repository, config, id, entry))
            .collect::<Result<Vec<_>>>()?;
        for (index, entry) in config.releases.values().enumerate() {
            let Some(mention) = &entry.operator else { continue };
            let operator = match releases
                .iter()
                .find(|release| mention.as_str() == Some(&release.id))
            {
                Some(listed) if listed.chart() == Chart::KuberayOperator => {
                    Arc::new(listed.clone())
                }
                Some(_) => {
                    return Err(
                        Error::expected("the id of a kuberay-operator release", mention).into()
                    );
                }
                None => self.operator(&self.mentioned(mention)?)?,
            };
            releases[index].apply(&Overrides { operator: Some(operator), ..Overrides::default() });
        }
        Ok(releases)
    }

    /// The releases of a file that the user named: the project's that use it, or else its own.
    pub fn of_file(&self, typed: &Path) -> Result<Vec<Release>> {
        let path = self.files.absolute(typed);
        let mut declared = self.declared()?;
        if self.config.as_ref().is_none_or(|config| config.path != path) {
            let is_policy = |release: &Release| {
                release.policies.iter().any(|policy| policy.source.path.as_ref() == Some(&path))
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
        Ok(self.of_text(&self.files.named_text(typed)?))
    }

    /// Every release of the project or repository that a folder is in, since a file there may be a
    /// layer of one that is declared elsewhere. Outside both, those in the folder.
    pub fn around(&self, folder: &Path) -> Result<Vec<Release>> {
        let project =
            self.config.as_ref().map(|_| self.root.clone()).filter(|root| folder.starts_with(root));
        let scope =
            project.or_else(|| self.files.git_root(folder)).unwrap_or_else(|| folder.to_owned());
        let named = if scope == folder { Vec::new() } else { self.files.walk(folder) };
        self.within(&scope, &named)
    }

    /// Every release in a folder and in the project file. `named` files count even where Git
    /// ignores them.
    pub fn within(&self, scope: &Path, named: &[PathBuf]) -> Result<Vec<Release>> {
        let repository = Repository::around(self.files, scope);
        let mut paths = repository.yaml_files(scope);
        paths.extend(
            named
                .iter()
                .filter(|path| repository::is_searched(path) && self.files.is_file(path))
                .cloned(),
        );
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        paths.dedup();
        let mut releases = self.declared()?;
        releases.append(&mut self.scan(&repository, paths, &releases));
        Ok(releases)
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
    ) -> Vec<Release> {
        if let Some(config) = &self.config {
            paths.retain(|path| !config.excludes(path) && *path != config.path);
        }
        let anchors: HashSet<_> =
            declared.iter().map(|release| (&release.anchor, release.name())).collect();
        let operators = declared
            .iter()
            .filter_map(|release| release.operator.as_ref())
            .map(|operator| &*operator.release);
        let layers: HashSet<_> =
            declared.iter().chain(operators).flat_map(|release| &release.inputs).collect();
        let mut found = discover::scan(repository, &paths);
        found.retain(|release| match &release.declared_in {
            Some(_) if !release.is_stray() => {
                let is_renamed = |listed: &Release| {
                    listed.anchor == release.anchor
                        && listed.stated_name.as_ref().is_some_and(|name| self.is_in_config(name))
                };
                !anchors.contains(&(&release.anchor, release.name()))
                    && !declared.iter().any(is_renamed)
            }
            _ => release.own_file.as_ref().is_none_or(|own| !layers.contains(own)),
        });
        self.identified(found)
    }

    fn is_in_config(&self, stated: &Stated) -> bool {
        let path = stated.origin.span().and_then(|span| span.source.path.as_ref());
        self.config.as_ref().is_some_and(|config| path == Some(&config.path))
    }

    fn identified(&self, mut releases: Vec<Release>) -> Vec<Release> {
        let mut seen: HashMap<String, usize> = HashMap::new();
        for release in &mut releases {
            let file =
                release.file().map_or_else(|| "-".into(), |path| paths::relative(&self.root, path));
            let name = release.stated_name.as_ref().map(|name| name.text.as_str());
            let parts =
                [Some(file.as_str()), name, release.nest.as_ref().map(|nest| nest.key.as_str())];
            let id = parts.into_iter().flatten().collect::<Vec<_>>().join(":");
            let count = seen.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
            release.id = if *count == 1 { id } else { format!("{id}:{count}") };
        }
        releases
    }

    fn entry(
        &self,
        repository: &Repository,
        config: &Config,
        id: &str,
        entry: &Entry,
    ) -> Result<Release> {
        let mut release = match &entry.from {
            Some(file) => selected(
                self.identified(discover::named(repository, &self.mentioned(file)?)),
                file,
                entry.select.as_ref(),
            )?,
            None => Release::default(),
        };
        let mut overrides = Overrides {
            chart: entry.chart,
            version: Stated::of(entry.version.as_ref()),
            name: Stated::of(entry.name.as_ref()),
            namespace: Stated::of(entry.namespace.as_ref()),
            deployer: entry.deployed_by,
            operator_version: entry.operator_version,
            ..Overrides::default()
        };
        for file in &entry.values {
            overrides.add_file(&self.mentioned(file)?);
        }
        for file in &entry.policy {
            overrides.policies.push(PolicyFile::read(&self.mentioned(file)?)?);
        }
        let own_line = config.node.entry_at(&Key::of("releases").child(id));
        overrides.anchor = own_line.and_then(|entry| entry.origin.span().cloned());
        release.apply(&overrides);
        Ok(Release { id: id.to_owned(), is_listed: true, ..release })
    }

    /// A file that the project file names.
    fn mentioned(&self, mention: &Node) -> Result<Text> {
        let path = paths::join(&self.root, mention.as_str().unwrap_or_default());
        if !self.files.is_file(&path) {
            let cause = format!("there is no file {}", self.files.name(&path));
            return Err(Error::syntax(
                cause,
                "write the path from the project file's folder",
                mention.origin.clone(),
            )
            .into());
        }
        self.files.text(&path)
    }
}

fn selected(
    mut releases: Vec<Release>,
    file: &Node,
    select: Option<&Node>,
) -> Result<Release, Error> {
    let choices: Vec<String> =
        releases.iter().map(|release| release.short_id().to_owned()).collect();
    releases.retain(|release| select.is_none_or(|name| name.as_str() == Some(release.short_id())));
    <[Release; 1]>::try_from(releases).map(|[release]| release).map_err(|_| {
        let help = if choices.is_empty() {
            "name a file that declares a Ray release".into()
        } else {
            format!("set select to {}", one_of(choices))
        };
        Error::syntax(
            "this does not pick out one release",
            help,
            select.unwrap_or(file).origin.clone(),
        )
    })
}
