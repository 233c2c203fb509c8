use crate::project::Standing;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "not-checked",
    summary: "A release was found whose values cannot be worked out",
    reason: "A Terraform, Jinja or Go template, and an ApplicationSet whose generator asks a \
        cluster or a remote, have no values until something else runs. They never fail a check, \
        and are named so that silence is not taken for approval.",
    example: Example::of(
        "worker:\n  groupName: cpu\n%{ if large ~}\n  replicas: 4\n%{ endif ~}\n",
        "worker:\n  groupName: cpu\n  replicas: 4\n",
    )
    .run("check ."),
    check: Check::Release(check),
};

fn check(release: &Release, out: &mut Drafts) {
    if let Standing::Unchecked(reason) = &release.standing {
        out.note(format!("not checked: {}", reason.cause), &reason.help).at_origin(&reason.origin);
    }
}
