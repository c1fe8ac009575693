//! Refusing a path value that would make the URL that of another operation.

use percent_encoding::percent_decode_str;
use regex_lite::Regex;

use super::path::expand;
use crate::{Error, endpoint::Endpoint, error::excerpt};

/// Stands for a value that is like no word of any path.
const NEUTRAL: &str = "\u{1}";

/// `path` is the endpoint's, with its values in place.
pub(super) fn check(endpoint: &Endpoint, path: &str) -> Result<(), Error> {
    if endpoint.other_paths.is_empty() {
        return Ok(());
    }
    // Many servers decode a path before they route it, so `%2F` is a slash too.
    let sent = percent_decode_str(path).decode_utf8_lossy();
    let neutral = expand(endpoint.path, str::to_owned, |_| Ok(NEUTRAL.to_owned()))?;
    // A path that matches whatever the values are is less specific, and loses to this one.
    let is_chosen = |other: &&&str| matches(other, &sent) && !matches(other, &neutral);
    match endpoint.other_paths.iter().find(is_chosen) {
        Some(other) => Err(Error::arguments(format!(
            "With these values the path is {:?}, which is that of another operation: {} {}. \
             Nothing was sent.",
            excerpt(&sent, 200),
            endpoint.method,
            other.replace("{+", "{"),
        ))),
        None => Ok(()),
    }
}

fn matches(template: &str, path: &str) -> bool {
    // Most paths lack one of the template's words, which is quicker to see than to compile it.
    let mut words = template.split('}').filter_map(|part| part.split('{').next());
    if !words.all(|word| path.contains(word)) {
        return false;
    }
    let placeholder =
        |name: &str| Ok(if name.starts_with('+') { ".+" } else { "[^/]+" }.to_owned());
    let pattern = expand(template, regex_lite::escape, placeholder).unwrap_or_default();
    Regex::new(&format!("(?s)^{pattern}/*$")).is_ok_and(|pattern| pattern.is_match(path))
}
