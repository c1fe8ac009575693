//! Who a `client_id` is: a well-known client, a registered one, or one with a metadata document.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use memos_mcp_tools::{Backend, Error, HttpOptions, Proxy, ReplyBody};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{
    OAuth, known,
    redirects::PlainUrl,
    seal::Sealed,
    site::Site,
    wire::{Failure, json_reply},
};
use crate::endpoint::Reply;

const MAX_NAME_CHARS: usize = 60;
/// They are all inside the client's id, which must fit in a URL.
const MAX_REDIRECT_BYTES: usize = 1024;
const MAX_DOCUMENT_BYTES: usize = 16 << 10;
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

/// Sealed, this is the id of a registered client.
#[derive(Serialize, Deserialize)]
pub struct Client {
    pub name: String,
    pub redirect_uris: Vec<String>,
}

impl Sealed for Client {
    const KIND: &'static str = "client";
}

/// What a client says of itself. The rest, such as grant types that we lack, is ignored.
#[derive(Deserialize)]
struct Metadata {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl From<Metadata> for Client {
    fn from(metadata: Metadata) -> Self {
        let name = metadata.client_name.unwrap_or_default();
        let name: String = name.chars().filter(is_shown).take(MAX_NAME_CHARS).collect();
        let name =
            if name.contains(char::is_alphanumeric) { name.trim() } else { "Unnamed client" };
        Self { name: name.to_owned(), redirect_uris: metadata.redirect_uris }
    }
}

/// Leaves out line breaks, invisible characters and those that reorder text.
fn is_shown(character: &char) -> bool {
    // Persian and the Indic scripts need the two joiners for their spelling.
    const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];
    match character.general_category_group() {
        GeneralCategoryGroup::Other => JOINERS.contains(character),
        GeneralCategoryGroup::Separator => {
            character.general_category() == GeneralCategory::SpaceSeparator
        }
        _ => true,
    }
}

/// Dynamic registration (RFC 7591). Nothing is stored, so it needs no limit and never expires.
pub fn register(oauth: &OAuth, site: &Site, body: &[u8]) -> Reply {
    let register = || {
        let mut client = Client::from(serde_json::from_slice::<Metadata>(body).map_err(|_| {
            Failure::new("invalid_client_metadata", "Send a JSON object with redirect_uris.")
        })?);
        // Some clients list their web app beside loopback, and need only one of them.
        client.redirect_uris.retain(|url| oauth.hosts.allow_redirect(url));
        if client.redirect_uris.is_empty() {
            let problem = "A redirect must be on loopback, a well-known client's own, or \
                           https on a host that the operator lists in --oauth-hosts.";
            return Err(Failure::new("invalid_redirect_uri", problem));
        }
        if client.redirect_uris.concat().len() > MAX_REDIRECT_BYTES {
            return Err(Failure::new("invalid_redirect_uri", "Give fewer or shorter redirects."));
        }
        Ok(json!({
            "client_id": oauth.key.seal(site, &client)?,
            "client_name": client.name,
            "redirect_uris": client.redirect_uris,
            "grant_types": ["authorization_code"],
            "response_types": ["code"],
            "token_endpoint_auth_method": "none",
        }))
    };
    register().map_or_else(Failure::into_reply, |body| json_reply(StatusCode::CREATED, &body))
}

/// The client with this id, or what to tell the person.
pub async fn find(
    oauth: &OAuth,
    site: &Site,
    id: &str,
    headers: &HeaderMap,
) -> Result<Client, String> {
    if let Some(client) = known::client(id) {
        let redirect_uris = client.redirects.iter().map(ToString::to_string).collect();
        return Ok(Client { name: client.name.to_owned(), redirect_uris });
    }
    let Some(url) = PlainUrl::parse(id) else {
        let unknown = "This server does not know the client. Remove the connection in your \
                       client, and add it again.";
        return oauth.key.open(site, id).ok_or_else(|| unknown.to_owned());
    };
    if !oauth.hosts.lists(&url) {
        return Err(format!(
            "This server does not know the client, which is from {}. Whoever runs the server can \
             allow that host with --oauth-hosts.",
            url.host
        ));
    }
    oauth.attempts.start(headers)?;
    let fetched = timeout(FETCH_TIMEOUT, fetch(&url, id, oauth.proxy.clone())).await;
    let metadata = fetched.unwrap_or(Err("it took too long.".to_owned()));
    let problem = |why| format!("The client's description at {} cannot be used: {why}", url.host);
    metadata.map(Client::from).map_err(problem)
}

/// Reads a client metadata document. No redirect is followed.
async fn fetch(url: &PlainUrl, id: &str, proxy: Option<Proxy>) -> Result<Metadata, String> {
    let path = url.path_and_query();
    if path == "/" || path.split(['/', '?']).any(|segment| matches!(segment, "." | "..")) {
        return Err("its address needs a plain path.".to_owned());
    }
    let reply = get(url, proxy).await.map_err(|error| {
        tracing::warn!("cannot fetch a client's metadata document: {error}");
        "its host cannot be reached."
    })?;
    if reply.status() != StatusCode::OK {
        return Err(format!("the answer was {}.", reply.status()));
    }
    let body = Limited::new(reply.into_body(), MAX_DOCUMENT_BYTES).collect().await;
    let body = body.map_err(|_| "it is too large, or was cut off.")?.to_bytes();
    let metadata: Metadata = serde_json::from_slice(&body).map_err(|_| "it is not valid.")?;
    if metadata.client_id.as_deref() != Some(id) {
        return Err("it describes another client.".to_owned());
    }
    if metadata.client_name.is_none() {
        return Err("it has no client_name.".to_owned());
    }
    let mut methods = metadata.token_endpoint_auth_methods_supported.iter().flatten();
    let is_public = metadata.token_endpoint_auth_method.as_deref().is_none_or(|it| it == "none");
    if !is_public && !methods.any(|method| method == "none") {
        return Err("it needs client authentication, which this server lacks.".to_owned());
    }
    Ok(metadata)
}

async fn get(url: &PlainUrl, proxy: Option<Proxy>) -> Result<Response<ReplyBody>, Error> {
    let options = HttpOptions { proxy, ..HttpOptions::default() };
    let host = Backend::http_with(&format!("https://{}", url.host), options)?;
    let request = Request::get(url.path_and_query()).header(header::ACCEPT, "application/json");
    host.send(request.body(Bytes::new()).map_err(|error| Error::other(error.to_string()))?).await
}
