//! Kustomize's `helmCharts`.

use super::Declaration;
use crate::files::paths;
use crate::project::{Layer, Release, Stated, fold};
use crate::yaml::Node;

/// Lowest first: `valuesFile` and `valuesInline` as `valuesMerge` combines them, then
/// `additionalValuesFiles`.
pub(super) fn releases(file: &Declaration, kustomization: &Node) -> Vec<Release> {
    let home = paths::join(
        file.folder(),
        kustomization.find_str("helmGlobals.chartHome").unwrap_or("charts"),
    );
    let mut releases = Vec::new();
    for entry in kustomization.find_items("helmCharts") {
        let Some(reference) = entry.get("name") else { continue };
        let folder = reference
            .as_str()
            .filter(|_| entry.get("repo").is_none())
            .map(|name| paths::join(&home, name));
        for mut release in file.charts(reference, folder.as_deref(), entry.get("version")) {
            release.stated_name = Stated::of(entry.get("releaseName"));
            release.stated_namespace =
                Stated::of(entry.get("namespace").or(kustomization.get("namespace")));
            add_values(file, &mut release, entry);
            releases.push(release);
        }
    }
    releases
}

fn add_values(file: &Declaration, release: &mut Release, entry: &Node) {
    let add_file = |release: &mut Release, mention: &Node| {
        file.add_file(
            release,
            &paths::join(file.folder(), mention.as_str().unwrap_or_default()),
            mention,
        );
    };
    let inline = entry.get("valuesInline").filter(|inline| !inline.is_empty());
    let mode = entry.find_str("valuesMerge").filter(|_| inline.is_some());
    // Where it overrides, Kustomize uses up a null, which then removes no default in Helm.
    let inline = inline.map(|inline| {
        if matches!(mode, Some("replace" | "merge")) {
            inline.clone()
        } else {
            inline.without_nulls()
        }
    });
    if mode == Some("merge") {
        release.layers.extend(inline.clone().map(Layer::of_node));
    }
    match (mode, entry.get("valuesFile")) {
        (Some("replace"), _) => {}
        (_, Some(mention)) => add_file(release, mention),
        // Without a file of the user's, it is the chart's own that wins the merge.
        (Some("merge"), None) => {
            let defaults = release.pin().release().defaults().map(crate::yaml::parse_built_in);
            release
                .layers
                .push(Layer::Values(fold(&defaults.map(Layer::Values).collect::<Vec<_>>())));
        }
        _ => {}
    }
    if mode != Some("merge") {
        release.layers.extend(inline.map(Layer::of_node));
    }
    for mention in entry.find_items("additionalValuesFiles") {
        add_file(release, mention);
    }
}
