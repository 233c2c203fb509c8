//! The files around a release: what its declaration refers to, and what refers to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::chart_folder::{self, ChartFolder};
use super::file_type::{is_data, is_kustomization, is_searched};
use super::overlays::Overlays;
use crate::files::Files;
use crate::threads;
use crate::yaml::{self, Node};

pub struct Repository<'a> {
    pub files: &'a dyn Files,
    /// The Git root, or else the working folder.
    pub root: PathBuf,
    listing: OnceLock<Vec<PathBuf>>,
    referable: OnceLock<Vec<(PathBuf, Node)>>,
    overlays: OnceLock<Overlays>,
    chart_folders: Mutex<HashMap<PathBuf, Option<Arc<ChartFolder>>>>,
}

/// The kinds that a release refers to by name, or is built or applied by.
const REFERABLE: [&str; 6] =
    ["Kustomization", "ConfigMap", "GitRepository", "OCIRepository", "HelmChart", "Application"];

impl<'a> Repository<'a> {
    pub fn around(files: &'a dyn Files, folder: &Path) -> Self {
        let working = files.working_folder();
        let otherwise = || if folder.starts_with(working) { working } else { folder }.to_owned();
        let (listing, referable, overlays, chart_folders) = Default::default();
        Self {
            files,
            root: files.git_root(folder).unwrap_or_else(otherwise),
            listing,
            referable,
            overlays,
            chart_folders,
        }
    }

    /// The files in a folder and below it that may declare something, in order.
    pub fn searched_files(&self, folder: &Path) -> Vec<PathBuf> {
        if folder == self.root { self.listing().to_vec() } else { list(self.files, folder) }
    }

    pub fn listing(&self) -> &[PathBuf] {
        self.listing.get_or_init(|| list(self.files, &self.root))
    }

    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// A file that a declaration names. `None` where it is not there to read.
    pub fn parse(&self, path: &Path) -> Option<Result<Vec<Node>, yaml::Error>> {
        Some(yaml::parse_text(&self.files.text_if_there(path)?))
    }

    pub fn first_document(&self, path: &Path) -> Option<Node> {
        chart_folder::document(self.files, path)
    }

    /// Read once, however many releases deploy it.
    pub fn chart_folder(&self, path: &Path) -> Option<Arc<ChartFolder>> {
        let mut known = self.chart_folders.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || ChartFolder::read(self.files, path).map(Arc::new);
        known.entry(path.to_owned()).or_insert_with(read).clone()
    }

    pub fn overlays(&self) -> &Overlays {
        self.overlays.get_or_init(|| {
            let paths = self.listing().iter().filter(|path| is_kustomization(path));
            let files = paths.filter_map(|path| Some((path.clone(), self.first_document(path)?)));
            Overlays::of(&self.root, files, self.referable())
        })
    }

    /// Every object of a kind that bears on releases in other files, with its file.
    pub fn referable(&self) -> &[(PathBuf, Node)] {
        self.referable.get_or_init(|| {
            let in_file = |path: &PathBuf| {
                let source = is_data(path).then(|| self.files.text(path))?.ok()?.ok()?;
                let documents = REFERABLE
                    .iter()
                    .any(|kind| source.text.contains(kind))
                    .then(|| yaml::parse(&source))?
                    .ok()?;
                let wanted = |object: &&Node| {
                    object.find_str("kind").is_some_and(|kind| REFERABLE.contains(&kind))
                };
                let objects = documents.iter().flat_map(objects).filter(wanted);
                Some(objects.map(|object| (path.clone(), object.clone())).collect::<Vec<_>>())
            };
            threads::flat_map(self.listing(), |path| in_file(path).unwrap_or_default())
        })
    }
}

fn list(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let mut found = files.walk(folder);
    found.retain(|path| is_searched(path));
    found.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

/// A document's objects: itself, or the items of a `List`.
pub fn objects(document: &Node) -> &[Node] {
    if document.find_str("kind").is_some_and(|kind| kind.ends_with("List")) {
        document.find_items("items")
    } else {
        std::slice::from_ref(document)
    }
}
