//! Kustomize's `helmCharts`, and the `HelmChartInflationGenerator` behind them. Lowest first:
//! `valuesFile` and `valuesInline` as `valuesMerge` combines them, then `additionalValuesFiles`.

use std::path::Path;

use super::{Declaration, yaml_1_2};
use crate::files::paths;
use crate::project::{Layer, Release, Stated, fold};
use crate::yaml::{Entry, Node};

pub(super) fn releases(file: &Declaration, kustomization: &Node) -> Vec<Release> {
    let inflater = Inflater {
        file,
        folder: file.folder(),
        home: kustomization.find_str("helmGlobals.chartHome"),
        namespace: Stated::of(kustomization.get("namespace")),
    };
    kustomization
        .find_items("helmCharts")
        .iter()
        .flat_map(|entry| inflater.releases(entry))
        .collect()
}

/// Its paths start from the kustomization that lists it.
pub(super) fn of_generator(file: &Declaration, generator: &Node) -> Vec<Release> {
    let folder = file.repository.overlays().listed_in(file.path).unwrap_or(file.folder());
    let inflater =
        Inflater { file, folder, home: generator.find_str("chartHome"), namespace: None };
    let releases = inflater.releases(generator).into_iter();
    releases.map(|release| Release { needs_listing: true, ..release }).collect()
}

struct Inflater<'a> {
    file: &'a Declaration<'a>,
    folder: &'a Path,
    home: Option<&'a str>,
    namespace: Option<Stated>,
}

impl Inflater<'_> {
    fn releases(&self, entry: &Node) -> Vec<Release> {
        let Some(reference) = entry.get("name") else { return Vec::new() };
        let home = paths::join(self.folder, self.home.unwrap_or("charts"));
        let folder = reference
            .as_str()
            .filter(|_| entry.get("repo").is_none())
            .map(|name| paths::join(&home, name));
        let mut releases = self.file.charts(reference, folder.as_deref(), entry.get("version"));
        if releases.is_empty() {
            return self.file.if_rays(reference, folder.as_deref());
        }
        for release in &mut releases {
            release.stated_name =
                Stated::of(entry.get("releaseName").or(entry.get("nameTemplate")));
            release.name_in_id = Some(entry.find_str("releaseName").unwrap_or_default().into());
            release.stated_namespace = Stated::of(entry.get("namespace"))
                .or_else(|| self.namespace.clone())
                .or_else(|| self.file.repository.overlays().namespace_for_charts(self.file.path));
            match entry.get("valuesInline").filter(|inline| !inline.entries().is_empty()) {
                Some(inline) => self.add_merged(release, entry, inline),
                None => entry
                    .get("valuesFile")
                    .into_iter()
                    .for_each(|file| self.add_file(release, file)),
            }
            for mention in entry.find_items("additionalValuesFiles") {
                self.add_file(release, mention);
            }
        }
        releases
    }

    /// Kustomize merges the two itself, and gives Helm one file.
    fn add_merged(&self, release: &mut Release, entry: &Node, inline: &Node) {
        let (mode, first) = (entry.find_str("valuesMerge"), release.layers.len());
        match (mode, entry.get("valuesFile")) {
            (Some("replace"), _) => return release.layers.push(Layer::of_node(inline.clone())),
            (_, Some(mention)) => self.add_file(release, mention),
            // Without a file of the user's, it is the chart's own that wins the merge.
            (Some("merge"), None) => release.layers.push(Layer::Values(own_values(release))),
            _ => {}
        }
        let mut of_file = release.layers.split_off(first);
        let mut inline = inline.clone();
        for layer in &mut of_file {
            let Layer::Values(values) = layer else { continue };
            *values = yaml_1_2(values);
            if mode == Some("merge") {
                (inline, *values) = (less(&inline, values), values.without_nulls());
            } else {
                *values = less(values, &inline);
            }
        }
        if mode == Some("merge") {
            release.layers.extend([Layer::of_node(inline)].into_iter().chain(of_file));
        } else {
            release
                .layers
                .extend(of_file.into_iter().chain([Layer::of_node(inline.without_nulls())]));
        }
    }

    fn add_file(&self, release: &mut Release, mention: &Node) {
        let path = paths::join(self.folder, mention.as_str().unwrap_or_default());
        self.file.add_file(release, &path, mention);
    }
}

fn own_values(release: &Release) -> Node {
    if release.own_file.is_some() {
        return fold(&release.layers);
    }
    let defaults = release.pin().release().defaults().map(|json| Node::of_json(&json));
    fold(&defaults.map(Layer::Values).collect::<Vec<_>>())
}

/// `lower` without the keys that `upper` has as null. The merge uses such a null up, so Helm never
/// sees it, and it removes no default.
fn less(lower: &Node, upper: &Node) -> Node {
    if !lower.is_map() {
        return lower.clone();
    }
    let kept = lower.entries().iter().filter_map(|entry| match upper.entry(&entry.name) {
        Some(above) if above.node.is_null() => None,
        Some(above) => Some(Entry { node: less(&entry.node, &above.node), ..entry.clone() }),
        None => Some(entry.clone()),
    });
    Node::map(kept.collect(), lower.origin.clone())
}
