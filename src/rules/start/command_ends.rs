use crate::ray::shell::{self, Command};
use crate::ray::start::Start;
use crate::rules::prelude::*;
use crate::workload::{START_VARIABLE, Starter};

pub const RULE: Rule = Rule {
    name: "command-ends",
    summary: "A command that starts Ray itself does not keep the container running",
    reason: "The operator leaves a command alone if it holds `ray start`. Without `--block`, `ray \
        start` returns at once, so the container ends with the command's last step and takes Ray \
        with it.",
    example: Example::of(
        r#"head:
  command: [bash, -c]
  args: [ray start --head && python warm_up.py]
"#,
        r#"head:
  command: [bash, -c]
  args: [ray start --head && python warm_up.py && sleep infinity]
"#,
    ),
    check: Check::Cluster(check),
};

/// Words of a step that is meant to go on for good.
const ENDLESS: [&str; 9] =
    ["wait", "while", "until", "tail", "serve", "jupyter", "uvicorn", "gunicorn", "vllm"];

/// A shorter sleep waits for something, and a longer one holds the container.
const SECONDS_OF_A_HOLD: u64 = 3600;

fn check(_: &Subject, cluster: &Cluster, out: &mut Drafts) {
    for launch in cluster
        .launches()
        .filter(|launch| matches!(launch.starter, Starter::Own | Starter::Variable))
    {
        let script = launch.group().script().unwrap_or_default();
        let commands = shell::commands(&script).unwrap_or_default();
        let starts_ray = |command: &&Command| {
            command.text.contains(START_VARIABLE) || Start::of_words(&command.words()).is_some()
        };
        let mut from_start = commands.iter().skip_while(|command| !starts_ray(command));
        let Some(start) = from_start.next().filter(|_| launch.is_in_sight()) else { continue };
        let blocks = launch.starter == Starter::Variable || launch.start.has("block");
        let (cause, help) = match (blocks, start.end) {
            _ if from_start.any(holds_the_container) => continue,
            (true, Some("&")) => ("it runs ray start in the background", "end it with wait"),
            (true, _) => continue,
            (false, _) => (
                "its ray start has no --block",
                "add --block if nothing follows ray start; otherwise end with sleep infinity",
            ),
        };
        let site = launch.group().command_site();
        out.warning(format!("Ray will stop when {site} has run: {cause}"), help).at(site);
    }
}

fn holds_the_container(command: &Command) -> bool {
    let words = command.words();
    let is_long = |time: &String| {
        time.parse().map_or(true, |seconds: f64| seconds >= SECONDS_OF_A_HOLD as f64)
    };
    let sleeps = words
        .windows(2)
        .any(|pair| matches!(pair, [sleep, time] if sleep.ends_with("sleep") && is_long(time)));
    sleeps
        || words
            .iter()
            .any(|word| ENDLESS.iter().any(|endless| word.rsplit('/').next() == Some(endless)))
}
