//! The fields of the rendered objects that differ, with named items matched by name.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value};

use super::stored;
use crate::chart::{self, Rendered};
use crate::failure::Result;
use crate::finding::Key;
use crate::rules::Subject;
use crate::values::credentials;

#[derive(Default)]
pub struct Fields {
    pub changes: Vec<FieldChange>,
    /// The `helm.sh/chart` label before and after, which changes in every object at once.
    pub version_labels: Option<[String; 2]>,
}

/// Its values are masked.
pub struct FieldChange {
    /// `Kind name`.
    pub object: String,
    /// Empty where the whole object comes or goes.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// A value to compare, and the same value to show.
#[derive(Clone, Copy)]
struct Both<'a> {
    raw: &'a Value,
    masked: &'a Value,
}

impl Fields {
    pub(super) fn between(old: Option<&Subject>, new: Option<&Subject>) -> Result<Self> {
        // A manifest has many spellings, and a live object what the server added.
        let has_manifest = old.into_iter().chain(new).any(|subject| subject.chart().is_none());
        let (old, new) = (objects(old, has_manifest)?, objects(new, has_manifest)?);
        let mut fields = Self::default();
        for object in names(&old.0, &new.0) {
            let [before, after] =
                [&old, &new].map(|(raw, masked)| Both { raw, masked }.field(object));
            match before.zip(after) {
                Some((before, after)) => fields.compare(object, "", before, after),
                None => fields.push(object, "", before, after),
            }
        }
        Ok(fields)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.version_labels.is_none()
    }

    fn compare(&mut self, object: &str, path: &str, before: Both, after: Both) {
        if path.ends_with("[\"helm.sh/chart\"]") && before.raw != after.raw {
            self.version_labels = Some(
                [before, after].map(|label| label.raw.as_str().unwrap_or_default().to_owned()),
            );
        } else if before.raw.is_object() && after.raw.is_object() {
            self.compare_order(object, path, before.raw, after.raw);
            for name in names(before.raw, after.raw) {
                let step = if is_item(name) {
                    name.to_owned()
                } else {
                    Key::of("_").child(name).to_string().split_off(1)
                };
                let path = format!("{path}{step}");
                let path = path.trim_start_matches('.');
                match (before.field(name), after.field(name)) {
                    (Some(before), Some(after)) => self.compare(object, path, before, after),
                    (before, after) => self.push(object, path, before, after),
                }
            }
        } else if before.raw != after.raw {
            self.push(object, path, Some(before), Some(after));
        }
    }

    fn compare_order(&mut self, object: &str, path: &str, before: &Value, after: &Value) {
        let kept = |one: &Value, other: &Value| -> Value {
            let names = one
                .as_object()
                .into_iter()
                .flat_map(Map::keys)
                .filter(|name| is_item(name) && other.get(name).is_some());
            names.map(|name| name.trim_matches(['[', ']'])).collect()
        };
        let (before, after) = (kept(before, after), kept(after, before));
        if before != after {
            self.changes.push(FieldChange {
                object: object.into(),
                path: format!("{path} (order)"),
                before: Some(before),
                after: Some(after),
            });
        }
    }

    fn push(&mut self, object: &str, path: &str, before: Option<Both>, after: Option<Both>) {
        let [before, after] = [before, after].map(|side| side.map(|both| as_lists(both.masked)));
        self.changes.push(FieldChange { object: object.into(), path: path.into(), before, after });
    }
}

impl Both<'_> {
    fn field(self, name: &str) -> Option<Self> {
        Some(Self {
            raw: self.raw.get(name)?,
            masked: self.masked.get(name).unwrap_or(&Value::Null),
        })
    }
}

/// The new side's fields in their order, then those that only the old side has.
fn names<'a>(old: &'a Value, new: &'a Value) -> impl Iterator<Item = &'a str> {
    let keys =
        |value: &'a Value| value.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    keys(new).chain(keys(old).filter(move |name| new.get(name).is_none()))
}

/// A release's objects by kind and name: as they are, and masked.
fn objects(subject: Option<&Subject>, as_stored: bool) -> Result<(Value, Value)> {
    let (mut raw, mut masked) = (Map::new(), Map::new());
    for mut object in
        subject.map(|subject| as_json(subject, as_stored)).transpose()?.unwrap_or_default()
    {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let home = subject.map_or("", |subject| subject.release.namespace());
        let place = Some(text("/metadata/namespace"))
            .filter(|&namespace| !namespace.is_empty() && namespace != home);
        let name = format!(
            "{} {}{}",
            text("/kind"),
            place.map(|namespace| format!("{namespace}/")).unwrap_or_default(),
            text("/metadata/name")
        );
        raw.insert(name.clone(), keyed("", &object));
        credentials::mask_json(&mut object);
        masked.insert(name, keyed("", &object));
    }
    Ok((raw.into(), masked.into()))
}

fn as_json(subject: &Subject, as_stored: bool) -> Result<Vec<Value>> {
    match (as_stored.then(|| stored::object(subject)).flatten(), subject.chart()) {
        (Some(object), _) => Ok(vec![serde_json::json!(object)]),
        (None, Some(chart)) => chart::render(chart.values)?.iter().map(Rendered::to_json).collect(),
        (None, None) => Ok(Vec::new()),
    }
}

fn is_item(name: &str) -> bool {
    name.starts_with('[')
}

/// Turns lists of named items into maps by `[name]`, and RBAC rules into verbs by resource.
fn keyed(field: &str, value: &Value) -> Value {
    let name_of = |item: &Value| {
        ["name", "groupName"]
            .iter()
            .find_map(|field| item[field].as_str())
            .map(|name| format!("[{name}]"))
    };
    // The operator's ConfigMap holds a file, which is compared by its fields too.
    if let ("data", Some(text)) = (field, value["config.yaml"].as_str())
        && let Ok(file) = serde_yaml::from_str(text)
    {
        return Value::from_iter([("config.yaml", keyed("", &file))]);
    }
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name, keyed(name, value)))
            .collect(),
        Value::Array(rules) if field == "rules" => verbs_by_resource(rules),
        Value::Array(items)
            if !items.is_empty()
                && items.iter().filter_map(name_of).collect::<HashSet<_>>().len()
                    == items.len() =>
        {
            items.iter().filter_map(|item| Some((name_of(item)?, keyed("", item)))).collect()
        }

        other => other.clone(),
    }
}

/// Undoes `keyed`, for showing a value.
fn as_lists(value: &Value) -> Value {
    match value.as_object() {
        Some(fields) if fields.keys().any(|name| is_item(name)) => {
            fields.values().map(as_lists).collect()
        }
        Some(fields) => fields.iter().map(|(name, value)| (name, as_lists(value))).collect(),
        None => value.clone(),
    }
}

fn verbs_by_resource(rules: &[Value]) -> Value {
    fn words(list: &Value) -> impl Iterator<Item = &str> {
        list.as_array().into_iter().flatten().filter_map(Value::as_str)
    }
    let mut verbs: std::collections::BTreeMap<String, BTreeSet<&str>> = Default::default();
    for rule in rules {
        for (group, resource) in words(&rule["apiGroups"])
            .flat_map(|group| words(&rule["resources"]).map(move |resource| (group, resource)))
        {
            verbs
                .entry(format!("{group}/{resource}").trim_start_matches('/').to_owned())
                .or_default()
                .extend(words(&rule["verbs"]));
        }
    }
    serde_json::json!(verbs)
}
