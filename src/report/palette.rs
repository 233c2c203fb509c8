//! Colour, where the output takes it.

use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};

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
}

impl Palette {
    pub fn new(is_coloured: bool) -> Self {
        Self { is_coloured }
    }

    pub fn is_coloured(self) -> bool {
        self.is_coloured
    }

    pub fn paint(self, ink: Ink, text: &str) -> String {
        let colour = match ink {
            Ink::Bold => None,
            Ink::Red => Some(AnsiColor::Red),
            Ink::Yellow => Some(AnsiColor::Yellow),
            Ink::Green => Some(AnsiColor::Green),
        };
        let style = if self.is_coloured {
            Style::new().bold().fg_color(colour.map(Into::into))
        } else {
            Style::new()
        };
        format!("{style}{text}{style:#}")
    }

    pub(super) fn renderer(self) -> Renderer {
        if self.is_coloured { Renderer::styled() } else { Renderer::plain() }
    }
}
