//! Turns drafts into findings: finds each one's line, and holds back what the files do not prove.

use std::collections::HashSet;

use super::Subject;
use super::draft::{Draft, Drafts};
use super::excerpt::Secrets;
use crate::finding::{Finding, Key, Severity, Span, Step};
use crate::project::{Layer, Release};
use crate::values::Resolved;
use crate::yaml::Node;

impl Drafts {
    pub fn locate(self, release: &Release, subject: Option<&Subject>) -> Vec<Finding> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let operator = subject.and_then(|subject| subject.prediction.operator.resolved.as_ref());
        let trees: Vec<&Resolved> =
            subject.map(|subject| &subject.values).into_iter().chain(operator).collect();
        let (doubt, secrets) = (Doubt::about(release), Secrets::of(release, &trees));
        let mut seen = HashSet::new();
        let mut findings = Vec::new();
        for mut draft in self.all {
            if !draft.on_raw_value && trees.iter().any(|values| draft.rests_on_unknown(values)) {
                continue;
            }
            let Place { key, span, is_shared } = draft.place(&trees);
            let span = span.or_else(|| release.anchor.clone());
            if !seen.insert((draft.rule, span.clone(), (!is_shared).then(|| draft.message.clone())))
            {
                continue;
            }
            if let Some(doubt) = doubt
                .as_ref()
                .filter(|doubt| draft.severity == Severity::Error && doubt.could_overturn(&draft))
            {
                draft.severity = Severity::Warning;
                draft.notes.push(doubt.reason.clone());
            }
            let Draft { rule, severity, message, help, notes, fix, .. } = draft;
            let release = Some(release.id.clone());
            findings.push(secrets.mask(Finding {
                rule,
                severity,
                message,
                help,
                notes,
                release,
                key,
                span,
                excerpt: None,
                fix,
            }));
        }
        findings
    }
}

#[derive(Default)]
struct Place {
    key: Option<Key>,
    span: Option<Span>,
    /// Whether it is one scalar, which several groups can reach through `common` or an alias and
    /// is still one cause.
    is_shared: bool,
}

impl Draft {
    fn rests_on_unknown(&self, values: &Resolved) -> bool {
        self.keys.iter().any(|key| values.is_unknown(key))
            || self.premises.iter().any(|key| values.is_partly_unknown(key))
    }

    fn place(&self, trees: &[&Resolved]) -> Place {
        let first = self.keys.first().filter(|key| !key.is_root()).cloned();
        if let Some(span) = self.origin.span() {
            return Place { key: first, span: Some(span.clone()), is_shared: false };
        }
        let Some((own, operator)) = trees.split_first() else { return Place::default() };
        let written = |key: &Key| {
            // A key that the release's own chart lacks is its operator's.
            let top: Key = key.steps().iter().take(1).cloned().collect();
            let values = operator.first().filter(|_| {
                own.written.at(&top).is_none() && own.chart.chart.shape().at(&top).is_none()
            });
            let values = values.unwrap_or(own);
            [&values.written, &values.tree].into_iter().find_map(|tree| self.span_in(tree, key))
        };
        let exact = self.keys.iter().find_map(|key| {
            let (span, is_shared) = written(key)?;
            Some(Place { key: Some(key.clone()), span: Some(span), is_shared })
        });
        exact.unwrap_or_else(|| {
            let ancestors = std::iter::successors(first.clone(), |key| {
                Some(key.parent()).filter(|parent| !parent.is_root())
            });
            Place {
                span: ancestors.filter_map(|key| written(&key)).map(|(span, _)| span).next(),
                key: first,
                is_shared: false,
            }
        })
    }

    /// A scalar is marked itself. A collection is marked by its name, where it has one.
    fn span_in(&self, tree: &Node, key: &Key) -> Option<(Span, bool)> {
        let node = tree.at(key).filter(|_| !key.is_root())?.as_written();
        let is_scalar = node.scalar().is_some();
        let name = tree.entry_at(key).filter(|_| self.on_name || !is_scalar);
        Some((name.map_or(&node.origin, |entry| &entry.origin).span()?.clone(), is_scalar))
    }
}

/// Why the files may not be the whole truth about a release.
struct Doubt {
    reason: String,
    /// The values that nothing unseen can override.
    settled: Node,
    is_patched: bool,
}

impl Doubt {
    fn about(release: &Release) -> Option<Self> {
        let topmost = release
            .layers
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, layer)| Some((index, layer, layer.out_of_reach()?)));
        let (lowest_settled, reason) = match topmost {
            Some((index, _, what)) => {
                (index + 1, format!("not an error, since {} may change it", what.text))
            }
            None if release.is_stray() => {
                (0, "not an error, since this file may be one layer of several".into())
            }
            None if release.is_approximate() => {
                (0, "not an error, since this chart's defaults may differ".into())
            }
            None => return None,
        };
        let is_patched = matches!(topmost, Some((_, Layer::Patch(_), _)));
        Some(Self {
            reason,
            settled: release.values(release.layers.get(lowest_settled..)?),
            is_patched,
        })
    }

    fn could_overturn(&self, draft: &Draft) -> bool {
        !draft.is_final
            && (self.is_patched
                || !draft.keys.iter().chain(&draft.premises).all(|key| self.is_settled(key)))
    }

    /// Only maps merge, so whatever lies in a list or under a scalar is settled with it.
    fn is_settled(&self, key: &Key) -> bool {
        let mut node = &self.settled;
        for step in key.steps() {
            match step {
                Step::Field(_) if node.is_map() => match node.step(step) {
                    Some(inner) => node = inner,
                    None => return false,
                },
                _ => break,
            }
        }
        true
    }
}
