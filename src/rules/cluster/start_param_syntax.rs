use crate::rules::prelude::*;
use crate::yaml::emit;

pub const RULE: Rule = Rule {
    name: "start-param-syntax",
    summary: "A start parameter does not reach ray start as written",
    reason: "The operator puts `--name=value` into a shell command without quoting it. JSON and \
        anything with a space need quotes of their own, a name needs no dashes before it, and `ray \
        start` exits on one with underscores. From 1.5.0 the operator refuses `labels` outright.",
    example: Example::of(
        "worker:\n  rayStartParams:\n    resources: '{\"licence\": 2}'\n",
        "worker:\n  rayStartParams:\n    resources: '\"{\\\"licence\\\": 2}\"'\n",
    ),
    check: Check::Cluster(check),
};

const LABELS_REFUSED_SINCE: Version = Version(1, 5, 0);

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for group in cluster.groups() {
        for (name, value) in &group.ray_start_params {
            let Some((site, _)) = group.start_param(name) else { continue };
            let flag = name.trim_start_matches('-').replace('_', "-");
            if name == "labels" {
                let message = "the operator will refuse this cluster: labels is not allowed in rayStartParams";
                let severity = subject.refused_from(LABELS_REFUSED_SINCE);
                if subject.operator.version >= LABELS_REFUSED_SINCE {
                    out.add(
                        severity,
                        message,
                        "remove it, or pass a file of labels with labels-file",
                    )
                    .at_name(site);
                }
            } else if flag != *name {
                out.warning(
                    format!("ray start will exit: it has no flag --{name}"),
                    format!("write {flag}"),
                )
                .at_name(site);
            } else if is_split_by_shell(value) {
                let help = format!("write '{}'", emit::quoted(value).replace('\'', "''"));
                out.warning(
                    format!("the shell will take {site} apart, and ray start will exit"),
                    help,
                )
                .at(site);
            }
        }
    }
}

fn is_split_by_shell(value: &str) -> bool {
    let is_quoted_or_expanded = value.starts_with(['"', '\'', '`']) || value.contains(['\\', '$']);
    !is_quoted_or_expanded && value.trim().contains([' ', '"'])
}
