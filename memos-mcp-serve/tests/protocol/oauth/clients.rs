//! Which clients may ask, and where they may return.

use super::*;

#[tokio::test]
async fn only_loopback_the_hosted_clients_and_listed_hosts_can_be_registered() {
    let mut oauth = OAuthOptions::new(KEY);
    oauth.hosts = vec![" Editor.example".into(), "https://other.example:8443/".into()];
    let site = Site::of(Fixture::new().server(), RESOURCE, oauth).await;
    for allowed in [
        "http://localhost:1/a?b=c",
        "http://[::1]:8080/",
        "https://claude.ai/api/mcp/auth_callback",
        "https://chatgpt.com/connector/oauth/abc",
        "https://editor.example:443/back",
        "https://other.example:8443/back",
    ] {
        let client = site.client("Test", allowed).await;
        let page = site.authorize(&[("client_id", &client), ("redirect_uri", allowed)]).await;
        let back = page.submit(&[]).await;
        assert!(back.headers["location"].to_str().unwrap().starts_with(allowed));
        assert!(back.returned().contains_key("code"));
    }
    for refused in [
        "https://unlisted.example/",
        "http://claude.ai/api/mcp/auth_callback",
        "https://claude.ai/other",
        "https://claude.ai/api/mcp/auth_callback?next=1",
        "https://chatgpt.com/other/oauth/callback",
        "https://chatgpt.com/connector/oauth/../../other",
        "http://editor.example/",
        "https://claude.ai:8443/api/mcp/auth_callback",
        "https://other.example/",
        "https://sub.editor.example/",
        "https://claude.ai.unlisted.example/",
        "https://claude.ai@unlisted.example/",
        "https://unlisted.example@claude.ai/api/mcp/auth_callback",
        "https://unlisted.example\\@editor.example/",
        "http://localhost.unlisted.example/",
        "http://localhost:80@unlisted.example/",
        "http://localhost:x/",
        "http://localhost/#part",
        "http://localhost/\r\nSet-Cookie: a=b",
        "javascript://localhost/%0aalert(1)",
        "app://localhost/",
        "//localhost/",
        &format!("http://localhost/{}", "a".repeat(512)),
        "",
    ] {
        let (status, reply) = site.register(json!({"redirect_uris": [refused]})).await;
        assert_eq!((status, &reply["error"]), (400, &json!("invalid_redirect_uri")), "{refused}");
    }
    let mixed = json!({"redirect_uris": ["https://unlisted.example/", CALLBACK]});
    assert_eq!(site.register(mixed).await.1["redirect_uris"], json!([CALLBACK]));
    assert_eq!(site.register(json!({"redirect_uris": vec![CALLBACK; 99]})).await.0, 400);

    // A registration does not outlive its host's place on the list.
    let url = "https://editor.example/back";
    let client = site.client("Test", url).await;
    let page = Site::new().await.authorize(&[("client_id", &client), ("redirect_uri", url)]).await;
    page.assert_stays(400, "--oauth-hosts");
}

#[tokio::test]
async fn a_redirect_must_be_the_clients_own_apart_from_a_loopback_port() {
    let site = Site::new().await;
    for own in ["http://127.0.0.1:50123/callback", ""] {
        assert_eq!(site.authorize(&[("redirect_uri", own)]).await.status, 200);
    }
    for other in [
        "http://127.0.0.1:4000/callback/more",
        "http://127.0.0.1:4000/callback?a=b",
        "http://localhost:4000/callback",
        "https://claude.ai/api/mcp/auth_callback",
    ] {
        // The request has a second fault, which must not be reported by a redirect.
        let page = site.authorize(&[("redirect_uri", other), ("response_type", "token")]).await;
        page.assert_stays(400, "not its own");
    }
}

#[tokio::test]
async fn an_unknown_client_stays_on_our_page() {
    let site = Site::new().await;
    let token = site.token(&[], &[]).await;
    for id in ["made-up", &token, site.authorize(&[]).await.hidden_field()] {
        site.authorize(&[("client_id", id)]).await.assert_stays(400, "does not know the client");
    }
    site.open("").await.assert_stays(400, "when you connect from a client");
}

#[tokio::test]
async fn no_document_is_fetched_from_a_host_that_is_not_listed() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let site = Site::new().await;
    for scheme in ["http", "https"] {
        let id = format!("{scheme}://{}/client.json", listener.local_addr().unwrap());
        site.authorize(&[("client_id", &id)]).await.assert_stays(400, "--oauth-hosts");
    }
    assert!(listener.accept().is_err());
}

#[tokio::test]
async fn only_loopback_may_change_its_port() {
    let mut oauth = OAuthOptions::new(KEY);
    oauth.hosts = vec!["a.example".into(), "a.example:8443".into()];
    let site = Site::of(Fixture::new().server(), RESOURCE, oauth).await;
    let client = site.client("Test", "https://a.example/back").await;
    let request = [("client_id", &*client), ("redirect_uri", "https://a.example:8443/back")];
    site.authorize(&request).await.assert_stays(400, "not its own");
}

#[tokio::test(start_paused = true)]
async fn a_document_that_never_comes_is_given_up() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut oauth = OAuthOptions::new(KEY);
    oauth.hosts = vec![silent.local_addr().unwrap().to_string()];
    let id = format!("https://{}/client.json", oauth.hosts[0]);
    let site = Site::of(Fixture::new().server(), RESOURCE, oauth).await;
    let start = tokio::time::Instant::now();
    site.authorize(&[("client_id", &id)]).await.assert_stays(400, "cannot be used");
    assert_eq!(start.elapsed().as_secs(), 5);
}
