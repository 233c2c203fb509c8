//! The last word on a run's findings: ignore comments, the project's severities, order and repeats.

use std::collections::{BTreeMap, HashSet};

use super::ignores::Ignores;
use super::input::unused_ignore;
use crate::failure::Result;
use crate::finding::wording::nearest;
use crate::finding::{self, Finding, Key, Severity};
use crate::project::{Config, Release, RuleSetting};
use crate::yaml::Error;

/// The project's choice of severity for some rules.
#[derive(Default)]
pub struct Settings(BTreeMap<String, RuleSetting>);

impl Settings {
    pub fn of(config: Option<&Config>) -> Result<Self> {
        let Some(config) = config else { return Ok(Self::default()) };
        if let Some(name) = config.rules.keys().find(|name| super::named(name).is_none()) {
            let slip = nearest(name, super::all().map(|rule| rule.name));
            let help = slip
                .map_or("raychart explain lists the rules".into(), |rule| format!("write {rule}"));
            let origin = config
                .node
                .entry_at(&Key::of("rules").child(name))
                .map(|entry| entry.origin.clone());
            return Err(Error::new(
                format!("there is no rule {name}"),
                help,
                origin.unwrap_or_default(),
            )
            .into());
        }
        Ok(Self(config.rules.clone()))
    }

    /// `None` where the rule is off.
    fn severity(&self, finding: &Finding) -> Option<Severity> {
        match self.0.get(finding.rule) {
            _ if is_fatal(finding) => Some(Severity::Error),
            None => Some(finding.severity),
            Some(RuleSetting::Off) => None,
            Some(RuleSetting::Note) => Some(Severity::Note),
            Some(RuleSetting::Warning) => Some(Severity::Warning),
            Some(RuleSetting::Error) => Some(Severity::Error),
        }
    }
}

/// A file that cannot be read cannot be waved through: nothing else was checked.
fn is_fatal(finding: &Finding) -> bool {
    finding.is_error() && finding.rule == super::input::unreadable_file::RULE.name
}

/// `findings` are those of `releases`, which may share files.
pub fn settle<'a>(
    mut findings: Vec<Finding>,
    releases: impl IntoIterator<Item = &'a Release>,
    settings: &Settings,
) -> Vec<Finding> {
    let mut ignores = Ignores::of(releases, &findings);
    findings.retain(|finding| is_fatal(finding) || !ignores.silences(finding));
    findings.extend(unused_ignore::findings(ignores));
    findings.retain_mut(|finding| {
        settings.severity(finding).inspect(|&severity| finding.severity = severity).is_some()
    });
    finding::sort(&mut findings);
    let mut seen = HashSet::new();
    findings.retain(|finding| {
        finding.span.is_none()
            || seen.insert((finding.rule, finding.span.clone(), finding.message.clone()))
    });
    findings
}
