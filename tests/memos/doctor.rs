//! `doctor` names each mistake in the set-up with its fix, and harmless ones work everywhere.

use std::sync::Arc;

use axum::Router;
use axum::response::Html;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;

use crate::proxy::Proxy;
use crate::scene::check_wire;
use crate::support::{
    Client, Memos, Output, Release, assert_mentions, listen, on_each_memos, program,
};

async fn doctor(url: &str, token: &str) -> Output {
    let output = Output::of(program(url, token).arg("doctor")).await;
    assert!(
        token.split_whitespace().last().is_none_or(|secret| !output.all().contains(secret)),
        "{output:?}"
    );
    output
}

async fn assert_diagnosis(url: &str, token: &str, hints: &[&str]) {
    let output = doctor(url, token).await;
    assert_eq!(output.code, Some(1), "{output:?}");
    assert_mentions(&output.all(), hints);
}

#[tokio::test]
async fn a_good_set_up_is_described() {
    on_each_memos(async |memos| {
        for (user, name) in [(&memos.ana, "ana"), (&memos.ben, "ben")] {
            let output = doctor(&memos.url, &user.token).await;
            assert_eq!(output.code, Some(0), "{output:?}");
            assert_mentions(
                &output.stdout.replace(',', ""),
                &[&memos.url, memos.release.version(), name, "8192"],
            );
            let has_count =
                |line: &str| line.to_lowercase().contains("tools") && line.contains("32");
            assert!(output.stdout.lines().any(has_count), "{output:?}");
        }
        check_wire(memos);
    })
    .await;
}

#[tokio::test]
async fn harmless_slips_are_accepted_everywhere() {
    on_each_memos(async |memos| {
        let (url, token) = (&memos.url, &memos.ana.token);
        let urls = ["/", "/api/v1", "/api/v1/", "/api", "/mcp", " "]
            .map(|end| (format!("{url}{end}"), token.clone()));
        let tokens =
            [format!("Bearer {token}"), format!(" {token}\r\n"), format!("bearer  {token} ")]
                .map(|token| (url.clone(), token));
        memos.ana.memo("abc", "x").await;
        for (url, token) in urls.into_iter().chain(tokens) {
            let tools = Client::of_program(&mut program(&url, &token)).await;
            assert_eq!(
                tools.ok("memo_get_memo", json!({"memo": "abc"})).await["url"],
                format!("{}/memos/abc", memos.url)
            );
        }
        let output = doctor(&format!("{url}/api/v1"), &format!("Bearer {token} ")).await;
        assert_eq!(output.code, Some(0), "{output:?}");
    })
    .await;
}

#[tokio::test]
async fn memos_under_a_subpath_works() {
    let memos = Memos::playing(Release::V26_10).await;
    memos.ana.memo("abc", "x").await;
    memos.ana.file("f", "f.txt", b"hello", Some("abc")).await;
    let url = listen(Router::new().nest_service("/my/notes", memos.server().router())).await
        + "/my/notes";
    for end in ["", "/", "/api/v1"] {
        let tools =
            Client::of_program(&mut program(&format!("{url}{end}"), &memos.ana.token)).await;
        assert_eq!(
            tools.ok("memo_get_memo", json!({"memo": "abc"})).await["url"],
            format!("{url}/memos/abc")
        );
        assert!(
            format!(
                "{:?}",
                tools.raw("read_attachment", json!({"name": "attachments/f"})).await.unwrap()
            )
            .contains("hello")
        );
    }
}

#[tokio::test]
async fn a_wrong_url() {
    let memos = Memos::start().await;
    let token = &memos.ana.token;
    let nothing_there = Proxy::stopped(&memos);
    assert_diagnosis(&nothing_there.url, token, &["refused", "MEMOS_URL"]).await;
    let another_site = listen(Router::new().fallback(async || Html("<html>A blog</html>"))).await;
    assert_diagnosis(&another_site, token, &["MEMOS_URL"]).await;
    assert_diagnosis(&listen(Router::new()).await, token, &["MEMOS_URL"]).await;
    assert_diagnosis(&format!("{}/explore", memos.url), token, &["MEMOS_URL"]).await;
    assert_diagnosis(&memos.url.replace("http:", "https:"), token, &["http://"]).await;

    let malformed = doctor(&memos.url.replace("http:", "ftp:"), token).await;
    assert_ne!(malformed.code, Some(0));
    assert_mentions(&malformed.all(), &["http"]);
}

#[tokio::test]
async fn a_wrong_or_expired_token() {
    let memos = Memos::start().await;
    assert_diagnosis(&memos.url, "memos_pat_wrong", &["expired", "MEMOS_TOKEN"]).await;
    memos.revoke(&memos.ben).await;
    assert_diagnosis(&memos.url, &memos.ben.token, &["expired", "MEMOS_TOKEN"]).await;
}

#[tokio::test]
async fn no_token() {
    let anonymous = async |url| Output::of(program(url, "").args(["doctor", "--anonymous"])).await;
    let open = Memos::start().await;
    assert_diagnosis(&open.url, "", &["MEMOS_TOKEN", "--anonymous"]).await;
    let output = anonymous(&open.url).await;
    assert_eq!(output.code, Some(0));
    assert_mentions(&output.all(), &["public", "MEMOS_TOKEN"]);

    let private = Memos::start_private().await;
    if private.release >= Release::V0_30 {
        let output = anonymous(&private.url).await;
        assert_eq!(output.code, Some(1));
        assert_mentions(&output.all(), &["private", "MEMOS_TOKEN"]);
        assert_eq!(doctor(&private.url, &private.ben.token).await.code, Some(0));
    }
}

#[tokio::test]
async fn a_release_that_is_too_old() {
    let memos = Memos::playing(Release::V0_27).await;
    memos.server().report_version("0.26.2");
    assert_diagnosis(&memos.url, &memos.ana.token, &["0.26.2", "0.27"]).await;
}

#[tokio::test]
async fn a_release_that_is_too_new_is_named_here_and_where_a_route_is_missing() {
    let memos = Memos::playing(Release::V26_11_2).await;
    let gone = Router::new().route("/api/memos", axum::routing::any(http::StatusCode::NOT_FOUND));
    let url = listen(gone.fallback_service(memos.server().router())).await;
    for (version, is_newer) in [("26.11.9", false), ("26.12.0", true), ("27.1.0-rc.1", true)] {
        memos.server().report_version(version);
        let warning = format!("Memos {version} is newer than this memos-mcp");
        let output = doctor(&url, &memos.ana.token).await;
        assert_eq!((output.code, output.stdout.contains(&warning)), (Some(0), is_newer));

        let tools = Client::of_program(&mut program(&url, &memos.ana.token)).await;
        assert_eq!(tools.refused("memo_list_memos", json!({})).await.contains(&warning), is_newer);
        assert!(!tools.refused("memo_get_memo", json!({"memo": "typo"})).await.contains("newer"));
    }
}

#[tokio::test]
async fn a_certificate_is_refused_until_the_system_trusts_it() {
    let memos = Memos::playing(Release::V0_30).await;
    let (url, certificate) = behind_tls(&memos).await;
    assert_diagnosis(&url, &memos.ana.token, &["certificate", "trust"]).await;
    assert!(memos.take_requests().is_empty());

    let store = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&store, certificate).unwrap();
    let trusting = Output::of(
        program(&url, &memos.ana.token).env("SSL_CERT_FILE", store.path()).arg("doctor"),
    )
    .await;
    assert_eq!(trusting.code, Some(0), "{trusting:?}");
}

/// The URL of a TLS front for Memos, and its self-signed certificate as PEM.
async fn behind_tls(memos: &Memos) -> (String, String) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[allow(deprecated)]
    let provider = Arc::new(ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, upstream) =
        (format!("https://{}", listener.local_addr().unwrap()), memos.url.replace("http://", ""));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (handshake, upstream) = (acceptor.accept(stream), upstream.clone());
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(
                    &mut handshake.await?,
                    &mut TcpStream::connect(upstream).await?,
                )
                .await
            });
        }
    });
    (url, made.cert.pem())
}
