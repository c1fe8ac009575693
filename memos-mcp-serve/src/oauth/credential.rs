//! From what a person pastes to the header that the API takes.

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderName, HeaderValue, header};
use memos_mcp_tools::{
    endpoint::Place,
    secrets::{bare, without},
};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::sign_in_page::SignInPage;

/// Sealed, it must still fit in a header.
const MAX_BYTES: usize = 4096;

/// The header in which a caller of plain `serve` would send a credential.
pub fn header(page: &SignInPage, credential: &str) -> Option<(HeaderName, HeaderValue)> {
    let mut value = HeaderValue::try_from(credential).ok()?;
    value.set_sensitive(true);
    Some((header_name(page).parse().ok()?, value))
}

fn header_name(page: &SignInPage) -> &'static str {
    match page.token_place {
        Place::Header(name) | Place::Query(name) => name,
        Place::Cookie(_) => header::COOKIE.as_str(),
        _ => header::AUTHORIZATION.as_str(),
    }
}

fn prefix(page: &SignInPage) -> &'static str {
    page.token_prefix.unwrap_or(match page.token_place {
        Place::Header(_) | Place::Query(_) | Place::Cookie(_) => "",
        Place::Basic => "Basic ",
        _ => "Bearer ",
    })
}

pub fn takes_password(page: &SignInPage) -> bool {
    prefix(page).eq_ignore_ascii_case("Basic ")
}

/// The credentials that a paste may stand for, in the order to try them, or what is wrong with it.
pub fn readings(page: &SignInPage, pasted: &str) -> Result<Vec<String>, String> {
    if pasted.len() > MAX_BYTES {
        return Err(format!("The paste is longer than {MAX_BYTES} bytes."));
    }
    let name = format!("{}:", header_name(page));
    // Quotes and unusual characters may be part of a password, so none is removed from one.
    let password = without(pasted.trim(), &name).trim();
    let basic = format!("Basic {}", STANDARD.encode(password));
    if takes_password(page) && password.contains(':') {
        return Ok(vec![basic]);
    }
    let is_visible = |c: &char| c.general_category() != GeneralCategory::Format;
    let visible: String = pasted.chars().filter(is_visible).collect();
    let token = token(page, bare(&visible, &name));
    if takes_password(page) {
        // With no colon, it is a pair that is already encoded, or a key that needs no user.
        return Ok(vec![token?, basic]);
    }
    if page.place_is_a_guess && password.contains(':') {
        return Ok([basic].into_iter().chain(token.ok()).collect());
    }
    Ok(vec![token?])
}

fn token(page: &SignInPage, text: &str) -> Result<String, String> {
    let prefix = prefix(page);
    let token = bare(text, prefix);
    // Where nothing goes before the token, people type the API's own word there.
    let is_plain = |c: char| c.is_ascii_graphic() || (c == ' ' && prefix.is_empty());
    match (token.chars().find(|c| !is_plain(*c)), page.token_place) {
        _ if token.is_empty() => Err("The field is empty.".to_owned()),
        (Some(odd), _) if odd.is_whitespace() => {
            Err("The paste has a space or a line break inside it.".to_owned())
        }
        (Some(odd), _) => Err(format!("The paste has the character {odd:?}, which no token has.")),
        (_, Place::Cookie(_)) if token.contains(';') => {
            Err("The paste has a semicolon, so it is more than one cookie.".to_owned())
        }
        (_, Place::Cookie(name)) => Ok(format!("{name}={prefix}{token}")),
        _ => Ok(format!("{prefix}{token}")),
    }
}
