//! Colour, where the output is a terminal.

use crate::finding::Severity;

#[derive(Debug, Clone, Copy, Default)]
pub struct Palette {
    is_coloured: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Ink {
    Bold,
    Red,
    Yellow,
    Green,
    Blue,
}

impl Palette {
    pub fn new(is_coloured: bool) -> Self {
        Self { is_coloured }
    }

    pub fn is_coloured(self) -> bool {
        self.is_coloured
    }

    pub fn paint(self, ink: Ink, text: &str) -> String {
        let code = match ink {
            _ if !self.is_coloured => return text.to_owned(),
            Ink::Bold => "1",
            Ink::Red => "1;31",
            Ink::Yellow => "1;33",
            Ink::Green => "1;32",
            Ink::Blue => "1;34",
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

impl From<Severity> for Ink {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Red,
            Severity::Warning => Self::Yellow,
            Severity::Note => Self::Green,
        }
    }
}
