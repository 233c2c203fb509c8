//! The values of `ray-cluster` that take working out. Its template reads the rest as they are.

use serde::Deserialize;

use super::Resolved;
use super::image::Image;
use super::wait_for_head::WaitForHead;
use crate::catalog::{ChartRelease, Trait};
use crate::finding::Key;
use crate::kube::TextMap;
use crate::yaml::{Error, Node, Sourced};

#[derive(Debug)]
pub struct ClusterValues {
    pub head: GroupValues,
    /// Those that are switched on, in the order that they are rendered.
    pub workers: Vec<GroupValues>,
}

/// The head or a worker group.
#[derive(Debug)]
pub struct GroupValues {
    /// `head`, `worker` or `additionalWorkerGroups.NAME`.
    pub key: Key,
    pub name: String,
    pub name_key: Key,
    pub image: Image,
    /// The group's own `image`, or the top-level one.
    pub image_key: Key,
    pub init_args: TextMap,
    ray_start_params: TextMap,
    labels: TextMap,
    pub wait_for_head: Option<WaitForHead>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GroupKeys {
    group_name: Option<String>,
    disabled: bool,
    image: Sourced<Image>,
    init_args: TextMap,
    ray_start_params: TextMap,
    labels: TextMap,
}

impl ClusterValues {
    pub(super) fn read(chart: ChartRelease, tree: &Node) -> Result<Self, Error> {
        let image: Image = tree.get("image").map_or_else(|| Ok(Image::default()), Node::read)?;
        let written = |key: &Key| tree.at(key).map_or_else(|| Ok(GroupKeys::default()), Node::read);
        let head = GroupValues::of(Key::of("head"), written(&Key::of("head"))?, &image);
        let gcs_port = head.start_params().remove("port");
        let mut workers = Vec::new();
        for key in worker_keys(tree) {
            let own = written(&key)?;
            if !own.disabled {
                let mut group = GroupValues::of(key, own, &image);
                group.wait_for_head = WaitForHead::of(
                    tree,
                    &group.key,
                    (&group.image, &group.image_key),
                    gcs_port.as_deref(),
                )?;
                workers.push(group);
            }
        }
        if chart.has(Trait::WorkerLast) {
            workers.sort_by_key(|group| !group.is_additional());
        }
        Ok(Self { head, workers })
    }

    /// The head first.
    pub fn groups(&self) -> impl Iterator<Item = &GroupValues> {
        std::iter::once(&self.head).chain(&self.workers)
    }
}

impl GroupValues {
    fn of(key: Key, own: GroupKeys, shared_image: &Image) -> Self {
        let (image, image_key) = match own.image.non_empty() {
            Some(image) => (image.clone(), key.child("image")),
            None => (shared_image.clone(), Key::of("image")),
        };
        let (name, name_key) = match key.steps() {
            [_] => (own.group_name.unwrap_or_default(), key.child("groupName")),
            _ => (key.name().to_owned(), key.clone()),
        };
        let GroupKeys { init_args, ray_start_params, labels, .. } = own;
        Self {
            key,
            name,
            name_key,
            image,
            image_key,
            init_args,
            ray_start_params,
            labels,
            wait_for_head: None,
        }
    }

    pub fn is_additional(&self) -> bool {
        self.key.steps().len() > 1
    }

    /// `rayStartParams`, under `initArgs`.
    pub fn start_params(&self) -> TextMap {
        self.ray_start_params.clone().into_iter().chain(self.init_args.clone()).collect()
    }

    /// The user's labels and the chart's, in the order of precedence that this release has.
    pub fn pod_labels(&self, resolved: &Resolved) -> TextMap {
        let mut layers = [&resolved.identity.labels, &self.labels];
        if resolved.chart.has(Trait::ChartLabelsWin) {
            layers.reverse();
        }
        layers.into_iter().flat_map(TextMap::clone).collect()
    }
}

/// The key of every worker group, switched on or off: `worker`, then the others by name.
pub(super) fn worker_keys(tree: &Node) -> impl Iterator<Item = Key> {
    let additional = tree.get("additionalWorkerGroups").map_or(&[][..], Node::entries);
    let additional = additional.iter().filter(|entry| entry.node.is_map());
    let worker = tree.get("worker").filter(|worker| worker.is_map()).map(|_| Key::of("worker"));
    worker
        .into_iter()
        .chain(additional.map(|entry| Key::of("additionalWorkerGroups").child(&entry.name)))
}
