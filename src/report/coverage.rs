//! What a check has read, and what it has not.

use std::collections::BTreeSet;

use crate::files::Files;
use crate::project::{Release, Standing};

pub struct Coverage<'a> {
    /// Each with the file that declares it.
    pub checked: Vec<(&'a Release, Option<String>)>,
    /// The files of the releases that are not checked.
    pub passed_over: BTreeSet<String>,
}

impl<'a> Coverage<'a> {
    pub fn of(files: &dyn Files, releases: &'a [Release]) -> Self {
        let file = |release: &Release| release.declaring_file().map(|path| files.name(path));
        let (checked, others): (Vec<_>, Vec<_>) =
            releases.iter().partition(|release| release.is_readable());
        let at_fault = |release: &Release| match &release.standing {
            Standing::Unchecked(reason) => {
                reason.origin.span().map(|span| span.source.name.clone())
            }
            _ => None,
        };
        let name = |release: &Release| {
            at_fault(release).or_else(|| file(release)).unwrap_or_else(|| release.id.clone())
        };
        Self {
            checked: checked.into_iter().map(|release| (release, file(release))).collect(),
            passed_over: others.into_iter().map(name).collect(),
        }
    }
}
