//! The GitHub action's own steps, with a stand-in for `gh` that keeps comments in a file.

use std::fs;

use serde_json::Value;

use crate::support::{Project, Run, repository};

const GH: &str = r#"#!/bin/sh
[ "$GH_TOKEN" = allowed ] || exit 1
case "$*" in
  *--paginate*) [ ! -f "$STATE/comment" ] || echo 7 ;;
  *) echo "$3 $4" >>"$STATE/calls"; cp "${6#body=@}" "$STATE/comment" ;;
esac
"#;

fn run_action(team: &Project, state: &Project, token: &str) -> Run {
    let action: Value =
        serde_yaml::from_str(&fs::read_to_string(repository().join("action.yml")).unwrap())
            .unwrap();
    let steps = action["runs"]["steps"].as_array().unwrap();
    let variables = [
        ("BASE", "HEAD~"),
        ("STRICT", "false"),
        ("COMMENT", "true"),
        ("GH_TOKEN", token),
        ("PULL_REQUEST", "12"),
    ];
    assert!(steps[1]["env"].as_object().unwrap().keys().eq(variables.map(|(name, _)| name)));
    let script: Vec<_> = steps.iter().map(|step| step["run"].as_str().unwrap()).collect();
    let mut command = team.command("bash");
    command
        .args(["-ec", &format!("PATH=$STATE:$PATH\n{}", script.join("\n"))])
        .envs(variables)
        .env("STATE", state.path(""));
    command
        .env("GITHUB_ACTION_PATH", repository())
        .env("GITHUB_REPOSITORY", "team/ray")
        .env("GITHUB_STEP_SUMMARY", state.path("summary"));
    command.output().unwrap().into()
}

#[test]
#[ignore = "needs git and bash"]
fn it_annotates_summarizes_and_keeps_one_comment() {
    let (team, state) = (Project::of_example(), Project::with("gh", GH));
    state.shell("chmod +x gh").success();
    team.commit_all();
    team.write("prod.yaml", "image: {tag: 2.53.0}\nworker:\n  replica: 3\n");
    team.commit_all();

    let run = run_action(&team, &state, "read-only").success();
    assert!(
        run.out.contains("::warning file=prod.yaml,line=3,col=3,title=unknown-key::")
            && run
                .out
                .contains("::warning file=prod.yaml,line=1,col=14,title=change-not-applied::")
            && run.out.contains("may not comment"),
        "{run:?}"
    );
    assert!(state.read("summary").contains("**new Pods only**"));

    run_action(&team, &state, "allowed").success();
    team.write("prod.yaml", "worker:\n  replicas: many\n");
    assert_eq!(run_action(&team, &state, "allowed").code, 1);
    assert_eq!(
        state.read("calls"),
        "POST repos/team/ray/issues/12/comments\nPATCH repos/team/ray/issues/comments/7\n"
    );
    assert!(
        state.read("comment").starts_with("<!-- raychart review -->")
            && state.read("comment").contains("invalid-value")
    );
}
