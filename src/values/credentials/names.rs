//! Which names stand for a credential.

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
        // Ray reads it as the path of a file.
        ["ray", "tls", "server", "key"] => false,
        [.., "topology" | "values" | "label", "key" | "keys"] => false,
        [.., _, "key" | "keys"] => true,
        _ => words.iter().any(holds),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            "RAY_TLS_SERVER_KEY",
            "PATH",
        ] {
            assert!(!is_sensitive(name), "{name}");
        }
    }
}
