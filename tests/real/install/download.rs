//! The action's first step and the GitLab recipe's, against a release on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::thread;

use serde_json::Value;

use super::{assert_renders, clone_of_raychart, package, with_quick_builds, without_rust};
use crate::support::{Project, Run, blocks, repository};

const RELEASE: &str = concat!("team/raychart/releases/download/v", env!("CARGO_PKG_VERSION"));

/// Serves a folder's files. Like GitHub, it answers for a release's files with a redirect.
pub struct Server {
    files: Project,
    address: SocketAddr,
}

impl Server {
    fn empty() -> Self {
        let (files, listener) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let (root, address) = (files.path(""), listener.local_addr().unwrap());
        thread::spawn(move || {
            listener.incoming().for_each(|client| answer(client.unwrap(), &root))
        });
        Self { files, address }
    }

    pub fn with_release() -> Self {
        let server = Self::empty();
        fs::create_dir_all(server.files.path(RELEASE)).unwrap();
        for ending in [".tar.gz", "SHA256SUMS"] {
            fs::copy(package(ending), server.file(ending)).unwrap();
        }
        server
    }

    pub fn repository(&self) -> String {
        format!("http://{}/team/raychart", self.address)
    }

    fn file(&self, ending: &str) -> PathBuf {
        self.files.path(RELEASE).join(package(ending).file_name().unwrap())
    }
}

fn answer(mut client: TcpStream, root: &Path) {
    let lines = BufReader::new(&client).lines().map(Result::unwrap);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let path = request[0].split(' ').nth(1).unwrap();
    let (head, body) = match path.strip_prefix("/storage/").map(|name| root.join(name)) {
        None => (format!("302 Found\r\nLocation: /storage{path}"), Vec::new()),
        Some(file) if file.is_file() => ("200 OK".into(), fs::read(file).unwrap()),
        Some(file) if file.is_dir() => ("403 Forbidden".into(), Vec::new()),
        Some(_) => ("404 Not Found".into(), Vec::new()),
    };
    let length = body.len();
    write!(client, "HTTP/1.1 {head}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n")
        .unwrap();
    client.write_all(&body).unwrap();
}

/// A job that has run the action's first step.
struct Job {
    step: Run,
    runner: Project,
}

impl Job {
    fn run(server: &Server, setup: &str) -> Self {
        let action = fs::read_to_string(repository().join("action.yml")).unwrap();
        let action: Value = serde_yaml::from_str(&action).unwrap();
        let script = action["runs"]["steps"][0]["run"].as_str().unwrap();
        let runner = Project::with("path", "");
        let output = runner
            .command("bash")
            .args(["-ec", &format!("{setup}\n{script}")])
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("ACTION_REPOSITORY", server.repository())
            .env("GITHUB_ACTION_PATH", repository())
            .env("GITHUB_PATH", runner.path("path"))
            .env("RUNNER_TEMP", runner.path(""))
            .output();
        Self { step: output.unwrap().into(), runner }
    }

    #[track_caller]
    fn assert_installed(self) {
        self.step.success();
        assert_renders(&Path::new(self.runner.read("path").trim()).join("raychart"));
    }
}

#[track_caller]
fn assert_refused(server: &Server, reason: &str) {
    let Job { step, runner } = Job::run(server, &without_rust());
    assert!(step.code == 1 && step.err.contains(reason), "{step:?}");
    assert_eq!(runner.shell("ls && cat path").out, "path\n");
}

#[test]
#[ignore = "needs the packages, bash and curl"]
fn the_action_downloads_the_release() {
    Job::run(&Server::with_release(), &without_rust()).assert_installed();
}

#[test]
#[ignore = "needs the packages, bash and curl"]
fn the_action_refuses_a_wrong_checksum() {
    let server = Server::with_release();
    let swapped = format!("echo other >raychart && tar czf {:?} raychart", server.file(".tar.gz"));
    Project::new().shell(&swapped).success();
    assert_refused(&server, "was not installed: its checksum is");
}

#[test]
#[ignore = "needs the packages, bash and curl"]
fn a_broken_release_is_no_reason_to_build() {
    let server = Server::with_release();
    fs::remove_file(server.file(".tar.gz")).unwrap();
    assert_refused(&server, "but does not have it");
    fs::create_dir(server.file(".tar.gz")).unwrap();
    assert_refused(&server, "the server answered 403");
}

#[test]
#[ignore = "needs the packages, bash and curl"]
fn a_release_for_other_machines_counts_as_none() {
    let server = Server::with_release();
    fs::write(server.file("SHA256SUMS"), "0123  raychart-other.tar.gz\n").unwrap();
    assert_refused(&server, "needs Rust");
}

#[test]
#[ignore = "builds raychart again"]
fn the_action_builds_where_there_is_no_release() {
    let job = Job::run(&Server::empty(), &with_quick_builds());
    assert!(job.step.err.contains("built from source"), "{:?}", job.step);
    job.assert_installed();
}

#[test]
#[ignore = "needs the packages, git and curl"]
fn the_gitlab_recipe_downloads_the_release() {
    let page = fs::read_to_string(repository().join("docs/review.md")).unwrap();
    let recipe = blocks(&page, "yaml").into_iter().find(|block| block.starts_with("# .gitlab"));
    let recipe: Value = serde_yaml::from_str(&recipe.unwrap()).unwrap();
    let lines = recipe["raychart"]["before_script"].as_array().unwrap().iter();
    let script: String = lines.flat_map(|line| [line.as_str().unwrap(), "\n"]).collect();

    let (server, clone, job) = (Server::with_release(), clone_of_raychart(), Project::new());
    clone.shell("git tag TAG").success();
    let script = script.replace("URL-OF-RAYCHART", &server.repository());
    let script = script.replace("/tmp/", "./").replace("/usr/local/bin", "bin");
    // The server has no Git, so the clone comes from a folder.
    job.write("git", format!("[url {:?}]\ninsteadOf = {}\n", clone.path(""), server.repository()));
    job.shell(&format!("set -e; {}; export GIT_CONFIG_GLOBAL=$PWD/git\n{script}", without_rust()))
        .success();
    assert_renders(&job.path("bin/raychart"));
}
