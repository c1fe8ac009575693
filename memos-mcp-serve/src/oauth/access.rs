//! MCP requests: the client's sealed token comes out, and the API's token goes in.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, StatusCode, header};
use http_body::Body;
use memos_mcp_tools::endpoint::Place;
use tower::Service;

use super::{
    OAuth, choices, credential, metadata,
    seal::hash,
    site::{Resource, Site, normal_path},
    token::{Access, AccessToken},
};
use crate::{
    Server, SignIn,
    endpoint::{Refusal, Reply, end_stream_when},
};

/// Serves a request to `path` below `/mcp`.
pub async fn serve<B>(oauth: &OAuth, site: &Site, path: &str, mut request: Request<B>) -> Reply
where
    B: Body<Data = Bytes> + Send + 'static,
{
    let headers = request.headers_mut();
    let Some(sealed) = headers.get(header::AUTHORIZATION) else {
        return challenge(oauth, site, path, false);
    };
    let Some(token) = open(oauth, site, sealed).filter(|it| it.is_for(&normal_path(path))) else {
        return challenge(oauth, site, path, true);
    };
    let id = hash(&String::from_utf8_lossy(sealed.as_bytes())).into();
    let Some(credential) = credential::header(&oauth.server.page, &token.credential) else {
        return challenge(oauth, site, path, true);
    };
    remove_credentials(&oauth.server, headers);
    headers.extend([credential]);
    if token.route.as_deref().is_some_and(|route| route.contains("/x/")) {
        // These headers would add to the toolsets that the person approved.
        headers.remove("x-mcp-toolsets");
        headers.remove("x-mcp-tools");
    }
    if token.choices.access == Access::Read {
        headers.insert("x-mcp-readonly", HeaderValue::from_static("true"));
    }
    let extensions = request.extensions_mut();
    // A middleware in front of the sign-in may have narrowed it already.
    let risky =
        choices::risky(token.choices.access).max(extensions.get().copied().unwrap_or_default());
    extensions.insert(risky);
    extensions.insert(SignIn { id, fields: token.choices.fields });
    let Ok(reply) = oauth.endpoint.clone().call(request).await;
    // The endpoint answers 401 when the API no longer takes the token inside.
    if reply.status() == StatusCode::UNAUTHORIZED {
        return challenge(oauth, site, path, true);
    }
    end_stream_when(reply, tokio::time::sleep(token.expires.time_left()))
}

fn open(oauth: &OAuth, site: &Site, authorization: &HeaderValue) -> Option<AccessToken> {
    let (scheme, sealed) = authorization.to_str().ok()?.split_once(' ')?;
    let token = AccessToken::open(oauth, site, sealed.trim())?;
    let holds =
        !token.expires.has_passed() && choices::are_known(&oauth.server, &token.choices.fields);
    (scheme.eq_ignore_ascii_case("bearer") && holds).then_some(token)
}

/// The API gets no credential from the client, only the one that the person approved.
fn remove_credentials(server: &Server, headers: &mut HeaderMap) {
    headers.remove(header::AUTHORIZATION);
    headers.remove(header::COOKIE);
    for scheme in server.tools.schemes() {
        if let Place::Header(name) | Place::Query(name) = scheme.place {
            headers.remove(name);
        }
    }
}

/// The 401 that makes a client start a sign-in.
fn challenge(oauth: &OAuth, site: &Site, path: &str, had_token: bool) -> Reply {
    let Some(resource) = Resource::at(&oauth.server, path) else {
        let message = format!("Nothing is here. The MCP endpoint is {}.", site.url(""));
        return Refusal::new(StatusCode::NOT_FOUND, message).into_reply();
    };
    let (message, error) = if had_token {
        (
            "This sign-in has ended, or is not for this URL. Sign in again.",
            r#", error="invalid_token""#,
        )
    } else {
        ("Add this URL to an MCP client, and sign in from there.", "")
    };
    // The route exists, so its path has no quote.
    let (url, scope) = (metadata::url_for(site, path), resource.scopes().join(" "));
    let challenge = format!(r#"Bearer resource_metadata="{url}", scope="{scope}"{error}"#);
    let mut reply = Refusal::new(StatusCode::UNAUTHORIZED, message).into_reply();
    if let Ok(challenge) = challenge.try_into() {
        reply.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    }
    reply
}
