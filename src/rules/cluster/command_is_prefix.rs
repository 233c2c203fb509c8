use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "command-is-prefix",
    summary: "A group's command does not do what it would in a plain Pod",
    reason: "The operator joins `command` and `args` with spaces and runs them before its own `ray \
        start`, so `sh -c` gets only the next word, and a command that never ends keeps Ray from \
        starting. It leaves the command alone if that holds `ray start`, or under the annotation \
        `ray.io/overwrite-container-cmd`; `rayStartParams` then apply only through \
        `$KUBERAY_GEN_RAY_START_CMD`.",
    example: Example::of(
        "head:\n  command: [sh, -c, pip install tqdm]\n",
        "head:\n  command: [pip install tqdm]\n",
    ),
    check: Check::Cluster(check),
};

const OVERWRITE: &str = "ray.io/overwrite-container-cmd";

fn check(_: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for group in cluster.groups() {
        let Some(ray) = group.ray() else { continue };
        let words = [&ray.command[..], &ray.args].concat();
        let line = words.join(" ");
        let is_on = |annotations: &crate::kube::TextMap| {
            annotations.get(OVERWRITE).is_some_and(|value| value.eq_ignore_ascii_case("true"))
        };
        let is_kept = line.contains("ray start")
            || is_on(&cluster.annotations)
            || is_on(&group.template.pod.annotations);
        let overwrite = format!(
            "set the annotation {OVERWRITE} to \"true\" and run $KUBERAY_GEN_RAY_START_CMD yourself"
        );
        let (message, help) = if line.is_empty() {
            continue;
        } else if is_kept {
            let has_params = !group.ray_start_params.is_empty()
                && group.site.child("rayStartParams").is_written();
            if !has_params || line.contains("KUBERAY_GEN_RAY_START_CMD") {
                continue;
            }
            (
                "replaces the operator's, so rayStartParams are not applied",
                "run $KUBERAY_GEN_RAY_START_CMD in it, or move the parameters into it".into(),
            )
        } else if loses_script(&words) {
            (
                "is joined with spaces before ray start, so the shell's -c does not get its script",
                format!("write the script alone, without a shell, or {overwrite}"),
            )
        } else if ["sleep infinity", "tail -f /dev/null"]
            .iter()
            .any(|endless| line.ends_with(endless))
        {
            ("runs before ray start and never ends", format!("remove it, or {overwrite}"))
        } else {
            continue;
        };
        let site = group.ray_site().child(if ray.command.is_empty() { "args" } else { "command" });
        out.warning(format!("{site} {message}"), help).at(site);
    }
}

fn loses_script(words: &[String]) -> bool {
    let [shell, flag, rest @ ..] = words else { return false };
    let script = rest.iter().find(|word| *word != "--");
    let is_lost = |script: &String| {
        script.trim().contains(char::is_whitespace) && !script.starts_with(['"', '\''])
    };
    shell.ends_with("sh")
        && flag.starts_with('-')
        && flag.contains('c')
        && script.is_none_or(is_lost)
}
