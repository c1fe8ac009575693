//! Tools for another API, from `api.yaml`, `tools.toml` and one line in `build.rs`.
//!
//! Run it with `cargo run -p other-api`.

mod library {
    memos_mcp_tools::include_tools!();
}

use axum::extract::Path;
use axum::routing::get;
use axum::{Json, Router};
use memos_mcp_tools::serde_json::{from_value, json};
use memos_mcp_tools::{Backend, Caller};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // For an API elsewhere: `Backend::http("https://library.example.com")?`.
    let book =
        async |Path(isbn): Path<String>| Json(json!({"isbn": isbn, "title": "Emma", "copies": 2}));
    let tools =
        library::tools(Backend::in_process(Router::new().route("/books/{isbn}", get(book))));

    // As a model calls it:
    let outcome = tools
        .call("get_book", from_value(json!({"isbn": "9780141439587"}))?, Caller::default())
        .await;
    println!("{outcome:?}");
    assert_eq!(outcome.into_result().structured_content.unwrap_or_default()["copies"], 2);

    // As Rust does:
    let input = library::GetBookInput { isbn: "9780141439587".into() };
    let book = library::get_book(&tools.context(Caller::default()), input).await?;
    assert_eq!(book.title.as_deref(), Some("Emma"));
    Ok(())
}
