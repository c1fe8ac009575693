//! What generated code implements for each operation, and the chain of wrappers around it.

use std::{future::Future, sync::Arc};

use futures_util::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Context, Error, FromReply, ToolOutput, endpoint::Endpoint};

/// An API operation, implemented by the struct that holds its input.
pub trait Operation: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// What a successful reply is decoded into.
    type Output: FromReply + ToolOutput;
    /// What a model reads about the tool.
    const INFO: ToolInfo;
    /// Where the input goes on the wire.
    #[doc(hidden)]
    const ENDPOINT: Endpoint;

    /// The request for this input, for a wrapper that sends it in its own way.
    fn to_request(&self) -> Result<http::Request<bytes::Bytes>, Error> {
        request_for(&Self::ENDPOINT, serde_json::to_value(self))
    }
}

/// Not generic, so that it is compiled once for all operations.
fn request_for(
    endpoint: &Endpoint,
    input: serde_json::Result<serde_json::Value>,
) -> Result<http::Request<bytes::Bytes>, Error> {
    crate::request::build(endpoint, input.map_err(|error| Error::arguments(error.to_string()))?)
}

/// What a model and its client are told about a tool.
///
/// ```
/// use memos_mcp_tools::{Hints, ToolInfo};
///
/// const LEND: ToolInfo = ToolInfo {
///     toolset: "loans",
///     ..ToolInfo::new("lend_book", "Lend a book to a reader.", Hints::ADD)
/// };
/// assert_eq!(LEND.title, "lend_book");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ToolInfo {
    /// The name that clients call.
    pub name: &'static str,
    /// A name for people.
    pub title: &'static str,
    /// What the tool is for.
    pub description: &'static str,
    /// The group that an operator turns on or off.
    pub toolset: &'static str,
    /// What calling it may do.
    pub hints: Hints,
}

impl ToolInfo {
    /// A tool in the toolset `custom`, with its name as its title.
    pub const fn new(name: &'static str, description: &'static str, hints: Hints) -> Self {
        Self { name, title: name, description, toolset: "custom", hints }
    }

    /// What `tools/list` shows of a tool with this input schema.
    pub(crate) fn definition(&self, input: JsonObject) -> rmcp::model::Tool {
        let Hints { read_only, destructive, idempotent, open_world } = self.hints;
        let mut tool = rmcp::model::Tool::new(self.name, self.description, input);
        tool.title = Some(self.title.to_owned());
        let (read_only, destructive, idempotent) =
            (Some(read_only), Some(destructive), Some(idempotent));
        tool.annotations =
            Some(ToolAnnotations::from_raw(None, read_only, destructive, idempotent, open_world));
        tool
    }
}

/// What calling a tool may do. Clients repeat idempotent calls unasked, so these must be true.
///
/// Take one of the constants, or start from one:
///
/// ```
/// use memos_mcp_tools::Hints;
///
/// const SEARCHES_THE_WEB: Hints = Hints { open_world: Some(true), ..Hints::READ };
/// assert!(SEARCHES_THE_WEB.read_only);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hints {
    /// It changes nothing.
    pub read_only: bool,
    /// It may overwrite or remove something.
    pub destructive: bool,
    /// Calling it again has no further effect.
    pub idempotent: bool,
    /// It reaches an open set of things, as a web search does. `None` claims nothing.
    pub open_world: Option<bool>,
}

impl Hints {
    const fn new(read_only: bool, destructive: bool, idempotent: bool) -> Self {
        Self { read_only, destructive, idempotent, open_world: None }
    }

    /// Changes nothing.
    pub const READ: Self = Self::new(true, false, true);
    /// Adds something each time.
    pub const ADD: Self = Self::new(false, false, false);
    /// Adds something once, however often it is called.
    pub const ENSURE: Self = Self::new(false, false, true);
    /// Overwrites or deletes, with the same end state each time.
    pub const REPLACE: Self = Self::new(false, true, true);
    /// Overwrites or deletes, and a repeat may do more.
    pub const CHANGE: Self = Self::new(false, true, false);
}

/// The input of something that [`Context::call`] runs and [`Tools::wrap`](crate::Tools::wrap) wraps.
///
/// Every [`Operation`] is one. Implement it to give a tool of your own a typed form, and add that
/// tool with [`Tools::add_callable`](crate::Tools::add_callable).
pub trait Callable: DeserializeOwned + Send + Sync + 'static {
    /// What a successful call returns.
    type Result: ToolOutput;

    /// The work itself, inside all wrappers.
    fn perform(self, cx: &Context) -> impl Future<Output = Result<Self::Result, Error>> + Send;
}

impl<I: Operation> Callable for I {
    type Result = I::Output;

    async fn perform(self, cx: &Context) -> Result<I::Output, Error> {
        cx.request(&I::ENDPOINT, !I::INFO.hints.read_only, self.to_request()?).await
    }
}

type Step<I> =
    dyn Fn(Context, I) -> BoxFuture<'static, Result<<I as Callable>::Result, Error>> + Send + Sync;

/// The rest of a call, as a wrapper sees it: the wrappers added before it, then the request.
pub struct Next<I: Callable>(Option<Arc<Step<I>>>);

impl<I: Callable> Clone for Next<I> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<I: Callable> Next<I> {
    pub(crate) const REQUEST: Self = Self(None);

    pub(crate) fn wrapped_in<F, Fut>(self, wrapper: F) -> Self
    where
        F: Fn(Context, I, Self) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<I::Result, Error>> + Send + 'static,
    {
        Self(Some(Arc::new(move |cx, input| Box::pin(wrapper(cx, input, self.clone())))))
    }

    /// Carries the call on. A wrapper may do so any number of times.
    pub async fn run(&self, cx: &Context, input: I) -> Result<I::Result, Error> {
        match &self.0 {
            Some(step) => step(cx.clone(), input).await,
            None => input.perform(cx).await,
        }
    }
}
