//! Files in memory, laid over another tree.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::Files;

pub struct Overlay<'a> {
    pub beneath: &'a dyn Files,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Overlay<'_> {
    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.files.keys().filter(move |path| path.starts_with(folder) && *path != folder)
    }
}

impl Files for Overlay<'_> {
    fn working_folder(&self) -> &Path {
        self.beneath.working_folder()
    }

    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.files.get(path) {
            Some(bytes) => Ok(bytes.clone()),
            None => self.beneath.bytes(path),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.files.contains_key(path) || self.beneath.is_file(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.beneath.is_folder(path) || self.below(path).next().is_some()
    }

    fn walk(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = self.beneath.walk(folder);
        paths.retain(|path| !self.files.contains_key(path));
        paths.extend(self.below(folder).cloned());
        paths
    }

    fn git_root(&self, folder: &Path) -> Option<PathBuf> {
        self.beneath.git_root(folder)
    }

    fn is_small(&self, folder: &Path) -> bool {
        self.beneath.is_small(folder)
    }
}
