//! Reading a whole listing, for programs.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rmcp::model::JsonObject;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{Cursor, Fetched, Sequel};
use crate::{
    Caller, Context, Error, Operation, Tool, Tools, arguments, endpoint::Endpoint, record::Record,
    result::UNEXPECTED, schema::Shapes,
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
type Step = Option<Result<Cursor, Error>>;

fn step_after(sequel: Sequel) -> Step {
    sequel.next.map(Ok).or(sequel.problem.map(|problem| Err(Error::other(problem))))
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

impl Tool {
    /// Whether its result is one page of a list.
    pub fn is_listing(&self) -> bool {
        self.endpoint().is_some_and(|endpoint| endpoint.paging.is_some())
    }
}

/// In a context, asks a listing for its whole page, and receives what follows that page.
#[derive(Clone, Default)]
pub(crate) struct Walk(Arc<Mutex<Sequel>>);

impl Walk {
    pub fn replace(&self, sequel: Sequel) -> Sequel {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), sequel)
    }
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
        let cx = self.context(caller).without_budget();
        let start = Cursor { arguments, ..Cursor::default() };
        stream::try_unfold(Some(Ok(start)), move |step: Step| {
            let walk = Walk::default();
            let cx = cx.with(walk.clone());
            async move {
                let Some(cursor) = step.transpose()? else { return Ok(None) };
                let tool = self.get(name).ok_or_else(|| self.unknown(name))?;
                let endpoint = tool.endpoint().filter(|_| tool.is_listing());
                let endpoint = endpoint.ok_or_else(not_a_listing)?;
                let outcome = self.call_in(cx, name, cursor.into_arguments()).await;
                let items = take_items(&mut outcome.into_json()?, endpoint)?;
                let sequel = walk.replace(Sequel::default());
                let next_arguments = sequel.next.clone().map(Cursor::into_arguments);
                Ok(Some((Page { items, total: sequel.total, next_arguments }, step_after(sequel))))
            }
        })
    }
}

impl Context {
    /// Every item of a listing, from the page that `input` asks for to the last. Each page goes
    /// through the operation's wrappers, and is fetched only when its items are polled for.
    pub fn items<I: Listing>(
        &self,
        input: I,
    ) -> impl Stream<Item = Result<I::Item, Error>> + Send + use<I> {
        let cx = self.without_budget();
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
                let record = Arc::new(Record::new(&I::ENDPOINT, &cursor));
                let page: I = arguments::decode(&cursor.arguments.clone().into())?;
                let output = cx.recording(&record).call_within_budget(page).await?;
                let result = serde_json::to_value(output)?;
                read_page(&I::ENDPOINT, &input, &cursor, &record, result).map(Some)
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
    record: &Record,
    output: Value,
) -> Result<(Vec<Value>, Step), Error> {
    let paging = endpoint.paging.ok_or_else(not_a_listing)?;
    let mut result = if output.is_array() { json!({ "result": output }) } else { output };
    let reply = record.take_reply();
    let fetched = Fetched { endpoint, paging, input, cursor, headers: reply.headers() };
    let sequel = fetched.sequel(&mut result);
    Ok((take_items(&mut result, endpoint)?, step_after(sequel)))
}
