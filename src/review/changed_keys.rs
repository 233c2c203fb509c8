//! Which keys of the values differ between two releases, so that a consequence has a line.

use serde_json::json;

use crate::finding::Key;
use crate::values::Resolved;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(super) struct Trees<'a> {
    pub old: &'a Resolved,
    pub new: &'a Resolved,
}

impl Trees<'_> {
    /// The deepest key that holds all of the change at `key`; `None` without a change.
    pub fn change_at(self, key: Key) -> Option<Key> {
        let json = |values: &Resolved| {
            values.tree.at(&key).filter(|node| !node.is_empty()).map(|node| json!(node))
        };
        if json(self.old) == json(self.new) {
            return None;
        }
        match <[Key; 1]>::try_from(self.changes_below(&key)) {
            Ok([deeper]) => Some(deeper),
            Err(_) => Some(key),
        }
    }

    /// `change_at`, for each field of a map.
    pub fn changes_below(self, key: &Key) -> Vec<Key> {
        let maps =
            [self.old, self.new].map(|values| values.tree.at(key).map_or(&[][..], Node::entries));
        let mut names: Vec<_> = maps.into_iter().flatten().map(|entry| &entry.name).collect();
        names.sort();
        names.dedup();
        names.into_iter().filter_map(|name| self.change_at(key.child(name))).collect()
    }
}
