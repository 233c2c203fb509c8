//! Names the releases of a new project file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::catalog::Chart;
use crate::files::paths;
use crate::project::{Release, is_placeholder};

/// An id for each release. Those of one name are told apart by their environment or file.
pub fn of(root: &Path, releases: &[&Release]) -> Vec<String> {
    let stems: Vec<_> = releases.iter().map(|release| own_name(root, release)).collect();
    let marks: Vec<_> = releases.iter().map(|release| marks(root, release)).collect();
    let mut taken = HashSet::new();
    let id = |(stem, own): (&String, &Vec<Vec<String>>)| {
        let namesakes = stems.iter().zip(&marks).filter(|(other, _)| *other == stem);
        let namesakes: Vec<_> = namesakes.map(|(_, marks)| marks).collect();
        // The first kind of mark in which any of them differ, less the words that all of them have.
        let kind = (0..own.len())
            .find(|&kind| namesakes.iter().any(|other| other.get(kind) != own.get(kind)));
        let is_telling = |word: &&String| {
            let mut others = namesakes.iter().filter_map(|other| other.get(kind?));
            others.any(|words| !words.contains(word)) && !stem.split('-').any(|own| own == *word)
        };
        let words = kind.and_then(|kind| own.get(kind)).into_iter().flatten().filter(is_telling);
        let name = words.fold(stem.clone(), |name, word| format!("{name}-{word}"));
        let mut numbered = [name.clone()].into_iter().chain((2..).map(|n| format!("{name}-{n}")));
        numbered.find(|id| taken.insert(id.clone())).unwrap_or_else(|| stem.clone())
    };
    stems.iter().zip(&marks).map(id).collect()
}

fn own_name(root: &Path, release: &Release) -> String {
    let file = release.file().map(|file| paths::relative(root, file)).unwrap_or_default();
    let stated = release.stated_name.as_ref().filter(|name| !is_placeholder(&name.text));
    stated.map_or_else(|| stem(Path::new(&file), release.chart()), |name| slug(&name.text))
}

/// The words of what may tell it from a namesake, the most telling first.
fn marks(root: &Path, release: &Release) -> Vec<Vec<String>> {
    let of_file = |path: Option<&PathBuf>| {
        path.map(|path| paths::relative(root, &path.with_extension(""))).unwrap_or_default()
    };
    let texts = [
        of_file(release.file()),
        release.namespace().to_owned(),
        release.destination.clone().unwrap_or_default(),
        of_file(release.inputs.last()),
        release.kind().to_owned(),
    ];
    texts.iter().map(|text| words(text)).collect()
}

/// A name from the file's, or from its folder's where that says nothing.
fn stem(path: &Path, chart: Chart) -> String {
    let name = paths::file_name(path).split('.').next().unwrap_or_default();
    let words = slug(name.trim_start_matches("values").trim_end_matches("values"));
    let is_generic = matches!(&*words, "" | "ray" | "chart" | "kustomization");
    let candidates = [
        (!is_generic).then(|| words.clone()),
        Some(slug(paths::file_name(paths::folder_of(path)))),
        Some(chart.name().to_owned()),
    ];
    candidates
        .into_iter()
        .flatten()
        .find(|name| name.starts_with(|c: char| c.is_ascii_lowercase()))
        .unwrap_or_default()
}

fn slug(text: &str) -> String {
    words(crate::kube::names::cut(text, 40)).join("-")
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
