//! APIs that name their own token check, and take the token in different places.

use axum::{Json, http::Uri};
use http::{HeaderMap, StatusCode};
use memos_mcp_tools::{
    Backend, Hints, Operation, TokenCheck, ToolInfo, Tools,
    endpoint::{Endpoint, Place, Scheme},
    schemars::JsonSchema,
};
use serde::{Deserialize, Serialize};

use super::*;
use crate::web::request;

const SCHEMES: [Scheme; 5] = [
    Scheme { name: "HEADER", place: Place::Header("x-key") },
    Scheme { name: "QUERY", place: Place::Query("key") },
    Scheme { name: "COOKIE", place: Place::Cookie("session") },
    Scheme { name: "BASIC", place: Place::Basic },
    Scheme { name: "BEARER", place: Place::Bearer },
];

/// Takes the scheme `N` first, and the keys too.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "memos_mcp_tools::schemars")]
struct Me<const N: usize> {}

impl<const N: usize> Operation for Me<N> {
    type Output = Value;
    const INFO: ToolInfo =
        ToolInfo { name: "me", title: "Me", description: "Me.", toolset: "me", hints: Hints::READ };
    const ENDPOINT: Endpoint = Endpoint {
        security: &[&[SCHEMES[N]], &[SCHEMES[0]], &[SCHEMES[1]], &[SCHEMES[2]]],
        ..Endpoint::new("GET", "/me")
    };
}

/// Of an API whose document names no scheme.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "memos_mcp_tools::schemars")]
struct Undeclared {}

impl Operation for Undeclared {
    type Output = Value;
    const INFO: ToolInfo = Me::<0>::INFO;
    const ENDPOINT: Endpoint = Endpoint::new("GET", "/me");
}

/// Its API answers with every credential that it was sent, and with 403 to the token `eve`.
fn server<const N: usize>() -> Server {
    server_of::<Me<N>>(TokenCheck::new::<Me<N>>(None))
}

fn server_of<I: Operation>(check: TokenCheck) -> Server {
    let mirror = async |uri: Uri, headers: HeaderMap| {
        let names = ["authorization", "cookie", "x-key"].into_iter();
        let sent =
            names.filter_map(|name| Some(format!("{name}: {}", headers.get(name)?.to_str().ok()?)));
        let sent = sent.chain(uri.query().map(str::to_owned)).collect::<Vec<_>>().join(", ");
        // The last is `id:key` as a password.
        if sent.contains("eve") || sent.contains("aWQ6a2V5") {
            Err(StatusCode::FORBIDDEN)
        } else {
            Ok(Json(json!({"sent": sent})))
        }
    };
    let mut tools = Tools::new(Backend::in_process(Router::new().fallback(mirror)));
    tools.operation::<I>().provide(check);
    Server::new("keys", "1", tools)
}

fn me() -> Value {
    request("tools/call", json!({"name": "me"}))
}

#[tokio::test]
async fn the_api_gets_the_approved_token_and_no_credential_of_the_clients() {
    for (server, typed, sent) in [
        (server::<0>(), "ana", "x-key: ana"),
        (server::<1>(), "a&b", "key=a%26b"),
        (server::<2>(), "ana", "cookie: session=ana"),
        (server::<3>(), "ana:pw", "authorization: Basic YW5hOnB3"),
        (server::<4>(), "ana", "authorization: Bearer ana"),
    ] {
        let site = Site::of(server, RESOURCE, OAuthOptions::new(KEY)).await;
        let client = site.bearing(&site.token(&[], &[("token", typed)]).await);
        let client = client.with(("x-key", "own")).with(("key", "own"));
        let result = client.with(("cookie", "session=own")).result(me()).await;
        assert_eq!(result["structuredContent"]["sent"], sent);
    }
    let site = Site::of(server::<2>(), RESOURCE, OAuthOptions::new(KEY)).await;
    let page = site.authorize(&[]).await;
    page.submit(&[("token", "ana; admin=1")]).await.assert_stays(400, "semicolon");
    page.submit(&[("token", "eve")]).await.assert_stays(400, "did not accept");
}

#[tokio::test]
async fn without_a_sign_in_the_check_answers_a_wrong_token_with_401() {
    let web = Web::new(server::<0>());
    web.with(("x-key", "eve")).post(me()).await.refusal(401).await;
    assert_eq!(web.with(("x-key", "ana")).result(me()).await["isError"], false);
}

#[tokio::test]
async fn a_token_of_format_1_goes_where_it_went() {
    for (server, name, sent) in [
        (server::<0>(), "ana writes", "x-key: ana"),
        (server::<1>(), "ana writes", "key=ana"),
        (server::<2>(), "ana writes", "cookie: session=ana"),
        (server::<3>(), "ana:pw", "authorization: Basic YW5hOnB3"),
        (server::<4>(), "ana:pw", "authorization: Bearer ana:pw"),
    ] {
        let site = Site::of(server, RESOURCE, OAuthOptions::new(KEY)).await;
        let result = site.bearing(&released::format_1(name)).result(me()).await;
        assert_eq!(result["structuredContent"]["sent"], sent);
    }
}

async fn sent_for(server: Server, typed: &str) -> Value {
    let site = Site::of(server, RESOURCE, OAuthOptions::new(KEY)).await;
    let client = site.bearing(&site.token(&[], &[("token", typed)]).await);
    client.result(me()).await["structuredContent"]["sent"].take()
}

#[tokio::test]
async fn a_prefix_goes_before_the_token_once() {
    for typed in ["ana", "Token ana", "X-Key: token “ana”"] {
        let server = server_of::<Me<0>>(TokenCheck::new::<Me<0>>(None).prefix("Token "));
        assert_eq!(sent_for(server, typed).await, "x-key: Token ana");
    }
    assert_eq!(sent_for(server::<0>(), "Token ana").await, "x-key: Token ana");
    for (prefix, typed, sent) in [
        ("token ", "a:b", "token a:b"),
        ("", "ana", "ana"),
        ("Basic ", "ana:pw", "Basic YW5hOnB3"),
        ("Basic ", "Authorization: Basic YW5hOnB3", "Basic YW5hOnB3"),
        ("Basic ", "ana:“p w”", "Basic YW5hOuKAnHAgd+KAnQ=="),
    ] {
        let server = server_of::<Undeclared>(TokenCheck::new::<Undeclared>(None).prefix(prefix));
        assert_eq!(sent_for(server, typed).await, format!("authorization: {sent}"));
    }
}

#[tokio::test]
async fn an_api_that_names_no_scheme_takes_a_token_or_a_password() {
    let server = || server_of::<Undeclared>(TokenCheck::new::<Undeclared>(None));
    for (typed, sent) in [
        ("ana", "Bearer ana"),
        ("Authorization: Bearer ana", "Bearer ana"),
        ("ana:pw", "Basic YW5hOnB3"),
        ("id:key", "Bearer id:key"),
    ] {
        assert_eq!(sent_for(server(), typed).await, format!("authorization: {sent}"));
    }
    let site = Site::of(server(), RESOURCE, OAuthOptions::new(KEY)).await;
    site.authorize(&[]).await.assert_stays(200, "Your access token, or user:password");
}

#[tokio::test]
async fn the_curation_s_help_is_shown_as_text() {
    let check = TokenCheck::new::<Me<3>>(None).help("See <Account>.");
    let site = Site::of(server_of::<Me<3>>(check), RESOURCE, OAuthOptions::new(KEY)).await;
    for part in ["See &#60;Account&#62;.", "Your user:password<", "change the password"] {
        site.authorize(&[]).await.assert_stays(200, part);
    }
}
