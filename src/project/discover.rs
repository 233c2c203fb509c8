//! Finds the releases in a file that the user named, or in files that were come upon.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::chart_folder::CHART_FILE;
use super::chart_folder::ChartFolder;
use super::file_type::{Language, Program, is_yaml};
use super::gitops::local_chart;
use super::gitops::{self, Declaration};
use super::own_chart::OwnCharts;
use super::parts::{may_be_part, with_patches, without_parts};
use super::repository::Repository;
use super::strays::{self, Parsed};
use super::unread;
use super::{
    Config, FoundPolicies, Release, SNAPSHOT_MARK, Standing, manifest, mentions, overlaid, policy,
    signature,
};
use crate::catalog::Chart;
use crate::files::{self, Text, paths};
use crate::finding::Source;
use crate::threads;
use crate::yaml::{self, ErrorKind};

/// What a search is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Judging,
    /// A hook shows no notes, so it need not read what could only get one.
    Hook,
    /// A release that has no snapshot must not take a file from one that has.
    Snapshots,
}

#[derive(Default)]
pub struct Found {
    pub releases: Vec<Release>,
    pub policies: FoundPolicies,
}

/// The user vouches for the file: if it is no other tool's, it is values.
pub fn named(repository: &Repository, text: &Text) -> Vec<Release> {
    let source = files::source_of(text);
    let unnamed = repository.files.working_folder().join("-");
    let path = source.path.as_deref().unwrap_or(&unnamed);
    let or_unread = |mut releases: Vec<Release>| {
        if releases.is_empty() {
            releases.extend(unread::release(repository, path, text));
        }
        with_undeployed_charts(releases)
    };
    if let Some(releases) = gitops::program_releases(repository, source) {
        return or_unread(releases);
    }
    if let Some(folder) = chart_with_object(repository, path, source) {
        return or_unread(local_chart::releases(repository, folder));
    }
    let parsed = manifest::despite_variables(source, yaml::parse_text(text));
    let built = overlaid::named(repository, path);
    if let Some(releases) =
        declared(repository, path, source, &parsed).or(built.as_ref().map(|_| Vec::new()))
    {
        let mut releases = strays::or_garbled(repository, releases, source, &parsed);
        let are_objects = releases.iter().all(|release| release.manifest.is_some());
        if !are_objects || (source.path.is_some() && is_worth_searching(repository)) {
            releases = with_patches(repository, releases);
            overlaid::give_namespaces(repository, &mut releases);
            gitops::give_applications(repository, &mut releases);
        }
        releases.extend(built);
        return or_unread(releases);
    }
    let in_chart = strays::beside_chart(repository, source, &parsed).unwrap_or_default();
    match parsed {
        Err(error) if error.kind == ErrorKind::Template => vec![unread::unchecked(path, error)],
        _ if in_chart.iter().any(|release| {
            release.nest.is_some() || release.recipe.is_some() || release.is_unchecked()
        }) =>
        {
            with_undeployed_charts(in_chart)
        }
        Err(_) if matches!(Language::of(path), Some(Language::Other(_))) => {
            unread::release(repository, path, text)
                .map_or_else(|| vec![strays::bare(source, parsed)], |release| vec![release])
        }
        _ => vec![strays::bare(source, parsed)],
    }
}

/// Outside a project and a Git repository, the root may be a whole home directory.
fn is_worth_searching(&Repository { files, ref root, .. }: &Repository) -> bool {
    files.git_root(root).is_some() || Config::home(files, root).is_some() || files.is_small(root)
}

/// The folder of the chart of which a file is a template that makes a Ray object.
fn chart_with_object<'p>(
    repository: &Repository,
    path: &'p Path,
    source: &Source,
) -> Option<&'p Path> {
    manifest::may_be_in(&source.text).then(|| ChartFolder::of_template(repository.files, path))?
}

/// The releases of a file's objects. `None` if it has none, and so may be values.
fn declared(
    repository: &Repository,
    path: &Path,
    source: &Source,
    parsed: &Parsed,
) -> Option<Vec<Release>> {
    let documents = parsed.as_ref().ok()?;
    let mut releases = Declaration { repository, path, documents }.releases()?;
    releases.extend(manifest::releases(source, documents));
    Some(releases)
}

/// A team's chart with only its own values may be waiting for more.
fn with_undeployed_charts(mut releases: Vec<Release>) -> Vec<Release> {
    for release in &mut releases {
        if release.recipe.is_some() && release.declared_in.is_some() && may_be_part(release) {
            release.standing = Standing::Stray;
        }
    }
    releases
}

/// The releases in these files, among them one for each file of Ray's that raychart cannot read.
pub fn scan(repository: &Repository, paths: &[PathBuf], purpose: Purpose) -> Found {
    let is_wanted = |path: &Path| {
        purpose == Purpose::Judging
            || Program::at(path).is_some()
            || !matches!(Language::of(path), Some(Language::Other(_)))
    };
    let files = threads::flat_map(paths, |path| {
        is_wanted(path).then(|| Glance::at(repository, path)).flatten()
    });
    // Declarations share the repository's indexes, which are built in parallel on first use.
    let releases: Vec<_> = files.iter().flat_map(|file| file.releases(repository)).collect();
    let own_charts = OwnCharts::among(&releases);
    let mut releases = with_patches(repository, releases);
    if purpose == Purpose::Snapshots {
        let (with, without) = releases.into_iter().partition(Release::has_snapshot);
        return Found { releases: [without_parts(with), without].concat(), ..Found::default() };
    }
    overlaid::give_namespaces(repository, &mut releases);
    let mut overlays = overlaid::releases(repository, &mut releases);
    gitops::give_applications(repository, &mut releases);
    releases.append(&mut overlays);

    let suspects = files.iter().filter(|file| file.may_be_ours).map(|file| file.path.as_path());
    let unread = unread::among(repository, suspects.collect(), &releases);
    let releases = without_parts(releases).into_iter().chain(unread);
    let releases =
        releases.map(|release| adopted(repository, &own_charts, &release).unwrap_or(release));
    let policies = files.iter().filter(|file| file.may_hold_policy).map(|file| file.path.as_path());
    let mut releases: Vec<_> = releases.collect();
    let read: HashSet<_> = releases.iter().flat_map(|release| &release.inputs).collect();
    let left = files.iter().filter(|file| file.has_ray_section && !read.contains(file.path));
    let left: Vec<_> = left.filter_map(|file| own_charts.adopt(repository, file.path)).collect();
    releases.extend(left);
    let mut releases = with_undeployed_charts(releases);
    if releases.iter().any(|release| release.stated_namespace.is_some()) {
        let mut broken: Vec<_> =
            policies.clone().filter_map(|path| unread::broken_policy(repository, path)).collect();
        broken.retain(|policy| releases.iter().all(|release| release.file() != policy.file()));
        releases.append(&mut broken);
    }
    Found { releases, policies: FoundPolicies::among(repository, policies) }
}

/// In place of a file that looks like values for `ray-cluster`, a team's chart that reads it.
fn adopted(repository: &Repository, own_charts: &OwnCharts, release: &Release) -> Option<Release> {
    let is_loose =
        release.declared_in.is_none() && release.nest.is_none() && release.recipe.is_none();
    let is_clusters = release.is_unchecked() || release.stated_chart == Some(Chart::RayCluster);
    let path = release.own_file.as_ref().filter(|path| is_loose && is_clusters && is_yaml(path))?;
    own_charts.adopt(repository, path)
}

/// What one look at a file's text shows. Nearly all files get no more.
struct Glance<'a> {
    path: &'a PathBuf,
    /// Only where it mentions something that a reader knows.
    contents: Option<(Arc<Source>, Parsed)>,
    may_be_ours: bool,
    has_ray_section: bool,
    may_hold_policy: bool,
}

impl<'a> Glance<'a> {
    fn at(repository: &Repository, path: &'a PathBuf) -> Option<Self> {
        let Ok(text) = repository.files.text(path) else {
            return Some(Self {
                path,
                contents: None,
                may_be_ours: true,
                has_ray_section: false,
                may_hold_policy: false,
            });
        };
        let source = files::source_of(&text);
        if source.text.starts_with(SNAPSHOT_MARK) {
            return None;
        }
        let parsed = match Program::at(path) {
            Some(program) => (program.may_install(&source.text)
                || manifest::may_be_in(&source.text))
            .then(|| Ok(Vec::new())),
            None => is_promising(repository, path, source)
                .then(|| manifest::despite_variables(source, yaml::parse_text(&text))),
        };
        let glance = Self {
            path,
            contents: parsed.map(|parsed| (Arc::clone(source), parsed)),
            may_be_ours: unread::may_be_ours(repository, path, &text),
            has_ray_section: is_yaml(path) && mentions::has_ray_section(&source.text),
            may_hold_policy: is_yaml(path) && policy::may_be_in(&source.text),
        };
        (glance.contents.is_some() || glance.may_be_ours || glance.may_hold_policy)
            .then_some(glance)
    }

    fn releases(&self, repository: &Repository) -> Vec<Release> {
        let (path, Some((source, parsed))) = (self.path, &self.contents) else { return Vec::new() };
        if Program::at(path).is_some() {
            return gitops::program_releases(repository, source).unwrap_or_default();
        }
        let Some(mut releases) = declared(repository, path, source, parsed) else {
            return if is_yaml(path) {
                strays::found(repository, path, source, parsed)
            } else {
                Vec::new()
            };
        };
        for manifest in releases.iter_mut().flat_map(|release| &mut release.manifest) {
            manifest.is_found = true;
        }
        strays::or_garbled(repository, releases, source, parsed)
    }
}

fn is_promising(repository: &Repository, path: &Path, source: &Source) -> bool {
    let text = &source.text;
    if manifest::may_be_in(text) {
        let is_data = matches!(Language::of(path), Some(Language::Yaml | Language::Template));
        return is_data && chart_with_object(repository, path, source).is_none();
    }
    // An umbrella's further values may name nothing of ours but an alias.
    let is_overlay = || {
        paths::file_name(path).contains("values")
            && repository.files.is_file(&path.with_file_name(CHART_FILE))
    };
    let is_manifest = || text.lines().any(|line| line.starts_with("apiVersion:"));
    is_yaml(path)
        && (path.ends_with(CHART_FILE)
            || gitops::may_declare(text)
            || is_overlay()
            || (!is_manifest() && signature::may_be_values(text, repository.relative(path))))
}
