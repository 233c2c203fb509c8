//! PersistentVolumeClaims, as a quota counts them.

use super::{Pod, Quantity};

#[derive(Debug)]
pub struct VolumeClaim {
    pub size: Quantity,
    /// `None` is the cluster's default, whose name the files do not say.
    pub class: Option<String>,
}

impl VolumeClaim {
    /// Each Pod gets a claim of its own for each `ephemeral` volume.
    pub fn of_pod(pod: &Pod) -> impl Iterator<Item = Self> {
        pod.volumes.iter().filter_map(|volume| {
            let spec = &volume.0.get("ephemeral")?["volumeClaimTemplate"]["spec"];
            let size = serde_json::from_value(spec["resources"]["requests"]["storage"].clone());
            Some(Self {
                size: size.unwrap_or_default(),
                class: spec["storageClassName"].as_str().map(str::to_owned),
            })
        })
    }

    /// What it takes of an entry of a quota's `hard`; `None` where that does not count it.
    pub fn charge(&self, entry: &str) -> Option<Quantity> {
        let counted = match entry.split_once(".storageclass.storage.k8s.io/") {
            Some((class, counted)) => (self.class.as_deref() == Some(class)).then_some(counted)?,
            None => entry.trim_start_matches("count/"),
        };
        match counted {
            "persistentvolumeclaims" => Some(Quantity::whole(1)),
            "requests.storage" => Some(self.size),
            _ => None,
        }
    }
}
