//! Cron schedules in the standard form of robfig/cron, without a zone before them.

use super::duration;

pub const WORDS: [&str; 7] =
    ["@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];

const LAST_DAYS: [u64; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

#[derive(Debug, PartialEq)]
pub struct Field {
    pub name: &'static str,
    pub first: u64,
    pub last: u64,
    /// Other spellings of its numbers, from the first.
    words: &'static [&'static str],
}

#[rustfmt::skip]
static FIELDS: [Field; 5] = [
    Field { name: "minute", first: 0, last: 59, words: &[] },
    Field { name: "hour", first: 0, last: 23, words: &[] },
    Field { name: "day of the month", first: 1, last: 31, words: &[] },
    Field {
        name: "month", first: 1, last: 12,
        words: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    },
    Field {
        name: "weekday", first: 0, last: 6,
        words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    },
];

#[derive(Debug, PartialEq)]
pub enum Flaw<'a> {
    /// It has this many fields.
    NotFiveFields(usize),
    BadRange(&'static Field, &'a str),
    UnknownWord,
    BadDuration(&'a str),
    /// It is well formed, and no date matches it.
    NeverComes,
}

pub fn flaw(schedule: &str) -> Option<Flaw<'_>> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return duration::nanoseconds(interval).is_none().then_some(Flaw::BadDuration(interval));
    }
    if schedule.starts_with('@') {
        return (!WORDS.contains(&schedule)).then_some(Flaw::UnknownWord);
    }
    let texts: Vec<&str> = schedule.split_whitespace().collect();
    if texts.len() != FIELDS.len() {
        return Some(Flaw::NotFiveFields(texts.len()));
    }
    let matches: Result<Vec<_>, _> =
        FIELDS.iter().zip(texts).map(|(field, text)| field.read(text)).collect();
    matches.map_or_else(Some, |matches| (!comes(&matches)).then_some(Flaw::NeverComes))
}

/// The numbers that one field matches.
#[derive(Default)]
struct Matches {
    numbers: Vec<u64>,
    is_star: bool,
}

/// Where neither the day nor the weekday is a star, one of the two is enough.
fn comes(matches: &[Matches]) -> bool {
    let [minutes, hours, days, months, weekdays] = matches else { return false };
    let has_day = (1..).zip(LAST_DAYS).any(|(month, last)| {
        months.numbers.contains(&month) && days.numbers.iter().any(|&day| day <= last)
    });
    let has_weekday = !weekdays.numbers.is_empty();
    let has_date = if days.is_star || weekdays.is_star {
        has_day && has_weekday
    } else {
        has_day || has_weekday
    };
    has_date && [minutes, hours, months].iter().all(|field| !field.numbers.is_empty())
}

impl Field {
    fn read<'a>(&'static self, text: &'a str) -> Result<Matches, Flaw<'a>> {
        let mut all = Matches::default();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let matches = self.range(part).ok_or(Flaw::BadRange(self, part))?;
            all.numbers.extend(matches.numbers);
            all.is_star |= matches.is_star;
        }
        Ok(all)
    }

    fn range(&self, text: &str) -> Option<Matches> {
        let (ends, step) = match text.split_once('/') {
            Some((ends, step)) => (ends, Some(step.parse().ok().filter(|&step| step > 0)?)),
            None => (text, None),
        };
        let is_open = matches!(ends.split('-').next(), Some("*" | "?"));
        let (low, high) = match ends.split_once('-') {
            _ if is_open => (self.first, self.last),
            Some((low, high)) => (self.number(low)?, self.number(high)?),
            None if step.is_some() => (self.number(ends)?, self.last),
            None => (self.number(ends)?, self.number(ends)?),
        };
        let step = step.unwrap_or(1);
        (self.first <= low && low <= high && high <= self.last).then(|| Matches {
            numbers: (low..=high).step_by(step).collect(),
            is_star: is_open && step == 1,
        })
    }

    fn number(&self, text: &str) -> Option<u64> {
        let mut words = (self.first..).zip(self.words);
        let named = words.find(|(_, word)| word.eq_ignore_ascii_case(text));
        named.map(|(number, _)| number).or_else(|| text.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_read_as_the_operator_reads_them() {
        for schedule in [
            "*/5 0-23/2 ? JAN,mar mon-Fri",
            " 5/15  * * * 0 ",
            "0 0 29 2 *",
            "0 0 30 2 1",
            "@every 1h30m",
            "@daily",
        ] {
            assert_eq!(flaw(schedule), None, "{schedule}");
        }
        let range = |field: usize, part| Flaw::BadRange(&FIELDS[field], part);
        for (schedule, expected) in [
            ("0 0 0 * * *", Flaw::NotFiveFields(6)),
            ("", Flaw::NotFiveFields(0)),
            ("0 0 * * 7", range(4, "7")),
            ("0 0 L * *", range(2, "L")),
            ("0 1,22-2 * * *", range(1, "22-2")),
            ("*/0 * * * *", range(0, "*/0")),
            ("@reboot", Flaw::UnknownWord),
            ("@every 1d", Flaw::BadDuration("1d")),
            ("0 0 30 2 *", Flaw::NeverComes),
            (", * * * *", Flaw::NeverComes),
        ] {
            assert_eq!(flaw(schedule), Some(expected), "{schedule}");
        }
    }
}
