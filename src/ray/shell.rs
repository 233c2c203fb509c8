//! Where bash splits the text that the operator pastes into its scripts.

/// One simple command of a script.
#[derive(Debug, Default, PartialEq)]
pub struct ShellCommand<'a> {
    /// Without a comment.
    pub text: &'a str,
    /// The first redirection of a file in it.
    pub redirection: Option<&'a str>,
    /// The operator, line break or `#` that ends it.
    pub end: Option<&'a str>,
}

/// Each comes before those that it starts with.
const ENDS: [&str; 9] = ["&&", "||", ";", "|", "&", "\n", "(", ")", "#"];
const REDIRECTIONS: [&str; 5] = ["&>", ">>", "<<", ">", "<"];

impl ShellCommand<'_> {
    /// Without their quotes. Variables stay as they are written.
    pub fn words(&self) -> Vec<String> {
        shlex::split(self.text).unwrap_or_default()
    }
}

/// `None` where a quote or a substitution is never closed.
pub fn commands(script: &str) -> Option<Vec<ShellCommand<'_>>> {
    let mut commands = Vec::new();
    let (mut start, mut at, mut redirection) = (0, 0, None);
    while let Some(rest) = script.get(at..).filter(|rest| !rest.is_empty()) {
        let starts_word = at == start || script[..at].ends_with([' ', '\t']);
        let among =
            |signs: &[&'static str]| signs.iter().copied().find(|sign| rest.starts_with(sign));
        if rest.starts_with(">&") {
            // `2>&1` joins two streams, and touches no file.
            at += 2;
        } else if let Some(sign) = among(&REDIRECTIONS) {
            redirection = redirection.or(Some(sign));
            at += sign.len();
        } else if let Some(sign) = among(&ENDS).filter(|&sign| sign != "#" || starts_word) {
            let text = script[start..at].trim();
            commands.push(ShellCommand { text, redirection: redirection.take(), end: Some(sign) });
            at += if sign == "#" {
                rest.find('\n').map_or(rest.len(), |end| end + 1)
            } else {
                sign.len()
            };
            start = at;
        } else {
            at += unit_length(rest)?;
        }
    }
    commands.push(ShellCommand { text: script[start..].trim(), redirection, end: None });
    Some(commands)
}

/// The length of the character, escape, quotation or substitution that `text` starts with.
fn unit_length(text: &str) -> Option<usize> {
    let mut closers = Vec::new();
    let mut characters = text.char_indices().peekable();
    while let Some((_, c)) = characters.next() {
        match (closers.last().copied(), c) {
            (Some(closer), _) if c == closer => drop(closers.pop()),
            (Some('\''), _) => {}
            (_, '\\') => drop(characters.next()),
            (_, '`') => closers.push(c),
            (_, '$') => {
                let opener = characters.next_if(|(_, next)| matches!(next, '(' | '{'));
                closers.extend(opener.map(|(_, opener)| if opener == '(' { ')' } else { '}' }));
            }
            (Some('"'), _) => {}
            (_, '"' | '\'') => closers.push(c),
            (Some(')'), '(') => closers.push(')'),
            _ => {}
        }
        if closers.is_empty() {
            return Some(characters.peek().map_or(text.len(), |&(next, _)| next));
        }
    }
    None
}

/// The text as one word.
pub fn quoted(text: &str) -> String {
    if text.contains('\'') && !text.contains(['"', '$', '`', '\\']) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ends(script: &str) -> Vec<&str> {
        commands(script)
            .unwrap()
            .iter()
            .filter_map(|command| command.redirection.or(command.end))
            .collect()
    }

    #[test]
    fn only_what_is_not_quoted_splits() {
        assert_eq!(ends("a && b; c | d &\ne # f; g"), ["&&", ";", "|", "&", "\n", "#"]);
        assert_eq!(ends("a > log"), [">"]);
        for whole in [
            r#"python -c "a; b('\"')""#,
            "a 'b && c' d#e 2>&1",
            "a \\\n  --b \\; c",
            r#"a "$(b "c;" | d)" ${e:-;} `f; g` $((1 + (2)))"#,
        ] {
            assert_eq!(ends(whole), [""; 0], "{whole}");
        }
        assert_eq!(commands("echo it's"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn quoted_text_is_one_word(text in r#"[aé '"\\$`(){};&|<>#\n]{0,12}"#) {
            commands(&text);
            let word = quoted(&text);
            let words: Vec<_> = commands(&word).unwrap().iter().map(ShellCommand::words).collect();
            prop_assert_eq!(words, [[text]]);
        }
    }
}
