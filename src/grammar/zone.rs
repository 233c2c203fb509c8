//! Time zones' names.

use crate::finding::wording::nearest;

/// One on each line.
const ZONES: &str = include_str!(concat!(env!("OUT_DIR"), "/zones.txt"));

/// Go looks for a file of that name, so case matters.
pub fn exists(name: &str) -> bool {
    name == "Local" || ZONES.lines().any(|zone| zone == name)
}

/// The zone that a wrong name may stand for: another case, a bare city or a slip.
pub fn meant(name: &str) -> Option<&'static str> {
    let name = name.trim().replace(' ', "_");
    let is_named = |part: &str| part.eq_ignore_ascii_case(&name);
    (ZONES.lines().find(|zone| is_named(zone)))
        .or_else(|| ZONES.lines().find(|zone| zone.rsplit('/').next().is_some_and(is_named)))
        .or_else(|| nearest(&name, ZONES.lines().filter(|zone| zone.contains('/'))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_one_spelling() {
        assert!(["UTC", "Local", "Etc/GMT+5", "Asia/Calcutta"].into_iter().all(exists));
        for name in ["america/new_york", "New York", "America/New_Yrok"] {
            assert_eq!((exists(name), meant(name)), (false, Some("America/New_York")), "{name}");
        }
    }
}
