//! Values that are not known yet.

use crate::finding::Key;

/// A value that another tool fills in.
#[derive(Debug)]
pub struct Placeholder {
    pub key: Key,
    /// Whether it can be rendered as it is, for `envsubst` or the like to fill in later.
    pub can_stand: bool,
    /// Whether it is where a shell, or a program that reads the text, may be meant to see it.
    pub may_be_literal: bool,
}
