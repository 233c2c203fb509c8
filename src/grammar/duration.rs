//! Go's durations, such as `90s` and `1h30m`.

/// Each with its nanoseconds. Go takes both the micro sign and the Greek letter.
#[rustfmt::skip]
const UNITS: [(&str, f64); 8] = [
    ("ns", 1.0), ("us", 1e3), ("\u{b5}s", 1e3), ("\u{3bc}s", 1e3), ("ms", 1e6), ("s", 1e9),
    ("m", 60e9), ("h", 3600e9),
];

pub fn nanoseconds(text: &str) -> Option<i64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let (_, size) = UNITS.iter().find(|(name, _)| *name == unit)?;
        total += (number.parse::<f64>().ok()? * size).trunc();
        if after.is_empty() {
            let sign = if text.starts_with('-') { -1 } else { 1 };
            return (total < i64::MAX as f64).then_some(sign * total as i64);
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_in_go() {
        for (text, seconds) in [("0", 0), ("1h30m", 5400), ("-1.5m", -90), ("+.5h0ms", 1800)] {
            assert_eq!(nanoseconds(text), Some(seconds * 1_000_000_000), "{text}");
        }
        for text in ["", "-", "5", "1d", "1h 30m", "1H", "m", ".s", "1.2.3s", "1h5", "9999999h"] {
            assert_eq!(nanoseconds(text), None, "{text}");
        }
    }
}
