use memos_mcp_tools::{Caller, Context, Error, Hints, NameClash, Next};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::library::{GetBook, call, info, mirrored};

#[tokio::test]
async fn a_wrapper_applies_to_every_call_and_the_last_runs_first() {
    let mut tools = mirrored();
    for suffix in ["-inner", "-outer"] {
        tools.wrap(move |cx: Context, input: GetBook, next: Next<GetBook>| async move {
            next.run(&cx, GetBook { book: input.book + suffix }).await
        });
    }
    let indirect = |cx: Context, input: GetBook| async move { cx.call(input).await };
    tools.add(info("indirect", Hints::READ), indirect).unwrap();

    let uri = "/books/a-outer-inner";
    for name in ["get_book", "indirect"] {
        assert_eq!(call(&tools, name, json!({"book": "a"})).await.unwrap()["uri"], uri);
    }
    tools.retain(|_| false);
    let book = tools.context(Caller::default()).call(GetBook { book: "a".into() }).await.unwrap();
    assert_eq!(book.extra["uri"], uri);
}

#[tokio::test]
async fn a_name_is_added_once_and_replaced_only_if_it_is_there() {
    let original = mirrored();
    let mut tools = original.clone();
    let refuse = async |_: Context, _: GetBook| Err::<(), _>(Error::refused("Closed."));
    assert_eq!(
        tools.add(info("get_book", Hints::READ), refuse).err(),
        Some(NameClash::Taken("get_book"))
    );
    assert_eq!(
        tools.replace(info("other", Hints::READ), refuse).err(),
        Some(NameClash::Missing("other"))
    );

    tools.replace(info("get_book", Hints::READ), refuse).unwrap();
    assert_eq!(call(&tools, "get_book", json!({"book": "a"})).await, Err("Closed.".to_owned()));
    assert!(call(&original, "get_book", json!({"book": "a"})).await.is_ok());
}

#[tokio::test]
async fn an_unknown_tool_gets_the_nearest_name() {
    assert_eq!(
        call(&mirrored(), "get_books", json!({})).await,
        Err("No tool is called `get_books`. Did you mean `get_book`?".to_owned())
    );
    let mut tools = mirrored();
    tools.add(info("search_all_shelves", Hints::READ), async |_, (): ()| Ok(1)).unwrap();
    assert_eq!(
        call(&tools, "search", json!({})).await,
        Err("No tool is called `search`. Did you mean `search_all_shelves`?".to_owned())
    );
}

#[tokio::test]
async fn a_wrong_name_is_refused() {
    let mut tools = mirrored();
    for name in ["", "my tool", "a.b"] {
        let added = tools.add(info(name, Hints::READ), async |_, (): ()| Ok(()));
        assert_eq!(added.err(), Some(NameClash::Invalid(name)));
    }
    assert!(tools.retain_named(&["get_books"]).is_err());
    assert_eq!(tools.retain_named(&["get_book"]).unwrap().iter().count(), 1);
}

#[tokio::test]
async fn a_tool_may_take_no_arguments() {
    let mut tools = mirrored();
    tools.add(info("two", Hints::READ), async |_, (): ()| Ok("2".parse::<u8>()?)).unwrap();
    assert_eq!(call(&tools, "two", json!({})).await, Ok(json!({"result": 2})));
    assert!(call(&tools, "two", json!({"a": 1})).await.unwrap_err().contains("unknown name"));
}

#[tokio::test]
async fn a_flattened_enum_gives_its_fields_as_arguments() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Input {
        book: String,
        #[serde(flatten)]
        action: Action,
    }
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "action", rename_all = "lowercase")]
    enum Action {
        Lend { days: u8 },
        Shelve,
    }
    let mut tools = mirrored();
    tools.add(info("act", Hints::ADD), async |_, input: Input| Ok(input)).unwrap();
    tools.add(info("bare", Hints::ADD), async |_, input: Action| Ok(input)).unwrap();

    let definition = json!(tools.get("act").unwrap().definition());
    let arguments = &definition["inputSchema"]["properties"];
    assert_eq!(arguments["action"], json!({"type": "string", "enum": ["lend", "shelve"]}));
    assert!(
        definition["description"].to_string().contains("{action=lend, days} | {action=shelve}")
    );

    let lend = json!({"book": "a", "action": "lend", "days": "3"});
    assert_eq!(call(&tools, "act", lend).await.unwrap()["days"], 3);
    assert_eq!(
        call(&tools, "bare", json!({"action": "shelve", "days": 3})).await,
        Err("The arguments: the form {action=shelve} has no `days`.".to_owned())
    );
}

#[tokio::test]
async fn of_the_forms_that_share_a_tag_the_nearest_is_named() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Order {
        Posted {
            #[schemars(extend("const" = "post"))]
            by: String,
            street: String,
        },
        Boxed {
            #[schemars(extend("const" = "post"))]
            by: String,
            locker: u8,
            code: u8,
        },
        Fetched {
            #[schemars(extend("const" = "hand"))]
            by: String,
            day: String,
        },
    }
    let mut tools = mirrored();
    tools.add(info("order", Hints::ADD), async |_, input: Order| Ok(input)).unwrap();
    assert_eq!(
        call(&tools, "order", json!({"by": "post", "street": "a", "code": 1, "day": "b"})).await,
        Err("The arguments: the form {by=post, street} has no `code`, `day`.".to_owned())
    );
}
