//! `--fix`: applies the edits that rules offer, where the result proves that they keep the
//! author's meaning.
//!
//! Each round tries edits on files in memory and renders every release that reads those files.
//! One fix can uncover another, so rounds repeat until none is accepted.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::chart::{self, Rendered};
use crate::failure::{Failure, Result};
use crate::files::{self, Files, Overlay, write};
use crate::finding::{Edit, Finding};
use crate::project::{Deployer, Release};
use crate::rules::input::key_not_in_release;
use crate::rules::{self, Settings};
use crate::values;
use crate::yaml::edit;

pub struct Selection {
    /// The releases to fix.
    pub chosen: Vec<Release>,
    /// Every release that is declared around the edited files, and so may read them.
    pub others: Vec<Release>,
}

/// Finds the releases in a tree of files, given the files that are being edited.
pub type Select<'a> = dyn Fn(&dyn Files, &[PathBuf]) -> Result<Selection> + 'a;

type Contents = BTreeMap<PathBuf, Vec<u8>>;

/// A key can need a new name, then quotes, and then be copied into an image.
const MOST_ROUNDS: usize = 8;

/// Writes the fixed files, which must lie within `bounds`, and returns the findings that were fixed.
pub fn apply(
    files: &dyn Files,
    select: &Select,
    settings: &Settings,
    bounds: &[PathBuf],
) -> Result<Vec<Finding>> {
    let (contents, fixed) = plan(files, select, settings)?;
    let real = |(path, bytes): (PathBuf, _)| match path.canonicalize() {
        Ok(target) if bounds.iter().any(|bound| target.starts_with(bound)) => Ok((target, bytes)),
        Ok(target) => Err(Failure::new(format!(
            "--fix would edit {}, which is outside the project",
            files.name(&target)
        ))
        .help("name that file on the command line too")),
        Err(error) => Err(Failure::io(format_args!("write {}", files.name(&path)), &error)),
    };
    write::all(files, &contents.into_iter().map(real).collect::<Result<Vec<_>>>()?)?;
    Ok(fixed)
}

/// For a finding that is left after `apply`.
pub fn explain_refusal(finding: &mut Finding) {
    if finding.fix.take().is_some() {
        finding.notes.push("--fix left this, as the edit is not sure to keep the meaning of every release that reads the file".into());
    }
}

/// The new bytes of each file, and the findings that they fix.
pub fn plan(
    files: &dyn Files,
    select: &Select,
    settings: &Settings,
) -> Result<(Contents, Vec<Finding>)> {
    let mut draft = Overlay { beneath: files, files: Contents::new() };
    let mut fixed = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let mut offers = rules::check_all(&select(&draft, &[])?.chosen, settings);
        let mut seen = HashSet::new();
        offers.retain(|finding| {
            finding.fix.as_ref().is_some_and(|fix| seen.insert(fix.edits.clone()))
        });
        let accepted = Round::start(&draft, select, settings, &offers)?.accept(&offers);
        let Some(contents) = edited(&accepted).filter(|_| !accepted.is_empty()) else { break };
        fixed.extend(accepted.into_iter().cloned());
        draft.files.extend(contents);
    }
    Ok((draft.files, fixed))
}

struct Round<'a> {
    files: &'a dyn Files,
    select: &'a Select<'a>,
    settings: &'a Settings,
    paths: Vec<PathBuf>,
    /// Those that are also read through a link. An edit in memory would reach only one name.
    linked: Vec<PathBuf>,
    before: Vec<Meaning>,
}

/// What a release's author wrote: raychart's reading, whoever deploys.
struct Meaning {
    manifests: Option<Vec<Rendered>>,
    /// The renames that it asks for, which are meant to change its manifests.
    renames: Vec<Edit>,
}

impl<'a> Round<'a> {
    fn start(
        files: &'a dyn Files,
        select: &'a Select<'a>,
        settings: &'a Settings,
        offers: &[Finding],
    ) -> Result<Self> {
        let mut paths: Vec<_> = offers
            .iter()
            .flat_map(edits)
            .filter_map(|edit| edit.span.source.path.clone())
            .collect();
        paths.sort();
        paths.dedup();
        let selection = select(files, &paths)?;
        let (before, linked) = (meanings(&selection, &paths), linked(&selection));
        Ok(Self { files, select, settings, paths, linked, before })
    }

    /// Renames go last and alone, since they excuse a release from staying the same.
    fn accept<'f>(&self, offers: &'f [Finding]) -> Vec<&'f Finding> {
        let (renames, others): (Vec<_>, Vec<_>) =
            offers.iter().partition(|finding| is_rename(finding));
        let mut accepted = Vec::new();
        self.bisect(&others, &mut accepted);
        if accepted.is_empty() {
            self.bisect(&renames, &mut accepted);
        }
        accepted
    }

    fn bisect<'f>(&self, offers: &[&'f Finding], accepted: &mut Vec<&'f Finding>) {
        if !offers.is_empty() && self.holds(&[accepted, offers].concat()) {
            accepted.extend(offers);
        } else if offers.len() > 1 {
            let (first, second) = offers.split_at(offers.len() / 2);
            self.bisect(first, accepted);
            self.bisect(second, accepted);
        }
    }

    /// Whether the findings go away, and every release still means what it did.
    fn holds(&self, fixes: &[&Finding]) -> bool {
        let is_safe = |files: &Contents| !self.linked.iter().any(|path| files.contains_key(path));
        let Some(files) = edited(fixes).filter(is_safe) else { return false };
        let Ok(selection) = (self.select)(&Overlay { beneath: self.files, files }, &self.paths)
        else {
            return false;
        };
        let after = meanings(&selection, &self.paths);
        let is_excused = |meaning: &Meaning| {
            fixes.iter().flat_map(|fix| edits(fix)).any(|edit| meaning.renames.contains(edit))
        };
        let keeps = |(before, after): (&Meaning, &Meaning)| {
            before.manifests == after.manifests || (is_excused(before) && after.manifests.is_some())
        };
        let identity =
            |finding: &Finding| (finding.rule, finding.release.clone(), finding.key.clone());
        after.len() == self.before.len() && self.before.iter().zip(&after).all(keeps) && {
            let left: HashSet<_> =
                rules::check_all(&selection.chosen, self.settings).iter().map(identity).collect();
            fixes.iter().all(|fix| !left.contains(&identity(fix)))
        }
    }
}

fn meanings(selection: &Selection, paths: &[PathBuf]) -> Vec<Meaning> {
    let meaning = |release: &Release| {
        let as_written = Release { deployer: Deployer::Raychart, ..release.clone() };
        let findings = rules::examine(release).findings;
        Meaning {
            manifests: values::resolve(&as_written)
                .ok()
                .and_then(|resolved| chart::render(&resolved).ok()),
            renames: findings
                .iter()
                .filter(|finding| is_rename(finding))
                .flat_map(edits)
                .cloned()
                .collect(),
        }
    };
    let is_edited =
        |release: &&Release| release.inputs.iter().any(|input| paths.binary_search(input).is_ok());
    selection.chosen.iter().chain(&selection.others).filter(is_edited).map(meaning).collect()
}

/// The inputs that are the same file as another.
fn linked(selection: &Selection) -> Vec<PathBuf> {
    let mut names: BTreeMap<PathBuf, HashSet<&PathBuf>> = BTreeMap::new();
    for input in
        selection.chosen.iter().chain(&selection.others).flat_map(|release| &release.inputs)
    {
        if let Ok(target) = input.canonicalize() {
            names.entry(target).or_default().insert(input);
        }
    }
    names.into_values().filter(|names| names.len() > 1).flatten().cloned().collect()
}

fn is_rename(finding: &Finding) -> bool {
    finding.rule == key_not_in_release::RULE.name
}

fn edits(finding: &Finding) -> &[Edit] {
    finding.fix.as_ref().map_or(&[], |fix| &fix.edits)
}

/// The new bytes of each file that the fixes touch; `None` where two edits overlap.
fn edited(fixes: &[&Finding]) -> Option<Contents> {
    let mut by_file: BTreeMap<&PathBuf, Vec<&Edit>> = BTreeMap::new();
    for edit in fixes.iter().flat_map(|fix| edits(fix)) {
        by_file.entry(edit.span.source.path.as_ref()?).or_default().push(edit);
    }
    let contents = by_file.into_iter().map(|(path, edits)| {
        let source = &edits.first()?.span.source;
        Some((
            path.clone(),
            files::encode(&edit::apply(&source.text, edits.iter().copied())?, source.encoding),
        ))
    });
    contents.collect()
}
