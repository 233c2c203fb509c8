//! Argo CD's `$values` files, which come from a revision of their own and not from the work tree.

use std::collections::HashMap;

use crate::files::{Comparison, paths};
use crate::project::{Layer, ReferencedFile, Release, Standing};
use crate::review::Pair;
use crate::yaml::{self, Error};

/// The revisions that a merged change becomes, so that each side's own files stand for them.
const TRUNK: [&str; 4] = ["", "HEAD", "main", "master"];

/// Reads from Git each file whose revision changes, or is one that no change can move.
pub(super) fn read(comparison: &Comparison, pairs: &mut [Pair]) {
    let mut is_fixed = HashMap::new();
    for Pair { old, new, .. } in pairs {
        let [before, after] = [&*old, &*new].map(|side| files_of(side.as_ref()).to_vec());
        let sides = [(old, &before, &after), (new, &after, &before)];
        for (release, files, others) in sides {
            let Some(release) = release else { continue };
            // From the top down, so that the places of the lower ones hold.
            for file in files.iter().rev().filter(|file| !TRUNK.contains(&&*file.revision.text)) {
                let revision = &file.revision.text;
                let has_moved = !others.is_empty()
                    && others.iter().all(|other| other.revision.text != *revision);
                let is_fixed = *is_fixed
                    .entry(revision.clone())
                    .or_insert_with(|| comparison.is_fixed(revision));
                match (has_moved || is_fixed).then(|| comparison.text_at(revision, &file.path)) {
                    Some(Some(text)) => {
                        let layers = Layer::of_referenced(yaml::parse_text(&text), &file.mention);
                        release.layers.splice(file.layers.clone(), layers);
                    }
                    Some(None) if has_moved => release.standing = out_of_reach(file),
                    _ => {}
                }
            }
        }
    }
}

fn files_of(release: Option<&Release>) -> &[ReferencedFile] {
    release.and_then(|release| release.controller.as_ref()).map_or(&[], |own| &own.referenced)
}

fn out_of_reach(ReferencedFile { revision, path, .. }: &ReferencedFile) -> Standing {
    Standing::Unchecked(Error::new(
        format!("{} at revision {} is out of reach", paths::file_name(path), revision.text),
        format!("fetch {}, or compare the two revisions in their own repository", revision.text),
        revision.origin.clone(),
    ))
}
