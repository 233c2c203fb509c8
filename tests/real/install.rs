//! An installed binary needs nothing from the checkout.

use crate::git::clone_of_raychart;
use crate::support::{Project, repository};

fn installs_by(script: &str) {
    let (source, home) =
        (clone_of_raychart(), Project::with("elsewhere/values.yaml", "worker: {maxReplicas: 0}\n"));
    let (target, root) = (repository().join("target/install"), home.path(""));
    source
        .shell(&format!(
            "export CARGO_TARGET_DIR='{}' CARGO_INSTALL_ROOT='{}'; {script}",
            target.display(),
            root.display()
        ))
        .success();
    drop(source);
    let cluster =
        home.shell("cd elsewhere && ../bin/raychart render values.yaml").success().objects();
    assert_eq!(cluster[0]["spec"]["workerGroupSpecs"][0]["maxReplicas"], 0);
}

#[test]
#[ignore = "builds raychart again"]
fn from_the_packaged_crate() {
    installs_by(
        "cargo package --no-verify --locked && mkdir unpacked && tar xf $CARGO_TARGET_DIR/package/raychart-*.crate -C unpacked \
         && cargo install --debug --locked --path unpacked/raychart-*",
    );
}

#[test]
#[ignore = "builds raychart again"]
fn from_git() {
    installs_by("cargo install --debug --locked --git \"file://$PWD\" raychart");
}
