//! Builds an overlay with the `kustomize` on PATH, or else with `kubectl kustomize`.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::scratch::{Scratch, Trouble};
use super::trace::{self, Index, TracedNode, WrittenValue};
use super::{NoOutput, Output};
use crate::files::{Files, paths};
use crate::finding::{Key, Origin, Step};
use crate::project::kustomization::Kustomization;
use crate::project::{Release, repository};
use crate::yaml::{self, Node};

const PROGRAMS: [(&str, &str); 2] = [("kustomize", "build"), ("kubectl", "kustomize")];

pub(super) fn build(
    files: &dyn Files,
    overlay: &Kustomization,
    path: &Path,
    release: &Release,
) -> Result<Vec<Output>, NoOutput> {
    if let Some(obstacle) = &overlay.obstacle {
        return Err(NoOutput::Other { cause: obstacle.cause.clone(), help: obstacle.help.clone() });
    }
    let scratch = Scratch::new().map_err(Trouble::from)?;
    overlay.files().try_for_each(|file| scratch.copy(files, file, file))?;
    let mut runs = PROGRAMS.iter().map(|(program, verb)| {
        // Flux builds so too, and every path has been seen to stay in the repository.
        let flags = [verb, "--load-restrictor", "LoadRestrictionsNone"];
        scratch.run(Command::new(program).args(flags).arg(scratch.path(paths::folder_of(path))))
    });
    let printed = runs.find(|run| !matches!(run, Err(Trouble::NotInstalled)));
    let printed = printed.unwrap_or(Err(Trouble::NotInstalled))?;

    let (bases, patches) = (documents(files, &overlay.resources), patches(files, overlay));
    let mut index = Index::default();
    patches.iter().for_each(|patch| add_patch(&mut index, patch));
    let anchor = release.anchor.clone().map(Origin::Written).unwrap_or_default();
    let images = overlay.parts.iter().find_map(|(_, part)| Some(&part.entry("images")?.origin));
    let traced = |object: &Node| {
        let base = base_of(object, &bases);
        let tracer = Tracer {
            base: base.cloned().unwrap_or_default(),
            patches: &index,
            anchor: &anchor,
            images,
        };
        Output {
            unseen: None,
            object: tracer.trace(object, &Key::default()).0,
            file: Some(path.to_owned()),
        }
    };
    Ok(super::ray_objects(&printed)?.iter().map(traced).collect())
}

fn documents(files: &dyn Files, paths: &[PathBuf]) -> Vec<Node> {
    let texts = paths.iter().filter_map(|path| files.text(path).ok());
    texts.filter_map(|text| yaml::parse_text(&text).ok()).flatten().collect()
}

/// Those in files, and those that are written in a kustomization.
fn patches(files: &dyn Files, overlay: &Kustomization) -> Vec<Node> {
    let fields = ["patches", "patchesJson6902", "patchesStrategicMerge"];
    let parts = overlay.parts.iter().rev();
    let entries =
        parts.flat_map(|(_, part)| fields.iter().flat_map(|field| part.find_items(field)));
    let inline =
        entries.filter_map(|entry| yaml::parse_embedded(entry.get("patch").unwrap_or(entry)).ok());
    documents(files, &overlay.others).into_iter().chain(inline.flatten()).collect()
}

/// A map is a part of an object. A list is a JSON patch, whose values go where their paths say.
fn add_patch<'a>(index: &mut Index<'a>, patch: &'a Node) {
    if patch.is_map() {
        index.add(&Key::default(), patch);
    }
    for operation in patch.items() {
        let (Some(pointer), Some(value)) = (operation.find_str("path"), operation.get("value"))
        else {
            continue;
        };
        let steps = pointer.split('/').skip(1).map(|part| match part.parse() {
            Ok(position) => Step::Index(position),
            Err(_) if part == "-" => Step::Index(usize::MAX),
            Err(_) => Step::Field(part.replace("~1", "/").replace("~0", "~").into()),
        });
        index.add(&steps.collect(), value);
    }
}

/// The object that Kustomize began from. It may have put a prefix and a suffix on its name.
fn base_of<'a>(object: &Node, documents: &'a [Node]) -> Option<&'a Node> {
    let name = |object: &Node| object.find_str("metadata.name").unwrap_or_default().to_owned();
    let objects = documents.iter().flat_map(repository::objects);
    objects
        .filter(|base| base.find_str("kind") == object.find_str("kind"))
        .filter(|base| name(object).contains(&name(base)))
        .max_by_key(|base| name(base).len())
}

struct Tracer<'a> {
    base: Node,
    patches: &'a Index<'a>,
    anchor: &'a Origin,
    /// The topmost list of images to replace.
    images: Option<&'a Origin>,
}

impl Tracer<'_> {
    fn trace(&self, node: &Node, key: &Key) -> TracedNode {
        let name = self.base.entry_at(key).map(|entry| &entry.origin);
        let in_base = self.base.at(key).map(|node| WrittenValue { key: key.clone(), node, name });
        let unchanged = in_base.as_ref().filter(|written| trace::is_same(written.node, node));
        if let Some(written) = unchanged.or_else(|| self.in_patch(node, key)) {
            return written.lend_origins(node);
        }
        let kept = in_base.filter(|_| node.scalar().is_none());
        let origin = kept.as_ref().map_or(
            self.images.filter(|_| key.name() == "image").unwrap_or(self.anchor),
            |written| &written.node.origin,
        );
        let below = |step: &Step, child: &Node| self.trace(child, &key.then(step.clone()));
        let name = kept.as_ref().and_then(|written| written.name).unwrap_or(origin);
        (trace::rebuilt(node, origin.clone(), below), name.clone())
    }

    /// A merge can move an item within its list, so the indexes may differ.
    fn in_patch(&self, node: &Node, key: &Key) -> Option<&WrittenValue<'_>> {
        let alike = self.patches.like(node).iter();
        alike
            .filter(|written| trace::shared_ending(&written.key, key) == key.steps().len())
            .max_by_key(|written| written.key == *key)
    }
}
