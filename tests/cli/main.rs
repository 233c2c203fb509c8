//! Tests through the binary that need no other program than a shell.

mod cases;
mod code_hosts;
mod docs;
mod faults;
mod layering;
mod limits;
mod properties;
mod saved_files;
#[path = "../support/mod.rs"]
mod support;
