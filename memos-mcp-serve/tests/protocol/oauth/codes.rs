//! The request for a code, and its exchange.

use base64::{Engine, engine::general_purpose::STANDARD};
use tokio::time::{Duration, sleep};

use super::*;

#[tokio::test]
async fn a_bad_request_returns_to_the_client_with_its_state_and_the_issuer() {
    let site = Site::new().await;
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge", "short"), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("resource", "https://other.example/sub/mcp"), "invalid_target"),
        (("resource", "http://notes.example/sub/mcp"), "invalid_target"),
        (("resource", "https://notes.example/mcp"), "invalid_target"),
        (("resource", "https://notes.example/sub/mcpx"), "invalid_target"),
        (("resource", "https://notes.example/sub/mcp/x/nothing"), "invalid_target"),
        (("resource", "https://notes.example/sub/mcp#part"), "invalid_target"),
    ] {
        let returned = site.authorize(&[change]).await.returned();
        assert_eq!(
            [&returned["error"], &returned["state"], &returned["iss"]],
            [error, "a b&c", ISSUER],
            "{change:?}"
        );
        assert!(!returned.contains_key("code"));
    }
    let twice = format!("{}&redirect_uri=http://localhost/other", site.query(&[]));
    site.open(&twice).await.assert_stays(400, "twice");
    site.authorize(&[("state", &"s".repeat(9000))]).await.assert_stays(400, "too long");
}

#[tokio::test(start_paused = true)]
async fn a_code_works_once_and_for_a_minute() {
    let site = Site::new().await;
    let (first, second) = (site.code(&[]).await, site.code(&[]).await);
    sleep(Duration::from_secs(59)).await;
    let token = site.exchange(&first, &[]).await;
    assert_eq!((&token["token_type"], &token["refresh_token"]), (&json!("Bearer"), &Value::Null));
    assert_eq!(site.exchange(&first, &[]).await["error"], "invalid_grant");
    sleep(Duration::from_secs(1)).await;
    assert_eq!(site.exchange(&second, &[]).await["error"], "invalid_grant");
}

#[tokio::test]
async fn a_code_needs_its_own_verifier_client_redirect_and_resource() {
    let site = Site::new().await;
    let other_client = site.client("Test", CALLBACK).await;
    for (change, error) in [
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (("client_id", &other_client), "invalid_grant"),
        (("client_id", ""), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:4001/callback"), "invalid_grant"),
        (("resource", "https://notes.example/sub/mcp/readonly"), "invalid_target"),
        (("resource", "https://other.example/sub/mcp"), "invalid_target"),
    ] {
        let code = site.code(&[]).await;
        assert_eq!(site.exchange(&code, &[change]).await["error"], error, "{change:?}");
        assert_eq!(site.exchange(&code, &[]).await["error"], "invalid_grant", "{change:?}");
    }
    let refresh = site.exchange("any", &[("grant_type", "refresh_token")]).await;
    assert_eq!(refresh["error"], "unsupported_grant_type");

    let basic = format!("Basic {}", STANDARD.encode(format!("{}:", site.client_id)));
    let by_header = Site { web: site.web.with(("authorization", &basic)), ..site.clone() };
    let token = by_header.exchange(&site.code(&[]).await, &[("client_id", "")]).await;
    assert_eq!(token["scope"], "read write");
}

#[tokio::test(start_paused = true)]
async fn one_user_cannot_fill_the_table_of_codes() {
    let page = Site::new().await.authorize(&[]).await;
    for _ in 0..32 {
        assert!(page.submit(&[]).await.returned().contains_key("code"));
    }
    assert_eq!(page.submit(&[]).await.returned()["error"], "temporarily_unavailable");
    assert!(page.submit(&[("token", "ben")]).await.returned().contains_key("code"));
    sleep(Duration::from_secs(60)).await;
    assert!(page.submit(&[]).await.returned().contains_key("code"));
}

#[tokio::test]
async fn no_garbled_request_gets_a_code_or_a_server_error() {
    let (site, mut random) = (Site::new().await, fastrand::Rng::with_seed(17));
    let pieces = ["&", "=", "%", "%00", "%ff", "%0d%0a", "%23", "@", "/", "+", "%E2%80%AE", ""];
    let query = site.query(&[]);
    for _ in 0..500 {
        let mut garbled = query.clone();
        let start = random.usize(..query.len());
        let end = query.len().min(start + random.usize(..4));
        garbled.replace_range(start..end, random.choice(pieces).unwrap());
        let page = site.open(&garbled).await;
        assert!(matches!(page.status, 200 | 303 | 400), "{garbled}");
        if page.status == 303 {
            assert!(page.headers["location"].to_str().unwrap().starts_with("http://127.0.0.1"));
            assert!(page.returned().contains_key("error"), "{garbled}");
        }
        for route in ["token", "register", "authorize"] {
            let web = site.web.at(&format!("/mcp/oauth/{route}"));
            assert_eq!(web.send("POST", garbled.clone()).await.status, 400);
        }
    }
    let register = site.web.at("/mcp/oauth/register");
    register.send("POST", " ".repeat(40_000)).await.refusal(413).await;
}

#[tokio::test(start_paused = true)]
async fn the_table_of_codes_is_bounded() {
    let anyone =
        Server::new("open", "1", Fixture::new().tools()).check_credentials(async |_| Ok(()));
    let page = Site::of(anyone, RESOURCE, OAuthOptions::new(KEY)).await.authorize(&[]).await;
    for number in 0..=1024 {
        let returned = page.submit(&[("token", &format!("user-{number}"))]).await.returned();
        assert_eq!(returned.contains_key("code"), number < 1024);
    }
}

#[tokio::test]
async fn a_short_verifier_is_refused_although_it_fits() {
    let site = Site::new().await;
    let hash_of_abc = "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0";
    let code = site.code(&[("code_challenge", hash_of_abc)]).await;
    assert_eq!(site.exchange(&code, &[("code_verifier", "abc")]).await["error"], "invalid_grant");
}

#[tokio::test]
async fn a_code_is_redeemed_at_its_own_address_from_any_origin() {
    let site = Site::of(Fixture::new().server(), "", OAuthOptions::new(KEY)).await;
    for (header, error) in [
        (("host", "127.0.0.1:5231"), json!("invalid_grant")),
        (("origin", "https://client.example"), Value::Null),
    ] {
        let code = site.code(&[("resource", "")]).await;
        let elsewhere = Site { web: site.web.with(header), ..site.clone() };
        assert_eq!(elsewhere.exchange(&code, &[]).await["error"], error);
    }
}
