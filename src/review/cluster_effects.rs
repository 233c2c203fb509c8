//! What the operator does when a RayCluster changes. It never edits a Pod.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::Effect;
use super::effect::Effects;
use super::spec_changes::{self, Hashed};
use super::versions::Versions;
use crate::catalog::Version;
use crate::finding::Key;
use crate::finding::wording::{all_of, counted};
use crate::pods::{PodGroup, Role};
use crate::subject::Subject;
use crate::workload::{Cluster, Group};

type OfCluster<'a> = (&'a Subject<'a>, &'a Cluster);
type Member<'a> = (&'a Group, &'a PodGroup);

/// The fields of a group that the operator turns into something in its Pods, besides the template.
const IN_PODS: [&str; 3] = ["rayStartParams", "resources", "labels"];
/// The same, of the cluster.
const IN_ALL_PODS: [&str; 5] =
    ["rayVersion", "gcsFaultToleranceOptions", "authOptions", "tlsOptions", "historyServerOptions"];
/// The autoscaler reads these from the RayCluster as it runs.
const READ_LIVE: [&str; 2] = ["idleTimeoutSeconds", "upscalingMode"];
const RECREATE_SINCE: Version = Version(1, 6, 0);

pub(super) fn add(effects: &mut Effects, objects: &Versions, old: OfCluster, new: OfCluster) {
    service(effects, objects, old, new);
    if old.1.suspend || new.1.suspend {
        return effects.suspension(old.0, new.0);
    }
    if new.1.recreates_pods() && new.0.operator.version >= RECREATE_SINCE {
        let hashed = Hashed::of(objects, old.1, new.1);
        if !hashed.seen.is_empty() || hashed.appended > 0 {
            let text = "upgradeStrategy is Recreate, so the operator deletes the head and every worker at once";
            return effects.add(Effect::Recreated, text.into());
        }
        if !old.1.recreates_pods() {
            let text =
                "only if an earlier change is still pending, which Recreate then applies at once";
            effects.add(Effect::Recreated, text.into());
        }
    }
    groups(effects, objects, old, new);
}

fn groups(effects: &mut Effects, objects: &Versions, old: OfCluster, new: OfCluster) {
    // Groups that share a name, which `group-name` reports, are paired in their order.
    let mut earlier: HashMap<&str, VecDeque<Member>> = HashMap::new();
    for member in members(old) {
        earlier.entry(&member.0.name).or_default().push_back(member);
    }
    let mut stale: BTreeMap<Key, Vec<String>> = BTreeMap::new();
    let spec = objects.at(&old.1.site, &new.1.site);
    for after @ (group, pods) in members(new) {
        let Some(before) = earlier.get_mut(&*group.name).and_then(VecDeque::pop_front) else {
            let text = format!(
                "group {} is added, with {}",
                group.name,
                counted(pods.counts.desired, "Pod")
            );
            effects.add(Effect::AtOnce, text);
            continue;
        };
        scale(effects, new, before, after);
        if is_running(old, before) {
            for key in pod_changes(&spec, &objects.at(&before.0.site, &group.site), before, after) {
                let name = if group.is_head() {
                    "the head".into()
                } else {
                    format!("group {}", group.name)
                };
                stale.entry(key).or_default().push(name);
            }
        }
    }
    for (key, groups) in stale {
        let what = if key.is_root() {
            "a change from outside the values".into()
        } else if is_new_default([old.0, new.0], &key) {
            format!("the chart's new default for {key}")
        } else {
            format!("the change to {key}")
        };
        let text = format!("{what} does not reach the running Pods of {}", all_of(groups));
        let advice = "delete those Pods when their work can be lost; the operator replaces them";
        effects.warn(Effect::NewPodsOnly, &key, text, advice);
    }
    let kept: HashSet<&str> = new.1.groups().map(|group| &*group.name).collect();
    for member in members(old).filter(|member| !kept.contains(&*member.0.name)) {
        removed(effects, old, new, member);
    }
}

fn is_new_default(sides: [&Subject; 2], key: &Key) -> bool {
    let [old, new] = sides.map(|side| Some(side.chart()?.values.chart.version));
    old.zip(new).is_some_and(|(old, new)| old != new)
        && !sides.iter().any(|side| side.document.is_written(key))
}

fn members<'a>((subject, cluster): OfCluster<'a>) -> impl Iterator<Item = Member<'a>> {
    cluster.groups().zip(&subject.prediction.groups)
}

fn is_running((_, cluster): OfCluster, (_, pods): Member) -> bool {
    pods.counts.desired > 0 || (cluster.is_autoscaled() && pods.counts.max > 0)
}

fn service(effects: &mut Effects, objects: &Versions, old: OfCluster, new: OfCluster) {
    let (before, after) = (&old.0.prediction.head_service, &new.0.prediction.head_service);
    let Some((before, after)) = before.as_ref().zip(after.as_ref()) else { return };
    let spec = objects.at(&old.1.site, &new.1.site);
    let has_same_ports =
        before.ports.iter().map(|(port, _)| port).eq(after.ports.iter().map(|(port, _)| port));
    let candidates = [
        (spec.join("headGroupSpec.serviceType"), before.r#type != after.r#type),
        (spec.join("headGroupSpec.headService"), true),
        (spec.join("headServiceAnnotations"), true),
        (
            spec.join("headGroupSpec.template.spec.containers").item(0).join("ports"),
            !has_same_ports,
        ),
    ];
    for key in
        candidates.iter().filter(|(_, matters)| *matters).flat_map(|(part, _)| part.changed_keys())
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

fn scale(
    effects: &mut Effects,
    (subject, cluster): OfCluster,
    before: Member,
    (group, pods): Member,
) {
    let Some((was, is)) = before.0.scale.zip(group.scale) else { return };
    let (name, old, new) = (&group.name, before.1.counts, pods.counts);
    let key = |field| group.site.child(field).nearest_key();
    let leaves_removal =
        cluster.is_autoscaled() && !subject.operator.has_switched_on("ENABLE_RANDOM_POD_DELETE");
    let resized =
        || format!("group {name} goes from {} to {}", old.desired, counted(new.desired, "Pod"));
    if was.hosts() == 1 && is.hosts() > 1 && old.desired > 0 {
        let text = format!(
            "group {name} gets a full new set of Pods, beside the {} that it has",
            counted(old.desired, "Pod")
        );
        effects.warn(
            Effect::Stranded,
            &key("numOfHosts"),
            text,
            "delete the old Pods, or scale the group to zero first",
        );
    } else if leaves_removal && (is.clamped() < was.clamped() || is.max() < was.max()) {
        let field = if is.max() < was.max() {
            "maxReplicas"
        } else if is.replicas.unwrap_or(0) == was.replicas.unwrap_or(0) {
            "minReplicas"
        } else {
            "replicas"
        };
        let text = format!(
            "the lower {field} of group {name} removes no running Pod: with an autoscaler, the operator only adds"
        );
        effects.warn(
            Effect::Ignored,
            &key(field),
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
/// document: the operator's, a LimitRange's or the chart's.
fn pod_changes(spec: &Versions, group: &Versions, before: Member, after: Member) -> Vec<Key> {
    let mut indirect: Vec<_> = IN_PODS
        .iter()
        .map(|field| group.join(field))
        .chain(IN_ALL_PODS.map(|field| spec.join(field)))
        .collect();
    if after.1.containers().any(|(_, from)| from.role == Role::Autoscaler) {
        indirect.push(spec.join("autoscalerOptions.version"));
    }
    let mut changes: Vec<_> = indirect.into_iter().filter(Versions::differs).collect();
    let is_rebuilt = contents(before.1) != contents(after.1);
    if is_rebuilt {
        changes.extend(spec_changes::in_template(group));
        if after.0.is_head() {
            changes.push(spec.join("enableInTreeAutoscaling"));
            let options = spec.join("autoscalerOptions").changed_fields();
            changes
                .extend(options.into_iter().filter(|option| !READ_LIVE.contains(&option.name())));
        }
    }
    let mut keys: Vec<_> = changes.iter().flat_map(Versions::changed_keys).collect();
    keys.sort();
    keys.dedup();
    if keys.is_empty() && is_rebuilt { vec![Key::default()] } else { keys }
}

/// A group's Pod, but for the chart's version.
fn contents(pods: &PodGroup) -> Value {
    let mut pod = pods.pod.clone();
    pod.labels.remove("helm.sh/chart");
    for port in pod.containers.iter_mut().flat_map(|container| &mut container.ports) {
        port.protocol.get_or_insert_with(|| "TCP".into());
    }
    pod.manifest("", "")
}

fn removed(effects: &mut Effects, old: OfCluster, (subject, cluster): OfCluster, member: Member) {
    let (group, _) = member;
    if !is_running(old, member) {
        return effects
            .add(Effect::AtOnce, format!("group {}, which has no Pods, is removed", group.name));
    }
    let (home, document) = (group.site.nearest_key(), &subject.document);
    let switch = home.child("disabled");
    let key = if document.is_dormant(&home) && document.is_written(&switch) {
        switch
    } else {
        // In a manifest, the group's old place now holds another.
        cluster
            .site
            .child("workerGroupSpecs")
            .key()
            .unwrap_or_else(|| group.site.child("groupName").nearest_key())
    };
    let text = format!("the Pods of group {} keep running, though the group is gone", group.name);
    let advice =
        format!("scale it to zero first, or delete the Pods labelled ray.io/group={}", group.name);
    effects.warn(Effect::Stranded, &key, text, &advice);
}
