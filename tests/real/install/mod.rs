//! Every way to get raychart. The wheel and the archive are those that `packaging/build.sh` built.

mod download;
mod plugin;
mod source;
mod wheel;

use std::env;
use std::path::{Path, PathBuf};

use crate::support::{Project, files_below, repository};

/// The file of `target/packages` whose name ends so.
fn package(ending: &str) -> PathBuf {
    let folder = repository().join("target/packages");
    assert!(folder.is_dir(), "run packaging/build.sh first");
    files_below(&folder).into_iter().find(|path| path.to_str().unwrap().ends_with(ending)).unwrap()
}

/// A commit of this work tree, as the repository that pre-commit, Cargo and Helm would clone.
pub fn clone_of_raychart() -> Project {
    let (clone, from) = (Project::new(), repository().display());
    let files = "Cargo.* build.rs README.md LICENSE .pre-commit-hooks.yaml plugin.yaml \
                 benches charts packaging schemas src";
    clone.shell(&format!("(cd '{from}' && tar cf - {files}) | tar xf -")).success();
    clone.commit_all();
    clone
}

/// A shell command that takes Rust and any raychart off PATH.
pub fn without_rust() -> String {
    let path = env::var_os("PATH").unwrap();
    let kept = env::split_paths(&path)
        .filter(|folder| !["cargo", "rustc", "raychart"].iter().any(|it| folder.join(it).exists()));
    format!("export PATH='{}'", env::join_paths(kept).unwrap().display())
}

/// A shell command after which Cargo builds unoptimized, in the one folder of all tests that build
/// raychart again. Its dependencies then compile once.
pub fn with_quick_builds() -> String {
    let target = repository().join("target/install");
    format!("export CARGO_TARGET_DIR='{}' CARGO_PROFILE_RELEASE_OPT_LEVEL=0", target.display())
}

/// Runs an installed program, far from any checkout.
#[track_caller]
fn assert_renders(program: &Path) {
    let elsewhere = Project::with("values.yaml", "worker: {maxReplicas: 0}\n");
    let script = format!("{}; '{}' render values.yaml", without_rust(), program.display());
    let cluster = elsewhere.shell(&script).success().objects();
    assert_eq!(cluster[0]["spec"]["workerGroupSpecs"][0]["maxReplicas"], 0);
}
