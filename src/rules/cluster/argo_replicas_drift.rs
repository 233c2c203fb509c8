use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "argo-replicas-drift",
    summary: "Argo CD will undo what the autoscaler does",
    reason: "The autoscaler works by editing `replicas` in the RayCluster. Unless the Application \
        ignores that field, it is out of sync after every scaling, and a sync deletes busy workers. \
        Groups that leave `replicas` unset do not drift.",
    example: Example::of(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: ml}\nspec:\n  source:\n    chart: ray-cluster\n    targetRevision: 1.7.0\n    helm:\n      valuesObject: {head: {enableInTreeAutoscaling: true}}\n",
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: ml}\nspec:\n  source:\n    chart: ray-cluster\n    targetRevision: 1.7.0\n    helm:\n      valuesObject: {head: {enableInTreeAutoscaling: true}}\n  ignoreDifferences:\n    - group: ray.io\n      kind: RayCluster\n      jqPathExpressions: [\".spec.workerGroupSpecs[].replicas\"]\n",
    )
    .in_file("app.yaml", "check app.yaml"),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let is_ours = |name: &String| name == "*" || *name == cluster.name;
    let compares = subject
        .release
        .argo_sync
        .as_ref()
        .is_some_and(|sync| !sync.replicas_ignored_in.iter().any(is_ours));
    if compares
        && cluster.is_autoscaled()
        && cluster.scales().any(|(_, scale)| scale.replicas.is_some())
    {
        let help = "add to the Application's spec: ignoreDifferences: [{group: ray.io, kind: RayCluster, \
            jqPathExpressions: [\".spec.workerGroupSpecs[].replicas\"]}]";
        out.warning("Argo CD will reset the replicas that the autoscaler sets", help)
            .at(cluster.site.child("enableInTreeAutoscaling"))
            .because("the sync option RespectIgnoreDifferences=true keeps a sync from resetting them too");
    }
}
