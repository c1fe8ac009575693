//! The person's answer on the page.

use std::collections::BTreeMap;

use http::{HeaderMap, StatusCode, request::Parts};
use memos_mcp_tools::{Caller, Credentials, Error};

use super::{
    OAuth,
    authorize::{Pending, Retry, cookie},
    choices,
    codes::Approval,
    credential,
    page::{self, Cause, Problem},
    seal::{Timestamp, hash},
    site::Site,
    token::{AccessToken, Choices},
    wire::{Failure, Parameters},
};
use crate::{checks::is_rejection, endpoint::Reply};

pub async fn decide(oauth: &OAuth, site: &Site, head: &Parts, body: &[u8]) -> Reply {
    let opened = Parameters::parse(body).ok().and_then(|form| {
        let pending: Pending = oauth.key.open(site, form.get("request")?)?;
        Some((form, pending))
    });
    let Some((form, pending)) = opened else {
        let problem =
            "This page is too old, or is not this server's. Connect again from your client.";
        return page::dead_end(StatusCode::BAD_REQUEST, problem);
    };
    if cookie(site, &head.headers).is_none_or(|cookie| hash(cookie) != pending.browser) {
        let problem = "This page was opened in another browser, or cookies are blocked. Allow \
                       cookies for this site, and connect again from your client.";
        return page::dead_end(StatusCode::FORBIDDEN, problem);
    }
    if form.get("decision") != Some("approve") {
        let declined = Failure::new("access_denied", "The person declined.");
        return pending.callback.redirect(site, Err(declined));
    }

    let access = choices::access(&choices::offers(&oauth.server, pending.offers_writing), &form);
    let mut choices = Choices { access, fields: BTreeMap::new() };
    let checked = match choices::add_fields(&oauth.server, &form, &mut choices) {
        Err(text) => Err(Problem::new(Cause::Field, text)),
        Ok(()) if pending.expires.has_passed() => Err(Problem::new(
            Cause::Stale,
            "The page had been open too long, so the token was not used. Paste it again. If your \
             client has stopped waiting, connect again from there.",
        )),
        Ok(()) => check(oauth, head, form.get("token").unwrap_or_default()).await,
    };
    let credential = match checked {
        Ok(credential) => credential,
        Err(problem) => {
            return Retry { browser: pending.browser, problem, choices }.redirect(
                oauth,
                site,
                &pending.query,
            );
        }
    };
    let expires = Timestamp::after(oauth.lifetime);
    let code = oauth.codes.issue(Approval {
        token: AccessToken { credential, choices, route: pending.route, expires },
        issuer: site.issuer(),
        client_id: pending.client_id,
        redirect_uri: pending.callback.redirect_uri.clone(),
        code_challenge: pending.code_challenge,
    });
    tracing::info!(?access, "approved a sign-in");
    pending.callback.redirect(site, code)
}

/// The credential that a paste stands for, once the API has taken it.
async fn check(oauth: &OAuth, head: &Parts, pasted: &str) -> Result<String, Problem> {
    let page = &oauth.server.page;
    let (api, secret) = (&page.api_name, page::secret_name(page));
    let readings = credential::readings(page, pasted).map_err(|cause| {
        Problem::new(Cause::Token, format!("{cause} Paste the whole {secret}, and nothing else."))
    })?;
    oauth.attempts.start(&head.headers).map_err(|text| Problem::new(Cause::Limit, text))?;
    for credential in readings {
        let Err(error) = ask_api(oauth, head, &credential).await else {
            oauth.attempts.take_back(&head.headers);
            return Ok(credential);
        };
        if is_rejection(&error) {
            continue;
        }
        // Any other 4xx may be this API's way to refuse a token, so it counts as a guess.
        let is_answer = |status: StatusCode| {
            status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS
        };
        if !error.status().is_some_and(is_answer) {
            oauth.attempts.take_back(&head.headers);
        }
        // The error's text is not for strangers: it may name addresses inside the network.
        tracing::warn!(kind = ?error.kind(), "cannot check a token for a sign-in");
        let text = format!(
            "The {secret} could not be checked, because {api} did not answer as it should. Try \
             again, or tell whoever runs this server."
        );
        return Err(Problem::new(Cause::Api, text));
    }
    let text =
        format!("{api} did not accept this {secret}. It may be incomplete, expired or deleted.");
    Err(Problem::new(Cause::Token, text))
}

async fn ask_api(oauth: &OAuth, head: &Parts, credential: &str) -> Result<(), Error> {
    let server = &oauth.server;
    let headers = HeaderMap::from_iter(credential::header(&server.page, credential));
    let credentials = Credentials::from_headers(&headers, server.tools.schemes());
    // An anonymous caller would pass the check.
    let (Some(checks), false) = (&server.checks, credentials.is_empty()) else {
        return Err(Error::from_status(StatusCode::UNAUTHORIZED, ""));
    };
    let caller = Caller { credentials, extensions: head.extensions.clone(), ..Caller::default() };
    checks.ask(&server.tools, &caller).await
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use http::Request;
    use http_body_util::BodyExt;
    use memos_mcp_tools::{Backend, Tools};

    use super::*;
    use crate::{OAuthEndpoint, OAuthOptions, Server, oauth::authorize};

    /// The wall clock cannot be paused, so this ages a page's field itself.
    #[tokio::test]
    async fn a_page_whose_time_is_up_leads_to_a_fresh_one() {
        let tools = Tools::new(Backend::in_process(axum::Router::new()));
        let server = Server::new("test", "1", tools).check_credentials(async |_| Ok(()));
        let options = OAuthOptions::new("k".repeat(32));
        let oauth = OAuthEndpoint::new(server, Default::default(), options).unwrap().0;
        let site = Site::new(None, &"localhost".parse().unwrap()).ok().unwrap();
        let head = |url: &str| {
            let request = Request::get(url).header("cookie", format!("mcp-sign-in={}", hash("")));
            request.body(()).unwrap().into_parts().0
        };
        let mut url = format!(
            "/?client_id=https://chatgpt.com/oauth/client.json&response_type=code\
             &code_challenge_method=S256&code_challenge={}",
            hash("")
        );
        for (seconds_left, is_retry) in [(0, false), (600, true)] {
            let html = authorize::ask(&oauth, &site, &head(&url)).await.collect().await.unwrap();
            let html = String::from_utf8(html.to_bytes().into()).unwrap();
            assert_eq!(html.contains("open too long"), is_retry);
            let sealed = html.split_once(r#""request" value=""#).unwrap().1.split('"').next();
            let mut pending: Pending = oauth.key.open(&site, sealed.unwrap()).unwrap();
            pending.expires = Timestamp::after(Duration::from_secs(seconds_left));
            let sealed = oauth.key.seal(&site, &pending).unwrap();
            let form = format!("request={sealed}&token=ana&decision=approve");
            let reply = decide(&oauth, &site, &head("/"), form.as_bytes()).await;
            url = reply.headers()["location"].to_str().unwrap().to_owned();
            assert_eq!(url.contains("?code="), is_retry);
        }
    }
}
