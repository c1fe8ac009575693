//! Operations in the shape that the generator emits, and ways to call them.

use std::collections::BTreeMap;

use axum::{Json, Router};
use memos_mcp_tools::{
    Backend, Caller, Empty, Extra, Hints, Nullable, Operation, ToolInfo, Tools,
    endpoint::{Body, By, Endpoint, Mask, Paging, Parameter},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const fn info(name: &'static str, hints: Hints) -> ToolInfo {
    ToolInfo { name, title: name, description: "For tests.", toolset: "books", hints }
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Book {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copies: Option<i64>,
    #[serde(flatten)]
    pub extra: Extra,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetBook {
    pub book: String,
}

impl Operation for GetBook {
    type Output = Book;
    const INFO: ToolInfo = info("get_book", Hints::READ);
    const ENDPOINT: Endpoint = Endpoint {
        parameters: &[Parameter::path("book").resource("books/{book}")],
        ..Endpoint::new("GET", "/books/{book}")
    };
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListBooks {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Shelf {
    pub books: Vec<Book>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

impl Operation for ListBooks {
    type Output = Shelf;
    const INFO: ToolInfo = info("list_books", Hints::READ);
    const ENDPOINT: Endpoint = Endpoint {
        parameters: &[Parameter::query("token")],
        paging: Some(Paging::new("/books", By::Token { argument: "/token", next: "/next" })),
        selection: Some("fields"),
        ..Endpoint::new("GET", "/books")
    };
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct UpdateBook {
    pub book: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask: Option<String>,
    pub body: Changes,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-unlisted" = true))]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "Nullable::is_absent")]
    pub shelf_mark: Nullable<String>,
}

impl Operation for UpdateBook {
    type Output = Empty;
    const INFO: ToolInfo = info("update_book", Hints::REPLACE);
    const ENDPOINT: Endpoint = Endpoint {
        parameters: &[Parameter::path("book").resource("books/{book}"), Parameter::query("mask")],
        body: Some(Body::JSON),
        fills: &[("body.name", "books/{book}")],
        mask: Some(Mask { argument: "mask", implies: &[("title", "edit_time")] }),
        ..Endpoint::new("PATCH", "/books/{book}")
    };
}

/// Arguments of every kind. The tool `echo` returns them as they were read.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Everything {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = 100))]
    pub count: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub small: Option<i32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub large: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flag: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colour: Option<Colour>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date-time"))]
    pub when: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = "^[a-z]+$"))]
    pub slug: Option<String>,
    #[serde(default, skip_serializing_if = "Nullable::is_absent")]
    pub limit: Nullable<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<Tree>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub either: Option<Either>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scores: Option<BTreeMap<String, f64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<std::collections::BTreeSet<u8>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Colour {
    /// Documented, which makes schemars write a union.
    Red,
    Green,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    pub label: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Tree>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Either {
    Number(i32),
    Words(Vec<String>),
}

pub fn tools(backend: Backend) -> Tools {
    let mut tools = Tools::new(backend);
    tools.operation::<GetBook>().operation::<ListBooks>().operation::<UpdateBook>();
    tools.add(info("echo", Hints::READ), async |_, input: Everything| Ok(input)).unwrap();
    tools
}

/// Tools over an API that replies with the request that it got.
pub fn mirrored() -> Tools {
    let mirror = async |uri: http::Uri, body: String| {
        Json(json!({"uri": uri.to_string(), "body": serde_json::from_str::<Value>(&body).ok()}))
    };
    tools(Backend::in_process(Router::new().fallback(mirror)))
}

pub async fn call_as(
    tools: &Tools,
    caller: Caller,
    name: &str,
    arguments: Value,
) -> Result<Value, String> {
    let outcome = tools.call(name, arguments.as_object().unwrap().clone(), caller).await;
    outcome.into_json().map_err(|error| error.to_string())
}

pub async fn call(tools: &Tools, name: &str, arguments: Value) -> Result<Value, String> {
    call_as(tools, Caller::default(), name, arguments).await
}
