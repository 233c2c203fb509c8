//! The reasons that raychart cannot do its job, as opposed to findings about the input.

use std::{fmt, io};

/// Ends the run with exit code 2.
#[derive(Debug, Clone)]
pub struct Failure {
    pub cause: String,
    pub help: Option<String>,
}

pub type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: None }
    }

    /// `action` reads like "read values.yaml".
    pub fn io(action: impl fmt::Display, error: &io::Error) -> Self {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default();
        Self::new(format!("cannot {action}: {}", reason.to_lowercase()))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
