//! The releases of a comparison that are not checked on one side, or on both.

use std::collections::HashSet;

use crate::files::Files;
use crate::project::{Release, Standing, Workspace};
use crate::review::Pair;
use crate::yaml::{self, Node};

/// Where Helm or Kustomize failed on one side, the other side's objects were not added or removed.
pub fn align(sides: [&mut Vec<Release>; 2]) {
    let all = sides.iter().flat_map(|side| side.iter());
    let failed = all.filter(|release| release.built.is_some() && release.is_unchecked());
    let failed: HashSet<_> = failed.map(|release| release.id.clone()).collect();
    for side in sides {
        let mut seen = HashSet::new();
        side.retain_mut(|release| {
            if failed.contains(release.parent_id()) {
                release.id = release.parent_id().to_owned();
            }
            seen.insert(release.id.clone())
        });
    }
}

/// A search tells values by their keys, so it misses a file that the change emptied or broke. Its
/// release is not deleted by that.
pub fn keep_unrecognized(workspace: &Workspace, old: &[Release], new: &mut Vec<Release>) {
    let found: HashSet<_> = new.iter().map(|release| release.id.clone()).collect();
    for lost in old.iter().filter(|release| release.is_stray() && !found.contains(&release.id)) {
        let Some(path) = lost.own_file.as_ref().filter(|_| lost.manifest.is_none()) else {
            continue;
        };
        let Ok(text) = workspace.files.text(path) else { continue };
        let parsed = yaml::parse_text(&text);
        if parsed.is_ok_and(|documents| !documents.iter().all(Node::is_empty)) {
            continue;
        }
        let now = workspace.of_file(path).into_iter().flatten();
        new.extend(now.map(|release| Release {
            id: lost.id.clone(),
            stated_chart: lost.stated_chart,
            standing: Standing::Stray,
            ..release
        }));
    }
}

/// `check` names every file that it cannot read. A review names those that the change touches.
pub fn drop_untouched(pairs: &mut Vec<Pair>, before: &dyn Files, after: &dyn Files) {
    pairs.retain(|pair| {
        let mut inputs = pair.sides().flat_map(|release| &release.inputs);
        !pair.sides().any(|release| release.is_unchecked() && !release.has_snapshot())
            || inputs.any(|path| before.bytes(path).ok() != after.bytes(path).ok())
    });
}
