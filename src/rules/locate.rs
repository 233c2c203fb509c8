//! Turns drafts into findings: finds each one's line, and holds back what the files do not prove.

use std::collections::HashSet;

use super::doubt::{self, Doubt};
use super::draft::{Draft, Drafts, Target};
use super::secrets::Secrets;
use super::{Subject, excerpt};
use crate::document::Document;
use crate::finding::{Finding, Key, Severity, Span};
use crate::project::Release;
use crate::yaml::Node;

impl Drafts {
    pub fn locate(self, release: &Release, subject: Option<&Subject>) -> Vec<Finding> {
        self.locate_each(release, subject).into_iter().flatten().collect()
    }

    /// In the drafts' order. `None` for one that repeats another, or rests on an unknown value.
    pub fn locate_each(self, release: &Release, subject: Option<&Subject>) -> Vec<Option<Finding>> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let own = subject.map(|subject| &*subject.document);
        let operator = subject.and_then(|subject| subject.operator_values.as_deref());
        let documents: Vec<&Document> = own.into_iter().chain(operator).collect();
        let (unseen, secrets) = (Doubt::about(release), Secrets::of(release, &documents));
        let mut seen = HashSet::new();
        let located = |mut draft: Draft| {
            let grounds = Grounds::of(&draft, own);
            if !draft.on_raw_value && grounds.has_unknown() {
                return None;
            }
            let Location { key, span, is_shared } = draft.place(own);
            let span = span.or_else(|| release.anchor.clone());
            if !seen.insert((draft.rule, span.clone(), (!is_shared).then(|| draft.message.clone())))
            {
                return None;
            }
            if draft.severity == Severity::Error && !draft.is_final {
                let reason = unseen
                    .as_ref()
                    .filter(|doubt| doubt.could_overturn(grounds.keys_in(own)))
                    .map(|doubt| doubt.reason.clone())
                    .or_else(|| doubt::of_helm_3(release, grounds.keys_in(own)))
                    .or_else(|| doubt::of_stand_in(release, key.as_ref()?, span.as_ref()?));
                if let Some(reason) = reason {
                    draft.severity = Severity::Warning;
                    draft.notes.push(reason);
                }
            }
            let marked = span.as_ref().filter(|span| !span.range().is_empty());
            let excerpt = marked.map(|span| excerpt::of(span, key.is_none(), &secrets));
            let Draft { rule, severity, message, help, notes, fix, .. } = draft;
            let release = Some(release.id.clone());
            let finding =
                Finding { rule, severity, message, help, notes, release, key, span, excerpt, fix };
            Some(secrets.mask(finding))
        };
        self.all.into_iter().map(located).collect()
    }
}

#[derive(Default)]
struct Location {
    key: Option<Key>,
    span: Option<Span>,
    /// Whether it is one scalar, which several groups can reach through `common` or an alias and
    /// is still one cause.
    is_shared: bool,
}

/// A key, in the document that it belongs to.
type Owned<'a> = (&'a Document, Key);

impl Target {
    /// `None` where its user has no key for it.
    fn owned<'a>(&'a self, own: Option<&'a Document>) -> Option<Owned<'a>> {
        match self {
            Self::Key(key) => Some((own?, key.clone())),
            Self::Site(site) => Some((site.document(), site.key()?)),
        }
    }

    /// `owned`, or else the closest key around it.
    fn nearest<'a>(&'a self, own: Option<&'a Document>) -> Option<Owned<'a>> {
        match self {
            Self::Key(_) => self.owned(own),
            Self::Site(site) => Some((site.document(), site.nearest_key())),
        }
    }

    /// Every key that has a say in it.
    fn all<'a>(&'a self, own: Option<&'a Document>) -> Vec<Owned<'a>> {
        match self {
            Self::Key(_) => self.owned(own).into_iter().collect(),
            Self::Site(site) => {
                site.keys().into_iter().map(|key| (&**site.document(), key)).collect()
            }
        }
    }
}

/// The keys that a finding rests on.
struct Grounds<'a> {
    targets: Vec<Owned<'a>>,
    premises: Vec<Owned<'a>>,
}

impl<'a> Grounds<'a> {
    fn of(draft: &'a Draft, own: Option<&'a Document>) -> Self {
        Self {
            targets: draft.targets.iter().filter_map(|target| target.owned(own)).collect(),
            premises: draft.premises.iter().flat_map(|premise| premise.all(own)).collect(),
        }
    }

    fn has_unknown(&self) -> bool {
        self.targets.iter().any(|(document, key)| document.unknown.holds(key))
            || self.premises.iter().any(|(document, key)| document.unknown.touches(key))
    }

    fn keys_in(&self, wanted: Option<&Document>) -> impl Iterator<Item = &Key> {
        let is_wanted =
            move |document: &Document| wanted.is_some_and(|wanted| std::ptr::eq(wanted, document));
        self.targets
            .iter()
            .chain(&self.premises)
            .filter(move |(document, _)| is_wanted(document))
            .map(|(_, key)| key)
    }
}

impl Draft {
    fn place(&self, own: Option<&Document>) -> Location {
        let first = self.targets.first().and_then(|target| target.nearest(own));
        let first = first.filter(|(_, key)| !key.is_root());
        let key = first.as_ref().map(|(_, key)| key.clone());
        if let Some(span) = self.origin.span() {
            return Location { key, span: Some(span.clone()), is_shared: false };
        }
        let written = |(document, key): &Owned| {
            [&document.written, &document.tree].into_iter().find_map(|tree| self.span_in(tree, key))
        };
        let exact = self.targets.iter().filter_map(|target| target.owned(own)).find_map(|owned| {
            let (span, is_shared) = written(&owned)?;
            Some(Location { key: Some(owned.1), span: Some(span), is_shared })
        });
        exact.unwrap_or_else(|| {
            let mut ancestors = std::iter::successors(first, |(document, key)| {
                Some((*document, key.parent())).filter(|(_, parent)| !parent.is_root())
            });
            Location {
                span: ancestors.find_map(|owned| written(&owned)).map(|(span, _)| span),
                key,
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
