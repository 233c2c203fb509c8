//! The releases of a comparison that are not checked on one side, or on both.

use std::collections::HashSet;

use crate::files::Files;
use crate::project::Release;
use crate::review::Pair;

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

/// `check` names every file that it cannot read. A review names those that the change touches.
pub fn drop_untouched(pairs: &mut Vec<Pair>, before: &dyn Files, after: &dyn Files) {
    pairs.retain(|pair| {
        let mut inputs = pair.sides().flat_map(|release| &release.inputs);
        !pair.sides().any(|release| release.is_unchecked() && !release.has_snapshot())
            || inputs.any(|path| before.bytes(path).ok() != after.bytes(path).ok())
    });
}
