//! An image as both charts' values spell it.

use serde::Deserialize;

use crate::kube::non_empty;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Image {
    pub repository: Option<String>,
    pub tag: Option<String>,
    #[serde(rename = "pullPolicy")]
    pub pull_policy: Option<String>,
}

impl Image {
    pub fn reference(&self) -> String {
        let [repository, tag] =
            [&self.repository, &self.tag].map(|part| non_empty(part).unwrap_or_default());
        format!("{repository}:{tag}")
    }
}
