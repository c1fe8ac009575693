//! What the person's browser is sent. The templates escape every value.

use std::sync::LazyLock;

use askama::Template;
use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderValue, StatusCode, header};
use memos_mcp_tools::{Caller, Error};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use super::{
    OAuth,
    authorize::{Pending, Retry},
    choices::{self, Offer},
    credential::takes_password,
    redirects::PlainUrl,
    site::Site,
    token::{Access, Choices},
};
use crate::{
    SignInField,
    endpoint::{Reply, plain, reply},
    sign_in_page::SignInPage,
};

/// A browser reads CRLF as LF before it checks the hash.
static STYLE: LazyLock<String> =
    LazyLock::new(|| include_str!("../../templates/style.css").replace('\r', ""));

/// Allows our own style and nothing else. It has no `form-action`, which Chromium would apply to
/// every redirect after the form, the client's own included.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let style = STANDARD.encode(digest(&SHA256, STYLE.as_bytes()));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; base-uri 'none'; frame-ancestors 'none'"
    )
});

/// Why an answer was not taken, in words for the person.
#[derive(Serialize, Deserialize)]
pub struct Problem {
    cause: Cause,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Token,
    Field,
    Stale,
    Limit,
    Api,
}

impl Problem {
    pub fn new(cause: Cause, text: impl Into<String>) -> Self {
        Self { cause, text: text.into() }
    }

    fn status(&self) -> StatusCode {
        match self.cause {
            Cause::Token | Cause::Field | Cause::Stale => StatusCode::BAD_REQUEST,
            Cause::Limit => StatusCode::TOO_MANY_REQUESTS,
            // A proxy may put its own page in the place of a 502.
            Cause::Api => StatusCode::FAILED_DEPENDENCY,
        }
    }
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct Form<'a> {
    style: &'static str,
    site: &'a Site,
    page: &'a SignInPage,
    pending: &'a Pending,
    sealed: String,
    api_address: Option<String>,
    token_page: Option<String>,
    takes_password: bool,
    /// It is absent for an app's own scheme.
    callback: Option<PlainUrl>,
    server_url: String,
    lifetime: String,
    offers: Vec<Offer>,
    problem: Option<Problem>,
    choices: Option<Choices>,
}

impl Form<'_> {
    /// A browser forgets a choice when it reloads, so a fresh page makes none for the person.
    fn is_chosen(&self, offer: &Offer) -> bool {
        self.offers.len() == 1 || self.choices.as_ref().is_some_and(|it| it.access == offer.access)
    }

    fn speaks_of_risks(&self) -> bool {
        self.offers.iter().any(|offer| offer.access == Access::Refuse)
    }

    fn typed(&self, field: &SignInField) -> &str {
        self.choices.as_ref().and_then(|it| it.fields.get(field.name)).map_or("", String::as_str)
    }
}

/// The page that asks for the token.
pub async fn form(
    oauth: &OAuth,
    site: &Site,
    pending: &Pending,
    retry: Option<Retry>,
) -> Result<Reply, Error> {
    let page = &oauth.server.page;
    let api_address = match &page.api_address {
        Some(find) => find(oauth.server.tools.context(Caller::default())).await,
        None => None,
    };
    let token_page = match (&page.token_page, &api_address) {
        (Some(path), Some(address)) if path.starts_with('/') => Some(format!("{address}{path}")),
        (url, _) => url.clone(),
    };
    let is_web_page = |url: &String| url.starts_with("https://") || url.starts_with("http://");
    let (problem, choices) = retry.map(|retry| (retry.problem, retry.choices)).unzip();
    let form = Form {
        style: &STYLE,
        site,
        page,
        pending,
        sealed: oauth.key.seal(site, pending)?,
        api_address,
        token_page: token_page.filter(is_web_page),
        takes_password: takes_password(page),
        callback: PlainUrl::parse(&pending.callback.redirect_uri),
        server_url: site.url(pending.route.as_deref().unwrap_or_default()),
        lifetime: match oauth.lifetime.as_secs().div_ceil(24 * 60 * 60) {
            0 | 1 => "a day".to_owned(),
            days => format!("{days} days"),
        },
        offers: choices::offers(&oauth.server, pending.offers_writing),
        problem,
        choices,
    };
    Ok(html(form.problem.as_ref().map_or(StatusCode::OK, Problem::status), &form))
}

/// What the page's messages call the thing that is pasted.
pub fn secret_name(page: &SignInPage) -> &'static str {
    if takes_password(page) { "user:password" } else { "token" }
}

#[derive(Template)]
#[template(path = "dead_end.html")]
struct DeadEnd<'a> {
    style: &'static str,
    problem: &'a str,
}

/// A page for a request that cannot go on, and cannot safely return to the client.
pub fn dead_end(status: StatusCode, problem: &str) -> Reply {
    html(status, &DeadEnd { style: &STYLE, problem })
}

/// With 303, the browser does not send the form on to the client.
pub fn redirect(url: String) -> Reply {
    let mut reply = guarded(plain(StatusCode::SEE_OTHER, String::new()));
    reply.headers_mut().extend(url.try_into().map(|url| (header::LOCATION, url)));
    reply
}

fn html(status: StatusCode, page: &impl Template) -> Reply {
    guarded(match page.render() {
        Ok(html) => reply(status, "text/html; charset=utf-8", html),
        Err(_) => plain(StatusCode::INTERNAL_SERVER_ERROR, "The page cannot be shown.".into()),
    })
}

fn guarded(mut reply: Reply) -> Reply {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY.as_str()),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        // With `no-referrer`, the form's `Origin` would be `null`, which is refused.
        (header::REFERRER_POLICY, "same-origin"),
    ];
    reply
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    reply
}
