//! A real API server accepts what raychart renders, and stores the zeros.

use std::fs;

use crate::kubectl::{fresh, kubectl, namespace, printed};
use crate::support::{Project, blocks, files_below, repository};

fn stored(values: &str, flags: &str, home: &str) -> Vec<serde_json::Value> {
    let objects = Project::with("values.yaml", values)
        .run(&format!("render values.yaml -n {home} {flags}"))
        .success()
        .objects();
    printed(
        &kubectl(&format!("apply --server-side --validate=strict -n {home} -o json"), &objects)
            .success(),
    )
}

#[test]
#[ignore = "needs an API server"]
fn it_stores_the_defaults_and_the_zeros() {
    let home = fresh("zeros");
    kubectl("create", &[namespace(&home)]).success();
    assert_eq!(
        stored("", "--chart ray-cluster", &home)[0]["spec"]["workerGroupSpecs"][0]["replicas"],
        1
    );
    assert_eq!(stored("", "--chart kuberay-operator", &home).len(), 13);

    let zeros = "head: {priority: 0}\nworker: {maxReplicas: 0}\nadditionalWorkerGroups:\n  gpu: {replicas: 0, minReplicas: 0, maxReplicas: 0}\n";
    let spec = &stored(zeros, "--chart ray-cluster", &home)[0]["spec"];
    assert_eq!(spec["headGroupSpec"]["template"]["spec"]["priority"], 0);
    for group in [0, 1].map(|index| &spec["workerGroupSpecs"][index]) {
        assert_eq!([&group["replicas"], &group["minReplicas"], &group["maxReplicas"]], [0, 0, 0]);
    }
    assert_eq!(
        stored("replicas: 0", "--chart kuberay-operator -s templates/deployment.yaml", &home)[0]["spec"]
            ["replicas"],
        0
    );
}

/// A block that starts with a comment is some other file than values.
#[test]
#[ignore = "needs an API server"]
fn it_accepts_every_example_in_the_docs() {
    let mut examples = Vec::new();
    for page in
        files_below(&repository().join("docs")).into_iter().chain([repository().join("README.md")])
    {
        let text = fs::read_to_string(&page).unwrap();
        if page.ends_with("rules.md") {
            let fixes = text
                .split("reports this `values.yaml`")
                .skip(1)
                .map(|rest| blocks(rest, "yaml").remove(1));
            examples.extend(fixes.filter(|values| !values.starts_with("kuberay-operator:")));
        } else {
            examples
                .extend(blocks(&text, "yaml").into_iter().filter(|block| !block.starts_with('#')));
        }
    }
    assert!(examples.len() > 50);
    let render = |values: &String| {
        Project::with("values.yaml", values).run("render values.yaml").success().objects()
    };
    let mut objects: Vec<_> = examples.iter().flat_map(render).collect();
    objects.extend(["operator", "staging", "prod"].iter().flat_map(|id| {
        Project::of_example().run(&format!("render --only {id} -n default")).objects()
    }));
    // Prometheus' CRD is not on the server.
    objects.retain(|object| object["kind"] != "ServiceMonitor");
    kubectl("apply --server-side --validate=strict --dry-run=server", &objects).success();
}
