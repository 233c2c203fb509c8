//! Which names stand for a credential, and where one lies in a piece of text.

use std::ops::Range;

use crate::yaml::Type;

/// Whether a variable, key or flag of this name holds a credential.
pub fn is_sensitive(name: &str) -> bool {
    const HOLDERS: [&str; 7] =
        ["pass", "pwd", "pat", "credential", "credentials", "authorization", "auth"];
    const ENDINGS: [&str; 6] = ["token", "secret", "apikey", "secretkey", "sshkey", "accesskey"];
    const POINTERS: [&str; 11] = [
        "name",
        "ref",
        "file",
        "path",
        "dir",
        "namespace",
        "enabled",
        "mode",
        "type",
        "url",
        "limit",
    ];
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let holds = |word: &&str| {
        HOLDERS.contains(word)
            || word.contains("passw")
            || ENDINGS.iter().any(|end| word.ends_with(end))
    };
    match words[..] {
        [.., last] if POINTERS.contains(&last) => false,
        [.., "topology" | "values" | "label", "key" | "keys"] => false,
        [.., _, "key" | "keys"] => true,
        _ => words.iter().any(holds),
    }
}

/// The parts of a scalar to mask. `name` is its key, or for a `value` the name that goes with it.
pub(super) fn secret_parts(name: &str, text: &str) -> Vec<Range<usize>> {
    let is_switch = matches!(Type::of_plain(text), Some(Type::Bool(_)));
    let is_whole = (!text.is_empty() && !is_switch && !is_reference(text) && is_sensitive(name))
        || text.contains("PRIVATE KEY-----");
    if is_whole { std::iter::once(0..text.len()).collect() } else { parts_in_text(text) }
}

/// The name of a variable, and nothing else.
fn is_reference(text: &str) -> bool {
    let enclosed = [("${", "}"), ("$(", ")"), ("{{", "}}")]
        .iter()
        .any(|(open, close)| text.starts_with(open) && text.ends_with(close));
    enclosed
        || text
            .strip_prefix('$')
            .is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}

/// Credentials within text, in order: `redis://user:this@host`, `TOKEN=this`, `--password this`,
/// `"token": "this"`, and tokens that their prefix gives away.
pub fn parts_in_text(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut at = 0;
    while let Some(start) = text[at..].find(is_name_char).map(|skipped| at + skipped) {
        let end =
            text[start..].find(|c| !is_name_char(c)).map_or(text.len(), |length| start + length);
        let part = after_name(text, start..end)
            .filter(|part| !part.is_empty() && !is_reference(&text[part.clone()]));
        at = part.as_ref().map_or(end, |part| part.end);
        parts.extend(part);
    }
    parts
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// The credential that a word is, or introduces.
fn after_name(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    const PREFIXES: [&str; 7] = ["ghp_", "github_pat_", "glpat-", "hf_", "sk-", "xoxb-", "AKIA"];
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    if name.len() >= 20
        && PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && name.contains(|c: char| c.is_ascii_uppercase())
    {
        return Some(word);
    }
    if let Some(address) = rest.strip_prefix("://") {
        let start = text.len() - address.len();
        let address = address.split(char::is_whitespace).next()?;
        let account = address.get(..address.floor_char_boundary(1 << 10))?.rsplit_once('@')?.0;
        let password = account
            .split('/')
            .next()?
            .find(':')
            .map(|colon| colon + 1)
            .or((!account.contains('/')).then_some(0))?;
        return Some(start + password..start + account.len());
    }
    let is_login = |flag, program| {
        name == flag
            && text[..word.start].rsplit('\n').next().is_some_and(|line| line.contains(program))
    };
    let value = match rest.trim_start_matches(['"', '\'', '\\']).strip_prefix(['=', ':']) {
        Some(value) if is_sensitive(name) => value,
        None if rest.starts_with(' ')
            && (name == "Bearer" || is_login("-a", "redis-cli") || is_login("-u", "curl")) =>
        {
            rest
        }
        None if rest.starts_with(' ')
            && name.starts_with("--")
            && !rest.starts_with(" -")
            && is_sensitive(name) =>
        {
            rest
        }
        _ => return None,
    };
    let value = value.trim_start_matches(' ');
    let value = ["Bearer ", "Basic ", "token "]
        .iter()
        .find_map(|scheme| value.strip_prefix(scheme))
        .unwrap_or(value);
    let unescaped = value.strip_prefix('\\').unwrap_or(value);
    let (value, length) = match unescaped.chars().next()? {
        '{' | '[' | '|' | '>' => return None,
        quote @ ('"' | '\'') => (&unescaped[1..], unescaped[1..].find(quote)),
        _ => (value, value.find(|c: char| c.is_whitespace() || c == '"' || c == '\'')),
    };
    let start = text.len() - value.len();
    Some(start..start + value[..length.unwrap_or(value.len())].trim_end_matches('\\').len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::credentials::{MASK, masked};

    #[test]
    fn names_of_credentials_and_of_pointers_to_them() {
        for name in [
            "redis-password",
            "PGPASSWORD",
            "HFTOKEN",
            "GH_PAT",
            "OPENAI_API_KEY_2",
            "apiKey",
            "redisPassword",
        ] {
            assert!(is_sensitive(name), "{name}");
        }
        for name in [
            "secretName",
            "TOKENIZERS_PARALLELISM",
            "MAX_TOKENS",
            "key",
            "topologyKey",
            "TOKEN_FILE",
            "PATH",
        ] {
            assert!(!is_sensitive(name), "{name}");
        }
    }

    /// The credential is what stands between `«` and `»`.
    #[test]
    fn credentials_within_text() {
        for marked in [
            "postgres://u:«a&b/c»@db/x",
            r#"{"env_vars": {"HF_TOKEN": "«a b»", "x": 1}}"#,
            r#""{\"password\": \"«a»\"}""#,
            "run --env=HF_TOKEN=«a» --password «b» --token --verbose",
            "export PASSWORD='«a;b c»' && redis-cli -a «d»",
            "curl -H 'Authorization: token «a»' -u «me:b» https://example.com/a@b",
            "login «ghp_Abcdefghijklmnopqrstuv» TOKEN=$TOKEN",
        ] {
            let text = marked.replace(['«', '»'], "");
            let expected: String = marked
                .split(['«', '»'])
                .enumerate()
                .map(|(n, part)| if n % 2 == 1 { MASK } else { part })
                .collect();
            assert_eq!(masked(&text, &parts_in_text(&text)), expected);
        }
    }
}
