//! Finding the date in a line.

use std::fmt;

use bstr::ByteSlice;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

/// When an entry was written, as exactly as it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Day(Date),
    Instant(Timestamp),
}

impl Stamp {
    /// The first date in `line`.
    pub fn find(line: &[u8]) -> Option<Self> {
        line.to_str_lossy().split_whitespace().find_map(|word| {
            let word = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
            word.parse().map(Self::Instant).or_else(|_| word.parse().map(Self::Day)).ok()
        })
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
