//! What happens when the operator's own release changes.

use super::changed_keys::Trees;
use super::effect::Effects;
use super::{Effect, Fields};
use crate::finding::Key;
use crate::finding::wording::{all_of, counted};
use crate::pods::INJECTION_SWITCH;
use crate::rules::Subject;
use crate::values::OperatorValues;

type Side<'a> = (&'a Subject<'a>, &'a OperatorValues);

/// The keys that can end up in the configuration file.
const IN_FILE: [&str; 10] = [
    "batchScheduler",
    "configuration",
    "kubeClient",
    "leaderElectionEnabled",
    "logging",
    "metrics.enabled",
    "reconcileConcurrency",
    "singleNamespaceInstall",
    "useKubernetesProxy",
    "watchNamespace",
];

pub(super) fn add(effects: &mut Effects, (old, before): Side, (new, after): Side, fields: &Fields) {
    let trees = Trees { old: &old.values, new: &new.values };
    let touches = |kind: &str, path: &str| {
        fields
            .changes
            .iter()
            .any(|change| change.object.starts_with(kind) && change.path.starts_with(path))
    };
    if old.values.identity.selector() != new.values.identity.selector() {
        let text =
            "the API server refuses the update: a Deployment's selector cannot change".into();
        return effects.warn(
            Effect::Refused,
            &Key::of("nameOverride"),
            text,
            "keep the name and the release name, or delete the Deployment first",
        );
    }
    if touches("Deployment", "spec.template") {
        effects.add(Effect::AtOnce, "the operator restarts; Ray's Pods keep running".into());
        ray_pods(effects, trees, before, after);
    } else if touches("ConfigMap", "data") {
        for key in IN_FILE.into_iter().filter_map(|key| trees.change_at(Key::of(key))) {
            let text = format!(
                "the change to {key} is only in the ConfigMap, which the running operator does not read again"
            );
            effects.warn(
                Effect::Ignored,
                &key,
                text,
                &format!(
                    "run kubectl rollout restart deployment/{}",
                    new.values.identity.full_name
                ),
            );
        }
    }
    if touches("Deployment", "spec.replicas") {
        effects.add(
            Effect::AtOnce,
            format!(
                "the operator goes from {} to {}",
                before.replicas.unwrap_or(1),
                counted(after.replicas.unwrap_or(1), "Pod")
            ),
        );
    }
    if !old.values.chart.version.same_series(new.values.chart.version) {
        effects.add(
            Effect::Ignored,
            format!(
                "neither helm upgrade nor raychart updates the CRDs: apply those of {} first",
                new.values.chart.version
            ),
        );
    }
    let (watched, watches) =
        (before.watched(old.release.namespace()), after.watched(new.release.namespace()));
    let dropped = all_of(watched.iter().filter(|namespace| !watches.contains(namespace)));
    if !watches.is_empty() && (watched.is_empty() || !dropped.is_empty()) {
        let place = if watched.is_empty() {
            format!("outside {}", all_of(&watches))
        } else {
            format!("in {dropped}")
        };
        let key = Key::of(if after.watch_namespace.is_empty() {
            "singleNamespaceInstall"
        } else {
            "watchNamespace"
        });
        effects.warn(
            Effect::Stranded,
            &key,
            format!("any cluster {place} keeps running without an operator"),
            "delete those clusters first, or keep watching them",
        );
    }
}

/// What the operator puts into Ray's Pods.
fn ray_pods(effects: &mut Effects, trees: Trees, before: &OperatorValues, after: &OperatorValues) {
    let switch = |values: &OperatorValues| {
        values
            .variable(INJECTION_SWITCH)
            .is_some_and(|(_, switch)| switch.text().eq_ignore_ascii_case("false"))
    };
    let injection = (switch(before) != switch(after)).then(|| Key::of("env"));
    let configured = trees
        .changes_below(&Key::of("configuration"))
        .into_iter()
        .filter(|key| after.configuration.enabled && key.name() != "enabled");
    for key in injection.into_iter().chain(configured) {
        effects.warn(
            Effect::NewPodsOnly,
            &key,
            format!("the change to {key} does not reach Ray's running Pods"),
            "delete those Pods when their work can be lost",
        );
    }
}
