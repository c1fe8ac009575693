//! What each key of a curation does to a tool.

use serde_json::json;

use crate::harness::{call, keys};

include!("cases/library.generated.rs");

#[test]
fn a_tool_has_its_curated_or_derived_metadata() {
    let list = call(tools, "library_list_books").definition();
    assert_eq!(list["title"], "Library List Books");
    assert_eq!(list["description"], "List the books.");
    assert_eq!(list["annotations"]["readOnlyHint"], true);
    let update = call(tools, "library_update_book").definition();
    assert_eq!(update["description"], "Change the fields given in body, and no others.");
    assert_eq!(update["annotations"]["destructiveHint"], true);
    assert_eq!(update["annotations"]["idempotentHint"], true);
}

#[test]
fn defaults_are_sent_and_a_hidden_one_is_fixed() {
    let list = call(tools, "library_list_books");
    assert_eq!(list.wire(json!({})), "GET /books?pageSize=20&view=FULL");
    assert_eq!(list.wire(json!({"pageSize": 5})), "GET /books?pageSize=5&view=FULL");
    assert!(list.refusal(json!({"view": "BASIC"})).contains("unknown name"));
}

#[test]
fn edits_reach_any_depth_and_touch_one_tool() {
    let body = call(tools, "library_update_book").arguments()["body"].take();
    assert_eq!(keys(&body["properties"]), ["title", "state", "dueDate", "authors"]);
    assert_eq!(body.get("required"), None);
    assert_eq!(body["properties"]["dueDate"]["description"], "null clears it.");
    assert_eq!(keys(&body["properties"]["authors"]["items"]["properties"]), ["name"]);
    assert_eq!(body["properties"]["authors"]["items"]["required"], json!(["name"]));
    assert_eq!(body["properties"]["state"]["enum"], json!(["SHELVED", "LENT"]));
    let state = call(tools, "library_list_books").arguments()["state"].take();
    assert_eq!(state["enum"], json!(["SHELVED", "LENT", "LOST"]));
}

#[test]
fn the_name_and_the_mask_come_from_the_path_and_the_body() {
    let update = call(tools, "library_update_book");
    assert_eq!(
        update.wire(json!({"book": "books/emma", "body": {"title": "Emma"}})),
        "PATCH /books/emma?updateMask=title%2Csort_title\ncontent-type: application/json\n\n\
         {\"title\":\"Emma\",\"name\":\"books/emma\"}"
    );
    let cleared = update.wire(json!({"book": "emma", "body": {"dueDate": null}}));
    assert!(cleared.starts_with("PATCH /books/emma?updateMask=due_date\n"), "{cleared}");
    let other = json!({"book": "emma", "body": {"name": "books/other", "title": "x"}});
    assert!(update.refusal(other).contains("but the call is for books/emma"));
}

#[test]
fn results_leave_out_omitted_fields_and_defaults_but_keep_the_listing() {
    let page = json!({"books": [{"name": "books/a", "title": "", "etag": "1", "authors": []}]});
    let list = call(tools, "library_list_books");
    assert_eq!(
        list.answered(200, &page).result(json!({})),
        json!({"books": [{"name": "books/a"}]})
    );
    let list = call(tools, "library_list_books");
    assert_eq!(list.answered(200, &json!({})).result(json!({})), json!({"books": []}));
}

#[test]
fn fields_select_what_comes_back() {
    let page = json!({"books": [{"name": "books/a", "title": "A"}], "nextPageToken": "t"});
    let list = call(tools, "library_list_books").answered(200, &page);
    let arguments = json!({"fields": ["title"]});
    assert!(!list.wire(arguments.clone()).contains("fields"));
    let next = json!({"fields": ["title"], "pageToken": "t"});
    let result = json!({"books": [{"title": "A"}], "nextPageToken": "t", "next_arguments": next});
    assert_eq!(list.result(arguments), result);
    assert_eq!(list.result(json!({"fields": ["books.title"]}))["books"], result["books"]);
}

#[test]
fn added_arguments_are_not_sent_and_slashes_are_encoded() {
    let wire = call(tools, "discard_book").wire(json!({"book": "a/b", "force": true}));
    assert_eq!(wire, "DELETE /books/a%2Fb");
}

#[test]
fn added_fields_are_part_of_the_types() {
    let book = Book { url: "u".into(), ..Book::default() };
    assert_eq!(json!(book), json!({"url": "u"}));
    let output = DiscardBookOutput { title: "Emma".into(), ..Default::default() };
    assert_eq!(json!(output), json!({"title": "Emma"}));
}
