//! The output formats, a file for each.

pub mod github;
pub mod human;
pub mod json;
pub mod manual;
mod palette;
pub mod pod_table;
pub mod review_markdown;
pub mod review_text;
pub mod sarif;

pub use palette::{Ink, Palette};
