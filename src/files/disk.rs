//! The work tree.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::{Files, paths, read_bounded};

pub struct Disk {
    working_folder: PathBuf,
}

impl Disk {
    pub fn at(working_folder: PathBuf) -> Self {
        Self { working_folder }
    }
}

impl Files for Disk {
    fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        const MOST_FILES: usize = 16 << 10;
        read_bounded(File::open(path)?, MOST_FILES)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn walk(&self, folder: &Path) -> Vec<PathBuf> {
        // A user's own ignore files are left out, so that CI and every laptop agree.
        let is_in_repository = self.git_root(folder).is_some();
        WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(true)
            .parents(true)
            .require_git(is_in_repository)
            .filter_entry(move |entry| {
                entry.file_name() != ".git" && !(is_in_repository && is_second_work_tree(entry))
            })
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(DirEntry::into_path)
            .collect()
    }

    fn is_small(&self, folder: &Path) -> bool {
        const MOST_ENTRIES: usize = 1000;
        WalkBuilder::new(folder).standard_filters(false).build().nth(MOST_ENTRIES).is_none()
    }

    fn git_root(&self, folder: &Path) -> Option<PathBuf> {
        let root = folder.ancestors().find(|folder| folder.join(".git").exists());
        root.map(Path::to_owned)
    }
}

/// One that `git worktree add` made inside the first. It holds every release once more.
fn is_second_work_tree(entry: &DirEntry) -> bool {
    let pointer = || Some(entry.path().join(".git")).filter(|path| path.is_file());
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && pointer()
            .and_then(|path| std::fs::read_to_string(path).ok())
            .is_some_and(|text| paths::folder_of(Path::new(&text)).ends_with("worktrees"))
}
