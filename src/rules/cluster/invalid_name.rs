use crate::kube::names::{DNS_1035_LABEL, DNS_LABEL, LABEL_VALUE, SUBDOMAIN};
use crate::project::{Stated, is_placeholder};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "invalid-name",
    summary: "The name of a release, its namespace or its main object is refused",
    reason: "The chart cuts a name at 63 characters, and from 1.4.0 the operator refuses a \
        RayCluster whose name is longer than 53 or could not be a Service's. The API server accepts \
        it, and no Pod appears. The default name is the release's with `-kuberay` after it.",
    example: Example::of(
        "fullnameOverride: recommendation-ranking-offline-evaluation-europe-west-blue\n",
        "fullnameOverride: ranking-evaluation-blue\n",
    ),
    check: Check::Values(check),
};

const LONGEST: usize = 53;
const CHECKED_SINCE: Version = Version(1, 4, 0);

fn check(subject: &Subject, out: &mut Drafts) {
    let (release, identity) = (subject.release, &subject.values.identity);
    let known =
        |stated: &Option<Stated>| stated.clone().filter(|stated| !is_placeholder(&stated.text));
    if let Some(namespace) =
        known(&release.stated_namespace).filter(|namespace| !DNS_LABEL.accepts(&namespace.text))
    {
        out.error(
            format!("\"{}\" is not a namespace's name", namespace.text),
            format!("use {}", DNS_LABEL.rule),
        )
        .at_origin(&namespace.origin);
    }
    if let Some(name) = known(&release.stated_name)
        .filter(|name| !SUBDOMAIN.accepts(&name.text) || name.text.len() > LONGEST)
    {
        out.error(
            format!("\"{}\" is not a release name", name.text),
            format!("use up to {LONGEST} {}", SUBDOMAIN.rule),
        )
        .at_origin(&name.origin);
        return;
    }
    let (name, is_cluster) = (&identity.full_name, subject.values.cluster().is_some());
    let (severity, cause, help) = if is_placeholder(release.name()) || is_placeholder(name) {
        return;
    } else if !DNS_1035_LABEL.accepts(name) {
        // Old operators mend a leading digit, and newer clusters allow it in a Service's name.
        let is_mendable = DNS_LABEL.accepts(name);
        let severity = match (is_mendable, is_cluster) {
            (false, _) => Severity::Error,
            (true, true) => subject.refused_from(CHECKED_SINCE),
            (true, false) => Severity::Warning,
        };
        (severity, "cannot name a Service".to_owned(), format!("use {}", DNS_1035_LABEL.rule))
    } else if is_cluster && name.len() > LONGEST {
        let cause =
            format!("has {} characters, and the operator takes at most {LONGEST}", name.len());
        (
            subject.refused_from(CHECKED_SINCE),
            cause,
            "shorten the release name, or set a shorter fullnameOverride".into(),
        )
    } else if identity.labels.contains_key("app.kubernetes.io/name")
        && !LABEL_VALUE.accepts(&identity.name)
    {
        out.error(
            format!("\"{}\" is not a label's value", identity.name),
            format!("use {}", LABEL_VALUE.rule),
        )
        .at(Key::of("nameOverride"));
        return;
    } else {
        return;
    };
    let [full, part] = ["fullnameOverride", "nameOverride"].map(Key::of);
    let draft = out.add(severity, format!("the name {name} {cause}"), help);
    match &release.stated_name {
        _ if subject.values.tree.at(&full).is_some_and(|node| !node.is_empty()) => draft.at(full),
        Some(stated) if !subject.values.is_written(&part) => {
            draft.at_origin(&stated.origin).given(full)
        }
        _ => draft.at(part).given(full),
    };
}
