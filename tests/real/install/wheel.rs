//! The wheel, on a machine without Rust.

use std::env::consts::ARCH;
use std::fs;

use super::{assert_renders, package, without_rust};
use crate::git::hooks_guard_commits;
use crate::support::{Project, blocks, repository};

#[test]
#[ignore = "needs the packages, Python, pipx and uv"]
fn pip_pipx_and_uv_install_it() {
    for installer in [
        "python3 -m venv . && bin/pip install --no-index",
        "PIPX_HOME=$PWD/pipx PIPX_BIN_DIR=$PWD/bin PIPX_MAN_DIR=$PWD/man pipx install",
        "UV_TOOL_DIR=$PWD/uv UV_TOOL_BIN_DIR=$PWD/bin uv tool install --offline --no-cache",
    ] {
        let (home, wheel) = (Project::new(), package(".whl"));
        home.shell(&format!("{}; {installer} '{}'", without_rust(), wheel.display())).success();
        assert_renders(&home.path("bin/raychart"));
    }
}

#[test]
#[ignore = "needs the packages, Python and readelf"]
fn it_suits_old_and_musl_systems_and_is_position_independent() {
    let (home, wheel) = (Project::new(), package(".whl"));
    for platform in ["manylinux2014", "musllinux_1_1"] {
        let flags = format!("--no-index --only-binary :all: --platform {platform}_{ARCH}");
        home.shell(&format!("pip install {flags} -t {platform} '{}'", wheel.display())).success();
    }
    let elf = home.shell("readelf -hld musllinux_1_1/bin/raychart").success().out;
    assert!(elf.contains("Position-Independent") || ARCH != "x86_64", "{elf}");
    assert!(!elf.contains("INTERP") && !elf.contains("NEEDED"), "{elf}");
}

#[test]
#[ignore = "needs the packages, git and pre-commit"]
fn the_documented_hooks_install_it_and_guard_commits() {
    let page = fs::read_to_string(repository().join("docs/install.md")).unwrap();
    let config = blocks(&page, "yaml").remove(0);
    let config = config.replace("WHEEL", package(".whl").to_str().unwrap());
    hooks_guard_commits(&config, &without_rust());
}
