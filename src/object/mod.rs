//! The waist: a Kubernetes object that knows where each of its parts was written.
//!
//! A chart's templates make one, and a manifest is one. Nothing below can tell which it was.

mod key_map;
mod site;

use std::sync::Arc;

use crate::document::Document;
use crate::finding::Key;
use crate::yaml::Node;
pub use key_map::KeyMap;
pub use site::{Site, View};

#[derive(Debug)]
pub struct Object {
    pub node: Node,
    /// Where in the document each part is set, or would be.
    pub keys: KeyMap,
    pub document: Arc<Document>,
}

impl Object {
    /// A document as an object, whose paths are its keys.
    pub fn of_document(document: &Arc<Document>) -> Self {
        let keys = KeyMap::Whole(Key::default());
        Self { node: document.tree.clone(), keys, document: Arc::clone(document) }
    }
}
