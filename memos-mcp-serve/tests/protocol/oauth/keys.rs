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

/// Its API answers with every credential that it was sent, and with 403 to the token `eve`.
fn server<const N: usize>() -> Server {
    let mirror = async |uri: Uri, headers: HeaderMap| {
        let names = ["authorization", "cookie", "x-key"].into_iter();
        let sent =
            names.filter_map(|name| Some(format!("{name}: {}", headers.get(name)?.to_str().ok()?)));
        let sent = sent.chain(uri.query().map(str::to_owned)).collect::<Vec<_>>().join(", ");
        if sent.contains("eve") {
            Err(StatusCode::FORBIDDEN)
        } else {
            Ok(Json(json!({"sent": sent})))
        }
    };
    let mut tools = Tools::new(Backend::in_process(Router::new().fallback(mirror)));
    tools.operation::<Me<N>>().provide(TokenCheck::new::<Me<N>>(None));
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
    page.submit(&[("token", "ana; admin=1")]).await.assert_stays(400, "Paste the whole token");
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
