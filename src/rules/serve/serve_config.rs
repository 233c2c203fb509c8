use crate::ray::serve::Config;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "serve-config",
    summary: "Serve refuses serveConfigV2, or ignores a part of it",
    reason: "Only Ray reads what is in `serveConfigV2`, once the cluster is running. It drops a key \
        that is misspelt, in camel case or at the wrong depth without a word. It refuses a wrong \
        type, a repeated name or route, and a `working_dir` that is not a URI. A key that is like \
        none that raychart knows is a note, since a newer Ray may read it.",
    example: super::example(
        service!(
            "
    applications:
      - import_path: rank:app
        deployments:
          - name: Ranker
            numReplicas: 2
"
        ),
        service!(
            "
    applications:
      - import_path: rank:app
        deployments:
          - name: Ranker
            num_replicas: 2
"
        ),
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    if let Some(text) = super::config(subject) {
        text.report(
            Config(&text.node).faults(cluster.head.ray_version()),
            "Serve",
            "this config",
            out,
        );
    }
}
