//! A change to text of many lines, such as a Serve configuration or a script.

use std::collections::HashSet;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The lines that went and came, signed `-` and `+`, after the unchanged ones that they are
/// indented under, which say where they are.
pub(super) fn between<'a>(old: &'a str, new: &'a str) -> Vec<(char, &'a str)> {
    let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(old, new));
    let mut old = (0..).zip(old.lines()).peekable();
    let (mut lines, mut above) = (Vec::new(), Vec::<(u32, &str)>::new());
    let mut shown = HashSet::new();
    let mut new = (0..).zip(new.lines());
    loop {
        let (sign, number, line) = match old.next_if(|&(number, _)| diff.is_removed(number)) {
            Some((_, line)) => ('-', None, line),
            None => match new.next() {
                Some((number, line)) if diff.is_added(number) => ('+', None, line),
                Some((number, line)) => (' ', old.next().and(Some(number)), line),
                None => return lines,
            },
        };
        if !line.trim().is_empty() {
            above.truncate(above.partition_point(|(_, outer)| depth(outer) < depth(line)));
        }
        match number {
            Some(_) if line.trim().is_empty() => {}
            Some(number) => above.push((number, line)),
            None => {
                let unseen = above.iter().filter(|(number, _)| shown.insert(*number));
                lines.extend(unseen.map(|&(_, outer)| (' ', outer)));
                lines.push((sign, line));
            }
        }
    }
}

/// A list's item is below its key even where YAML lets both start in one column.
fn depth(line: &str) -> usize {
    let text = line.trim_start();
    line.len() - text.len() + usize::from(text.starts_with("- "))
}
