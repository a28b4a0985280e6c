//! Finding the date in a line.

use std::cmp::Ordering;
use std::fmt;

use bstr::ByteSlice;
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::markdown::after_space;

/// When an entry was written, as exactly as it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Day(Date),
    Instant(Timestamp),
}

impl Stamp {
    /// The first date in `line`, unless its day and month could be either way round.
    pub fn find(line: &[u8]) -> Option<Self> {
        WrittenDate::find(line)?.stamp()
    }

    /// A day counts as its first moment in UTC.
    pub fn instant(self) -> Timestamp {
        match self {
            Self::Day(day) => Offset::UTC.to_timestamp(day.into()).unwrap_or(Timestamp::MAX),
            Self::Instant(instant) => instant,
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => day.fmt(f),
            Self::Instant(instant) => instant.fmt(f),
        }
    }
}

impl serde::Serialize for Stamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A date as a line spells it.
#[derive(Clone, Copy, Debug)]
pub struct WrittenDate {
    /// Where it starts in its line.
    pub start: usize,
    /// `07/09/2026` has two readings, month first and day first. Other spellings have one, twice.
    days: [Date; 2],
    time: Option<Time>,
    offset: Option<Offset>,
}

/// How far a date reaches on either side of its year.
const REACH: usize = 48;

/// Whether `line` starts with a date and a time in brackets, as a line of a log does.
pub fn starts_with_stamp(line: &[u8]) -> bool {
    let stamp = line.strip_prefix(b"[").and_then(|rest| rest.split(|byte| *byte == b']').next());
    stamp.is_some_and(|stamp| stamp.contains(&b':') && WrittenDate::find(stamp).is_some())
}

impl WrittenDate {
    pub fn find(line: &[u8]) -> Option<Self> {
        let mut years = memchr::memchr2_iter(b'1', b'2', line).filter(|at| {
            matches!(
                line[*at..],
                [b'1', b'9', b'0'..=b'9', b'0'..=b'9', ..]
                    | [b'2', b'0', b'0'..=b'9', b'0'..=b'9', ..]
            ) && !line[..*at].last().is_some_and(u8::is_ascii_digit)
        });
        years.find_map(|at| {
            let from = at.saturating_sub(REACH);
            let tokens = tokens(&line[from..line.len().min(at + REACH)]);
            let (before, rest) = tokens.split_at(tokens.iter().position(|t| t.start == at - from)?);
            let found = Self::year_first(rest).or_else(|| Self::year_last(before, rest))?;
            Some(Self { start: from + found.start, ..found })
        })
    }

    pub fn stamp(self) -> Option<Stamp> {
        let [day, other] = self.days;
        (day == other).then_some(match self.instant(day) {
            Some(instant) => Stamp::Instant(instant),
            None => Stamp::Day(day),
        })
    }

    /// A time without its zone names no instant.
    fn instant(self, day: Date) -> Option<Timestamp> {
        self.offset?.to_timestamp(day.to_datetime(self.time?)).ok()
    }

    /// Which is the earlier. They are equal when what is written does not settle it.
    pub fn compare(self, other: Self) -> Ordering {
        let [one, two] = [0, 1].map(|reading| {
            let (mine, theirs) = (self.days[reading], other.days[reading]);
            let clocks = self.time.zip(other.time).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
            let instants = self.instant(mine).zip(other.instant(theirs));
            instants.map_or(mine.cmp(&theirs).then(clocks), |(a, b)| a.cmp(&b))
        });
        if one == two { one } else { Ordering::Equal }
    }

    fn new(start: usize, days: [Date; 2], after: &[Token<'_>]) -> Self {
        let clock = (0..after.len().min(3)).find_map(|skipped| clock(&after[skipped..]));
        Self {
            start,
            days,
            time: clock.map(|(time, _)| time),
            offset: clock.and_then(|(_, offset)| offset),
        }
    }

    /// `2026-07-09`, `2026/7/9`, `2026年7月9日`, `2026-Jul-09`, `20260709`.
    fn year_first(tokens: &[Token<'_>]) -> Option<Self> {
        let (year, month, day, after) = match tokens {
            [all, after @ ..] if all.text.len() == 8 => {
                let digits = all.number()?;
                let day = date(digits / 10_000, digits / 100 % 100, digits % 100)?;
                return Some(Self::new(all.start, [day; 2], after));
            }
            [year, sign, month, _, day, after @ ..]
                if ["年", "년"].iter().any(|s| s.as_bytes() == sign.text) =>
            {
                (year, month, day, after)
            }
            [year, month, day, after @ ..] if month.gap == day.gap && month.gap.len() <= 3 => {
                (month.gap != b" " || month.month().is_some())
                    .then_some((year, month, day, after))?
            }
            _ => return None,
        };
        let day = date(year.number()?, month.number().or(month.month())?, day.number()?)?;
        Some(Self::new(year.start, [day; 2], after))
    }

    /// `July 9th, 2026`, `9 de julio de 2026`, `09.07.2026`, `7/19/2026`, and what `date` prints.
    fn year_last(before: &[Token<'_>], rest: &[Token<'_>]) -> Option<Self> {
        let (year, after) = rest.split_first()?;
        if let [.., first, second] = before
            && let (Some(a), Some(b)) = (first.number(), second.number())
            && second.gap == year.gap
            && matches!(year.gap, b"." | b"/" | b"-")
        {
            let (month_first, day_first) = (date(year.number()?, a, b), date(year.number()?, b, a));
            let month_first = month_first.filter(|_| year.gap != b"." || day_first.is_none());
            return Some(Self::new(
                first.start,
                [month_first.or(day_first)?, day_first.or(month_first)?],
                after,
            ));
        }
        let is_filler = |token: &&Token<'_>| {
            ["st", "nd", "rd", "th", "of", "de", "er"].iter().any(|word| token.is(word))
        };
        let before: Vec<_> = before.iter().filter(|token| !is_filler(token)).copied().collect();
        let at = before.iter().rposition(|token| token.month().is_some())?;
        let (first, day, between) = match (before[..at].last(), &before[at + 1..]) {
            (Some(day), between) if between.is_empty() || clock(between).is_some() => {
                (day, day, between)
            }
            (_, [day, between @ ..]) if between.is_empty() || clock(between).is_some() => {
                (&before[at], day, between)
            }
            _ => return None,
        };
        let day = date(year.number()?, before[at].month()?, day.number()?)?;
        Some(Self::new(first.start, [day; 2], if between.is_empty() { after } else { between }))
    }
}

fn date(year: i32, month: i32, day: i32) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// `18:40`, `6:40:05 PM`, and the zone after it if that is one the world agrees on.
fn clock(tokens: &[Token<'_>]) -> Option<(Time, Option<Offset>)> {
    let joined =
        tokens.iter().skip(1).take_while(|t| matches!(t.gap, b":" | b".") && t.number().is_some());
    let (parts, mut rest) = tokens.split_at(tokens.len().min(1 + joined.count()));
    let part = |index: usize| i8::try_from(parts.get(index)?.number()?).ok();
    let (mut hour, minute) = (part(0)?, part(1).filter(|_| parts[1].gap == b":")?);
    if let [half, after @ ..] = rest
        && (half.is("am") || half.is("pm"))
    {
        hour = hour % 12 + if half.is("pm") { 12 } else { 0 };
        rest = after;
    }
    let is_utc =
        rest.first().is_some_and(|zone| ["z", "utc", "gmt"].iter().any(|name| zone.is(name)));
    let offset = offset(&rest[usize::from(is_utc)..]).or(is_utc.then_some(Offset::UTC));
    Some((Time::new(hour, minute, part(2).unwrap_or(0), 0).ok()?, offset))
}

/// `+11:00`, `-0800`, `+8`.
fn offset(tokens: &[Token<'_>]) -> Option<Offset> {
    let first = tokens.first()?;
    let sign = match after_space(first.gap).unwrap_or(first.gap) {
        b"+" => 1,
        b"-" => -1,
        _ => return None,
    };
    let minutes = tokens.get(1).filter(|token| token.gap == b":").and_then(Token::number);
    let (hours, minutes) = match first.number()? {
        both if first.text.len() == 4 => (both / 100, both % 100),
        hours => (hours, minutes.unwrap_or(0)),
    };
    // `10:00-14:20` is a stretch of time.
    let is_zone = hours <= if sign > 0 { 14 } else { 12 } && [0, 30, 45].contains(&minutes);
    is_zone.then(|| Offset::from_seconds(sign * (hours * 60 + minutes) * 60).ok())?
}

/// Each month in English, Spanish, Portuguese, French, German, Italian and Russian.
const MONTHS: [&str; 12] = [
    "january enero janeiro janvier januar gennaio января",
    "february febrero fevereiro février februar febbraio февраля",
    "march marzo março mars märz марта",
    "april abril avril aprile апреля",
    "may mayo maio mai maggio мая",
    "june junio junho juin juni giugno июня",
    "july julio julho juillet juli luglio июля",
    "august agosto août августа",
    "september septiembre setembro septembre settembre сентября",
    "october octubre outubro octobre oktober ottobre октября",
    "november noviembre novembro novembre ноября",
    "december diciembre dezembro décembre dezember dicembre декабря",
];

/// A run of digits or of letters.
#[derive(Clone, Copy)]
struct Token<'a> {
    /// What stands between it and the token before.
    gap: &'a [u8],
    text: &'a [u8],
    start: usize,
}

impl Token<'_> {
    fn number(&self) -> Option<i32> {
        self.text.to_str().ok()?.parse().ok()
    }

    fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word.as_bytes())
    }

    fn month(&self) -> Option<i32> {
        let word = self.text.to_str().ok().filter(|word| word.chars().count() >= 3)?.to_lowercase();
        let is_named = |names: &str| names.split(' ').any(|name| name.starts_with(&word));
        MONTHS.iter().zip(1..).find_map(|(names, number)| is_named(names).then_some(number))
    }
}

fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut last_end = 0;
    for (start, end, c) in text.char_indices().filter(|(_, _, c)| c.is_alphanumeric()) {
        match tokens.last_mut() {
            Some(last)
                if last_end == start && last.text[0].is_ascii_digit() == c.is_ascii_digit() =>
            {
                last.text = &text[last.start..end];
            }
            _ => tokens.push(Token { gap: &text[last_end..start], text: &text[start..end], start }),
        }
        last_end = end;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> String {
        Stamp::find(line.as_bytes()).map(|stamp| stamp.to_string()).unwrap_or_default()
    }

    #[test]
    fn every_spelling_of_a_day_is_that_day() {
        for line in [
            "[2026-07-19]",
            "2026/7/19: x",
            "2026.07.19",
            "2026. 7. 19.",
            "20260719",
            "2026年7月19日",
            "2026년 7월 19일",
            "July 19th, 2026",
            "Sun, 19 Jul 2026",
            "19-JUL-2026",
            "2026-Jul-19",
            "19 de julio de 2026",
            "19. Juli 2026",
            "19.07.2026",
            "7/19/2026",
            "19/07/2026",
            "Session 3 July 19, 2026",
            "2026-07-19 10:15",
            "port 2000, 2026-07-19",
        ] {
            assert_eq!(read(line), "2026-07-19", "{line}");
        }
    }

    #[test]
    fn a_time_with_its_zone_is_an_instant() {
        for line in [
            "2026-03-03T21:12:44Z",
            "2026-03-03T21:12:44.123+00:00",
            "2026-03-04 08:12:44 +11:00 · x",
            "Tue Mar  3 09:12:44 PM UTC 2026",
            "Tue, 3 Mar 2026 13:12:44 -0800",
            "March 3, 2026 at 23:12:44 GMT+2",
        ] {
            assert_eq!(read(line), "2026-03-03T21:12:44Z", "{line}");
        }
    }

    #[test]
    fn what_is_no_date_or_could_be_two_is_not_guessed() {
        for line in ["YYYY-MM-DD", "2026-13-01", "March 2026", "v1.2.3", "2048 1 2", "07/09/2026"] {
            assert_eq!(read(line), "", "{line}");
        }
        let written = |line: &str| WrittenDate::find(line.as_bytes()).unwrap();
        assert_eq!(written("07/09/2026").compare(written("07/02/2026")), Ordering::Greater);
    }
}
