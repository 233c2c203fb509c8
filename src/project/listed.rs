//! The releases that the project file lists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::ReleaseEntry;
use super::repository::Repository;
use super::{Config, Overrides, PolicyFile, Release, Standing, Stated, Workspace, discover};
use crate::catalog::Chart;
use crate::failure::Result;
use crate::files::{Text, paths};
use crate::finding::Key;
use crate::finding::wording::one_of;
use crate::yaml::{Error, Node};

impl Workspace<'_> {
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
        self.give_policies(&mut releases)?;
        Ok(releases)
    }

    /// Adds those that the project file has for every release.
    pub(super) fn give_policies(&self, releases: &mut [Release]) -> Result<()> {
        for mention in self.config.iter().flat_map(|config| &config.policy) {
            let mut policy = self.policy(mention)?;
            policy.is_for_all = true;
            let policy = Arc::new(policy);
            releases.iter_mut().for_each(|release| release.policies.push(Arc::clone(&policy)));
        }
        Ok(())
    }

    fn entry(
        &self,
        repository: &Repository,
        config: &Config,
        id: &str,
        entry: &ReleaseEntry,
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
            overrides.policies.push(Arc::new(self.policy(file)?));
        }
        let own_line = config.node.entry_at(&Key::of("releases").child(id));
        overrides.anchor = own_line.and_then(|entry| entry.origin.span().cloned());
        release.apply(&overrides);
        if release.recipe.is_some() && release.is_stray() {
            release.standing = Standing::Declared;
        }
        Ok(Release { id: id.to_owned(), is_listed: true, ..release })
    }

    fn policy(&self, mention: &Node) -> Result<PolicyFile> {
        let path =
            self.path_of(mention, |path| self.files.is_file(path) || self.files.is_folder(path))?;
        PolicyFile::at(self.files, &path)
    }

    fn mentioned(&self, mention: &Node) -> Result<Text> {
        self.files.text(&self.path_of(mention, |path| self.files.is_file(path))?)
    }

    /// A path that the project file names.
    fn path_of(&self, mention: &Node, exists: impl Fn(&Path) -> bool) -> Result<PathBuf, Error> {
        let path = paths::join(&self.root, mention.as_str().unwrap_or_default());
        if exists(&path) {
            return Ok(path);
        }
        let cause = format!("there is no file {}", self.files.name(&path));
        Err(Error::new(
            cause,
            "write the path from the project file's folder",
            mention.origin.clone(),
        ))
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
    if releases.iter().any(Release::has_snapshot) {
        // In a file with a chart's release and an object, the entry means the release.
        releases.retain(Release::has_snapshot);
    }
    <[Release; 1]>::try_from(releases).map(|[release]| release).map_err(|_| {
        let help = if choices.is_empty() {
            "name a file that declares a Ray release".into()
        } else {
            format!("set select to {}", one_of(choices))
        };
        Error::new(
            "this does not pick out one release",
            help,
            select.unwrap_or(file).origin.clone(),
        )
    })
}
