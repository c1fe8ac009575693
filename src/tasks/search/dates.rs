//! Dates as people give and read them.

use jiff::{
    SignedDuration, Timestamp,
    civil::{DateTime, date},
    tz::TimeZone,
};

/// A filter's times lie in the years 1 to 9999.
const FIRST_SECOND: i64 = -62_135_596_800;
const LAST_SECOND: i64 = 253_402_300_799;

/// The first whole second since 1970 at or after `text`. A date, or a time with no offset, is in `zone`.
pub(super) fn parse(text: &str, zone: &TimeZone) -> Result<i64, String> {
    let text = text.trim();
    let instant =
        text.parse::<Timestamp>().or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?));
    // 9999-12-31 is a common way to say "no end", and lies past the last `Timestamp`.
    let last_days =
        || text.trim_end_matches('Z').parse::<DateTime>().ok().filter(|time| time.year() == 9999);
    let since_1970 = instant.ok().map(Timestamp::as_duration);
    let since_1970 =
        since_1970.or_else(|| Some(last_days()?.duration_since(date(1970, 1, 1).into())));
    // Memos keeps whole seconds, so rounding up leaves both `>=` and `<` true to the instant.
    since_1970
        .map(|time| {
            (time.as_secs() + i64::from(time.subsec_nanos() > 0)).clamp(FIRST_SECOND, LAST_SECOND)
        })
        .ok_or_else(|| {
            format!("{text:?} is not a date like 2026-03-01 or a time like 2026-03-01T09:30:00Z")
        })
}

/// The calendar day in `zone` of a time in seconds since 1970.
pub(super) fn day(seconds: i64, zone: &TimeZone) -> String {
    let past_the_last_timestamp =
        |_| DateTime::from(date(1970, 1, 1)).saturating_add(SignedDuration::from_secs(seconds));
    let time = Timestamp::from_second(seconds)
        .map_or_else(past_the_last_timestamp, |time| zone.to_datetime(time));
    time.date().to_string()
}

/// Such as 2026-03-01T09:30:00+01:00.
pub(super) fn time(seconds: i64, zone: &TimeZone) -> String {
    let time = Timestamp::from_second(seconds).unwrap_or_default();
    time.display_with_offset(zone.to_offset(time)).to_string()
}

/// Such as 2026-03.
pub(super) fn month(seconds: i64, zone: &TimeZone) -> String {
    let mut day = day(seconds, zone);
    day.truncate(day.len() - "-01".len());
    day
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
            assert_eq!(
                Timestamp::from_second(parse(text, &tokyo).unwrap()).unwrap().to_string(),
                expected
            );
        }
        assert_eq!(day(1_772_290_800, &tokyo), "2026-03-01");
        assert_eq!(month(1_772_290_800, &tokyo), "2026-03");
        assert_eq!(day(LAST_SECOND, &tokyo), "9999-12-31");
    }

    #[test]
    fn anything_else_shows_the_form() {
        for text in ["last March", "2026-02-30", "2026-03", "1767225600"] {
            assert!(parse(text, &TimeZone::UTC).unwrap_err().contains("2026-03-01"), "{text}");
        }
    }
}
