//! The page, and the person's answer.

use std::sync::atomic::Ordering::SeqCst;

use tokio::time::{Duration, sleep};

use super::*;
use crate::assert_has;

#[tokio::test]
async fn the_page_says_who_asks_for_what_and_cannot_be_framed() {
    let server = Fixture::new().server().token_page("Notes", "https://app.example/tokens?a=1&b");
    let page = Site::of(server, RESOURCE, OAuthOptions::new(KEY)).await.authorize(&[]).await;
    for part in [
        "Connect <bdi>Test</bdi> to Notes",
        r#"<strong>127.0.0.1:4000</strong><span class="path">/callback"#,
        "A program on this device",
        RESOURCE,
        r#"action="/sub/mcp/oauth/authorize""#,
        r#"href="https://app.example/tokens?a=1&#38;b""#,
        r#"name="token" type="password""#,
        r#"value="read""#,
        r#"value="write""#,
        "lasts until the token expires, and at most 90 days",
        "within 30 seconds",
    ] {
        assert_has(&page.html, part);
    }
    let first_button = page.html.split("<button").nth(1).unwrap();
    assert_has(first_button, r#"value="approve""#);
    assert!(!["<script", "src=", "<link", "url("].iter().any(|load| page.html.contains(load)));

    let header = |name: &str| page.headers[name].to_str().unwrap();
    assert_has(header("content-security-policy"), "default-src 'none'");
    assert_has(header("content-security-policy"), "frame-ancestors 'none'");
    assert_eq!([header("x-frame-options"), header("cache-control")], ["DENY", "no-store"]);
    assert_eq!(header("referrer-policy"), "same-origin");
    assert_eq!(header("x-content-type-options"), "nosniff");
    assert!(header("set-cookie").starts_with("__Host-"));
    assert_has(header("set-cookie"), "; Path=/; HttpOnly; SameSite=Lax; Secure");
}

#[tokio::test]
async fn the_page_links_only_to_a_web_page_and_makes_its_own_cookie() {
    let server = Fixture::new().server().token_page("Notes", "file:///tokens");
    let mut site = Site::of(server, RESOURCE, OAuthOptions::new(KEY)).await;
    site.web = site.web.with(("cookie", "__Host-mcp-sign-in=short"));
    let page = site.authorize(&[]).await;
    assert!(!page.html.contains("href="));
    assert!(!page.headers["set-cookie"].to_str().unwrap().contains("=short"));
}

#[tokio::test]
async fn a_read_only_server_offers_no_writing() {
    let site =
        Site::of(Fixture::new().server().read_only(), RESOURCE, OAuthOptions::new(KEY)).await;
    assert!(!site.authorize(&[]).await.html.contains(r#"value="write""#));
}

#[tokio::test]
async fn what_a_client_wrote_stays_text() {
    let site = Site::new().await;
    let client = site.client(&format!("<b>\"x\"\u{202e}\n{}", "y".repeat(500)), CALLBACK).await;
    let page = site.authorize(&[("client_id", &client), ("state", "\"><b>")]).await;
    assert_has(&page.html, &format!("<bdi>&#60;b&#62;&#34;x&#34;{}</bdi>", "y".repeat(54)));
    assert!(!page.html.contains("<b>"));
    assert_eq!(page.submit(&[]).await.returned()["state"], "\"><b>");
}

#[tokio::test]
async fn consent_is_asked_every_time_and_counts_only_in_the_browser_that_was_asked() {
    let site = Site::new().await;
    let (mut page, other) = (site.authorize(&[]).await, site.authorize(&[]).await);
    assert!(page.submit(&[]).await.returned().contains_key("code"));
    let same_browser = Site { web: page.browser.clone(), ..site.clone() };
    let again = same_browser.authorize(&[("prompt", "none")]).await;
    again.assert_stays(200, "Approve");

    // The first page still works beside the second.
    page.browser = again.browser;
    assert!(page.submit(&[]).await.returned().contains_key("code"));
    page.submit(&[("request", &site.client_id)]).await.assert_stays(400, "too old");
    page.browser = page.browser.with(("origin", "https://other.example"));
    page.submit(&[]).await.assert_stays(403, "not allowed");
    for browser in [other.browser, site.web.at("/mcp/oauth/authorize")] {
        page.browser = browser;
        page.submit(&[]).await.assert_stays(403, "another browser");
    }
}

#[tokio::test]
async fn declining_returns_to_the_client_and_asks_the_api_nothing() {
    let fixture = Fixture::new();
    let site = Site::of(fixture.server(), RESOURCE, OAuthOptions::new(KEY)).await;
    for decision in ["decline", ""] {
        let back = site.authorize(&[]).await.submit(&[("decision", decision)]).await.returned();
        assert_eq!(
            [&back["error"], &back["state"], &back["iss"]],
            ["access_denied", "a b&c", ISSUER]
        );
        assert!(!back.contains_key("code"));
    }
    assert_eq!(fixture.checks.load(SeqCst), 0);
}

#[tokio::test]
async fn a_wrong_token_says_so_in_place_and_is_not_shown_again() {
    let fixture = Fixture::new();
    let site = Site::of(fixture.server(), RESOURCE, OAuthOptions::new(KEY)).await;
    let page = site.authorize(&[]).await;
    let wrong = page.submit(&[("token", "the-wrong-one"), ("access", "read")]).await;
    wrong.assert_stays(400, "did not accept this token");
    assert!(!wrong.html.contains("the-wrong-one"));
    assert_has(&wrong.html, r#"value="read" checked"#);
    assert_has(&wrong.html, r#"aria-invalid="true""#);
    fixture.check_status.store(502, SeqCst);
    let unchecked = page.submit(&[]).await;
    unchecked.assert_stays(424, "could not be checked");
    assert!(!unchecked.html.contains("the check failed"));
    fixture.check_status.store(0, SeqCst);
    let back = wrong.submit(&[]).await.returned();
    assert_eq!(back.keys().collect::<Vec<_>>(), ["code", "iss", "state"]);
}

#[tokio::test]
async fn what_comes_along_with_a_paste_is_dropped_or_named() {
    let page = Site::new().await.authorize(&[]).await;
    for pasted in [
        " ana\r\n",
        "\"ana\"",
        "Bearer ana",
        "Authorization: Bearer ana",
        "'authorization:bearer  ana'",
        "Bearer “ana”",
        "„ana“",
        "`ana`",
        "\u{feff}a\u{200b}n\u{ad}a\u{200e}\u{a0}",
    ] {
        assert!(
            page.submit(&[("token", pasted)]).await.returned().contains_key("code"),
            "{pasted}"
        );
    }
    for (pasted, cause) in [
        ("", "empty"),
        (" ", "empty"),
        ("\"\"", "empty"),
        ("an a", "a space"),
        ("an\na", "a line break"),
        ("an…", "the character &#39;…&#39;"),
        (&"a".repeat(4097), "longer than 4096"),
    ] {
        let again = page.submit(&[("token", pasted)]).await;
        again.assert_stays(400, cause);
        assert_has(again.html, "Paste the whole token");
    }
}

#[tokio::test]
async fn a_fresh_page_chooses_nothing_and_one_with_an_error_can_be_opened_again() {
    let site = Site::new().await;
    let page = site.authorize(&[]).await;
    assert!(!page.html.contains(" checked"));
    assert_has(&page.html, r#"value="read" required"#);

    let wrong = page.submit(&[("token", "the-wrong-one"), ("access", "read")]).await;
    let wrong = wrong.submit(&[("token", "the-wrong-one"), ("access", "read")]).await;
    assert!(!wrong.path.contains("the-wrong-one") && wrong.path.matches("retry").count() == 1);
    let reloaded = wrong.visit(&wrong.path).await;
    reloaded.assert_stays(400, "did not accept");
    assert_has(&reloaded.html, r#"value="read" checked"#);
    assert_eq!(reloaded.submit(&[]).await.returned()["state"], "a b&c");

    let in_another_browser = site.authorize(&[]).await.visit(&wrong.path).await;
    assert!(in_another_browser.status == 200 && !in_another_browser.html.contains(" checked"));
}

#[tokio::test(start_paused = true)]
async fn a_try_while_the_api_is_down_is_no_wrong_token() {
    let fixture = Fixture::new();
    let page =
        Site::of(fixture.server(), RESOURCE, OAuthOptions::new(KEY)).await.authorize(&[]).await;
    for status in [502, 429, 500].repeat(11) {
        fixture.check_status.store(status, SeqCst);
        let unchecked = page.submit(&[]).await;
        unchecked.assert_stays(424, "could not be checked");
        assert!(!unchecked.html.contains(r#"aria-invalid=""#));
    }
    fixture.check_status.store(0, SeqCst);
    assert!(page.submit(&[]).await.returned().contains_key("code"));

    // An API may refuse a token with another status, and guesses must still be limited.
    fixture.check_status.store(404, SeqCst);
    for number in 0..=10 {
        assert_eq!(page.submit(&[]).await.status, if number < 10 { 424 } else { 429 });
    }
}

#[tokio::test]
async fn the_page_names_the_api_that_gets_the_token_and_links_below_it() {
    let server = Fixture::new().server().token_page("Notes", "/tokens");
    let server = server.api_address(async |_| Some("https://app.example/notes".to_owned()));
    let page = Site::of(server, RESOURCE, OAuthOptions::new(KEY)).await.authorize(&[]).await;
    assert_has(&page.html, "<dt>Notes</dt>\n  <dd>https://app.example/notes</dd>");
    assert_has(&page.html, r#"href="https://app.example/notes/tokens""#);
}

#[tokio::test(start_paused = true)]
async fn wrong_tokens_are_limited_for_each_address_and_in_all() {
    let fixture = Fixture::new();
    let site = Site::of(fixture.server(), RESOURCE, OAuthOptions::new(KEY)).await;
    let mut page = site.authorize(&[]).await;
    let mut attempt = async |address: &str, token: &str| {
        page.browser = page.browser.with(("x-forwarded-for", address));
        page.submit(&[("token", token)]).await.status
    };
    for number in 0..10 {
        assert_eq!(attempt("192.0.2.1", "ana").await, 303);
        // Only the last address is the proxy's own finding.
        assert_eq!(attempt(&format!("198.51.100.{number}, 192.0.2.1"), "eve").await, 400);
    }
    assert_eq!(attempt("192.0.2.1", "ana").await, 429);
    assert_eq!(attempt("192.0.2.2", "ana").await, 303);
    for number in 0..400 {
        attempt(&format!("2001:db8:{number:x}::1"), "eve").await;
    }
    assert_eq!(fixture.checks.load(SeqCst), 11 + 300);
    sleep(Duration::from_secs(60)).await;
    assert_eq!(attempt("192.0.2.1", "ana").await, 303);
    for number in 0..=10 {
        let status = attempt(&format!("2001:db8:0:{number}00::1"), "eve").await;
        assert_eq!(status, if number < 10 { 400 } else { 429 });
    }
}

#[tokio::test]
async fn a_name_keeps_its_spelling_in_any_script() {
    let site = Site::new().await;
    let kept = ["हिन्दी", "Ana’s notes – beta", "Cafe\u{301}", "یادداشت\u{200c}ها", "メモ・助手"];
    let changed = [("A\u{200b}\u{2028}\u{2066}B", "AB"), ("\u{200d} \u{301}", "Unnamed client")];
    for (name, shown) in kept.map(|name| (name, name)).into_iter().chain(changed) {
        let page = site.authorize(&[("client_id", &site.client(name, CALLBACK).await)]).await;
        assert_has(&page.html, &format!("<bdi>{shown}</bdi>"));
    }
}
