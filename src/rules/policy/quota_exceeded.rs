use crate::kube::Quantity;
use crate::pods::{Demand, Kind};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "quota-exceeded",
    summary: "A release does not fit its namespace's quota",
    reason: "It is an error when the desired Pods or the release's other objects do not fit, and a \
        warning when only the ceiling does not. A default ceiling that no autoscaler can reach is a \
        note. `status.used` may already hold this release's own Pods, so adding it can raise only a \
        warning. Each release is judged alone, even where two share a quota.",
    example: Example::of("worker:\n  replicas: 5\n", "worker:\n  replicas: 3\n  maxReplicas: 3\n")
        .under_policy(
            "kind: ResourceQuota\nmetadata: {name: team}\nspec:\n  hard: {requests.cpu: 4}\n",
        ),
    check: Check::Values(check),
};

fn check(subject: &Subject, out: &mut Drafts) {
    for quota in subject.policy().quotas {
        let demands = Demand::all(quota, &subject.values, &subject.prediction);
        let failing = |fails: fn(&Demand) -> bool| {
            demands.iter().filter(|demand| fails(demand)).collect::<Vec<_>>()
        };
        let (now, at_ceiling) =
            (failing(|d| d.desired > d.hard), failing(|d| d.desired <= d.hard && d.max > d.hard));
        let crowded =
            failing(|d| d.desired <= d.hard && !d.desired.is_zero() && d.desired + d.used > d.hard);
        let list =
            |demands: &[&Demand], amount: fn(&Demand) -> String| {
                all_of(demands.iter().map(|demand| {
                    format!("{} {} of {}", demand.entry, amount(demand), demand.hard)
                }))
            };
        let name = &quota.name;
        if let Some(first) = now.first() {
            let message = format!(
                "quota {name} will refuse part of this release: it needs {}",
                list(&now, |d| shown(d.desired, d))
            );
            blame(
                subject,
                first,
                "replicas",
                out.error(message, "lower the replicas or their resources, or raise the quota"),
            );
            continue;
        }
        if let Some(first) = at_ceiling.first() {
            let needs = list(&at_ceiling, |d| {
                if d.is_unbounded { "without bound, out".into() } else { shown(d.max, d) }
            });
            let is_meant = subject.values.cluster().is_some_and(|cluster| {
                cluster.is_autoscaled()
                    || cluster
                        .workers()
                        .iter()
                        .any(|group| subject.values.is_written(&group.key.child("maxReplicas")))
            });
            let severity = if is_meant { Severity::Warning } else { Severity::Note };
            let message = format!(
                "quota {name} will stop the cluster short of its maxReplicas, which need {needs}"
            );
            blame(
                subject,
                first,
                "maxReplicas",
                out.add(severity, message, "lower maxReplicas, or raise the quota"),
            );
        }
        if let Some(first) = crowded.first() {
            let needs = list(&crowded, |d| {
                format!("{} beside {} in use, out", d.desired.rounded(), d.used.rounded())
            });
            let message = format!("quota {name} may have no room: this release needs {needs}");
            let draft = out.warning(message, "free some of the quota, or raise it");
            blame(
                subject,
                first,
                "replicas",
                draft.because("what is in use may already include this release"),
            );
        }
    }
}

/// Rounded, unless that would hide that it is over.
fn shown(amount: Quantity, demand: &Demand) -> String {
    let rounded = amount.rounded();
    if rounded.parse().is_ok_and(|rounded: Quantity| rounded > demand.hard) {
        rounded
    } else {
        amount.to_string()
    }
}

/// Points at the count, or else the resources, of the group that takes the most.
fn blame(subject: &Subject, demand: &Demand, count: &str, draft: &mut crate::rules::draft::Draft) {
    let groups = &subject.prediction.groups;
    let share = |group: &PodGroup| {
        let pods = if count == "replicas" {
            group.counts.desired
        } else {
            group.counts.max.saturating_sub(group.counts.desired)
        };
        crate::kube::quota::charge(&demand.entry, &group.size).map(|each| each.times(pods))
    };
    let mut ranked: Vec<_> = groups.iter().filter(|group| share(group).is_some()).collect();
    ranked.sort_by_cached_key(|group| std::cmp::Reverse(share(group)));
    for group in ranked.iter().take(1).chain(&ranked) {
        let fields: &[&str] = if group.kind == Kind::Head {
            &["resources"]
        } else {
            &[count, "minReplicas", "resources"]
        };
        for key in fields.iter().map(|field| group.key.child(field)) {
            draft.at(&key).given(key);
        }
    }
}
