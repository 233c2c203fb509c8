//! The Service that the operator makes for the head.

use crate::finding::Key;
use crate::kube::ServicePort;
use crate::values::{Cluster, given};

/// Each with its name, and the `ray start` parameter that moves it.
pub const DEFAULT_PORTS: [(&str, u32, Option<&str>); 5] = [
    ("gcs-server", 6379, Some("port")),
    ("dashboard", 8265, Some("dashboard-port")),
    ("client", 10001, Some("ray-client-server-port")),
    ("serve", 8000, None),
    ("metrics", 8080, Some("metrics-export-port")),
];

#[derive(Debug, PartialEq)]
pub struct HeadService {
    pub r#type: String,
    pub type_key: Key,
    /// Each with its key; the operator's own have none, and come first.
    pub ports: Vec<(ServicePort, Option<Key>)>,
}

impl HeadService {
    pub(super) fn of(cluster: &Cluster) -> Self {
        let spec = &cluster.head.head_service.spec;
        let listed = &cluster.head_group().pod.ports;
        let port = |name: String, port| ServicePort { name, port, ..ServicePort::default() };
        // Any port of the head's replaces all the defaults but metrics.
        let defaults = DEFAULT_PORTS.into_iter().filter(|&(name, ..)| match name {
            "metrics" => listed.iter().all(|port| given(&port.name) != Some(name)),
            _ => listed.is_empty(),
        });
        let mut ports: Vec<_> =
            defaults.map(|(name, number, _)| (port(name.into(), number), None)).collect();
        for (index, own) in listed.iter().enumerate() {
            let name = given(&own.name)
                .map_or_else(|| format!("{}-port", own.container_port), str::to_owned);
            // The operator keeps them by name.
            ports.retain(|(earlier, _)| earlier.name != name);
            ports.push((port(name, own.container_port), Some(Key::of("head.ports").item(index))));
        }
        let added_key = Key::of("head.headService.spec.ports");
        ports.extend(
            spec.ports
                .iter()
                .enumerate()
                .map(|(index, port)| (port.clone(), Some(added_key.item(index)))),
        );
        let (r#type, type_key) = match given(&spec.r#type) {
            Some(own) => (own, "head.headService.spec.type"),
            None => (given(&cluster.service.r#type).unwrap_or("ClusterIP"), "service.type"),
        };
        Self { r#type: r#type.into(), type_key: Key::of(type_key), ports }
    }

    pub fn has_port(&self, number: u32) -> bool {
        self.ports.iter().any(|(port, _)| port.port == number)
    }
}
