//! Tells the two charts' values from each other, and from all other YAML, by their keys.

use std::path::Path;

use super::file_type::is_kustomization;
use super::mentions::names_cluster;
use crate::catalog::Chart;
use crate::yaml::{self, Node};

/// Keys that hardly any other chart has.
fn telltales(chart: Chart) -> &'static [&'static str] {
    match chart {
        Chart::RayCluster => &[
            "additionalWorkerGroups",
            "gcsFaultTolerance",
            "head.autoscalerOptions",
            "head.containerEnv",
            "head.enableInTreeAutoscaling",
            "head.headService",
            "head.rayStartParams",
            "head.rayVersion",
            "worker.groupName",
            "worker.numOfHosts",
            "worker.rayStartParams",
        ],
        Chart::KuberayOperator => &[
            "batchScheduler.name",
            "configuration.defaultContainerEnvs",
            "configuration.headSidecarContainers",
            "configuration.workerSidecarContainers",
            "crNamespacedRbacEnable",
            "logging.stdoutEncoder",
            "singleNamespaceInstall",
            "useKubernetesProxy",
        ],
    }
}

fn images(chart: Chart) -> &'static [&'static str] {
    match chart {
        Chart::RayCluster => &["rayproject/ray", "anyscale/ray"],
        Chart::KuberayOperator => &["kuberay/operator"],
    }
}

const INJECTION_SWITCH: &str = "ENABLE_INIT_CONTAINER_INJECTION";

/// For values that are known to be one chart's.
pub fn likelier_chart(values: &Node) -> Chart {
    let score = |chart| known_keys(chart, values) + 2 * usize::from(has_telltale(chart, values));
    if score(Chart::KuberayOperator) > score(Chart::RayCluster) {
        Chart::KuberayOperator
    } else {
        Chart::RayCluster
    }
}

/// For a file found by chance. Short of a telltale, every key must be the chart's, and the
/// file must have a `head`, a worker's bounds or Ray in its path.
pub fn recognize(values: &Node, path: &Path) -> Option<Chart> {
    let chart = likelier_chart(values);
    let keys =
        values.entries().iter().filter(|e| !e.name.starts_with("x-") && !e.node.is_null()).count();
    let known = known_keys(chart, values);
    let is_ours = if has_telltale(chart, values) {
        known * 2 >= keys
    } else {
        let has = |key| values.find(key).is_some();
        let has_substance =
            ["head", "worker"].into_iter().any(has) || chart == Chart::KuberayOperator;
        let hinted = match chart {
            Chart::RayCluster => {
                let has_bound = has("worker.minReplicas") || has("worker.maxReplicas");
                let has_plain_image = ["image", "head.image", "worker.image"]
                    .iter()
                    .any(|key| values.find_str(key).is_some());
                !has_plain_image
                    && (names_cluster(path)
                        || ((has("head") || has_bound) && groups_are_known(values)))
            }
            Chart::KuberayOperator => {
                // A kustomization may have no key but `resources`, which the chart has too.
                names_cluster(path)
                    && path.to_string_lossy().contains("operator")
                    && !is_kustomization(path)
            }
        };
        known == keys && keys > 0 && has_substance && hinted
    };
    is_ours.then_some(chart)
}

/// `recognize`, for a text that may not parse.
pub fn recognize_outline(text: &str, path: &Path) -> Option<Chart> {
    may_be_values(text, path).then(|| recognize(&yaml::outline(text), path))?
}

/// Whether a file is worth parsing for `recognize`. It spares a search most files, and judges none.
pub fn may_be_values(text: &str, path: &Path) -> bool {
    let is_group = |line: &str| matches!(line.split_once(':'), Some(("head" | "worker", _)));
    mentions_telltale(text) || names_cluster(path) || text.lines().any(is_group)
}

/// Whether the text has a word that hardly any other chart's values have.
pub fn mentions_telltale(text: &str) -> bool {
    let keys = Chart::ALL.into_iter().flat_map(telltales).filter_map(|key| key.rsplit('.').next());
    let rare = keys.filter(|key| *key != "name");
    let images = Chart::ALL.into_iter().flat_map(images).copied();
    rare.chain(images).chain([INJECTION_SWITCH]).any(|word| text.contains(word))
}

fn has_telltale(chart: Chart, values: &Node) -> bool {
    let repository = values.find_str("image.repository").unwrap_or_default();
    let named = |list, test: fn(&str) -> bool| {
        values.find_items(list).iter().filter_map(|item| item.find_str("name")).any(test)
    };
    telltales(chart).iter().any(|key| values.find(key).is_some())
        || images(chart).iter().any(|image| repository.contains(image))
        || (chart == Chart::KuberayOperator
            && (named("featureGates", |gate| gate.starts_with("Ray"))
                || named("env", |name| name == INJECTION_SWITCH)))
}

fn known_keys(chart: Chart, values: &Node) -> usize {
    let set = values.entries().iter().filter(|entry| !entry.node.is_null());
    set.filter(|entry| chart.shape().names().any(|name| name == &*entry.name)).count()
}

fn groups_are_known(values: &Node) -> bool {
    ["head", "worker"].into_iter().all(|group| {
        let (Some(node), Some(shape)) = (values.get(group), Chart::RayCluster.shape().field(group))
        else {
            return true;
        };
        let known =
            node.entries().iter().filter(|entry| shape.field(&entry.name).is_some()).count();
        node.is_map() && known * 2 > node.entries().len()
    })
}
