//! The time zone in which dates are given and shown.

use jiff::tz::TimeZone;
use memos_mcp_tools::Error;

/// The zone that `TZ` names, or else the system's, or else UTC.
///
/// A `TZ` that names no zone is an error, since taking UTC would put memos on the wrong day.
pub(crate) fn time_zone() -> Result<TimeZone, Error> {
    match (TimeZone::try_system(), std::env::var_os("TZ")) {
        (Ok(zone), _) => Ok(zone),
        (Err(_), None) => Ok(TimeZone::UTC),
        (Err(_), Some(name)) => Err(Error::refused(format!(
            "TZ is {name:?}, which is not a time zone that this machine knows. \
             Use a name like Europe/Berlin, or unset it."
        ))),
    }
}

/// The zone's name, or else its present offset.
pub(crate) fn name() -> String {
    let zone = time_zone().unwrap_or(TimeZone::UTC);
    let offset = || format!("UTC{}", zone.to_offset(jiff::Timestamp::now()));
    zone.iana_name().map_or_else(offset, str::to_owned)
}
