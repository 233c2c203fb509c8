//! Writes that leave a file whole, old or new, whenever they are cut short.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::signals::HeldSignals;
use super::{Files, paths};
use crate::failure::{Failure, Result};

/// Writes all the files beside their places before it moves any into place, so that a full
/// disk or Ctrl-C changes nothing.
pub fn all(files: &dyn Files, contents: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    if contents.is_empty() {
        return Ok(());
    }
    // Declared first, so that it is dropped after the drafts are.
    let signals = HeldSignals::start();
    let failure =
        |path: &Path, error| Failure::io(format_args!("write {}", files.name(path)), &error);
    let mut staged = Vec::new();
    for (path, bytes) in contents {
        let draft = stage(path, bytes).map_err(|error| failure(path, error))?;
        staged.push((draft.into_temp_path(), path));
        if signals.has_one() {
            return Err(Failure::new("interrupted"));
        }
    }
    for (draft, path) in staged {
        draft.persist(path).map_err(|error| failure(path, error.error))?;
    }
    Ok(())
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = paths::folder_of(path);
    fs::create_dir_all(folder)?;
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = Builder::new().prefix(".raychart-").suffix(".tmp").make_in(folder, create)?;
    if let Ok(old) = fs::symlink_metadata(path)
        && old.is_file()
    {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only root would otherwise take it.
            fchown(draft.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

/// Refuses a path that a link would lead out of `folder`.
pub fn confine(files: &dyn Files, folder: &Path, path: &Path) -> Result<()> {
    let inside = path.ancestors().skip(1).take_while(|part| *part != folder);
    match inside.into_iter().find(|part| part.is_symlink()) {
        Some(link) => Err(Failure::new(format!(
            "{} is a link, and raychart writes only inside {}",
            files.name(link),
            files.name(folder)
        ))),
        None => Ok(()),
    }
}
