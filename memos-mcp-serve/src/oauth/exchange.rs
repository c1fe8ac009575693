//! The token endpoint.

use base64::{Engine, engine::general_purpose::STANDARD};
use http::{StatusCode, header, request::Parts};
use percent_encoding::percent_decode;
use serde_json::{Value, json};

use super::{
    OAuth,
    seal::hash,
    site::Site,
    token::Access,
    wire::{Failure, Parameters, json_reply},
};
use crate::endpoint::Reply;

pub fn code_for_token(oauth: &OAuth, site: &Site, head: &Parts, body: &[u8]) -> Reply {
    let token = exchange(oauth, site, head, body);
    token.map_or_else(Failure::into_reply, |token| json_reply(StatusCode::OK, &token))
}

fn exchange(oauth: &OAuth, site: &Site, head: &Parts, body: &[u8]) -> Result<Value, Failure> {
    let form = Parameters::parse(body)?;
    if form.require("grant_type")? != "authorization_code" {
        return Err(Failure::new("unsupported_grant_type", "Use authorization_code."));
    }
    let invalid = |problem| Err(Failure::new("invalid_grant", problem));
    let approval = oauth.codes.redeem(form.require("code")?);
    let Some(approval) = approval.filter(|approval| approval.issuer == site.issuer()) else {
        return invalid("The code is used up, too old, or from another replica. Sign in again.");
    };
    let verifier = form.require("code_verifier")?;
    if !(43..=128).contains(&verifier.len()) || hash(verifier) != approval.code_challenge {
        return invalid("The code_verifier does not fit the code.");
    }
    let client_id = form.get("client_id").map(str::to_owned).or_else(|| basic_user(head));
    if client_id != Some(approval.client_id) {
        return invalid("The code was issued to another client_id.");
    }
    if form.get("redirect_uri").is_some_and(|url| url != approval.redirect_uri) {
        return invalid("The code was issued for another redirect_uri.");
    }

    let mut token = approval.token;
    if let Some(resource) = site.route(&oauth.server, &form.resources)? {
        if !token.is_for(&resource.path) {
            return Err(Failure::new("invalid_target", "The code is for another resource."));
        }
        token.route = Some(resource.path);
    }
    Ok(json!({
        "access_token": oauth.key.seal(site, &token)?,
        "token_type": "Bearer",
        "expires_in": oauth.lifetime.as_secs(),
        "scope": if token.choices.access == Access::Read { "read" } else { "read write" },
    }))
}

/// Some clients send their id as a user name, although they have no secret.
fn basic_user(head: &Parts) -> Option<String> {
    let encoded = head.headers.get(header::AUTHORIZATION)?.as_bytes().strip_prefix(b"Basic ")?;
    let pair = STANDARD.decode(encoded).ok()?;
    let user = pair.split(|byte| *byte == b':').next()?;
    Some(percent_decode(user).decode_utf8_lossy().into_owned())
}
