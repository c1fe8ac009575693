//! What a stranger can send to the sign-in. The first line is a redirect URL. The rest is sent as
//! a query, a body, a path and a header.

#![no_main]

use std::{convert::Infallible, sync::LazyLock};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, header};
use http_body_util::{BodyExt, Full};
use memos_mcp::{
    Backend, Tools,
    serve::{EndpointOptions, OAuthEndpoint, OAuthOptions, Server},
};
use serde_json::{Value, json};
use tower::ServiceExt;

const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const KNOWN_HOSTS: [&str; 5] =
    ["claude.ai", "claude.com", "chatgpt.com", "vscode.dev", "www.cursor.com"];

/// No host is listed, so nothing is ever fetched.
static ENDPOINT: LazyLock<OAuthEndpoint> = LazyLock::new(|| {
    let api =
        tower::service_fn(async |_| Ok::<_, Infallible>(Response::new(Full::<Bytes>::default())));
    let server = Server::new("fuzz", "1", Tools::new(Backend::in_process(api)));
    let server = server.check_credentials(async |_| Ok(()));
    OAuthEndpoint::new(server, EndpointOptions::default(), OAuthOptions::new("k".repeat(32)))
        .unwrap()
});

/// The reply, unless HTTP cannot carry the request. `text` is the body and each header.
async fn send(method: &str, uri: &str, text: &str) -> Option<Response<Bytes>> {
    let mut request = Request::builder().method(method).uri(uri).header("host", "localhost");
    if let Ok(value) = HeaderValue::try_from(text) {
        for name in ["authorization", "cookie", "x-forwarded-for"] {
            request = request.header(name, &value);
        }
    }
    let request = request.body(Full::new(Bytes::from(text.to_owned()))).ok()?;
    let (head, body) = ENDPOINT.clone().oneshot(request).await.unwrap().into_parts();
    assert!(!head.status.is_server_error());
    if let Some(location) = head.headers.get(header::LOCATION) {
        assert_allowed(location.to_str().unwrap());
    }
    Some(Response::from_parts(head, body.collect().await.unwrap().to_bytes()))
}

/// Reads the URL as a browser does, with another parser than the server's.
fn assert_allowed(redirect: &str) {
    let Ok(url) = url::Url::parse(redirect) else { return };
    let is_allowed = match url.host().unwrap() {
        url::Host::Ipv4(address) => address.is_loopback(),
        url::Host::Ipv6(address) => address.is_loopback(),
        url::Host::Domain("localhost") => true,
        url::Host::Domain("anysphere.cursor-mcp") => url.scheme() == "cursor",
        url::Host::Domain(name) => url.scheme() == "https" && KNOWN_HOSTS.contains(&name),
    };
    assert!(is_allowed, "{redirect}");
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (redirect, text) = input.split_once('\n').unwrap_or((input, ""));
    memos_mcp_fuzz::run(async {
        for route in ["authorize", "register", "token"] {
            send("POST", &format!("/mcp/oauth/{route}"), text).await;
        }
        send("GET", &format!("/.well-known/oauth-protected-resource/mcp{text}"), "").await;
        if let Some(reply) = send("POST", &format!("/mcp/x/{text}"), text).await {
            assert!(!reply.status().is_success());
        }

        let metadata = json!({"client_name": text, "redirect_uris": [redirect]}).to_string();
        let reply = send("POST", "/mcp/oauth/register", &metadata).await.unwrap();
        let client: Value = serde_json::from_slice(reply.body()).unwrap();
        let Some(id) = client["client_id"].as_str() else { return };
        assert_allowed(redirect);
        let query = format!(
            "client_id={id}&response_type=code&code_challenge={CHALLENGE}\
             &code_challenge_method=S256&{text}"
        );
        if let Some(page) = send("GET", &format!("/mcp/oauth/authorize?{query}"), text).await {
            assert!(!String::from_utf8_lossy(page.body()).contains("<script"));
        }
    });
});
