//! `--fix`: applies the edits that rules offer, where the result proves that they keep the
//! author's meaning.
//!
//! Each round tries edits on files in memory and renders every release that reads those files.
//! One fix can uncover another, so rounds repeat until none is accepted.

mod draft;
mod meaning;
mod round;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::files::{Files, Overlay, write};
use crate::finding::{Edit, Finding};
use crate::project::Release;
use crate::rules::input::key_not_in_release;
use crate::rules::{self, Settings};

use draft::Edits;
use round::Round;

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
    let mut edited = Overlay { beneath: files, files: Contents::new() };
    let mut fixed = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let mut offers = rules::check_all(&select(&edited, &[])?.chosen, settings);
        let mut seen = HashSet::new();
        offers.retain(|finding| {
            finding.fix.as_ref().is_some_and(|fix| seen.insert(fix.edits.clone()))
        });
        if offers.is_empty() {
            break;
        }
        let accepted = Round::start(&edited, select, settings, &offers)?.accept(&offers);
        let Some(contents) = Edits::of(&accepted).contents().filter(|_| !accepted.is_empty())
        else {
            break;
        };
        fixed.extend(accepted.into_iter().cloned());
        edited.files.extend(contents);
    }
    Ok((edited.files, fixed))
}

fn is_rename(finding: &Finding) -> bool {
    finding.rule == key_not_in_release::RULE.name
}

fn edits(finding: &Finding) -> &[Edit] {
    finding.fix.as_ref().map_or(&[], |fix| &fix.edits)
}
