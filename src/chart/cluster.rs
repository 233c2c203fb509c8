//! The values of the RayCluster's template. It reads most keys itself; these take working out.

use minijinja::{Value, context};

use super::Planned;
use super::traced::Traced;
use crate::catalog::Trait;
use crate::finding::Key;
use crate::object::KeyMap;
use crate::values::{ClusterValues, GroupValues, Resolved, WaitForHead};

pub(super) fn plan(resolved: &Resolved, cluster: &ClusterValues) -> Vec<Planned> {
    let identity = &resolved.identity;
    let group = |group| group_context(resolved, group);
    let context = context! {
        values => Traced::at(resolved, &Key::default()),
        name => Traced::from_key(&identity.full_name, Key::of("fullnameOverride")),
        namespace => resolved.chart.has(Trait::Namespaced).then_some(&identity.namespace),
        labels => Traced::derived(&identity.labels, KeyMap::Fixed),
        writes_empty_start_params => resolved.chart.has(Trait::EmptyStartParams),
        has_hosts => resolved.chart.unread(&Key::of("worker.numOfHosts")).is_none(),
        has_fault_tolerance => resolved.chart.unread(&Key::of("gcsFaultTolerance")).is_none(),
        head => group(&cluster.head),
        workers => cluster.workers.iter().map(group).collect::<Value>(),
    };
    let upstream = "raycluster-cluster".into();
    vec![Planned { upstream, template: "raycluster", context, is_cluster_wide: false }]
}

fn group_context(resolved: &Resolved, group: &GroupValues) -> Value {
    context! {
        values => Traced::at(resolved, &group.key),
        name => Traced::from_key(&group.name, group.name_key.clone()),
        start_params => start_params(group),
        labels => Traced::from_key(group.pod_labels(resolved), group.key.child("labels")),
        image => Traced::from_key(group.image.reference(), group.image_key.clone()),
        image_values => Traced::at(resolved, &group.image_key),
        wait_for_head => group.wait_for_head.as_ref().map(|wait| wait_for_head(group, wait)),
    }
}

/// `initArgs`, over `rayStartParams`.
fn start_params(group: &GroupValues) -> Value {
    let older = |name: &String| {
        (name.as_str().into(), KeyMap::Whole(group.key.child("initArgs").child(name)))
    };
    let keys = KeyMap::Fields {
        home: group.key.child("rayStartParams"),
        is_open: true,
        fields: group.init_args.keys().map(older).collect(),
    };
    Traced::derived(group.start_params(), keys)
}

/// A list of that one container.
fn wait_for_head(group: &GroupValues, wait: &WaitForHead) -> Value {
    let fields = [
        ("image", &wait.image_key),
        ("imagePullPolicy", &group.image_key.child("pullPolicy")),
        ("securityContext", &wait.security_key),
        ("resources", &wait.resources_key),
    ];
    let fields = fields.map(|(name, key)| (name.into(), KeyMap::Whole(key.clone()))).into();
    let keys = KeyMap::Fields { home: wait.cause.clone(), is_open: false, fields };
    Traced::derived([wait.container.to_json()], KeyMap::Items(vec![(0, keys)]))
}
