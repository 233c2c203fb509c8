use crate::ray::runtime_env;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "runtime-env",
    summary: "Ray refuses runtimeEnvYAML, or ignores a part of it",
    reason: "The operator only checks that `runtimeEnvYAML` is a mapping. Ray reads it once the \
        cluster is running: it refuses a number or a boolean among `env_vars`, `pip` beside \
        `conda`, and a URI that is not an archive's, and ignores a misspelt key. A key that is like \
        none that raychart knows is a note, since a plugin or a newer Ray may read it.",
    example: super::example(
        job!(
            "
  entrypoint: python train.py
  runtimeEnvYAML: |
    env_vars:
      DROPOUT: 0.25
"
        ),
        job!(
            r#"
  entrypoint: python train.py
  runtimeEnvYAML: |
    env_vars:
      DROPOUT: "0.25"
"#
        ),
    ),
    check: Check::Job(check),
};

fn check(subject: &Subject, job: &Job, out: &mut Drafts) {
    let Some(text) = super::submission(job).and_then(|_| super::environment(job)) else {
        return;
    };
    let cluster = subject.workload.as_ref().and_then(|workload| workload.own_cluster());
    let complaints =
        runtime_env::complaints(&text.node, cluster.and_then(|cluster| cluster.head.ray_version()));
    text.report(complaints, "Ray", "this job", out);
}
