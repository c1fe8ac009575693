//! Resource names: making them full, choosing new ones, and listing them in a message.

use memos_mcp_tools::{Error, resource_id};

/// `memos/abc`, from that or from `abc`.
pub fn memo_name(given: &str) -> Result<String, Error> {
    Ok(format!("memos/{}", resource_id("memos/{memo}", given)?))
}

/// `attachments/abc`, from that or from `abc`.
pub fn attachment_name(given: &str) -> Result<String, Error> {
    Ok(format!("attachments/{}", resource_id("attachments/{attachment}", given)?))
}

pub fn id_of(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The id for something new: the caller's, or else ours. Knowing it beforehand is what lets us
/// find out whether a write happened when its reply is lost.
pub fn new_id(chosen: Option<&str>) -> Result<String, Error> {
    let Some(id) = chosen.filter(|id| !id.is_empty()) else {
        return Ok(std::iter::repeat_with(fastrand::alphanumeric).take(14).collect());
    };
    let is_valid = id.len() <= 36
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && id.trim_matches('-') == id;
    if !is_valid {
        return Err(Error::arguments(
            "An id is up to 36 letters, digits and hyphens, with no hyphen at either end. \
             Leave it out to have one chosen.",
        ));
    }
    Ok(id.to_owned())
}

/// The first few of many names, with a count of the rest.
pub fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 12;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// A hash that every build of this program computes alike (FNV-1a).
pub fn stable_hash(text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}
