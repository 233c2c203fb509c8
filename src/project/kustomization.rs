//! Everything that `kustomize build` would read for one folder.

use std::path::{Path, PathBuf};

use super::chart_folder::document;
use super::file_type::KUSTOMIZATION_NAMES;
use crate::files::{Files, paths};
use crate::finding::{Key, Origin};
use crate::yaml::{self, Error, Node};

/// What Kustomize does with a path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PathUse {
    /// A file of objects, or another kustomization.
    Resource,
    /// Its settings may hold further paths.
    Transformer,
    Data,
}

/// The fields that hold a path, any of which may be a URL. Kustomize ignores their case.
const PATH_FIELDS: [(&str, PathUse); 15] = [
    ("resources", PathUse::Resource),
    ("bases", PathUse::Resource),
    ("components", PathUse::Resource),
    ("generators", PathUse::Transformer),
    ("transformers", PathUse::Transformer),
    ("validators", PathUse::Transformer),
    ("configurations", PathUse::Data),
    ("crds", PathUse::Data),
    ("env", PathUse::Data),
    ("envs", PathUse::Data),
    ("files", PathUse::Data),
    ("patchesStrategicMerge", PathUse::Data),
    ("path", PathUse::Data),
    ("paths", PathUse::Data),
    ("targetFilePath", PathUse::Data),
];

/// Below these, keys are the user's, and a `path` leads into an object.
const WITHOUT_PATHS: [&str; 7] = [
    "annotations",
    "commonAnnotations",
    "commonLabels",
    "fields",
    "fieldSpecs",
    "labels",
    "metadata",
];

#[derive(Default)]
pub struct Kustomization {
    /// Its own file and those of its bases and components, each with its document.
    pub parts: Vec<(PathBuf, Node)>,
    /// The files of objects.
    pub resources: Vec<PathBuf>,
    /// Patches, and what generators read.
    pub others: Vec<PathBuf>,
    /// The first thing that it needs from outside the repository.
    pub obstacle: Option<Error>,
}

impl Kustomization {
    /// `root` is the repository's.
    pub fn read(files: &dyn Files, root: &Path, path: &Path) -> Self {
        let mut reader = Reader { files, root, found: Self::default() };
        reader.kustomization(path);
        reader.found
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.parts.iter().map(|(path, _)| path).chain(&self.resources).chain(&self.others)
    }
}

struct Reader<'a> {
    files: &'a dyn Files,
    root: &'a Path,
    found: Kustomization,
}

impl Reader<'_> {
    fn kustomization(&mut self, path: &Path) {
        if self.found.parts.iter().any(|(known, _)| known == path) {
            return;
        }
        let Some(node) = document(self.files, path) else {
            let cause = format!("{} cannot be read", self.files.name(path));
            return self.refuse(cause, "mend its YAML", &Origin::Default);
        };
        self.found.parts.push((path.to_owned(), node.clone()));
        self.settings(paths::folder_of(path), &node);
    }

    fn settings(&mut self, folder: &Path, settings: &Node) {
        settings.walk(&mut |key, node| {
            if let (Some(used), Some(written)) = (use_of(key), node.as_str()) {
                self.mention(folder, used, written, node);
            }
        });
    }

    fn mention(&mut self, folder: &Path, used: PathUse, written: &str, node: &Node) {
        if written.contains('\n') {
            let inline = yaml::parse_embedded(node).ok().filter(|_| used == PathUse::Transformer);
            return inline.iter().flatten().for_each(|settings| self.settings(folder, settings));
        }
        // A generator's file may have its key before it.
        let written = match written.split_once('=') {
            Some((key, path)) if used == PathUse::Data && !key.contains('/') => path,
            _ => written,
        };
        let path = paths::join(folder, written);
        let is_local = !written.contains("://")
            && Path::new(written).is_relative()
            && written.matches("..").count() < folder.components().count()
            && path.starts_with(self.root);
        let inner = KUSTOMIZATION_NAMES
            .iter()
            .map(|name| path.join(name))
            .find(|at| self.files.is_file(at));
        match (used, inner) {
            _ if is_local && self.files.is_file(&path) => self.file(folder, used, path, node),
            (PathUse::Resource, Some(inner)) if is_local => self.kustomization(&inner),
            (_, Some(_)) if is_local => self.refuse(
                format!("the transformers in {written} are themselves built by Kustomize"),
                "name their files instead",
                &node.origin,
            ),
            _ => self.refuse(
                format!(
                    "the overlay needs {}, which is not in the repository",
                    without_login(written)
                ),
                "keep a copy in the repository, or run kustomize build | raychart check -",
                &node.origin,
            ),
        }
    }

    fn file(&mut self, folder: &Path, used: PathUse, path: PathBuf, mention: &Node) {
        let list = if used == PathUse::Resource {
            &mut self.found.resources
        } else {
            &mut self.found.others
        };
        let is_new = !list.contains(&path);
        list.extend(is_new.then(|| path.clone()));
        if is_new && used == PathUse::Transformer {
            match self.files.text(&path).map(|text| yaml::parse_text(&text)) {
                Ok(Ok(documents)) => documents.iter().for_each(|each| self.settings(folder, each)),
                _ => {
                    self.refuse("this file cannot be read".into(), "mend its YAML", &mention.origin)
                }
            }
        }
    }

    fn refuse(&mut self, cause: String, help: &str, origin: &Origin) {
        self.found.obstacle.get_or_insert_with(|| Error::new(cause, help, origin.clone()));
    }
}

fn use_of(key: &Key) -> Option<PathUse> {
    let mut names = key.steps().iter().filter_map(|step| step.field());
    let field = names.next_back()?.to_uppercase();
    let (_, used) = PATH_FIELDS.iter().find(|(name, _)| name.to_uppercase() == field)?;
    names.all(|above| !WITHOUT_PATHS.contains(&above)).then_some(*used)
}

/// A URL may carry a token before its host, or in its query.
fn without_login(url: &str) -> &str {
    let url = url.split('?').next().unwrap_or(url);
    url.rsplit('@').next().unwrap_or(url)
}
