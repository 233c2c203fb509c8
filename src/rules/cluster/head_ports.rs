use crate::pods::DEFAULT_PORTS;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "head-ports",
    summary: "The head's ports replace ones that its Service needs",
    reason: "Listing any port in `head.ports` removes all the Service's default ports but `metrics`. \
        Losing the GCS or the dashboard is a warning; losing only the client or Serve is a note.",
    example: Example::of(
        "head:\n  ports:\n    - {name: grpc, containerPort: 9000}\n",
        "head:\n  headService:\n    spec:\n      ports: [{name: grpc, port: 9000}]\n",
    ),
    check: Check::Cluster(check),
};

fn check(subject: &Subject, cluster: &Cluster, out: &mut Drafts) {
    let head = cluster.head_group();
    let Some(service) =
        subject.prediction.head_service.as_ref().filter(|_| !head.pod.ports.is_empty())
    else {
        return;
    };
    let is_moved = |parameter: Option<&str>, usual: u32| {
        parameter
            .and_then(|name| head.start_param(name))
            .is_some_and(|(_, port)| port != usual.to_string())
    };
    let is_lost = |&(name, port, parameter): &(&str, u32, _)| {
        name != "metrics" && !service.has_port(port) && !is_moved(parameter, port)
    };
    let lost: Vec<_> = DEFAULT_PORTS.into_iter().filter(is_lost).collect();
    if !lost.is_empty() {
        let is_vital = lost.iter().any(|(name, ..)| matches!(*name, "gcs-server" | "dashboard"));
        let message = format!(
            "head.ports replaces the Service's defaults, so it loses {}",
            all_of(lost.iter().map(|(name, port, _)| format!("{name} ({port})")))
        );
        let help = "list those too, or add yours under head.headService.spec.ports, which keeps the defaults";
        let key = Key::of("head.ports");
        out.add(if is_vital { Severity::Warning } else { Severity::Note }, message, help)
            .at(&key)
            .given(key);
    }
}
