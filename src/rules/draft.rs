//! What a rule says. It names sites and keys, and `locate` turns those into places.

use crate::finding::{Edit, Fix, Key, Origin, Severity};
use crate::object::Site;

#[derive(Default)]
pub struct Drafts {
    /// The name of the rule that is speaking.
    pub(super) rule: &'static str,
    pub(super) all: Vec<Draft>,
}

pub struct Draft {
    pub(super) rule: &'static str,
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) help: String,
    pub(super) notes: Vec<String>,
    /// The finding lands on the first of these that the user wrote.
    pub(super) targets: Vec<Target>,
    /// Other values that it rests on.
    pub(super) premises: Vec<Target>,
    pub(super) origin: Origin,
    pub(super) on_name: bool,
    pub(super) on_raw_value: bool,
    pub(super) is_final: bool,
    pub(super) fix: Option<Fix>,
}

/// What a finding is about.
pub enum Target {
    /// A key of the release's own document.
    Key(Key),
    Site(Site),
}

impl From<Key> for Target {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<Site> for Target {
    fn from(site: Site) -> Self {
        Self::Site(site)
    }
}

impl<T: Clone + Into<Target>> From<&T> for Target {
    fn from(target: &T) -> Self {
        target.clone().into()
    }
}

impl Drafts {
    pub fn add(
        &mut self,
        severity: Severity,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Draft {
        self.all.push_mut(Draft {
            rule: self.rule,
            severity,
            message: message.into(),
            help: help.into(),
            notes: Vec::new(),
            targets: Vec::new(),
            premises: Vec::new(),
            origin: Origin::Default,
            on_name: false,
            on_raw_value: false,
            is_final: false,
            fix: None,
        })
    }

    pub fn error(&mut self, message: impl Into<String>, help: impl Into<String>) -> &mut Draft {
        self.add(Severity::Error, message, help)
    }

    pub fn warning(&mut self, message: impl Into<String>, help: impl Into<String>) -> &mut Draft {
        self.add(Severity::Warning, message, help)
    }

    pub fn note(&mut self, message: impl Into<String>, help: impl Into<String>) -> &mut Draft {
        self.add(Severity::Note, message, help)
    }
}

impl Draft {
    /// A place to point at, if the user wrote none of those named before it.
    pub fn at(&mut self, target: impl Into<Target>) -> &mut Self {
        self.targets.push(target.into());
        self
    }

    /// `at`, marking the key's name and not its value.
    pub fn at_name(&mut self, target: impl Into<Target>) -> &mut Self {
        self.on_name = true;
        self.at(target)
    }

    /// A place outside the values, which comes before any key.
    pub fn at_origin(&mut self, origin: &Origin) -> &mut Self {
        self.origin = origin.clone();
        self
    }

    /// A value, set or absent, that the finding rests on. Where any part of it is unknown the
    /// finding is dropped, and where an unseen layer could change it an error becomes a warning.
    pub fn rests_on(&mut self, target: impl Into<Target>) -> &mut Self {
        self.premises.push(target.into());
        self
    }

    /// The finding is about what was written, so it stands though the value is unknown.
    pub fn as_written(&mut self) -> &mut Self {
        self.on_raw_value = true;
        self
    }

    /// No other layer could mend it.
    pub fn regardless(&mut self) -> &mut Self {
        self.is_final = true;
        self
    }

    pub fn because(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    /// Offers a fix, if every edit can be made. `helm` is what Helm deploys before and after.
    pub fn fix(
        &mut self,
        title: String,
        helm: [String; 2],
        edits: impl IntoIterator<Item = Option<Edit>>,
    ) -> &mut Self {
        let edits = edits.into_iter().collect::<Option<_>>();
        self.fix = edits.map(|edits| Fix { title, helm: Some(helm), edits });
        self
    }

    /// Offers a fix, if the edit can be made.
    pub fn fix_in_manifest(&mut self, title: String, edit: Option<Edit>) -> &mut Self {
        self.fix = edit.map(|edit| Fix { title, helm: None, edits: vec![edit] });
        self
    }
}
