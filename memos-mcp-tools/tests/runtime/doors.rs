use memos_mcp_tools::{Caller, Context, Error, Hints, NameClash, Next};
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
}
