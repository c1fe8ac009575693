//! Dates as people give and read them.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

/// The first whole second at or after `text`. A date, or a time with no offset, is in `zone`.
pub(super) fn parse(text: &str, zone: &TimeZone) -> Result<Timestamp, String> {
    let text = text.trim();
    let instant =
        text.parse::<Timestamp>().or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?));
    // Memos keeps whole seconds, so rounding up leaves both `>=` and `<` true to the instant.
    instant
        .and_then(|instant| {
            Timestamp::from_second(instant.as_second() + i64::from(instant.subsec_nanosecond() > 0))
        })
        .map_err(|_| {
            format!("{text:?} is not a date like 2026-03-01 or a time like 2026-03-01T09:30:00Z")
        })
}

/// The calendar day of an instant in `zone`.
pub(super) fn day(instant: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(instant).date().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_date_is_local() {
        let tokyo = TimeZone::fixed(jiff::tz::offset(9));
        for (text, expected) in [
            ("2026-03-01", "2026-02-28T15:00:00Z"),
            (" 2026-03-01 09:30 ", "2026-03-01T00:30:00Z"),
            ("2026-03-01T00:00:00-05:00", "2026-03-01T05:00:00Z"),
            ("2026-03-01T00:00:00.2Z", "2026-03-01T00:00:01Z"),
        ] {
            assert_eq!(parse(text, &tokyo).unwrap().to_string(), expected);
        }
        assert_eq!(day("2026-02-28T15:00:00Z".parse().unwrap(), &tokyo), "2026-03-01");
    }

    #[test]
    fn anything_else_shows_the_form() {
        for text in ["last March", "2026-02-30", "2026-03", "1767225600"] {
            assert!(parse(text, &TimeZone::UTC).unwrap_err().contains("2026-03-01"), "{text}");
        }
    }
}
