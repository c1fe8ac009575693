use std::collections::HashMap;

use axum::{Json, Router, extract::Query, routing::get};
use memos_mcp_tools::{Backend, Hints, Limits, Tools};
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
async fn a_bare_list_says_how_much_is_left_out() {
    let mut tools = shelf(500);
    tools.add(info("numbers", Hints::READ), async |_, _: GetBook| Ok(vec![1000; 200])).unwrap();
    let result = call(&tools, "numbers", json!({"book": "a"})).await.unwrap();
    let shown = result["result"].as_array().unwrap().len();
    assert!(result["notice"].as_str().unwrap().contains(&format!("the {} items", 200 - shown)));
    assert!(result.to_string().len() <= 500, "{result}");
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
