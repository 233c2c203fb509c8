//! Drops or lowers the findings that a team's own templates may prove wrong.

use super::doubt;
use super::input::{key_not_in_release, unknown_key};
use crate::finding::{Finding, Key, Severity};
use crate::project::Release;

pub fn temper(release: &Release, findings: &mut Vec<Finding>) {
    findings.retain(|finding| {
        let is_called_ignored =
            [unknown_key::RULE.name, key_not_in_release::RULE.name].contains(&finding.rule);
        !is_called_ignored || finding.key.as_ref().is_none_or(|key| !is_read(release, key))
    });
    if release.built.is_none() {
        return;
    }
    let doubt = doubt::of_output(release);
    for finding in findings {
        // A value may reach many objects, and a template's line is not the object's.
        finding.fix = None;
        if let Some(doubt) = doubt.as_ref().filter(|_| finding.is_error()) {
            finding.severity = Severity::Warning;
            finding.notes.push(doubt.clone());
        }
    }
}

/// Whether the templates of a copied chart read a key, or hand on a map that holds it.
fn is_read(release: &Release, key: &Key) -> bool {
    let mentions = |text: &str| {
        let mut after =
            release.copied_templates.iter().flat_map(|source| source.text.split(text).skip(1));
        after.any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric()))
    };
    let (name, parent) = (key.name(), key.parent());
    mentions(&format!(".Values.{key}"))
        || mentions(&format!(".Values \"{key}\""))
        || mentions(&format!("toYaml .Values.{parent} "))
        || (mentions(&format!("with .Values.{parent} ")) && mentions(&format!(" .{name}")))
}
