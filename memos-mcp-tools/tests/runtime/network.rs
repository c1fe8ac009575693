use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use axum::{Json, Router, response::Html};
use http::{HeaderMap, StatusCode, Uri, header};
use memos_mcp_tools::{Backend, Caller, Credentials, Limits, Tools};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::library::{GetBook, call, call_as, tools};

const TOKEN: &str = "secret-token-1";

async fn listen(api: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, api).into_future());
    url
}

async fn over(api: Router) -> Tools {
    tools(Backend::http(&listen(api).await).unwrap())
}

async fn read(tools: &Tools) -> Result<Value, String> {
    let caller = Caller::local(Credentials::bearer(TOKEN).unwrap());
    call_as(tools, caller, "get_book", json!({"book": "a"})).await
}

async fn write(tools: &Tools) -> Result<Value, String> {
    call(tools, "update_book", json!({"book": "a", "body": {"title": "x"}})).await
}

/// An API that always answers with `status`, and how often it was asked.
fn counting(status: StatusCode) -> (Router, Arc<AtomicUsize>) {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&requests);
    let answer = async move || {
        counter.fetch_add(1, SeqCst);
        (status, Html("<html>Oops</html>"))
    };
    (Router::new().fallback(answer), requests)
}

#[tokio::test]
async fn a_base_url_may_have_a_path_and_a_slash() {
    let mirror = async |uri: Uri, headers: HeaderMap| {
        Json(json!({"uri": uri.to_string(), "auth": headers[header::AUTHORIZATION].to_str().ok()}))
    };
    let url = listen(Router::new().fallback(mirror)).await;
    for (end, uri) in
        [("", "/books/a"), ("/", "/books/a"), ("/v2", "/v2/books/a"), ("/v2/", "/v2/books/a")]
    {
        let tools = tools(Backend::http(&format!("{url}{end}")).unwrap());
        assert_eq!(read(&tools).await, Ok(json!({"uri": uri, "auth": format!("Bearer {TOKEN}")})));
    }
}

#[test]
fn a_wrong_url_is_refused_without_being_quoted() {
    for url in [
        "",
        "host:5230",
        "ftp://host",
        "http://",
        "http://me:hunter2@host",
        "http://host?key=hunter2",
        "http://host:99999",
    ] {
        let error = Backend::http(url).err().unwrap_or_else(|| panic!("{url}")).to_string();
        assert!(error.starts_with("The URL") && !error.contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn no_redirect_is_followed() {
    let (elsewhere, requests) = counting(StatusCode::OK);
    let elsewhere = listen(elsewhere).await;
    let location = format!("{elsewhere}/in?session=1");
    let redirect = async move || axum::response::Redirect::temporary(&location);
    let error = read(&over(Router::new().fallback(redirect)).await).await.unwrap_err();
    assert!(
        error.starts_with(&format!(
            "307 Temporary Redirect: the server redirects to {elsewhere}/in,"
        )),
        "{error}"
    );
    assert_eq!(requests.load(SeqCst), 0);
}

#[tokio::test]
async fn text_in_a_path_arrives_as_it_was_written_or_not_at_all() {
    let mirror = async |uri: Uri| uri.to_string();
    let url = listen(Router::new().fallback(mirror)).await;
    let backend = Backend::http(&format!("{url}/v2")).unwrap();
    let cx = tools(backend).context(Caller::default());
    let get = |path: &str| cx.fetch(http::Request::get(path).body(Default::default()).unwrap());
    for path in ["/a/%252e%252e/b", "/a%2F..%2Fb", "/a%5Cb", "//a//b/", "/a/...", "/a?b=../%2e"] {
        assert_eq!(get(path).await.unwrap().body(), &format!("/v2{path}"));
    }
    for path in ["/a/../b", "/..", "/a/.", "/a/%2e%2E/b", "/a/.%2e", "/a/%2e/b", "/a\\b"] {
        let error = get(path).await.unwrap_err().to_string();
        assert!(error.starts_with("Nothing was sent"), "{path}: {error}");
    }
}

#[test]
fn a_backend_knows_its_address_and_proxy_behind_a_layer_too() {
    let proxy = Some("ana:hunter2@localhost:3128".parse().unwrap());
    let options = memos_mcp_tools::HttpOptions { proxy, ..Default::default() };
    let backend = Backend::http_with("http://localhost:8080/v2/", options).unwrap();
    let backend = backend.layer(tower::layer::util::Identity::new());
    assert_eq!(backend.url().unwrap().to_string(), "http://localhost:8080/v2");
    assert_eq!(format!("{:?}", backend.proxy().unwrap()), "Proxy(localhost:3128)");
    assert!(Backend::in_process(Router::new()).url().is_none());
}

#[tokio::test]
async fn a_proxy_gets_its_password_however_it_was_typed() {
    use base64::{Engine, engine::general_purpose::STANDARD};
    let mirror = async |headers: HeaderMap| {
        let basic = &headers[header::PROXY_AUTHORIZATION].as_bytes()["Basic ".len()..];
        Json(json!({"title": String::from_utf8(STANDARD.decode(basic).unwrap()).unwrap()}))
    };
    let proxy = listen(Router::new().fallback(mirror)).await.replace("http://", "");
    let (api, direct_requests) = counting(StatusCode::OK);
    let url = listen(api).await;
    for (typed, meant) in [
        ("ana:p%40ss", "ana:p@ss"),
        ("ana:p@s:s/#?[é] 100%", "ana:p@s:s/#?[é] 100%"),
        ("CORP\\ana:%2541", "CORP\\ana:%41"),
        ("ana", "ana:"),
    ] {
        let proxy = Some(format!("http://{typed}@{proxy}").parse().unwrap());
        let options = memos_mcp_tools::HttpOptions { proxy, ..Default::default() };
        let tools = tools(Backend::http_with(&url, options).unwrap());
        assert_eq!(read(&tools).await, Ok(json!({"title": meant})));
    }
    assert_eq!(direct_requests.load(SeqCst), 0);
}

#[tokio::test]
async fn a_read_is_repeated_after_a_gateway_error_and_a_write_is_not() {
    let (api, requests) = counting(StatusCode::BAD_GATEWAY);
    let tools = over(api).await;
    let error = read(&tools).await.unwrap_err();
    assert!(error.starts_with("502 Bad Gateway: the answer is a web page"), "{error}");
    assert_eq!(requests.swap(0, SeqCst), 3);

    assert!(write(&tools).await.unwrap_err().contains("Whether the change was made is unknown"));
    assert_eq!(requests.load(SeqCst), 1);
}

#[tokio::test]
async fn a_web_page_is_no_success() {
    let tools = over(counting(StatusCode::OK).0).await;
    for error in [read(&tools).await.unwrap_err(), write(&tools).await.unwrap_err()] {
        assert!(error.starts_with("The server answered 200 OK with a web page"), "{error}");
    }
}

#[tokio::test]
async fn a_success_of_the_wrong_shape_is_quoted_to_a_typed_caller() {
    let tools = over(Router::new().fallback(async || Json(json!({"title": 5})))).await;
    let cx = tools.context(Caller::default());
    let error = cx.call(GetBook { book: "a".into() }).await.unwrap_err().to_string();
    assert!(error.contains("not as described") && error.ends_with(r#"{"title":"5"}"#), "{error}");
    assert!(error.contains("integer `5`"), "{error}");
}

#[tokio::test]
async fn nulls_that_the_document_does_not_allow_are_survived() {
    let shelf = json!({"books": [null, {"title": "a", "other": null}]});
    let tools = over(Router::new().fallback(async move || Json(shelf))).await;
    assert_eq!(call(&tools, "list_books", json!({})).await, Ok(json!({"books": [{"title": "a"}]})));
    for body in ["", "null"] {
        assert_eq!(
            read(&over(Router::new().fallback(async move || body)).await).await,
            Ok(json!({}))
        );
    }
}

#[tokio::test]
async fn a_repair_touches_only_the_place_that_failed() {
    let book = json!({"copies": 2.0, "points": [1, null, 3]});
    let shelf = json!({"books": [null, book, book]});
    let tools = over(Router::new().fallback(async move || Json(shelf))).await;
    let book = json!({"copies": 2, "points": [1, null, 3]});
    assert_eq!(call(&tools, "list_books", json!({})).await, Ok(json!({"books": [book, book]})));
}

#[tokio::test]
async fn an_error_body_keeps_what_says_how_to_fix_the_call() {
    for (body, is_whole) in [
        (json!({"code": 3, "message": "No", "details": [{"reason": "X"}]}), false),
        (json!({"error": {"message": "No", "type": "invalid", "param": null}}), false),
        (json!({"message": "No", "field": "email"}), true),
        (json!({"detail": [{"loc": ["title"], "msg": "No"}]}), true),
        (json!({"code": 3, "message": "No", "details": [{"fieldViolations": []}]}), true),
    ] {
        let expected = if is_whole { body.to_string() } else { "No".to_owned() };
        let api = Router::new().fallback(async move || (StatusCode::BAD_REQUEST, Json(body)));
        assert_eq!(read(&over(api).await).await, Err(format!("400 Bad Request: {expected}")));
    }
}

#[tokio::test]
async fn a_password_that_the_api_quotes_is_removed() {
    let tools =
        over(Router::new().fallback(async || (StatusCode::FORBIDDEN, "bad hunter22"))).await;
    // "ana:hunter22"
    let basic = (header::AUTHORIZATION, "Basic YW5hOmh1bnRlcjIy".parse().unwrap());
    let caller = Caller::local(Credentials::from_headers(&HeaderMap::from_iter([basic]), &[]));
    let error = call_as(&tools, caller, "get_book", json!({"book": "a"})).await;
    assert_eq!(error, Err("403 Forbidden: bad [secret]".to_owned()));
}

#[test]
fn a_token_is_the_same_however_it_was_pasted() {
    let clean = Credentials::bearer(TOKEN).unwrap();
    for pasted in [" X\r\n", "\"X\"", "“X”", "`X`", "bearer  X", "'Bearer X'", "Bearer \"X\""] {
        assert_eq!(Credentials::bearer(&pasted.replace('X', TOKEN)), Ok(clean.clone()), "{pasted}");
    }
    for nothing in ["", "\"\"", "Bearer ", "'Bearer '"] {
        assert!(Credentials::bearer(nothing).unwrap().is_empty(), "{nothing}");
    }
    assert!(Credentials::bearer("two words").is_err());
}

#[tokio::test]
async fn a_token_that_the_api_quotes_is_removed() {
    let body = json!({"message": format!("bad token {TOKEN}")});
    let tools =
        over(Router::new().fallback(async move || (StatusCode::UNAUTHORIZED, Json(body)))).await;
    assert_eq!(read(&tools).await, Err("401 Unauthorized: bad token [secret]".to_owned()));
    assert!(!format!("{:?}", Credentials::bearer(TOKEN)).contains(TOKEN));
}

#[tokio::test]
async fn a_hang_and_a_long_reply_are_given_up() {
    let limits = Limits { timeout: std::time::Duration::from_millis(50), ..Limits::default() };
    let mut hanging = over(Router::new().fallback(std::future::pending::<()>)).await;
    assert!(read(hanging.set_limits(limits)).await.unwrap_err().contains("timed out"));

    let mut long = over(Router::new().fallback(async || "x".repeat((1 << 20) + 1))).await;
    long.set_limits(Limits { max_reply_bytes: 1 << 20, ..Limits::default() });
    assert!(read(&long).await.unwrap_err().contains("over the limit of 1 MiB"));
}

#[tokio::test]
async fn the_api_gets_a_bounded_number_of_requests_at_once() {
    let counts = Arc::new((AtomicUsize::new(0), AtomicUsize::new(0)));
    let seen = Arc::clone(&counts);
    let slow = async move || {
        let (now, most) = &*seen;
        most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        tokio::task::yield_now().await;
        now.fetch_sub(1, SeqCst);
        Json(json!({}))
    };
    let mut tools = tools(Backend::in_process(Router::new().fallback(slow)));
    tools.set_limits(Limits { in_flight: 3, ..Limits::default() });
    let results = futures_util::future::join_all((0..20).map(|_| read(&tools))).await;
    assert!(results.iter().all(Result::is_ok));
    assert_eq!(counts.1.load(SeqCst), 3);
}
