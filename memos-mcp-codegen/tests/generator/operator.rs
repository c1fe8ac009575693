//! The operator's variables: the general token, ones that are never sent, and an OAuth client.

#![allow(clippy::unwrap_used)]

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use memos_mcp_tools::Credentials;
use serde_json::json;

use crate::{
    harness::{in_environment, is_rerun},
    results::tools,
    stand_in::{StandIn, json_reply, reply},
};

/// Runs the test again with these variables. Returns whether this is that second run.
fn with_variables(test: &str, variables: &[(&str, &str)]) -> bool {
    if !is_rerun() {
        let printed = in_environment(&format!("operator::{test}"), variables);
        assert!(printed.contains(" 1 passed"), "{printed}");
    }
    is_rerun()
}

fn as_operator(mut api: StandIn, prefix: &str) -> StandIn {
    api.caller.credentials = Credentials::from_env(prefix, api.tools.schemes()).unwrap();
    api
}

#[test]
fn the_token_is_a_bearer_token_and_a_query_needs_its_own_variable() {
    let variables = [("A_TOKEN", "t"), ("B_TOKEN_2", "q")];
    if with_variables("the_token_is_a_bearer_token_and_a_query_needs_its_own_variable", &variables)
    {
        let [a, b] = ["A", "B"].map(|prefix| {
            let api = as_operator(StandIn::giving(tools, json_reply(&json!([]))), prefix);
            api.result("list_pots", json!({}));
            api.requests().remove(0)
        });
        assert_eq!(
            (a.uri().query(), a.headers()["authorization"].as_bytes()),
            (None, &b"Bearer t"[..])
        );
        assert_eq!((b.uri().query(), b.headers().get("authorization")), (Some("token=q"), None));
    }
}

#[test]
fn a_variable_that_is_never_sent_is_named() {
    let variables = [
        ("A_HEADER", "token t"),
        ("A_SUDO", "ana"),
        ("B_TOKEN", "t"),
        ("B_SUDO", "ana"),
        ("C_TOKEN", "t"),
        ("C_HEADER", "token t"),
    ];
    if with_variables("a_variable_that_is_never_sent_is_named", &variables) {
        let [a, b, c] = ["A", "B", "C"].map(|prefix| {
            let api = as_operator(StandIn::giving(tools, json_reply(&json!([]))), prefix);
            api.caller.credentials.unsent(prefix, &api.tools).join("\n")
        });
        assert!(
            a.starts_with("A_SUDO is set but will never be sent") && a.contains("A_HEADER"),
            "{a}"
        );
        assert_eq!(b, "");
        assert!(c.starts_with("C_TOKEN is set but will never be sent"), "{c}");
    }
}

#[test]
fn a_document_with_no_scheme_still_takes_a_password_or_a_header() {
    let variables =
        [("A_BASIC", "ana:pw"), ("B_AUTHORIZATION", "Key k"), ("C_TOKEN", "t"), ("C_BASIC", "a:b")];
    if with_variables("a_document_with_no_scheme_still_takes_a_password_or_a_header", &variables) {
        for (prefix, header) in [("A", "Basic YW5hOnB3"), ("B", "Key k")] {
            let api =
                as_operator(StandIn::giving(crate::shaping::tools, json_reply(&json!([]))), prefix);
            api.result("list_issues", json!({}));
            assert_eq!(api.requests()[0].headers()["authorization"], header);
        }
        assert!(Credentials::from_env("C", &[]).is_err());
    }
}

const CLIENT: [(&str, &str); 2] =
    [("A_ROBOT_CLIENT_ID", "id"), ("A_ROBOT_CLIENT_SECRET", "s3cret&")];

/// An API that gives out `t1`, `t2` and so on, and takes those from the `oldest` on.
fn with_tokens(life: u64, oldest: &Arc<AtomicUsize>) -> StandIn {
    let (issued, oldest) = (AtomicUsize::new(0), Arc::clone(oldest));
    let api = StandIn::new(tools, move |request| {
        let authorization = request.headers()["authorization"].to_str().unwrap();
        if request.uri() == "/token" {
            assert_eq!(authorization, "Basic aWQ6czNjcmV0JTI2");
            assert_eq!(request.body(), "grant_type=client_credentials&scope=read");
            let token = format!("t{}", issued.fetch_add(1, SeqCst) + 1);
            return json_reply(&json!({"access_token": token, "expires_in": life}));
        }
        let number: usize = authorization.strip_prefix("Bearer t").unwrap().parse().unwrap();
        reply(if number < oldest.load(SeqCst) { 401 } else { 200 }, &[], "[]")
    });
    as_operator(api, "A")
}

#[test]
fn an_oauth_token_is_kept_until_it_ends_or_is_refused() {
    if with_variables("an_oauth_token_is_kept_until_it_ends_or_is_refused", &CLIENT) {
        let oldest = Arc::default();
        let twice = |api: &StandIn| {
            api.result("list_pots", json!({}));
            api.result("list_pots", json!({}));
            api.uris().join(" ")
        };
        assert_eq!(twice(&with_tokens(0, &oldest)), "/token /pots /token /pots");
        let api = with_tokens(3600, &oldest);
        assert_eq!(twice(&api), "/token /pots /pots");
        oldest.store(2, SeqCst);
        assert_eq!(twice(&api), "/pots /token /pots /pots");
        oldest.store(99, SeqCst);
        assert!(api.error("list_pots", json!({})).starts_with("401"));
        assert_eq!(api.requests().len(), 3);
    }
}

#[test]
fn a_refused_client_is_told_why_without_its_secret() {
    if with_variables("a_refused_client_is_told_why_without_its_secret", &CLIENT) {
        let refusal = json!({"error": "invalid_client", "error_description": "not s3cret&"});
        let api = as_operator(StandIn::giving(tools, reply(401, &[], refusal.to_string())), "A");
        let error = api.error("list_pots", json!({}));
        assert!(
            error.contains("invalid_client: not [secret]") && error.contains("A_ROBOT_CLIENT_ID"),
            "{error}"
        );
        let requests = api.requests();
        assert!(requests[1].body().ends_with(b"client_id=id&client_secret=s3cret%26"));
        assert_eq!(requests.len(), 2);
    }
}
