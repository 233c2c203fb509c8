//! Serve's config. The operator turns its YAML into JSON, so scalars are typed as kubectl types
//! them, and not as Python's YAML would.

mod constraints;
mod schema;

use super::shape::number;
use super::{Complaint, RayDemand, validate};
use crate::catalog::Version;
use crate::yaml::{Entry, Node};

pub const DEFAULT_PORT: u64 = 8000;

pub struct ServeConfig<'a>(pub &'a Node);

/// A deployment, as far as the config overrides what its code says.
pub struct Deployment<'a> {
    pub name: &'a str,
    node: &'a Node,
}

/// A number of replicas, and the value that gives it.
pub struct Count<'a> {
    pub replicas: u64,
    pub node: &'a Node,
}

impl<'a> ServeConfig<'a> {
    pub fn complaints(&self, ray: Option<Version>) -> Vec<Complaint> {
        validate::complaints(&schema::CONFIG, self.0, ray)
    }

    /// The `proxy_location`, if it leaves the workers without a proxy.
    pub fn no_worker_proxies(&self) -> Option<&'a Node> {
        self.0
            .get("proxy_location")
            .filter(|place| matches!(place.as_str(), Some("HeadOnly" | "Disabled")))
    }

    /// Where the HTTP proxies listen, if that is known, and the value that says so.
    pub fn port(&self) -> Option<(u64, Option<&'a Node>)> {
        match self.0.find("http_options.port") {
            Some(port) => Some((number(port)? as u64, Some(port))),
            None => Some((DEFAULT_PORT, None)),
        }
    }

    /// Whether `target_capacity` scales the counts down.
    pub fn is_scaled_down(&self) -> bool {
        self.0.get("target_capacity").is_some_and(|percent| number(percent) != Some(100.0))
    }

    pub fn deployments(&self) -> impl Iterator<Item = Deployment<'a>> + use<'a> {
        let nodes =
            self.0.find_items("applications").iter().flat_map(|app| app.find_items("deployments"));
        nodes.filter_map(|node| Some(Deployment { name: node.find_str("name")?, node }))
    }
}

impl<'a> Deployment<'a> {
    /// What one replica needs, in parts that must each fit one Pod, with the value that asks.
    /// Without options in the config, the code decides and nothing is known.
    pub fn demands(&self) -> Vec<(RayDemand, &'a Node)> {
        if let Some(bundles) = self.node.get("placement_group_bundles") {
            let parts =
                bundles.items().iter().map(|bundle| (RayDemand::of_amounts(bundle), bundle));
            return match self.node.find_str("placement_group_strategy") {
                Some("STRICT_PACK") => vec![(parts.map(|(demand, _)| demand).sum(), bundles)],
                _ => parts.collect(),
            };
        }
        // A stray key is reported already, and may be meant to replace the default of one CPU.
        let is_read = |entry: &Entry| schema::ACTOR.field(&entry.name).is_some();
        let is_clean = |options: &&Node| options.is_map() && options.entries().iter().all(is_read);
        let options = self.node.get("ray_actor_options").filter(is_clean);
        options.map(|options| (RayDemand::of_actor(options), options)).into_iter().collect()
    }

    /// The replicas that it must have to be healthy.
    pub fn floor(&self) -> Option<Count<'a>> {
        ["num_replicas", "autoscaling_config.min_replicas"]
            .into_iter()
            .find_map(|key| self.count(key))
    }

    pub fn ceiling(&self) -> Option<Count<'a>> {
        self.count("autoscaling_config.max_replicas")
    }

    pub fn most_per_pod(&self) -> Option<u64> {
        self.count("max_replicas_per_node").map(|count| count.replicas)
    }

    fn count(&self, key: &str) -> Option<Count<'a>> {
        let node = self.node.find(key)?;
        Some(Count { replicas: node.as_int()?.try_into().ok()?, node })
    }
}
