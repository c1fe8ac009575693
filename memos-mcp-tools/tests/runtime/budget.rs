use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{Json, Router, extract::Query, routing::get};
use memos_mcp_tools::{Backend, Context, Cut, Delivered, Hints, Limits, Tools};
use serde_json::{Value, json};

use crate::library::{GetBook, call, info, tools};

const BOOKS: usize = 47;
const PAGE: usize = 20;

fn shelf(max_result_bytes: usize) -> Tools {
    let page = async |Query(query): Query<HashMap<String, String>>| {
        let start: usize = query.get("token").map_or(0, |token| token.parse().unwrap());
        let book = |n: usize| json!({"title": "é".repeat(n * 7 % 90), "copies": n});
        let books: Vec<Value> = (start..BOOKS).take(PAGE).map(book).collect();
        Json(
            json!({"books": books, "next": (start + PAGE < BOOKS).then(|| (start + PAGE).to_string())}),
        )
    };
    let api = Router::new().route("/books", get(page));
    let mut tools = tools(Backend::in_process(api));
    tools.set_limits(Limits { max_result_bytes, ..Limits::default() });
    tools
}

#[tokio::test]
async fn a_cut_listing_resumes_at_the_next_item() {
    for budget in [0, 1, 1000, 2000, 25_000] {
        let tools = shelf(budget);
        let (mut seen, mut token, mut cuts) = (Vec::new(), Value::Null, 0);
        loop {
            let page = call(&tools, "list_books", json!({"token": token})).await.unwrap();
            let books = page["books"].as_array().unwrap();
            assert!(budget <= 1 || page.to_string().len() <= budget, "{page}");
            seen.extend(books.iter().map(|book| book["copies"].as_u64().unwrap() as usize));
            cuts += usize::from(page["notice"].is_string());
            token = page["next"].clone();
            if token.is_null() {
                break;
            }
        }
        assert_eq!(seen, (0..BOOKS).collect::<Vec<_>>(), "budget {budget}");
        assert_eq!(cuts > 0, (1..=2000).contains(&budget), "budget {budget}");
    }
}

#[tokio::test]
async fn an_added_tools_result_is_read_to_its_end() {
    let mut tools = shelf(500);
    let numbers: Vec<usize> = (1000..1200).collect();
    let whole = numbers.clone();
    let handler = move |_, _: GetBook| std::future::ready(Ok(whole.clone()));
    tools.add(info("numbers", Hints::READ), handler).unwrap();
    let (mut seen, mut arguments) = (Vec::new(), json!({"book": "a"}));
    while !arguments.is_null() {
        let result = call(&tools, "numbers", arguments).await.unwrap();
        assert!(result.to_string().len() <= 500, "{result}");
        assert_eq!(result["notice"].is_string(), result.get("next_arguments").is_some());
        seen.extend(result["result"].as_array().unwrap().clone());
        arguments = result["next_arguments"].clone();
    }
    assert_eq!(json!(seen), json!(numbers));
}

#[tokio::test]
async fn a_listener_hears_of_just_what_the_allowed_cuts_leave() {
    for budget in (150..2600).step_by(70) {
        let mut tools = shelf(budget);
        let handler = async |cx: Context, _: GetBook| {
            cx.annotate("receipt", "r1".into());
            cx.may_cut(Cut::field("/blurb"));
            cx.may_cut(Cut::page("/lines", "next", |shown, _| shown.to_string()));
            Ok(json!({"blurb": "b".repeat(900), "lines": vec!["a line"; 150], "notice": "Mine."}))
        };
        let heard = Arc::new(Mutex::new(Delivered::default()));
        let listener = Arc::clone(&heard);
        tools.add(info("lines", Hints::READ), handler).unwrap().keep_items_whole();
        tools.on_delivery(move |_, _: &Value, it| *listener.lock().unwrap() = it.clone());

        let result = call(&tools, "lines", json!({"book": "a"})).await.unwrap();
        let (heard, shown) = (heard.lock().unwrap(), result["lines"].as_array().unwrap().len());
        assert!(shown == 1 || result.to_string().len() <= budget, "{result}");
        assert!(result["receipt"] == "r1" && result["notice"].to_string().contains("Mine."));
        assert_eq!(result["next"], json!((shown < 150).then(|| shown.to_string())));
        assert_eq!(heard.has("/blurb"), result.get("blurb").is_some());
        assert_eq!((0..150).filter(|n| heard.has(&format!("/lines/{n}"))).count(), shown);
        assert_eq!(heard.has("/lines"), shown == 150);
    }
}

#[tokio::test]
async fn fields_select_before_the_budget_is_counted() {
    let tools = shelf(1000);
    let page = call(&tools, "list_books", json!({"fields": ["copies"]})).await.unwrap();
    let books: Vec<Value> = (0..PAGE).map(|n| json!({"copies": n})).collect();
    assert_eq!(
        page,
        json!({"books": books, "next": "20", "next_arguments": {"fields": ["copies"], "token": "20"}})
    );
    assert_eq!(
        call(&tools, "list_books", json!({"fields": ["titel"]})).await,
        Err("`fields`: there is no field `titel`. Did you mean `title`?".to_owned())
    );
}
