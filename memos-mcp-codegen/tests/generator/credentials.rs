//! Security schemes: where each secret comes from, and where it goes.

use clap::{Args, Subcommand};
use http::HeaderMap;
use memos_mcp_codegen::Checked;
use memos_mcp_serve::cli;
use memos_mcp_tools::{Credentials, Operation, endpoint::Scheme};
use serde_json::json;

use crate::{
    harness::{Call, call, document, in_environment, is_rerun, keys},
    replies::{ListInput, SaveInput, tools},
};

fn schemes() -> Vec<Scheme> {
    [SaveInput::ENDPOINT.security, ListInput::ENDPOINT.security].concat().concat()
}

fn wire(tool: &'static str, credentials: &Credentials) -> String {
    Call { credentials: credentials.clone(), ..call(tools, tool) }.wire(json!({}))
}

#[test]
fn a_secret_is_never_an_argument() {
    assert_eq!(keys(&call(tools, "list").arguments()), ["read_from"]);
}

#[test]
fn the_operators_secrets_go_where_each_operation_wants_them() {
    if !is_rerun() {
        let name = "credentials::the_operators_secrets_go_where_each_operation_wants_them";
        let variables = [
            ("A_BASIC", "ana:pw"),
            ("A_KEY", "k"),
            ("A_TENANT", "t&1"),
            ("B_BEARER_AUTH", "Bearer b"),
            ("B_KEY", "half of a pair"),
            ("B_SESSION", "s"),
        ];
        let printed = in_environment(name, &variables);
        return assert!(printed.contains(" 1 passed"), "{printed}");
    }
    let [a, b] = ["A", "B"].map(|prefix| Credentials::from_env(prefix, &schemes()).unwrap());
    assert_eq!(wire("save", &a), "PUT /book\nauthorization: Basic YW5hOnB3");
    assert_eq!(wire("list", &a), "GET /books?tenant=t%261\nx-api-key: k");
    assert_eq!(wire("save", &b), "PUT /book\nauthorization: Bearer b");
    assert_eq!(wire("list", &b), "GET /books\ncookie: sid=s");
    assert_eq!(wire("cover", &b), "GET /cover\naccept: image/png, text/plain");
}

#[test]
fn only_a_callers_credentials_are_forwarded() {
    let mut headers = HeaderMap::new();
    headers.insert("cookie", "other=1; sid=s".parse().unwrap());
    headers.insert("x-unrelated", "u".parse().unwrap());
    assert_eq!(
        wire("list", &Credentials::from_headers(&headers, &schemes())),
        "GET /books\ncookie: sid=s"
    );
}

#[test]
fn no_secret_shares_its_variable_with_a_flag() {
    let command =
        cli::Command::augment_subcommands(cli::Options::augment_args(clap::Command::new("any")));
    let commands = command.get_subcommands().chain([&command]);
    let flags: Vec<_> =
        commands.flat_map(|it| it.get_arguments()).filter_map(|it| it.get_long()).collect();
    assert!(flags.contains(&"timeout") && flags.contains(&"listen"));
    for flag in flags {
        let components = json!({"securitySchemes": {flag: {"type": "http", "scheme": "bearer"}}});
        let paths = json!({"/": {"get": {}}});
        let api = document(&json!({"openapi": "3.0.3", "paths": paths, "components": components}));
        let variable = flag.replace('-', "_").to_uppercase();
        assert_eq!(Checked::all(&api).schemes()[0].name, format!("{variable}_2"));
    }
}
