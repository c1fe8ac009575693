//! Telling an access proxy's refusal from the API's own, so that the advice fits.

use http::{StatusCode, Uri, header, response::Parts};

/// Words that the address of a sign-in page has in its host or path.
const SIGN_IN_WORDS: [&str; 9] =
    ["auth", "authorize", "goauthentik", "login", "oauth", "oauth2", "sign", "signin", "sso"];

/// What shows that a failing reply came from an access proxy, if anything does. `path` is the
/// path that was asked for, from the API's root.
pub(super) fn refusal(reply: &Parts, body: &[u8], path: &str) -> Option<String> {
    if reply.status.is_redirection() {
        let location = reply.headers.get(header::LOCATION)?.to_str().ok()?;
        let address = location.split(['?', '#']).next()?;
        let has_moved = address.parse::<Uri>().is_ok_and(|uri| uri.path().ends_with(path));
        let mut words = address.split(|letter: char| !letter.is_ascii_alphanumeric());
        let is_sign_in = words.any(|word| SIGN_IN_WORDS.contains(&&*word.to_ascii_lowercase()));
        return (is_sign_in && !has_moved)
            .then(|| format!("it redirects to a sign-in page, {address:.200}"));
    }
    if !matches!(reply.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        return None;
    }
    if reply.headers.contains_key("cf-access-domain") {
        return Some("the answer is from Cloudflare Access".to_owned());
    }
    let media_type = reply.headers.get(header::CONTENT_TYPE)?;
    let is_page =
        media_type.as_bytes().starts_with(b"text/html") && body.trim_ascii().starts_with(b"<");
    is_page.then(|| "the answer is a web page, not the API's reply".to_owned())
}
