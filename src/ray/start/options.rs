//! The options of `ray start`, and what each takes.

use crate::ray::history::Lifetime;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Takes {
    Nothing,
    Text,
    /// A whole number of CPUs or GPUs.
    Count,
    /// A whole number of bytes, from this many.
    Bytes(u64),
    Number,
    Boolean,
    Choice(&'static [&'static str]),
    /// Zero leaves the choice to the system.
    Port,
    /// As `Port`, but not below 1024.
    HighPort,
    /// Ports from 1024, between commas.
    Ports,
    AbsolutePath,
    Json,
    /// A JSON object of whole amounts.
    Resources,
}

pub(super) struct StartOption {
    pub name: &'static str,
    pub takes: Takes,
    pub lifetime: Lifetime,
    pub is_for_head_only: bool,
}

const fn option(name: &'static str, takes: Takes) -> StartOption {
    StartOption { name, takes, lifetime: Lifetime::ALWAYS, is_for_head_only: false }
}

impl StartOption {
    const fn since(mut self, minor: u64) -> Self {
        self.lifetime.since = Some(minor);
        self
    }

    const fn gone(mut self, minor: u64) -> Self {
        self.lifetime.gone = Some(minor);
        self
    }

    const fn now(mut self, successor: &'static str) -> Self {
        self.lifetime.successor = Some(successor);
        self
    }

    const fn head_only(self) -> Self {
        Self { is_for_head_only: true, ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        OPTIONS.iter().find(|option| option.name == name)
    }
}

const SMALLEST_OBJECT_STORE: u64 = 75 << 20;

pub(super) const OPTIONS: &[StartOption] = {
    use Takes::*;
    &[
        option("address", Text),
        option("autoscaling-config", Text),
        option("block", Nothing),
        option("cgroup-path", Text).since(45),
        option("dashboard-agent-grpc-port", Port),
        option("dashboard-agent-listen-port", Port),
        option("dashboard-grpc-port", Port).gone(48),
        option("dashboard-host", Text),
        option("dashboard-port", Port),
        option("disable-usage-stats", Nothing),
        option("enable-object-reconstruction", Nothing),
        option("enable-resource-isolation", Nothing).since(45),
        option("gcs-server-port", Port).gone(48).now("port"),
        option("head", Nothing),
        option("help", Nothing),
        option("include-dashboard", Boolean).head_only(),
        option("include-log-monitor", Boolean).since(41),
        option("labels", Text),
        option("labels-file", Text).since(45),
        option("log-color", Choice(&["auto", "false", "true"])),
        option("log-style", Choice(&["auto", "record", "pretty"])),
        option("max-worker-port", HighPort),
        option("memory", Bytes(0)),
        option("metrics-export-port", Port),
        option("min-worker-port", HighPort),
        option("no-monitor", Nothing),
        option("no-redirect-output", Nothing),
        option("node-ip-address", Text),
        option("node-manager-port", Port),
        option("node-name", Text),
        option("num-cpus", Count),
        option("num-gpus", Count),
        option("object-manager-port", Port),
        option("object-spilling-directory", Text).since(45),
        option("object-store-memory", Bytes(SMALLEST_OBJECT_STORE)),
        option("plasma-directory", Text),
        option("plasma-store-socket-name", Text).gone(48),
        option("port", Port).head_only(),
        option("proxy-server-url", Text).since(55),
        option("ray-client-server-port", HighPort),
        option("ray-debugger-external", Nothing),
        option("raylet-socket-name", Text).gone(48),
        option("redis-max-memory", Bytes(0)).gone(44),
        option("redis-password", Text),
        option("redis-shard-ports", Text).head_only(),
        option("redis-username", Text).since(41),
        option("resources", Resources),
        option("runtime-env-agent-port", HighPort),
        option("storage", Text).gone(48),
        option("system-config", Json).head_only(),
        option("system-reserved-cpu", Number).since(45),
        option("system-reserved-memory", Bytes(0)).since(45),
        option("temp-dir", AbsolutePath),
        option("tracing-startup-hook", Text),
        option("verbose", Nothing),
        option("worker-port-list", Ports),
    ]
};
