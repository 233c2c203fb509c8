//! Version numbers, and the ranges that Helm accepts in their place.

use std::fmt;

use serde::{Deserialize, Deserializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u64, pub u64, pub u64);

impl Version {
    /// Exactly `1.2.3` or `v1.2.3`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_number = |part: &str| {
            part.bytes().all(|byte| byte.is_ascii_digit())
                && (part == "0" || !part.starts_with('0'))
        };
        let numbers = text.strip_prefix('v').unwrap_or(text);
        Self::leading(text).filter(|_| numbers.splitn(3, '.').all(is_number))
    }

    /// The version that a tag starts with, as in `2.52.0-py311` or `v1.7.0-rc.0`.
    pub fn leading(tag: &str) -> Option<Self> {
        let mut parts = tag.strip_prefix('v').unwrap_or(tag).splitn(3, '.');
        let (major, minor, rest) = (parts.next()?, parts.next()?, parts.next()?);
        let patch = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?, patch.parse().ok()?))
    }

    /// The first version that a range such as `~1.9` or `1.9.x` mentions.
    /// KubeRay's branch `release-1.9` stands for the last of its series.
    pub fn roughly(range: &str) -> Option<Self> {
        if let Some(series) = range.trim_start_matches("refs/heads/").strip_prefix("release-") {
            return Self::leading(series)
                .or_else(|| Self::leading(&format!("{series}.{}", u32::MAX)));
        }
        let lowest =
            range.trim_start_matches(['~', '^', '=', '>', '<', ' ']).replace(['x', '*'], "0");
        Self::leading(&lowest).or_else(|| Self::leading(&format!("{lowest}.0")))
    }

    /// Whether the two differ at most in their last number.
    pub fn same_series(self, other: Self) -> bool {
        (self.0, self.1) == (other.0, other.1)
    }

    /// Whether it is in a range such as `1.5.x`, `~1.4`, `>=1.3 <1.6` or `1.2 - 1.4 || 1.7.0`.
    pub fn satisfies(self, range: &str) -> bool {
        let version = semver::Version::new(self.0, self.1, self.2);
        range.split("||").filter_map(comparisons).any(|all| {
            all.iter().all(|(negated, requirement)| requirement.matches(&version) != *negated)
        })
    }
}

/// Helm's dialect differs from Cargo's: spaces join comparisons, and a bare version is exact.
fn comparisons(range: &str) -> Option<Vec<(bool, semver::VersionReq)>> {
    let range = match range.split_once(" - ") {
        Some((low, high)) => format!(">={} <={}", low.trim(), high.trim()),
        None => range.to_owned(),
    };
    let mut comparisons = Vec::new();
    let mut operator = "";
    for word in range.split([' ', ',']).filter(|word| !word.is_empty()) {
        let number = word.trim_start_matches(['<', '>', '=', '!', '~', '^']);
        if number.len() < word.len() {
            operator = &word[..word.len() - number.len()];
        }
        if number.is_empty() {
            continue;
        }
        let number = number.trim_start_matches('v');
        let (negated, requirement) = match std::mem::take(&mut operator) {
            _ if matches!(number, "*" | "x" | "X" | "x.x" | "x.x.x" | "*.*.*") => {
                (false, "*".into())
            }
            "" => (false, format!("={number}")),
            "!=" => (true, format!("={number}")),
            "~>" => (false, format!("~{number}")),
            operator => (false, format!("{operator}{number}")),
        };
        comparisons.push((negated, requirement.parse().ok()?));
    }
    (!comparisons.is_empty()).then_some(comparisons)
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let error = || serde::de::Error::custom(format!("{text} is not a version such as 1.7.0"));
        Self::parse(&text).ok_or_else(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_read_as_in_helm() {
        let version = Version(1, 5, 2);
        for range in [
            "v1.5.2",
            "1.5",
            "1.5.x",
            "1.*",
            "*",
            "~1.5.0",
            "^1.2",
            ">= 1.3, <1.6",
            "1.2 - 1.5",
            "1.0.0 || 1.5.2",
            "!=1.5.1",
        ] {
            assert!(version.satisfies(range), "{range}");
        }
        for range in ["1.5.1", "1.4.x", "~1.4", ">=1.3 <1.5", "main", "", "1.5.2-rc.0", "!=1.5.2"] {
            assert!(!version.satisfies(range), "{range}");
        }
    }
}
