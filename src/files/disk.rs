//! The work tree.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use super::{Files, read_bounded};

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
        WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(true)
            .parents(true)
            .require_git(self.git_root(folder).is_some())
            .filter_entry(|entry| entry.file_name() != ".git")
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
            .map(DirEntry::into_path)
            .collect()
    }

    fn git_root(&self, folder: &Path) -> Option<PathBuf> {
        let root = folder.ancestors().find(|folder| folder.join(".git").exists());
        root.map(Path::to_owned)
    }
}
