//! A client's request for access, which always leads to the page.

use std::time::Duration;

use http::{HeaderMap, StatusCode, header, request::Parts};
use serde::{Deserialize, Serialize};

use super::{
    OAuth, clients,
    page::{self, Problem},
    redirects,
    seal::{Sealed, Timestamp, hash, is_256_bits, random},
    site::{Resource, Site},
    token::Choices,
    wire::{Failure, Parameters},
};
use crate::endpoint::Reply;

/// Time to go and make a token.
const PAGE_LIFETIME: Duration = Duration::from_secs(30 * 60);
const MAX_QUERY_BYTES: usize = 8 << 10;
/// What comes between the client's own query and a sealed [`Retry`].
const RETRY: &str = "&page_retry=";

/// A checked request. Sealed, it is the page's hidden field.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    /// As the client sent it. It opens the page again.
    pub query: String,
    pub client_id: String,
    pub client_name: String,
    pub callback: Callback,
    pub code_challenge: String,
    pub route: Option<String>,
    pub offers_writing: bool,
    /// The hash of the cookie of the browser that was shown the page.
    pub browser: String,
    pub expires: Timestamp,
}

impl Sealed for Pending {
    const KIND: &'static str = "pending";
}

/// Why the page is shown again, and what the person had chosen. Sealed, it is part of the page's
/// address, so that Back and Reload never have a form to send again.
#[derive(Serialize, Deserialize)]
pub struct Retry {
    /// As in [`Pending`], so that a link cannot make choices for another person.
    pub browser: String,
    pub problem: Problem,
    pub choices: Choices,
}

impl Sealed for Retry {
    const KIND: &'static str = "retry";
}

impl Retry {
    pub fn redirect(&self, oauth: &OAuth, site: &Site, query: &str) -> Reply {
        match oauth.key.seal(site, self) {
            Ok(sealed) => page::redirect(format!("{}?{query}{RETRY}{sealed}", site.page_path())),
            Err(error) => page::dead_end(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
        }
    }
}

/// The way back to the client. Its URL has been checked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Callback {
    pub redirect_uri: String,
    state: Option<String>,
}

impl Callback {
    /// Sends the browser back with a code or an error.
    pub fn redirect(&self, site: &Site, outcome: Result<String, Failure>) -> Reply {
        let mut query = form_urlencoded::Serializer::new(String::new());
        match outcome {
            Ok(code) => query.append_pair("code", &code),
            Err(Failure { code, description }) => {
                query.append_pair("error", code).append_pair("error_description", &description)
            }
        };
        query.extend_pairs(self.state.iter().map(|state| ("state", state)));
        query.append_pair("iss", &site.issuer());
        let joint = if self.redirect_uri.contains('?') { '&' } else { '?' };
        page::redirect(format!("{}{joint}{}", self.redirect_uri, query.finish()))
    }
}

pub async fn ask(oauth: &OAuth, site: &Site, head: &Parts) -> Reply {
    let text = head.uri.query().unwrap_or_default();
    let (text, retry) = text.split_once(RETRY).unwrap_or((text, ""));
    // Until the client and its redirect are known to be good, errors stay on our page.
    let (query, client_name, callback) = match identify(oauth, site, text, &head.headers).await {
        Ok(identified) => identified,
        Err(problem) => return page::dead_end(StatusCode::BAD_REQUEST, &problem),
    };
    let show = async {
        let code_challenge = code_challenge(&query)?;
        let route = site.route(&oauth.server, &query.resources)?;
        let has_writes = match &route {
            Some(route) => route.has_writes,
            None => Resource::at(&oauth.server, "").is_some_and(|all| all.has_writes),
        };
        let cookie = cookie(site, &head.headers).map_or_else(random, |own| Ok(own.to_owned()))?;
        let scopes: Vec<&str> = query.get("scope").unwrap_or_default().split(' ').collect();
        let asks_only_to_read = scopes.contains(&"read") && !scopes.contains(&"write");
        let pending = Pending {
            query: text.to_owned(),
            client_id: query.require("client_id")?.to_owned(),
            client_name,
            callback: callback.clone(),
            code_challenge,
            offers_writing: has_writes && !asks_only_to_read,
            route: route.map(|route| route.path),
            browser: hash(&cookie),
            expires: Timestamp::after(PAGE_LIFETIME),
        };
        let retry = oauth.key.open(site, retry).filter(|it: &Retry| it.browser == pending.browser);
        let mut reply = page::form(oauth, site, &pending, retry).await?;
        let secure = if site.is_https() { "; Secure" } else { "" };
        let cookie = format!("{}={cookie}; Path=/; HttpOnly; SameSite=Lax{secure}", name(site));
        reply.headers_mut().extend(cookie.try_into().map(|value| (header::SET_COOKIE, value)));
        Ok(reply)
    };
    show.await.unwrap_or_else(|failure| callback.redirect(site, Err(failure)))
}

async fn identify(
    oauth: &OAuth,
    site: &Site,
    query: &str,
    headers: &HeaderMap,
) -> Result<(Parameters, String, Callback), String> {
    if query.len() > MAX_QUERY_BYTES {
        return Err("The client's request is too long.".to_owned());
    }
    let query = Parameters::parse(query.as_bytes()).map_err(|failure| failure.description)?;
    let id = query.get("client_id").ok_or("This page opens when you connect from a client.")?;
    let client = clients::find(oauth, site, id, headers).await?;
    let redirect_uri = match (query.get("redirect_uri"), &client.redirect_uris[..]) {
        (None, [only]) => only,
        (Some(asked), own) if own.iter().any(|url| redirects::matches(url, asked)) => asked,
        _ => return Err("The client asked to return to an address that is not its own.".into()),
    };
    if !oauth.hosts.allow_redirect(redirect_uri) {
        return Err(format!(
            "The client asked to return to {redirect_uri:.100}. Whoever runs this server can allow \
             that host with --oauth-hosts."
        ));
    }
    let state = query.get("state").map(str::to_owned);
    let callback = Callback { redirect_uri: redirect_uri.to_owned(), state };
    Ok((query, client.name, callback))
}

fn code_challenge(query: &Parameters) -> Result<String, Failure> {
    if query.require("response_type")? != "code" {
        return Err(Failure::new("unsupported_response_type", "Use response_type=code."));
    }
    let challenge = query.require("code_challenge")?;
    if query.get("code_challenge_method") != Some("S256") || !is_256_bits(challenge) {
        return Err(Failure::new("invalid_request", "Use PKCE with code_challenge_method=S256."));
    }
    Ok(challenge.to_owned())
}

/// The cookie that tells browsers apart. It is used again, so that two open pages both work.
pub fn cookie<'a>(site: &Site, headers: &'a HeaderMap) -> Option<&'a str> {
    let lines = headers.get_all(header::COOKIE).iter();
    let pairs = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
    pairs.find(|(key, value)| *key == name(site) && is_256_bits(value)).map(|(_, value)| value)
}

/// With the prefix `__Host-`, a browser lets no other subdomain set the cookie.
fn name(site: &Site) -> &'static str {
    if site.is_https() { "__Host-mcp-sign-in" } else { "mcp-sign-in" }
}
