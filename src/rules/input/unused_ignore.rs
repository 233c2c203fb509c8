use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::finding::{Finding, Origin, Source, Span};
use crate::project::Layer;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unused-ignore",
    summary: "An ignore comment silences nothing",
    reason: "`# raychart: ignore[rule]` silences that rule's finding on its own line or, on a line \
        of its own, on the next line that is not a comment. Once the finding is gone, the comment \
        would only hide the next one.",
    example: Example::of(
        "worker:\n  replicas: 3  # raychart: ignore[replicas-clamped]\n",
        "worker:\n  replicas: 9  # raychart: ignore[replicas-clamped]\n",
    ),
    check: Check::Elsewhere,
};

const MARKER: &str = "raychart:";

/// The comments not yet used, by the file, line and rule that each is for.
pub struct Ignores(HashMap<(String, usize, String), (Span, bool)>);

impl Ignores {
    pub fn of<'a>(releases: impl IntoIterator<Item = &'a Release>, findings: &[Finding]) -> Self {
        let of_layer = |layer: &'a Layer| match layer {
            Layer::Values(node) => node.origin.span(),
            _ => None,
        };
        let own = releases
            .into_iter()
            .flat_map(|release| release.layers.iter().filter_map(of_layer).chain(&release.anchor));
        let own: Vec<_> = own.map(|span| (&span.source, true)).collect();
        // An operator's file is reported on, and its other comments are its own release's business.
        let others = findings
            .iter()
            .filter_map(|finding| finding.span.as_ref())
            .map(|span| (&span.source, false));
        let mut ignores = Self(HashMap::new());
        let mut seen = HashSet::new();
        for (source, is_own) in own.into_iter().chain(others) {
            if seen.insert(source.identity()) {
                ignores.read(source, is_own);
            }
        }
        ignores
    }

    fn read(&mut self, source: &Arc<Source>, must_be_used: bool) {
        let is_idle = |number| {
            source.line_text(number).trim_start().chars().next().is_none_or(|first| first == '#')
        };
        let mut line = 0;
        for (at, _) in source.text.match_indices(MARKER) {
            let own_line = source.line(source.line_of(at));
            let Some(rest) =
                source.text[at + MARKER.len()..own_line.end].trim_start().strip_prefix("ignore")
            else {
                continue;
            };
            if !source.text[own_line.start..at].contains('#') {
                continue;
            }
            line = line.max(source.line_of(at));
            while line < source.line_of(source.text.len()) && is_idle(line) {
                line += 1;
            }
            let (names, after) = rest
                .trim_start()
                .strip_prefix('[')
                .and_then(|rest| rest.split_once(']'))
                .unwrap_or(("", rest));
            for name in names.split(',').map(str::trim) {
                let span = source.span(at..own_line.end - after.len());
                self.0.insert((source.name.clone(), line, name.to_owned()), (span, must_be_used));
            }
        }
    }

    pub fn silences(&mut self, finding: &Finding) -> bool {
        let Some(span) = finding.span.as_ref().filter(|_| !self.0.is_empty()) else { return false };
        let comment =
            self.0.get_mut(&(span.source.name.clone(), span.line(), finding.rule.to_owned()));
        comment.map(|(_, is_unused)| *is_unused = false).is_some()
    }
}

pub fn findings(ignores: Ignores) -> Vec<Finding> {
    let mut unused: Vec<_> =
        ignores.0.into_iter().filter(|(_, (_, is_unused))| *is_unused).collect();
    unused.sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut out = Drafts::default();
    for ((_, _, name), (span, _)) in unused {
        let slip =
            nearest(&name, crate::rules::all().map(|rule| rule.name)).filter(|rule| *rule != name);
        let help = slip.map_or(
            "remove the comment, or name a rule in it and put it on the finding's own line".into(),
            |rule| format!("write ignore[{rule}]"),
        );
        out.of(&RULE)
            .note(format!("ignore[{name}] silences nothing here"), help)
            .at_origin(&Origin::Written(span));
    }
    let findings = out.locate(&Release::default(), None);
    findings.into_iter().map(|finding| Finding { release: None, ..finding }).collect()
}
