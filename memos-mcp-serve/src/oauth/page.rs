//! What the person's browser is sent. The templates escape every value.

use std::sync::LazyLock;

use askama::Template;
use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderValue, StatusCode, header};
use memos_mcp_tools::endpoint::Place;
use ring::digest::{SHA256, digest};

use super::{OAuth, authorize::Pending, redirects::PlainUrl, site::Site};
use crate::endpoint::{Reply, plain, reply};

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

#[derive(Template)]
#[template(path = "sign_in.html")]
pub struct Form<'a> {
    style: &'static str,
    api: &'a str,
    token_page: Option<&'a str>,
    takes_password: bool,
    pending: &'a Pending,
    sealed: &'a str,
    return_host: String,
    return_path: String,
    returns_to_this_device: bool,
    server_url: String,
    action: String,
    lifetime: String,
    pub problem: Option<String>,
    pub writing_is_chosen: bool,
}

impl<'a> Form<'a> {
    pub fn new(oauth: &'a OAuth, site: &Site, pending: &'a Pending, sealed: &'a str) -> Self {
        let callback = PlainUrl::parse(&pending.callback.redirect_uri);
        let is_web_page = |url: &&str| url.starts_with("https://") || url.starts_with("http://");
        Self {
            style: &STYLE,
            api: &oauth.server.api_name,
            token_page: oauth.server.token_page.as_deref().filter(is_web_page),
            takes_password: oauth.server.token_place == Place::Basic,
            pending,
            sealed,
            returns_to_this_device: callback.as_ref().is_some_and(PlainUrl::is_loopback),
            return_path: callback.as_ref().map_or("", PlainUrl::path_and_query).to_owned(),
            return_host: callback.map(|url| url.host).unwrap_or_default(),
            server_url: site.url(pending.route.as_deref().unwrap_or_default()),
            action: format!("{}/mcp/oauth/authorize", site.subpath()),
            lifetime: match oauth.lifetime.as_secs().div_ceil(24 * 60 * 60) {
                0 | 1 => "up to a day".to_owned(),
                days => format!("{days} days"),
            },
            problem: None,
            writing_is_chosen: pending.offers_writing,
        }
    }

    pub fn reply(&self, status: StatusCode) -> Reply {
        html(status, self)
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct Problem<'a> {
    style: &'static str,
    problem: &'a str,
}

/// A page for a request that cannot go on, and cannot safely return to the client.
pub fn problem(status: StatusCode, problem: &str) -> Reply {
    html(status, &Problem { style: &STYLE, problem })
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
