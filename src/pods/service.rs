//! The Service that the operator makes for the head.

use crate::kube::{ServicePort, non_empty};
use crate::object::Site;
use crate::workload::Cluster;

/// Each with its name, and the `ray start` parameter that moves it.
pub const DEFAULT_PORTS: [(&str, u32, Option<&str>); 5] = [
    ("gcs-server", 6379, Some("port")),
    ("dashboard", 8265, Some("dashboard-port")),
    ("client", 10001, Some("ray-client-server-port")),
    ("serve", 8000, None),
    ("metrics", 8080, Some("metrics-export-port")),
];

/// Whether a Serve Service takes over the head's port of this name.
pub fn is_serve_port(name: &str) -> bool {
    name == "serve" || name.starts_with("serve-")
}

#[derive(Debug)]
pub struct HeadService {
    pub r#type: String,
    pub type_site: Site,
    /// Each with its site; the operator's own have none, and come first.
    pub ports: Vec<(ServicePort, Option<Site>)>,
}

impl HeadService {
    pub(super) fn of(cluster: &Cluster) -> Self {
        let spec = &cluster.head.head_service.spec;
        let listed = cluster.head.ray().map_or(&[][..], |ray| &ray.ports);
        let (head, listed_site) = (&cluster.head.site, cluster.head.ray_site().child("ports"));
        let port = |name: String, port| ServicePort { name, port, ..ServicePort::default() };
        // Any port of the head's replaces all the defaults but metrics.
        let defaults = DEFAULT_PORTS.into_iter().filter(|&(name, ..)| match name {
            "metrics" => listed.iter().all(|port| non_empty(&port.name) != Some(name)),
            _ => listed.is_empty(),
        });
        let mut ports: Vec<_> =
            defaults.map(|(name, number, _)| (port(name.into(), number), None)).collect();
        for (index, own) in listed.iter().enumerate() {
            let name = non_empty(&own.name)
                .map_or_else(|| format!("{}-port", own.container_port), str::to_owned);
            // The operator keeps them by name.
            ports.retain(|(earlier, _)| earlier.name != name);
            ports.push((port(name, own.container_port), Some(listed_site.item(index))));
        }
        let added = head.join("headService.spec.ports");
        ports.extend(
            spec.ports
                .iter()
                .enumerate()
                .map(|(index, port)| (port.clone(), Some(added.item(index)))),
        );
        let (r#type, type_site) = match non_empty(&spec.r#type) {
            Some(own) => (own, "headService.spec.type"),
            None => (non_empty(&cluster.head.service_type).unwrap_or("ClusterIP"), "serviceType"),
        };
        Self { r#type: r#type.into(), type_site: head.join(type_site), ports }
    }

    pub fn has_port(&self, number: u32) -> bool {
        self.ports.iter().any(|(port, _)| port.port == number)
    }
}
