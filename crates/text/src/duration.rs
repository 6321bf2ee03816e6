//! Lengths of time, as people read and write them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::counted;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// Reads a length of time such as `30m` or `7d`.
pub fn parse(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

/// Zero if `end` is the earlier, as it can be when two clocks disagree.
pub fn between(start: Timestamp, end: Timestamp) -> Duration {
    end.duration_since(start).try_into().unwrap_or_default()
}

/// For a sentence: "40 seconds", "1 hour", "90 minutes", "3 days".
pub fn in_words(length: Duration) -> String {
    let seconds = length.as_secs();
    let units = [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")];
    let fits = |(size, _): &(u64, _)| seconds >= 2 * size || seconds == *size;
    let (size, unit) = units.into_iter().find(fits).unwrap_or((1, "second"));
    counted((seconds / size) as usize, unit)
}

/// For a column of a table: "40s", "3m", "72h".
pub fn compact(length: Duration) -> String {
    match length.as_secs() {
        seconds @ ..MINUTE => format!("{seconds}s"),
        seconds @ ..HOUR => format!("{}m", seconds / MINUTE),
        seconds => format!("{}h", seconds / HOUR),
    }
}

/// For a page that is not redrawn each second: "under 1 min", "90 min", "5 h", "3 days".
pub fn rough(length: Duration) -> String {
    match length.as_secs() {
        ..MINUTE => "under 1 min".to_owned(),
        seconds if seconds < 2 * HOUR => format!("{} min", seconds / MINUTE),
        seconds if seconds < 2 * DAY => format!("{} h", seconds / HOUR),
        seconds => format!("{} days", seconds / DAY),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_changes_its_unit_where_it_should() {
        for (seconds, expected) in [
            (1, ["1 second", "1s", "under 1 min"]),
            (60, ["1 minute", "1m", "1 min"]),
            (119, ["119 seconds", "1m", "1 min"]),
            (HOUR, ["1 hour", "1h", "60 min"]),
            (2 * HOUR - 1, ["119 minutes", "1h", "119 min"]),
            (2 * HOUR, ["2 hours", "2h", "2 h"]),
            (2 * DAY - 1, ["47 hours", "47h", "47 h"]),
            (2 * DAY, ["2 days", "48h", "2 days"]),
        ] {
            let length = Duration::from_secs(seconds);
            assert_eq!([in_words(length), compact(length), rough(length)], expected);
        }
    }

    #[test]
    fn no_length_is_negative() {
        assert_eq!(between(Timestamp::MAX, Timestamp::UNIX_EPOCH), Duration::ZERO);
        assert_eq!((parse("-2h"), parse("1d")), (None, Some(Duration::from_secs(DAY))));
    }
}
