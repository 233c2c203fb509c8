//! What the operator does when a RayCluster changes. It never edits a Pod.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::changed_keys::Trees;
use super::effect::Effects;
use super::{Effect, Fields};
use crate::catalog::Version;
use crate::finding::Key;
use crate::finding::wording::{all_of, counted};
use crate::pods::PodGroup;
use crate::rules::Subject;
use crate::values::{Cluster, Group};

type Side<'a> = (&'a Subject<'a>, &'a Cluster);
type Member<'a> = (&'a Group, &'a PodGroup);

/// The keys of a group that say nothing about what is in its Pods. The autoscaler reads its two
/// from the RayCluster as it runs.
const NOT_IN_PODS: [&str; 9] = [
    "replicas",
    "minReplicas",
    "maxReplicas",
    "numOfHosts",
    "groupName",
    "disabled",
    "headService",
    "idleTimeoutSeconds",
    "upscalingMode",
];

/// What `upgradeStrategy: Recreate` leaves out of its hash of the spec.
const UNHASHED: [&str; 5] =
    [".replicas", ".minReplicas", ".maxReplicas", ".spec.tolerations", "spec.upgradeStrategy"];

pub(super) fn add(effects: &mut Effects, old: Side, new: Side, fields: &Fields) {
    let trees = Trees { old: &old.0.values, new: &new.0.values };
    service(effects, old, new, trees);
    let is_hashed = |path: &str| {
        path.starts_with("spec.") && !UNHASHED.iter().any(|field| path.contains(field))
    };
    let recreates = new.1.recreates_pods() && new.0.prediction.operator.version >= Version(1, 6, 0);
    if recreates
        && (fields.version_labels.is_some()
            || fields.changes.iter().any(|change| is_hashed(&change.path)))
    {
        return effects.add(Effect::Recreated, "upgradeStrategy is Recreate, so the operator deletes the head and every worker at once".into());
    }
    if recreates && !old.1.recreates_pods() {
        effects.add(
            Effect::Recreated,
            "only if an earlier change is still pending: switching Recreate on applies it at once"
                .into(),
        );
    }
    let mut gone: HashMap<&str, Member> =
        members(old).map(|member| (&*member.0.name, member)).collect();
    let mut stale: BTreeMap<Key, Vec<String>> = BTreeMap::new();
    for after in members(new) {
        let Some(before) = gone.remove(&*after.0.name) else {
            effects.add(
                Effect::AtOnce,
                format!(
                    "group {} is added, with {}",
                    after.0.name,
                    counted(after.1.counts.desired, "Pod")
                ),
            );
            continue;
        };
        scale(effects, new, before, after);
        if is_running(old, before) {
            for key in pod_changes(trees, (old.1, before), (new.1, after)) {
                stale.entry(key).or_default().push(if after.0.is_head() {
                    "the head".into()
                } else {
                    format!("group {}", after.0.name)
                });
            }
        }
    }
    for (key, groups) in stale {
        let what = if key.is_root() {
            "a change from outside the values".into()
        } else {
            format!("the change to {key}")
        };
        let text = format!("{what} does not reach the running Pods of {}", all_of(groups));
        effects.warn(
            Effect::NewPodsOnly,
            &key,
            text,
            "delete those Pods when their work can be lost; the operator replaces them",
        );
    }
    for member in members(old).filter(|member| gone.contains_key(&*member.0.name)) {
        removed(effects, old, new, member);
    }
}

fn members<'a>((subject, cluster): Side<'a>) -> impl Iterator<Item = Member<'a>> {
    cluster.groups.iter().zip(&subject.prediction.groups)
}

fn is_running((_, cluster): Side, (_, pods): Member) -> bool {
    pods.counts.desired > 0 || (cluster.is_autoscaled() && pods.counts.max > 0)
}

fn service(effects: &mut Effects, old: Side, new: Side, trees: Trees) {
    let (before, after) = (&old.0.prediction.head_service, &new.0.prediction.head_service);
    let Some((before, after)) = before.as_ref().zip(after.as_ref()) else { return };
    let candidates = [
        ("service.type", before.r#type != after.r#type),
        ("head.headService", true),
        ("head.ports", before.ports != after.ports),
    ];
    for key in candidates
        .into_iter()
        .filter(|(_, matters)| *matters)
        .filter_map(|(key, _)| trees.change_at(Key::of(key)))
    {
        let text = format!(
            "the change to {key} does not reach the head's Service, which the operator never updates"
        );
        effects.warn(
            Effect::Ignored,
            &key,
            text,
            "delete the Service; the operator makes it again",
        );
    }
}

fn scale(effects: &mut Effects, (subject, cluster): Side, before: Member, (group, pods): Member) {
    let Some((was, is)) = before.0.scale.zip(group.scale) else { return };
    let (name, old, new) = (&group.name, before.1.counts, pods.counts);
    let deletes_anyway = subject
        .prediction
        .operator
        .values()
        .and_then(|operator| operator.variable("ENABLE_RANDOM_POD_DELETE"));
    let leaves_removal = cluster.is_autoscaled()
        && !deletes_anyway.is_some_and(|(_, switch)| switch.text().eq_ignore_ascii_case("true"));
    let resized =
        || format!("group {name} goes from {} to {}", old.desired, counted(new.desired, "Pod"));
    if was.hosts() == 1 && is.hosts() > 1 && old.desired > 0 {
        let text = format!(
            "group {name} gets a full new set of Pods, beside the {} that it has",
            counted(old.desired, "Pod")
        );
        effects.warn(
            Effect::Stranded,
            &group.key.child("numOfHosts"),
            text,
            "delete the old Pods, or scale the group to zero first",
        );
    } else if leaves_removal && (is.clamped() < was.clamped() || is.max() < was.max()) {
        let field = if is.max() < was.max() {
            "maxReplicas"
        } else if is.replicas == was.replicas {
            "minReplicas"
        } else {
            "replicas"
        };
        let text = format!(
            "the lower {field} of group {name} removes no running Pod: with an autoscaler, the operator only adds"
        );
        effects.warn(
            Effect::Ignored,
            &group.key.child(field),
            text,
            "let the autoscaler retire them, or delete them yourself",
        );
        if new.desired > old.desired {
            effects.add(Effect::AtOnce, resized());
        }
    } else if old.desired != new.desired {
        effects.add(Effect::AtOnce, resized());
    } else if old != new {
        effects.add(
            Effect::AtOnce,
            format!("group {name} gets new bounds, and keeps {}", counted(new.desired, "Pod")),
        );
    }
}

/// The keys behind what differs in a group's Pods. The root stands for a cause outside the
/// values: the operator's, a LimitRange's or the chart's.
fn pod_changes(trees: Trees, before: (&Cluster, Member), after: (&Cluster, Member)) -> Vec<Key> {
    if contents(before) == contents(after) {
        return Vec::new();
    }
    let (group, _) = after.1;
    let is_in_pods = |key: &Key| {
        !key.steps()
            .iter()
            .skip(group.key.steps().len())
            .take(2)
            .filter_map(|step| step.field())
            .any(|name| NOT_IN_PODS.contains(&name))
    };
    let mut keys: Vec<_> = trees.changes_below(&group.key).into_iter().filter(is_in_pods).collect();
    let shared =
        ["common", "imagePullSecrets", "gcsFaultTolerance", "head.rayVersion"].map(Key::of);
    keys.extend(
        shared.into_iter().chain([group.image_key.clone()]).filter_map(|key| trees.change_at(key)),
    );
    keys.sort();
    keys.dedup();
    if keys.is_empty() { vec![Key::default()] } else { keys }
}

/// All that decides what a group's Pods hold, but for the chart's version.
fn contents((cluster, (group, pods)): (&Cluster, Member)) -> Value {
    let mut pod = pods.pod.clone();
    pod.labels.remove("helm.sh/chart");
    let fault_tolerance = Some(&cluster.gcs_fault_tolerance).filter(|options| options.enabled);
    let autoscaler = cluster
        .head
        .autoscaler_options
        .version
        .as_ref()
        .filter(|_| cluster.is_autoscaled() && group.is_head());
    json!([
        pod.manifest("", ""),
        group.start_params(),
        fault_tolerance,
        cluster.head.ray_version,
        autoscaler
    ])
}

fn removed(effects: &mut Effects, old: Side, (subject, _): Side, member: Member) {
    let (group, _) = member;
    if !is_running(old, member) {
        return effects
            .add(Effect::AtOnce, format!("group {}, which has no Pods, is removed", group.name));
    }
    let switch = group.key.child("disabled");
    let key = if subject.values.is_dormant(&group.key) && subject.values.is_written(&switch) {
        &switch
    } else {
        &group.name_key
    };
    let text = format!("the Pods of group {} keep running, though the group is gone", group.name);
    effects.warn(
        Effect::Stranded,
        key,
        text,
        &format!("scale it to zero first, or delete the Pods labelled ray.io/group={}", group.name),
    );
}
