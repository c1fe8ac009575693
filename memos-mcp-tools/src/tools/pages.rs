//! Reading a whole listing, for programs.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rmcp::model::JsonObject;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    Caller, Context, Error, Operation, Tool, Tools, arguments,
    call::{CallState, View},
    endpoint::Endpoint,
    reply::UNEXPECTED,
    results::paging::{self, Cursor, Fetched, NextPage},
    schema::Shapes,
};

/// An operation whose reply is one page of a list. Generated code implements it.
pub trait Listing: Operation<Output: Serialize> {
    /// What the list holds.
    type Item: DeserializeOwned + Send;
}

/// One page of a listing, whole.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// Its items, with all their fields.
    pub items: Vec<Value>,
    /// How many items all the pages have, if the API tells it.
    pub total: Option<u64>,
    /// The tool's arguments for the next page. The last page has none.
    pub next_arguments: Option<JsonObject>,
}

/// Where a walk stands: before a page, or at a problem that ends it.
pub(super) type Step = Option<Result<Cursor, Error>>;

pub(super) fn step_after(next_page: NextPage) -> Step {
    next_page.next.map(Ok).or(next_page.problem.map(|problem| Err(Error::other(problem))))
}

fn take_items(result: &mut Value, endpoint: &Endpoint) -> Result<Vec<Value>, Error> {
    let paging = endpoint.paging.ok_or_else(not_a_listing)?;
    let is_unexpected = result.get(UNEXPECTED).is_some() || result["result"].is_array();
    match result.pointer_mut(paging.items).map(Value::take) {
        Some(Value::Array(items)) => Ok(items),
        // An API may leave out an empty list, or send no reply in its place.
        _ if result.is_null() || *result == json!({"ok": true}) => Ok(Vec::new()),
        None if paging.items != "/result" && !is_unexpected => Ok(Vec::new()),
        _ => Err(Error::other("The API's reply is not a list. Call the tool alone to see it.")),
    }
}

fn not_a_listing() -> Error {
    Error::arguments("This tool's result is not a list of items.")
}

impl Tools {
    /// Each page of a listing, from the one that `arguments` ask for to the last. Each is a call
    /// with the usual checks and wrappers, made only when it is polled for. No page is cut.
    pub fn pages<'t>(
        &'t self,
        name: &'t str,
        arguments: JsonObject,
        caller: Caller,
    ) -> impl Stream<Item = Result<Page, Error>> + Send + use<'t> {
        let cx = self.context(caller);
        let start = Cursor { arguments, ..Cursor::default() };
        stream::try_unfold(Some(Ok(start)), move |step: Step| {
            let cx = cx.clone();
            async move {
                let Some(cursor) = step.transpose()? else { return Ok(None) };
                let tool = self.get(name).ok_or_else(|| self.unknown(name))?;
                let state = Arc::new(CallState::new(View { is_page: true, ..View::default() }));
                let (items, next_page) = self.page(&cx, &state, tool, cursor).await?;
                let next_arguments = next_page.next.clone().map(Cursor::into_arguments);
                let page = Page { items, total: next_page.total, next_arguments };
                Ok(Some((page, step_after(next_page))))
            }
        })
    }

    pub(super) async fn page(
        &self,
        cx: &Context,
        state: &Arc<CallState>,
        tool: &Tool,
        cursor: Cursor,
    ) -> Result<(Vec<Value>, NextPage), Error> {
        let endpoint = tool.endpoint().filter(|_| tool.is_listing()).ok_or_else(not_a_listing)?;
        let outcome = self.call_in(cx, state, tool.info().name, cursor.into_arguments()).await?;
        let items = take_items(&mut outcome.into_json()?, endpoint)?;
        Ok((items, std::mem::take(&mut state.gathered().next_page)))
    }
}

impl Context {
    /// Every item of a listing, from the page that `input` asks for to the last. Each page goes
    /// through the operation's wrappers, and is fetched only when its items are polled for.
    pub fn items<I: Listing>(
        &self,
        input: I,
    ) -> impl Stream<Item = Result<I::Item, Error>> + Send + use<I> {
        let cx = self.clone();
        let shapes = Arc::new(Shapes::new(&schemars::schema_for!(I)));
        let start = match serde_json::to_value(input) {
            Ok(Value::Object(arguments)) => Ok(Cursor { arguments, ..Cursor::default() }),
            _ => Err(Error::arguments("The input is not a JSON object.")),
        };
        let pages = stream::try_unfold(Some(start), move |step: Step| {
            let (cx, input) = (cx.clone(), Arc::clone(&shapes));
            async move {
                let Some(mut cursor) = step.transpose()? else { return Ok(None) };
                cursor.name_first_page(&I::ENDPOINT, &input);
                let state = Arc::new(CallState::new(View {
                    is_typed: true,
                    is_page: true,
                    ..View::default()
                }));
                state.gathered().link_query =
                    paging::undeclared(&I::ENDPOINT, &cursor.bookmark.query);
                let page: I = arguments::decode(&cursor.arguments.clone().into())?;
                let output = match cx.handling(&state).through_wrappers(page).await {
                    Err(error) if cursor.is_past_the_end(&error) => return Ok(None),
                    output => output?,
                };
                let result = serde_json::to_value(output)?;
                read_page(&I::ENDPOINT, &input, &cursor, &state, result).map(Some)
            }
        });
        let decode = |item: Value| Ok(serde_json::from_value(item)?);
        pages.map_ok(move |items| stream::iter(items).map(decode)).try_flatten()
    }
}

fn read_page(
    endpoint: &Endpoint,
    input: &Shapes,
    cursor: &Cursor,
    state: &CallState,
    output: Value,
) -> Result<(Vec<Value>, Step), Error> {
    let paging = endpoint.paging.ok_or_else(not_a_listing)?;
    let mut result = if output.is_array() { json!({ "result": output }) } else { output };
    let reply = std::mem::take(&mut state.gathered().reply);
    let fetched = Fetched { endpoint, paging, input, cursor, headers: reply.headers() };
    let next_page = fetched.next_page(&mut result);
    Ok((take_items(&mut result, endpoint)?, step_after(next_page)))
}
