//! The rendered script of `wait-for-head`, against a loopback port that opens late.

use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::Project;

/// `image` is the whole of PATH: each name with the program that it runs.
fn waits_in(image: &[(&str, &str)]) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let project = Project::with(
        "values.yaml",
        format!(
            "head: {{rayStartParams: {{port: {port}}}}}\nworker: {{initContainerImage: any:1}}\n"
        ),
    );
    for (name, program) in image {
        symlink(
            project.shell(&format!("command -v {program}")).success().out.trim(),
            project.path(name),
        )
        .unwrap();
    }
    let cluster = project.run("render values.yaml").success().objects();
    let words = cluster[0]["spec"]["workerGroupSpecs"][0]["template"]["spec"]["initContainers"][0]
        ["command"]
        .as_array()
        .unwrap();
    let words: Vec<_> = words.iter().map(|word| word.as_str().unwrap()).collect();
    let mut command = Command::new(project.path(words[0]));
    command
        .args(&words[1..])
        .env_clear()
        .env("PATH", project.path(""))
        .env("FQ_RAY_IP", "127.0.0.1");
    let mut container = command.stdin(Stdio::null()).spawn().unwrap();

    std::thread::sleep(Duration::from_millis(2500));
    let early = container.try_wait().unwrap();
    let _head = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let ended = (0..300).find_map(|_| {
        std::thread::sleep(Duration::from_millis(100));
        container.try_wait().unwrap()
    });
    container.kill().unwrap();
    container.wait().unwrap();
    assert!(early.is_none(), "it ended before the port opened");
    assert!(ended.is_some_and(|status| status.success()));
}

#[test]
#[ignore = "needs busybox"]
fn under_busybox() {
    waits_in(&["sh", "nc", "sleep", "true"].map(|applet| (applet, "busybox")));
}

#[test]
#[ignore = "needs bash"]
fn under_bash_without_nc() {
    waits_in(&[("sh", "bash"), ("bash", "bash"), ("sleep", "sleep")]);
}
