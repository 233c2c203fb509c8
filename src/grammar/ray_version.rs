//! The two ways in which the operator reads `rayVersion`.

use crate::catalog::Version;

/// Kubernetes' generic version, which its validation uses: two numbers or more, then anything.
pub fn generic(text: &str) -> Option<Version> {
    let text = text.trim_start();
    let mut numbers = Vec::new();
    for part in text.strip_prefix('v').unwrap_or(text).split('.') {
        let digits = part.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        if digits.is_empty() {
            break;
        }
        let is_padded = numbers.is_empty() && digits.len() > 1 && digits.starts_with('0');
        numbers.push(digits.parse().ok().filter(|_| !is_padded)?);
        if digits != part {
            break;
        }
    }
    match numbers[..] {
        [major, minor] => Some(Version(major, minor, 0)),
        [major, minor, patch, ..] => Some(Version(major, minor, patch)),
        _ => None,
    }
}

/// Masterminds' semantic version, which the submitter's command uses. A pre-release such as
/// `2.52.0-py310` meets no lower bound there, so it is `None` too.
pub fn released(text: &str) -> Option<Version> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (core, build) = text.split_once('+').unwrap_or((text, "none"));
    semver::BuildMetadata::new(build).ok().filter(|build| !build.is_empty())?;
    let numbers: Option<Vec<u64>> = core.split('.').map(|part| part.parse().ok()).collect();
    match numbers?[..] {
        [major] => Some(Version(major, 0, 0)),
        [major, minor] => Some(Version(major, minor, 0)),
        [major, minor, patch] => Some(Version(major, minor, patch)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_grammars_differ_on_suffixes_and_lone_numbers() {
        let version = Some(Version(2, 52, 0));
        for (text, as_generic, as_released) in [
            ("2.52", version, version),
            ("v2.52.0", version, version),
            ("2.52.0+build.1", version, version),
            ("2.52.0-py310", version, None),
            ("2.52.0.dev0", version, None),
            ("2", None, Some(Version(2, 0, 0))),
            ("02.52", None, version),
            ("nightly", None, None),
            ("", None, None),
        ] {
            assert_eq!((generic(text), released(text)), (as_generic, as_released), "{text}");
        }
    }
}
