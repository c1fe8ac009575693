//! Signing in, as a client and a browser do it. No redirect to a client is followed.

mod choices;
mod clients;
mod codes;
mod hosted;
mod keys;
mod page;
mod released;
mod tokens;

use std::collections::BTreeMap;

use axum::Router;
use http_body_util::BodyExt;
use memos_mcp_serve::{EndpointOptions, OAuthEndpoint, OAuthOptions, Server};
use serde_json::{Value, json};

use crate::{
    fixture::Fixture,
    web::{Reply, Web},
};

const KEY: &str = "a key for tests, which is long enough";
const ISSUER: &str = "https://notes.example/sub";
const RESOURCE: &str = "https://notes.example/sub/mcp";
const CALLBACK: &str = "http://127.0.0.1:4000/callback";
/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

type Pairs<'a> = &'a [(&'a str, &'a str)];

/// `usual` with `changes` in their place. An empty value counts as absent.
fn encode(usual: Pairs, changes: Pairs) -> String {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|change| change.0 != *name));
    let pairs = kept.chain(changes);
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn endpoint(server: Server, url: &str, oauth: OAuthOptions) -> Result<OAuthEndpoint, String> {
    let options = EndpointOptions { public_url: url.parse().ok(), ..EndpointOptions::default() };
    OAuthEndpoint::new(server, options, oauth).map_err(|error| error.to_string())
}

/// A server behind a proxy that removes `/sub`, and one client that has registered with it.
#[derive(Clone)]
struct Site {
    web: Web,
    client_id: String,
}

impl Site {
    async fn new() -> Self {
        Self::of(Fixture::new().server(), RESOURCE, OAuthOptions::new(KEY)).await
    }

    async fn of(server: Server, url: &str, oauth: OAuthOptions) -> Self {
        let endpoint = endpoint(server, url, oauth).unwrap();
        let app = Router::new().route_service("/.well-known/{*name}", endpoint.clone());
        let web = Web::of(app.nest_service("/mcp", endpoint));
        let mut site = Self { web, client_id: String::new() };
        site.client_id = site.client("Test", CALLBACK).await;
        site
    }

    async fn register(&self, metadata: Value) -> (u16, Value) {
        let mut reply = self.web.at("/mcp/oauth/register").post(metadata).await;
        (reply.status, reply.next().await.unwrap())
    }

    async fn client(&self, name: &str, redirect: &str) -> String {
        let (status, client) =
            self.register(json!({"client_name": name, "redirect_uris": [redirect]})).await;
        assert_eq!(status, 201, "{client}");
        client["client_id"].as_str().unwrap().to_owned()
    }

    fn query(&self, changes: Pairs) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", CALLBACK),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("resource", RESOURCE),
            ("state", "a b&c"),
        ];
        encode(&usual, changes)
    }

    async fn authorize(&self, changes: Pairs<'_>) -> Page {
        self.open(&self.query(changes)).await
    }

    async fn open(&self, query: &str) -> Page {
        let web = self.web.at(&format!("/mcp/oauth/authorize?{query}"));
        Page::of(web.send("GET", "").await, self.web.at("/mcp/oauth/authorize")).await
    }

    async fn code(&self, changes: Pairs<'_>) -> String {
        self.authorize(changes).await.submit(&[]).await.returned()["code"].clone()
    }

    async fn exchange(&self, code: &str, changes: Pairs<'_>) -> Value {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("client_id", &self.client_id),
            ("redirect_uri", CALLBACK),
        ];
        let mut reply = self.web.at("/mcp/oauth/token").send("POST", encode(&usual, changes)).await;
        assert_eq!(reply.headers["cache-control"], "no-store");
        let body = reply.next().await.unwrap();
        assert_eq!(reply.status, if body["error"].is_null() { 200 } else { 400 });
        body
    }

    /// An access token, from a sign-in with these changes to the request and to the form.
    async fn token(&self, request: Pairs<'_>, form: Pairs<'_>) -> String {
        let code = &self.authorize(request).await.submit(form).await.returned()["code"];
        self.exchange(code, &[]).await["access_token"].as_str().unwrap().to_owned()
    }

    fn bearing(&self, token: &str) -> Web {
        self.web.with(("authorization", &format!("Bearer {token}")))
    }
}

/// What the browser was sent.
struct Page {
    status: u16,
    headers: http::HeaderMap,
    html: String,
    /// Where it is, if the form led to it.
    path: String,
    /// Posts the form, with the browser's cookie.
    browser: Web,
}

impl Page {
    async fn of(reply: Reply, mut browser: Web) -> Self {
        if let Some(cookie) = reply.headers.get("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            browser = browser.with(("cookie", &format!("other=1; {pair}")));
        }
        let html = String::from_utf8(reply.body.collect().await.unwrap().to_bytes().into());
        Self {
            status: reply.status,
            headers: reply.headers,
            html: html.unwrap(),
            path: String::new(),
            browser,
        }
    }

    fn hidden_field(&self) -> &str {
        let rest = self.html.split_once(r#"name="request" value=""#);
        rest.unwrap_or_else(|| panic!("no form in {}", self.html)).1.split('"').next().unwrap()
    }

    /// Approves reading and writing as ana, unless `changes` say otherwise.
    async fn submit(&self, changes: Pairs<'_>) -> Self {
        let request = self.hidden_field();
        let usual =
            [("request", request), ("token", "ana"), ("access", "write"), ("decision", "approve")];
        let reply = self.browser.send("POST", encode(&usual, changes)).await;
        let location = reply.headers.get("location").map(|url| url.to_str().unwrap());
        match location.and_then(|url| url.strip_prefix("/sub")) {
            Some(own) => self.visit(own).await,
            None => Self::of(reply, self.browser.clone()).await,
        }
    }

    /// Opens an address of the server's own in the same browser.
    async fn visit(&self, path: &str) -> Self {
        let page = Self::of(self.browser.at(path).send("GET", "").await, self.browser.clone());
        Self { path: path.to_owned(), ..page.await }
    }

    /// The parameters with which the browser returns to the client.
    fn returned(&self) -> BTreeMap<String, String> {
        assert_eq!(self.status, 303, "{}", self.html);
        let query = self.headers["location"].to_str().unwrap().split_once('?').unwrap().1;
        form_urlencoded::parse(query.as_bytes()).into_owned().collect()
    }

    #[track_caller]
    fn assert_stays(&self, status: u16, text: &str) {
        assert_eq!((self.status, self.headers.get("location")), (status, None), "{}", self.html);
        crate::assert_has(&self.html, text);
    }
}
