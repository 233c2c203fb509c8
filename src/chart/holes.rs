//! The values that a template printed. Each left its number in the output, between two marks.

use super::traced::Traced;

/// No template has one of its own.
pub(super) const MARK: char = '^';

/// Each is filled once.
#[derive(Default)]
pub(super) struct Holes(Vec<Option<Traced>>);

impl Holes {
    /// Returns the value's number.
    pub fn add(&mut self, value: Traced) -> usize {
        self.0.push(Some(value));
        self.0.len() - 1
    }

    /// `None` unless the text is one hole, with its marks.
    pub fn take(&mut self, text: &str) -> Option<Traced> {
        self.take_number(text.strip_prefix(MARK)?.strip_suffix(MARK)?)
    }

    pub fn take_number(&mut self, number: &str) -> Option<Traced> {
        self.0.get_mut(number.parse::<usize>().ok()?)?.take()
    }
}
