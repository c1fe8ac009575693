//! The person's answer on the page.

use http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts};
use memos_mcp_tools::{Caller, Credentials, endpoint::Place};

use super::{
    OAuth,
    access::{credential, credential_header},
    authorize::{Pending, cookie},
    codes::Approval,
    page,
    seal::{Timestamp, hash},
    site::Site,
    token::{Access, AccessToken, Choices},
    wire::{Failure, Parameters},
};
use crate::{Server, checks::is_rejection, endpoint::Reply};

/// Sealed, it must still fit in a header.
const MAX_TOKEN_BYTES: usize = 4096;

pub async fn decide(oauth: &OAuth, site: &Site, head: &Parts, body: &[u8]) -> Reply {
    let stale = "This page is too old. Connect again from your client.";
    let Ok(form) = Parameters::parse(body) else {
        return page::problem(StatusCode::BAD_REQUEST, stale);
    };
    let sealed = form.get("request").unwrap_or_default();
    let pending = oauth.key.open::<Pending>(site, sealed);
    let Some(pending) = pending.filter(|pending| !pending.expires.has_passed()) else {
        return page::problem(StatusCode::BAD_REQUEST, stale);
    };
    if cookie(site, &head.headers).is_none_or(|cookie| hash(cookie) != pending.browser) {
        let problem = "This page was opened in another browser, or cookies are blocked. Allow \
                       cookies for this site, and connect again from your client.";
        return page::problem(StatusCode::FORBIDDEN, problem);
    }
    if form.get("decision") != Some("approve") {
        let declined = Failure::new("access_denied", "The person declined.");
        return pending.callback.redirect(site, Err(declined));
    }

    let may_write = pending.offers_writing && form.get("access") == Some("write");
    let credential = match check(oauth, head, form.get("token").unwrap_or_default()).await {
        Ok(token) => token,
        Err((status, problem)) => {
            let mut form = page::Form::new(oauth, site, &pending, sealed);
            (form.problem, form.writing_is_chosen) = (Some(problem), may_write);
            let mut reply = form.reply(status);
            if status == StatusCode::TOO_MANY_REQUESTS {
                reply.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("60"));
            }
            return reply;
        }
    };
    let access = if may_write { Access::Write } else { Access::Read };
    let choices = Choices { access, fields: Default::default() };
    let expires = Timestamp::after(oauth.lifetime);
    let code = oauth.codes.issue(Approval {
        token: AccessToken { credential, choices, route: pending.route, expires },
        issuer: site.issuer(),
        client_id: pending.client_id,
        redirect_uri: pending.callback.redirect_uri.clone(),
        code_challenge: pending.code_challenge,
    });
    tracing::info!(may_write, "approved a sign-in");
    pending.callback.redirect(site, code)
}

/// The token, once the API has taken it, or what to show beside the field.
async fn check(oauth: &OAuth, head: &Parts, typed: &str) -> Result<String, (StatusCode, String)> {
    let (server, api) = (&oauth.server, &oauth.server.api_name);
    let token = as_pasted(server, typed).and_then(|token| credential(server, token));
    let header = token.as_ref().and_then(|token| credential_header(server, token));
    let credentials =
        Credentials::from_headers(&HeaderMap::from_iter(header), server.tools.schemes());
    // An anonymous caller would pass the check.
    let (Some(token), Some(checks), false) = (token, &server.checks, credentials.is_empty()) else {
        return Err((StatusCode::BAD_REQUEST, "Paste the whole token, on one line.".to_owned()));
    };
    let too_many = |problem: &str| (StatusCode::TOO_MANY_REQUESTS, problem.to_owned());
    oauth.attempts.start(&head.headers).map_err(too_many)?;
    let caller = Caller { credentials, extensions: head.extensions.clone(), ..Caller::default() };
    match checks.ask(&server.tools, &caller).await {
        Ok(()) => {
            oauth.attempts.succeeded(&head.headers);
            Ok(token)
        }
        Err(error) if is_rejection(&error) => Err((
            StatusCode::BAD_REQUEST,
            format!("{api} did not accept this token. It may be incomplete, expired or deleted."),
        )),
        Err(error) => {
            // The error's text is not for strangers: it may name addresses inside the network.
            tracing::warn!(kind = ?error.kind(), "cannot check a token for a sign-in");
            let problem = format!(
                "The token could not be checked, because {api} did not answer as it should. Try \
                 again, or tell whoever runs this server."
            );
            // A proxy may put its own page in the place of a 502.
            Err((StatusCode::FAILED_DEPENDENCY, problem))
        }
    }
}

/// The token without the spaces, quotes or `Bearer` that came along with it.
fn as_pasted<'a>(server: &Server, typed: &'a str) -> Option<&'a str> {
    let mut token = typed.trim();
    if server.token_place != Place::Basic {
        token = token.trim_matches(['"', '\'']);
    }
    if matches!(server.token_place, Place::Bearer | Place::OAuth { .. }) {
        if let Some((word, rest)) = token.split_once(' ')
            && word.eq_ignore_ascii_case("bearer")
        {
            token = rest.trim();
        }
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return None;
        }
    }
    (1..=MAX_TOKEN_BYTES).contains(&token.len()).then_some(token)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use memos_mcp_tools::{Backend, Tools};
    use serde_json::json;

    use super::*;
    use crate::{OAuthEndpoint, OAuthOptions};

    /// The wall clock cannot be paused, so this seals a page's field itself.
    #[tokio::test]
    async fn a_page_stops_working_when_its_time_is_up() {
        let tools = Tools::new(Backend::in_process(axum::Router::new()));
        let server = Server::new("test", "1", tools).check_credentials(async |_| Ok(()));
        let options = OAuthOptions::new("k".repeat(32));
        let oauth = OAuthEndpoint::new(server, Default::default(), options).unwrap().0;
        let site = Site::new(None, &"localhost".parse().unwrap()).ok().unwrap();
        let request =
            http::Request::builder().header("cookie", format!("mcp-sign-in={}", hash("")));
        let head = request.body(()).unwrap().into_parts().0;
        for (seconds, status) in [(600, 303), (0, 400)] {
            let pending = json!({
                "client_id": "", "client_name": "", "code_challenge": "", "offers_writing": true,
                "callback": {"redirect_uri": "http://localhost/"},
                "browser": hash(&hash("")),
                "expires": Timestamp::after(Duration::from_secs(seconds)),
            });
            let pending: Pending = serde_json::from_value(pending).unwrap();
            let sealed = oauth.key.seal(&site, &pending).unwrap();
            let form = format!("request={sealed}&token=ana&decision=approve");
            assert_eq!(decide(&oauth, &site, &head, form.as_bytes()).await.status(), status);
        }
    }
}
