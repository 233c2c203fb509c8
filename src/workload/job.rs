//! A RayJob's spec, on its own or in a RayCronJob.

use std::ops::Deref;

use serde::Deserialize;

use super::{DeletionStrategy, Template};
use crate::kube::{TextMap, non_empty};
use crate::object::Site;
use crate::yaml::Error;

#[derive(Debug)]
pub struct Job {
    pub site: Site,
    /// The RayJob's name, which a RayCronJob derives from its own.
    pub name: String,
    /// `submitterPodTemplate`, whatever the mode.
    pub submitter: Option<Template>,
    spec: JobSpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JobSpec {
    pub submission_mode: Option<String>,
    pub cluster_selector: TextMap,
    pub suspend: bool,
    pub entrypoint: Option<String>,
    pub entrypoint_resources: Option<String>,
    pub metadata: TextMap,
    pub backoff_limit: i32,
    pub active_deadline_seconds: Option<i32>,
    pub submitter_config: Option<SubmitterConfig>,
    pub shutdown_after_job_finishes: bool,
    pub ttl_seconds_after_finished: i32,
    pub deletion_strategy: Option<DeletionStrategy>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SubmitterConfig {
    pub backoff_limit: i32,
}

/// Who hands the job to Ray.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A Job of one Pod.
    K8sJob,
    /// A container in the head.
    Sidecar,
    /// The operator itself.
    Http,
    /// The user.
    Interactive,
}

impl Mode {
    pub const NAMES: [(&str, Self); 4] = [
        ("K8sJobMode", Self::K8sJob),
        ("SidecarMode", Self::Sidecar),
        ("HTTPMode", Self::Http),
        ("InteractiveMode", Self::Interactive),
    ];
}

impl Deref for Job {
    type Target = JobSpec;

    fn deref(&self) -> &JobSpec {
        &self.spec
    }
}

impl Job {
    pub(super) fn read(site: Site, name: String) -> Result<Self, Error> {
        let template = site.child("submitterPodTemplate");
        let submitter = template.node().map(|_| Template::read(&template)).transpose()?;
        Ok(Self { name, submitter, spec: site.read()?, site })
    }

    /// `None` where it is unknown, or a word that the operator has no mode for.
    pub fn mode(&self) -> Option<Mode> {
        match non_empty(&self.submission_mode) {
            Some(written) => {
                Mode::NAMES.iter().find(|(name, _)| *name == written).map(|(_, mode)| *mode)
            }
            None => {
                (!self.site.child("submissionMode").is_partly_unknown()).then_some(Mode::K8sJob)
            }
        }
    }

    /// Whether it runs on a cluster that exists already.
    pub fn borrows_cluster(&self) -> bool {
        !self.cluster_selector.is_empty() || self.site.child("clusterSelector").is_partly_unknown()
    }
}
