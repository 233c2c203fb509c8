//! Turns drafts into findings: finds each one's line, and holds back what the files do not prove.

use std::collections::HashSet;

use super::Subject;
use super::draft::{Draft, Drafts, Target};
use super::excerpt::Secrets;
use crate::document::Document;
use crate::finding::{Finding, Key, Severity, Span, Step};
use crate::project::{Layer, Release};
use crate::yaml::Node;

impl Drafts {
    pub fn locate(self, release: &Release, subject: Option<&Subject>) -> Vec<Finding> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let own = subject.map(|subject| &*subject.document);
        let operator = subject.and_then(|subject| subject.operator_values.as_deref());
        let documents: Vec<&Document> = own.into_iter().chain(operator).collect();
        let (doubt, secrets) = (Doubt::about(release), Secrets::of(release, &documents));
        let mut seen = HashSet::new();
        let mut findings = Vec::new();
        for mut draft in self.all {
            let grounds = Grounds::of(&draft, own);
            if !draft.on_raw_value && grounds.has_unknown() {
                continue;
            }
            let Location { key, span, is_shared } = draft.place(own);
            let span = span.or_else(|| release.anchor.clone());
            if !seen.insert((draft.rule, span.clone(), (!is_shared).then(|| draft.message.clone())))
            {
                continue;
            }
            if draft.severity == Severity::Error && !draft.is_final {
                let unseen =
                    doubt.as_ref().filter(|doubt| doubt.could_overturn(grounds.keys_in(own)));
                let reason = unseen.map(|doubt| doubt.reason.clone());
                let reason = reason.or_else(|| doubt_of_helm_3(release, grounds.keys_in(own)));
                if let Some(reason) =
                    reason.or_else(|| doubt_of_stand_in(release, key.as_ref()?, span.as_ref()?))
                {
                    draft.severity = Severity::Warning;
                    draft.notes.push(reason);
                }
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

/// A null in an umbrella's own values removes a default in Helm 3 only, and no file says which runs.
fn doubt_of_helm_3<'a>(
    release: &Release,
    mut keys: impl Iterator<Item = &'a Key>,
) -> Option<String> {
    let (nulls, values) = (&release.nest.as_ref()?.nulls, release.values(&release.layers));
    let (null, origin) = keys.find_map(|key| {
        let mut related =
            nulls.iter().filter(|(null, _)| key.starts_with(null) || null.starts_with(key));
        related.find(|(null, _)| values.at(null).is_none())
    })?;
    Some(format!(
        "not an error, since in Helm 3 the null at {origin} removes the default of {null}"
    ))
}

/// A file that nobody vouches for may be an example, or one for `sed` to fill in.
fn doubt_of_stand_in(release: &Release, key: &Key, span: &Span) -> Option<String> {
    let is_found = release.manifest.as_ref().is_some_and(|manifest| manifest.is_found);
    // Capitals are how variables are named.
    let mut fields = key.steps().iter().filter_map(Step::field);
    let is_variable = fields.any(|name| matches!(name, "env" | "containerEnv"));
    ((is_found || release.is_stray()) && !is_variable && has_stand_in(span.text()))
        .then(|| "not an error, since this looks like a stand-in for the real value".into())
}

/// `<account>`, `PROJECT_ID` or `__name__`, as a value or a part of one.
fn has_stand_in(value: &str) -> bool {
    const WORDS: [&str; 8] =
        ["ACCOUNT", "CHANGEME", "IMAGE", "NAMESPACE", "PLACEHOLDER", "PROJECT", "REGISTRY", "YOUR"];
    let is_stand_in = |word: &str| {
        let is_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
        (is_capitals && word.contains('_'))
            || WORDS.contains(&word)
            || (word.starts_with("__") && word.ends_with("__"))
    };
    let is_bracketed = value.split_once('<').is_some_and(|(_, rest)| rest.contains('>'));
    let mut words = value.split(|c: char| !c.is_alphanumeric() && c != '_');
    !value.contains(char::is_whitespace) && (is_bracketed || words.any(is_stand_in))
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
        // What is in doubt about another program's output is so for the whole of it.
        if release.built.is_some() {
            return None;
        }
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

    fn could_overturn<'a>(&self, mut keys: impl Iterator<Item = &'a Key>) -> bool {
        self.is_patched || !keys.all(|key| self.is_settled(key))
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
