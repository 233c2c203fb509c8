//! The projects below the one that is compared. Each has its own ids and settings, and so its own review.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::commands::scope::projects_below;
use crate::failure::Result;
use crate::files::{self, Comparison, Files, paths};
use crate::finding::Origin;
use crate::project::{FILE_NAME, Release, Standing, Workspace};
use crate::yaml::Error;

/// An unchecked release for each project whose file, or a release that it lists, is changed.
pub(super) fn passed_over(comparison: &Comparison, root: &Path) -> Result<Vec<Release>> {
    let changed: HashSet<&Path> = comparison.changed().iter().map(PathBuf::as_path).collect();
    let (before, after) = (comparison.before(), comparison.after());
    let now = projects_below(&after, root, &[root.to_owned()])?;
    // A project file that was broken then must not stop the change that mends it.
    let then = projects_below(&before, root, &[root.to_owned()]).unwrap_or_default();
    let mut releases = Vec::new();
    for home in now.iter().chain(&then).collect::<BTreeSet<_>>() {
        let path = home.join(FILE_NAME);
        let side: &dyn Files = if now.contains(home) { &after } else { &before };
        let is_used = |release: &Release| release.files_used().any(|used| changed.contains(used));
        let listed = Workspace::nearest(side, home).and_then(|project| project.declared());
        if changed.contains(&*path) || listed.map_or(true, |listed| listed.iter().any(is_used)) {
            let place = files::source_of(&side.text(&path)?).span(0..0);
            let folder = paths::relative(root, home);
            let reason = Error::new(
                format!("{folder} is a project of its own, and this change touches it"),
                format!(
                    "run diff in {folder} too; to leave it to that run, exclude it in {FILE_NAME} here"
                ),
                Origin::Written(place.clone()),
            );
            releases.push(Release {
                id: paths::relative(root, &path),
                anchor: Some(place),
                standing: Standing::Unchecked(reason),
                own_file: Some(path),
                ..Release::default()
            });
        }
    }
    Ok(releases)
}
