use crate::project::is_placeholder;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "namespace-not-watched",
    summary: "The cluster's operator does not watch its namespace",
    reason: "Nothing happens at all: no Pod, no event, no status. It is an error where the operator \
        was named and both namespaces are known. Where the operator was only found in the \
        repository, or a namespace was assumed, it is a warning.",
    example: Example::of("watchNamespace: [search]\n", "watchNamespace: [search, ml]\n")
        .in_file("operator.yaml", "check values.yaml -n ml --operator operator.yaml")
        .beside("values.yaml", "worker:\n  replicas: 2\n"),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, _: &Cluster, out: &mut Drafts) {
    let (release, operator) = (subject.release, &subject.prediction.operator);
    let (Some(named), Some(resolved), Some(values)) =
        (&release.operator, &operator.resolved, operator.values())
    else {
        return;
    };
    let (namespace, key) = (release.namespace(), Key::of("watchNamespace"));
    let watched = values.watched(named.release.namespace());
    // An operator that watches its own namespace may well share the cluster's.
    let is_home_unknown =
        values.watch_namespace.is_empty() && named.release.stated_namespace.is_none();
    let is_unsure = is_home_unknown
        || resolved.is_partly_unknown(&key)
        || watched.iter().chain([&namespace]).any(|name| is_placeholder(name));
    let is_assumed = release.stated_namespace.is_none();
    if watched.is_empty()
        || watched.contains(&namespace)
        || is_unsure
        || (is_assumed && named.is_inferred)
    {
        return;
    }
    let is_hidden = named.release.layers.iter().any(|layer| layer.out_of_reach().is_some());
    let severity = if named.is_inferred || is_assumed || is_hidden {
        Severity::Warning
    } else {
        Severity::Error
    };
    let message = format!(
        "no operator will see the cluster in {namespace}: this one watches only {}",
        all_of(&watched)
    );
    let help = format!(
        "add {namespace} to the operator's watchNamespace, or deploy the cluster to {}",
        one_of(&watched)
    );
    out.add(severity, message, help).at(key).at(Key::of("singleNamespaceInstall")).regardless();
}
