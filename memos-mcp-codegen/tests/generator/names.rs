//! Names of tools, and names and words that Rust or a client would not take as they are.

use memos_mcp_codegen::Checked;
use serde_json::{Value, json};

use crate::harness::{call, document};

mod api {
    include!("cases/names.generated.rs");
}

/// The tool of each of these operations, which are a path and an id.
fn tool_names(operations: &[(&str, &str)]) -> Vec<String> {
    let item = |id| json!({"get": {"operationId": id, "responses": {}}});
    let paths: Value = operations.iter().map(|(path, id)| (*path, item(id))).collect();
    let document = document(&json!({"openapi": "3.0.3", "paths": paths}));
    Checked::all(&document).listings().iter().map(|listing| listing.tool.clone()).collect()
}

#[test]
fn a_name_comes_from_the_id_or_else_the_route() {
    let operations = [
        ("/a", "MemoService_ListMemos"),
        ("/b", "me.drives.get-by-ID"),
        ("/c", "2fa"),
        ("/flows/{id}", "read_flow_flows__id__get"),
        ("/users/{userId}/posts", ""),
    ];
    assert_eq!(
        tool_names(&operations),
        [
            "memo_list_memos",
            "me_drives_get_by_id",
            "op_2fa",
            "read_flow",
            "get_users_by_user_id_posts"
        ]
    );
}

#[test]
fn repeated_and_long_ids_get_names_that_ignore_order() {
    let long = "word_".repeat(20);
    let mut operations =
        [("/v2/books", "listBooks"), ("/books", "list_books"), ("/a", &long), ("/b", &long)];
    let names = tool_names(&operations);
    assert_eq!(names[..2], ["list_books_b691ee", "list_books"]);
    assert!(names[2] != names[3] && names.iter().all(|name| name.len() <= 64), "{names:?}");
    operations.reverse();
    assert!(tool_names(&operations).iter().rev().eq(&names));
}

#[test]
fn keys_that_are_no_rust_names_survive() {
    let body = json!({
        "ref": "a", "self": {"String": "b"}, "extra": "\"#1", "userId": "c", "user_id": "d",
        "2fa": true, "名前": "e", "": "f",
    });
    let tool = call(api::tools, "tools").answered(200, &body);
    assert!(tool.wire(json!({"body": body})).ends_with(&body.to_string()));
    assert_eq!(tool.result(json!({})), body);
    assert_eq!(call(api::tools, "move").wire(json!({})), "POST /move");
}

#[test]
fn words_that_a_doc_comment_escapes_reach_the_model_unescaped() {
    let body = call(api::tools, "tools").arguments()["body"].take();
    assert_eq!(body["properties"]["ref"]["description"], "# Give <name>, or ```");
}
