use crate::finding::Origin;
use crate::project::PolicyFile;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "policy-not-applied",
    summary: "A policy file holds nothing for the release's namespace",
    reason: "An object that names another namespace does not apply, and neither does any kind but \
        ResourceQuota, LimitRange and Namespace. A check that passed would then prove nothing.",
    example: Example::of(
        "kind: ResourceQuota\nmetadata: {name: team, namespace: search}\nspec:\n  hard: {pods: 10}\n",
        "kind: ResourceQuota\nmetadata: {name: team, namespace: ml}\nspec:\n  hard: {pods: 10}\n",
    )
    .in_file("policy.yaml", "check values.yaml -n ml --policy policy.yaml")
    .beside("values.yaml", "worker:\n  replicas: 2\n"),
    check: Check::Release(check),
};

fn check(release: &Release, out: &mut Drafts) {
    let namespace = release.namespace();
    // Where the namespace is only assumed, an object for another is likely the one that was meant.
    let is_missed = |file: &PolicyFile| {
        release.stated_namespace.is_none()
            && file.namespaces().iter().any(|&other| other != namespace)
    };
    for file in
        release.policies.iter().filter(|file| !file.applies_in(namespace) || is_missed(file))
    {
        let (cause, help) = match &file.namespaces()[..] {
            [] => (
                "it holds no ResourceQuota, LimitRange or Namespace with an enforce label".into(),
                "name a file of such objects, each with its kind".into(),
            ),
            others => (
                format!(
                    "its objects are for {}, and the release is in {namespace}",
                    all_of(others)
                ),
                format!("pass -n {}, or name the policy of {namespace}", one_of(others)),
            ),
        };
        out.warning(format!("{} is not applied: {cause}", file.source.name), help)
            .at_origin(&Origin::Written(file.source.span(0..0)));
    }
}
