//! What the operator does when a RayService changes: an edit is in place, is ignored, or starts a
//! second cluster.

use super::Effect;
use super::effect::Effects;
use super::spec_changes::Hashed;
use super::versions::Versions;
use crate::finding::Key;
use crate::finding::wording::{all_of, counted};
use crate::subject::Subject;
use crate::workload::{Cluster, Upgrade, Workload};

const UNTIL_NEXT: &str =
    "it takes effect with the next new cluster; to have it now, edit the live RayCluster too";

pub(super) fn add(
    effects: &mut Effects,
    objects: &Versions,
    old: (&Subject, &Workload),
    new: (&Subject, &Workload),
) {
    let is_off =
        |workload: &Workload| workload.service.as_ref().is_some_and(|service| service.suspend);
    if is_off(old.1) || is_off(new.1) {
        return effects.suspension(old.0, new.0);
    }
    let Some((before, after)) = old.1.cluster.as_ref().zip(new.1.cluster.as_ref()) else { return };
    let mut hashed = Hashed::of(objects, before, after);
    // A queue may suspend the cluster, so a RayService leaves that out of its hash too.
    let suspend = objects.at(&before.site, &after.site).join("suspend");
    hashed.unseen.extend(hashed.seen.extract_if(.., |change| change.is_at(&suspend)));

    match new.0.prediction.upgrade {
        Some(upgrade) if !hashed.seen.is_empty() => {
            second_cluster(effects, &hashed.seen, upgrade, old.0, new.0)
        }
        _ => {
            in_place(effects, objects, &hashed, after, new.0);
            if objects.join("spec.serveConfigV2").differs() {
                effects.add(
                    Effect::AtOnce,
                    "Serve gets the new config in place, on the running cluster".into(),
                );
            }
        }
    }
    for key in objects.join("spec.serveService").changed_keys() {
        let text =
            format!("the change to {key} does not reach the Serve Service until the next cluster");
        effects.warn(
            Effect::Ignored,
            &key,
            text,
            "delete the Service; the operator makes it again",
        );
    }
}

fn second_cluster(
    effects: &mut Effects,
    causes: &[Versions],
    upgrade: Upgrade,
    old: &Subject,
    new: &Subject,
) {
    const NAMED: usize = 3;
    let keys: Vec<_> = causes.iter().flat_map(Versions::changed_keys).collect();
    let others = keys
        .len()
        .checked_sub(NAMED)
        .filter(|&more| more > 0)
        .map(|more| counted(more as u64, "other field"));
    let causes = all_of(keys.iter().take(NAMED).map(Key::to_string).chain(others));
    let pods = |subject: &Subject| subject.prediction.total(|counts| counts.desired).0;
    let how = match upgrade {
        Upgrade::NewCluster => format!(
            "of {}, beside the {} that serve until it is ready",
            counted(pods(new), "Pod"),
            pods(old)
        ),
        Upgrade::Incremental { surge_percent } => {
            format!("at its minReplicas, and capacity shifts to it {surge_percent}% at a time")
        }
    };
    effects.add(
        Effect::SecondCluster,
        format!("the change to {causes} starts a second cluster {how}"),
    );
}

fn in_place(
    effects: &mut Effects,
    objects: &Versions,
    hashed: &Hashed,
    cluster: &Cluster,
    subject: &Subject,
) {
    let mut ignored = |changes: &[Versions], why: &str, advice| {
        for key in changes.iter().flat_map(Versions::changed_keys) {
            let text = format!("the change to {key} does not reach the running cluster: {why}");
            effects.warn(Effect::Ignored, &key, text, advice);
        }
    };
    let groups = objects.at(&cluster.site, &cluster.site).join("workerGroupSpecs");
    let is_appended = hashed.appended > 0 && hashed.seen.is_empty();
    if !hashed.seen.is_empty() {
        let all: Vec<_> =
            hashed.seen.iter().cloned().chain((hashed.appended > 0).then_some(groups)).collect();
        ignored(
            &all,
            "upgrades are switched off",
            "set upgradeStrategy.type to NewCluster, or delete the RayCluster",
        );
    }
    if !is_appended {
        ignored(&hashed.unseen, "a RayService does not pass it on", UNTIL_NEXT);
        ignored(&[objects.join("metadata.labels")], "a RayService does not pass it on", UNTIL_NEXT);
        return;
    }
    for group in subject.prediction.groups.iter().rev().take(hashed.appended).rev() {
        effects.add(
            Effect::AtOnce,
            format!(
                "group {} is added in place, with {}",
                group.name,
                counted(group.counts.desired, "Pod")
            ),
        );
    }
    let text = "that also sets every other group's counts to those that are written here";
    effects.add(Effect::AtOnce, text.into());
}
