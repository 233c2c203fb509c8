//! A binary that Cargo installs needs nothing from the checkout.

use super::{assert_renders, clone_of_raychart, with_quick_builds};
use crate::support::Project;

fn installs_by(script: &str) {
    let (source, home) = (clone_of_raychart(), Project::new());
    let root = format!("export CARGO_INSTALL_ROOT='{}'", home.path("").display());
    source.shell(&format!("{}; {root}; {script}", with_quick_builds())).success();
    drop(source);
    assert_renders(&home.path("bin/raychart"));
}

#[test]
#[ignore = "builds raychart again"]
fn from_the_packaged_crate() {
    installs_by(
        "cargo package --no-verify --locked && mkdir unpacked && tar xf $CARGO_TARGET_DIR/package/raychart-*.crate -C unpacked \
         && cargo install --locked --path unpacked/raychart-*",
    );
}

#[test]
#[ignore = "builds raychart again"]
fn from_git() {
    installs_by("cargo install --locked --git \"file://$PWD\" raychart");
}
