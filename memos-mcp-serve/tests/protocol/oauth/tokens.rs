//! What an access token is good for.

use std::sync::atomic::Ordering::SeqCst;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use tokio::time::{Duration, sleep};

use super::*;
use crate::{
    assert_has,
    web::{call, request},
};

async fn status(web: &Web) -> u16 {
    web.post(call("echo", "")).await.status
}

#[tokio::test]
async fn each_person_acts_with_their_own_token_which_the_client_cannot_read() {
    let site = Site::new().await;
    for user in ["ana", "ben"] {
        let token = site.token(&[], &[("token", user)]).await;
        let seen = site.bearing(&token).result(call("whoami", "")).await;
        assert_eq!(seen["structuredContent"]["authorization"], format!("Bearer {user}"));
        let bytes = URL_SAFE_NO_PAD.decode(token).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(&format!("\"{user}\"")));
    }
}

#[tokio::test]
async fn a_request_without_our_token_is_told_where_to_sign_in() {
    let fixture = Fixture::new();
    let site = Site::of(fixture.server(), RESOURCE, OAuthOptions::new(KEY)).await;
    let pending = site.authorize(&[]).await;
    let code = site.code(&[]).await;
    let checks = fixture.checks.load(SeqCst);
    for token in ["ana", "", &site.client_id, pending.hidden_field(), &code] {
        let reply = site.bearing(token).post(call("echo", "")).await;
        assert_has(reply.headers["www-authenticate"].to_str().unwrap(), "invalid_token");
        reply.refusal(401).await;
    }
    assert_eq!(fixture.checks.load(SeqCst), checks, "a stranger's token reached the API");

    for (route, scope) in
        [("", "read write"), ("/readonly", "read"), ("/x/text,jobs/", "read write")]
    {
        let path = format!("/.well-known/oauth-protected-resource/sub/mcp{route}");
        for method in ["POST", "GET"] {
            let reply = site.web.at(&format!("/mcp{route}")).send(method, "").await;
            let expected = format!(
                r#"Bearer resource_metadata="https://notes.example{path}", scope="{scope}""#
            );
            assert_eq!(
                (reply.status, &reply.headers["www-authenticate"]),
                (401, &expected.parse().unwrap())
            );
        }
        let document = site.web.at(&path).send("GET", "").await.next().await.unwrap();
        assert_eq!(document["resource"], format!("{RESOURCE}{route}"));
        assert_eq!(document["authorization_servers"], json!([ISSUER]));
    }
    let unknown = site.web.at("/.well-known/oauth-protected-resource/sub/mcp/x/nothing");
    assert_eq!(unknown.send("GET", "").await.status, 404);
}

#[tokio::test]
async fn a_read_only_sign_in_cannot_be_widened() {
    let site = Site::new().await;
    let readonly = format!("{RESOURCE}/readonly");
    for (request, form, path) in [
        (&[][..], &[("access", "read")][..], "/mcp"),
        (&[], &[("access", "")], "/mcp"),
        (&[("scope", "read offline_access")], &[], "/mcp"),
        (&[("resource", &*readonly)], &[], "/mcp/readonly"),
    ] {
        let code = &site.authorize(request).await.submit(form).await.returned()["code"];
        let token = site.exchange(code, &[("scope", "read write")]).await;
        assert_eq!(token["scope"], "read");
        let web = site.bearing(token["access_token"].as_str().unwrap()).at(path);
        let web = web.with(("x-mcp-readonly", "false"));
        assert_eq!(web.tool_names().await, "echo whoami");
        assert_has(web.result(call("steps", "")).await, "read-only");
    }
    let writer = site.bearing(&site.token(&[], &[]).await);
    assert_eq!(writer.result(call("steps", "")).await["isError"], false);
}

#[tokio::test]
async fn a_token_is_good_for_its_own_route_alone() {
    let site = Site::new().await;
    let text = site.bearing(&site.token(&[("resource", &format!("{RESOURCE}/x/text"))], &[]).await);
    assert_eq!(text.at("/mcp/x/text/").tool_names().await, "echo steps");
    for other in ["/mcp", "/mcp/x/text,jobs", "/mcp/readonly"] {
        assert_eq!(status(&text.at(other)).await, 401, "{other}");
    }
    let widened = text.at("/mcp/x/text").with(("x-mcp-toolsets", "jobs"));
    assert_eq!(widened.with(("x-mcp-tools", "whoami")).tool_names().await, "echo steps");

    let unnamed = site.bearing(&site.token(&[("resource", "")], &[]).await);
    assert_eq!([status(&unnamed).await, status(&unnamed.at("/mcp/readonly")).await], [200, 200]);
}

#[tokio::test]
async fn tokens_and_registrations_hold_wherever_the_key_and_the_url_are_the_same() {
    let first = Site::new().await;
    let token = first.token(&[], &[]).await;
    for (url, key, holds) in [
        (RESOURCE, KEY, true),
        ("https://NOTES.example:443/sub/", KEY, true),
        ("https://notes.example/other/mcp", KEY, false),
        (RESOURCE, "another key, which is also long enough", false),
    ] {
        let other = Site::of(Fixture::new().server(), url, OAuthOptions::new(key)).await;
        assert_eq!(status(&other.bearing(&token)).await, if holds { 200 } else { 401 });
        let page = other.authorize(&[("client_id", &first.client_id), ("resource", "")]).await;
        assert_eq!(page.status, if holds { 200 } else { 400 });
    }
}

#[tokio::test]
async fn a_sign_in_lasts_as_long_as_it_was_set_to() {
    let site = Site::new().await;
    assert_eq!(site.exchange(&site.code(&[]).await, &[]).await["expires_in"], 90 * 86_400);
    let mut brief = OAuthOptions::new(KEY);
    brief.lifetime = Duration::ZERO;
    let site = Site::of(Fixture::new().server(), RESOURCE, brief).await;
    assert_eq!(status(&site.bearing(&site.token(&[], &[]).await)).await, 401);
}

#[tokio::test(start_paused = true)]
async fn deleting_the_token_ends_the_sign_in_within_thirty_seconds() {
    let fixture = Fixture::new();
    let site = Site::of(fixture.server(), RESOURCE, OAuthOptions::new(KEY)).await;
    let client = site.bearing(&site.token(&[], &[]).await);
    assert_eq!(status(&client).await, 200);
    fixture.check_status.store(401, SeqCst);
    site.authorize(&[]).await.submit(&[]).await.assert_stays(400, "did not accept");
    sleep(Duration::from_secs(30)).await;
    let reply = client.post(call("echo", "")).await;
    assert_has(reply.headers["www-authenticate"].to_str().unwrap(), "resource_metadata");
    assert_has(reply.refusal(401).await, "Sign in again");

    // An API that is down signs nobody out.
    fixture.check_status.store(502, SeqCst);
    assert_eq!(status(&client).await, 200);
}

#[test]
fn it_refuses_to_start_where_it_would_not_be_safe() {
    let fixture = Fixture::new();
    let refusal = |server, url, oauth| endpoint(server, url, oauth).err().unwrap();
    let unchecked = Server::new("open", "1", fixture.tools());
    assert_has(refusal(unchecked, RESOURCE, OAuthOptions::new(KEY)), "check a token");
    assert_has(refusal(fixture.server(), "http://notes.example", OAuthOptions::new(KEY)), "https");
    assert_has(refusal(fixture.server(), RESOURCE, OAuthOptions::new("short")), "32 characters");
    for host in ["*.example.com", "example.com/path", "http://example.com", "me@example.com"] {
        let mut oauth = OAuthOptions::new(KEY);
        oauth.hosts = vec![host.to_owned()];
        assert_has(refusal(fixture.server(), RESOURCE, oauth), "is not a host");
    }
}

#[tokio::test]
async fn on_loopback_the_address_is_the_one_that_the_client_typed() {
    let site = Site::of(Fixture::new().server(), "", OAuthOptions::new(KEY)).await;
    let metadata = site.web.at("/.well-known/oauth-authorization-server");
    for host in ["localhost:5231", "127.0.0.1:9"] {
        let document = metadata.with(("host", host)).send("GET", "").await.next().await.unwrap();
        assert_eq!(document["issuer"], format!("http://{host}"));
    }
    metadata.with(("host", "other.example")).send("GET", "").await.refusal(403).await;
    let token = site.token(&[("resource", "http://localhost:5231/mcp")], &[]).await;
    assert_eq!(status(&site.bearing(&token)).await, 200);
}

#[tokio::test]
async fn a_resource_named_only_in_the_exchange_binds_the_token() {
    let site = Site::new().await;
    let (code, readonly) = (site.code(&[("resource", "")]).await, format!("{RESOURCE}/readonly"));
    let token = site.exchange(&code, &[("resource", &readonly)]).await;
    let token = token["access_token"].as_str().unwrap();
    let client = site.bearing(token);
    assert_eq!([status(&client).await, status(&client.at("/mcp/readonly")).await], [401, 200]);
    let basic = client.at("/mcp/readonly").with(("authorization", &format!("Basic {token}")));
    assert_eq!(status(&basic).await, 401);
}

#[tokio::test(start_paused = true)]
async fn a_stream_ends_with_its_sign_in() {
    let site = Site::new().await;
    let wanted = json!({"notifications": {"resourcesListChanged": true}});
    let mut brief = OAuthOptions::new(KEY);
    brief.lifetime = Duration::from_secs(600);
    let token = Site::of(Fixture::new().server(), RESOURCE, brief).await.token(&[], &[]).await;
    let listen = request("subscriptions/listen", wanted);
    let mut stream = site.bearing(&token).post_inline(listen).await;
    assert_has(stream.next().await.unwrap(), "acknowledged");
    sleep(Duration::from_secs(601)).await;
    assert!(stream.body.frame().await.is_none());
}

#[tokio::test]
async fn a_resource_may_be_the_whole_server_have_a_query_or_come_twice() {
    let site = Site::new().await;
    let (readonly, with_query) = (format!("{RESOURCE}/readonly"), format!("{RESOURCE}?a=/mcp/b"));
    for (resources, on_mcp, on_readonly) in [
        (&["https://notes.example"][..], 200, 200),
        (&[ISSUER], 200, 200),
        (&[&with_query], 200, 401),
        (&[&readonly, &readonly], 401, 200),
        (&[&readonly, "https://notes.example/"], 401, 200),
    ] {
        let named: Vec<_> = resources.iter().map(|url| ("resource", *url)).collect();
        let token = site.exchange(&site.code(&named).await, &named).await;
        let client = site.bearing(token["access_token"].as_str().unwrap());
        let statuses = [status(&client).await, status(&client.at("/mcp/readonly")).await];
        assert_eq!(statuses, [on_mcp, on_readonly], "{resources:?}");
    }
    for other in [&*readonly, "https://other.example"] {
        let page = site.authorize(&[("resource", RESOURCE), ("resource", other)]).await;
        assert_eq!(page.returned()["error"], "invalid_target");
    }

    // Naming the whole server at the exchange does not widen a code for one route.
    let code = site.code(&[("resource", &readonly)]).await;
    let token = site.exchange(&code, &[("resource", ISSUER)]).await;
    assert_eq!(status(&site.bearing(token["access_token"].as_str().unwrap())).await, 401);
}
