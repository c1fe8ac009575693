//! A set of tools over one backend, and the ways to change it.

use std::{
    any::{Any, TypeId},
    collections::{BTreeMap, HashMap},
    future::Future,
    path::Path,
    sync::Arc,
};

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{
    asking::APPROVE,
    generated,
    held::HeldCalls,
    query::Query,
    tool::{Handler, Parts, Settings},
    tool_call::CallWrapper,
};
use crate::{
    Backend, Callable, Caller, Context, Delivered, Error, ErrorKind, Limits, NameClash, Next,
    Operation, Outcome, Risky, Tool, ToolCall, ToolInfo, ToolOutput,
    call::{Audit, CallState, Delivery, Shared, Upstream, View},
    endpoint::Scheme,
    error::suggest,
    request::Folder,
    schema::derive,
};

type Listener = Arc<dyn Fn(&Context, &dyn Any, &Delivered) + Send + Sync>;

/// Tools, and the backend that they call. Clones are cheap, and changing one leaves the others.
#[derive(Clone)]
pub struct Tools {
    shared: Arc<Shared>,
    tools: Arc<BTreeMap<&'static str, Arc<Tool>>>,
    schemes: Arc<Vec<Scheme>>,
    /// The handlers that go through wrappers, by the type of their input.
    wrapped: Arc<HashMap<TypeId, Arc<Handler>>>,
    call_wrappers: Vec<CallWrapper>,
    listeners: Arc<Vec<Listener>>,
    settings: Settings,
    instructions: Option<Arc<str>>,
    risky: Option<Risky>,
    pub(super) offers_approve: bool,
    pub(super) held: Arc<HeldCalls>,
}

impl Tools {
    /// A set with no tools yet, and the default [`Limits`].
    pub fn new(backend: Backend) -> Self {
        let upstream = Upstream::new(backend, Limits::default());
        let (wrappers, values) = Default::default();
        let shared = Shared { upstream, wrappers, values, audit: None };
        Self {
            shared: Arc::new(shared),
            tools: Arc::default(),
            schemes: Arc::default(),
            wrapped: Arc::default(),
            call_wrappers: Vec::new(),
            listeners: Arc::default(),
            settings: Settings::default(),
            instructions: None,
            risky: None,
            offers_approve: true,
            held: Arc::default(),
        }
    }

    /// Adds a generated operation as a tool. The generator has checked that its name is free.
    pub fn operation<I: Operation>(&mut self) -> &mut Self {
        let (to_request, to_output) =
            (generated::to_request::<I>, generated::to_output::<I::Output>);
        let handler =
            generated::handler(&I::ENDPOINT, !I::INFO.hints.read_only, to_request, to_output);
        let (operation, input_schema) = ((TypeId::of::<I>(), &I::ENDPOINT), derive::when_read::<I>);
        self.insert(Tool::with_handler::<I::Output>(
            I::INFO,
            Some(operation),
            handler,
            input_schema,
        ))
    }

    /// Puts `wrapper` around every call of an operation, from any tool or typed handler.
    /// The wrapper added last runs first.
    pub fn wrap<I, F, Fut>(&mut self, wrapper: F) -> &mut Self
    where
        I: Callable,
        F: Fn(Context, I, Next<I>) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<I::Result, Error>> + Send + 'static,
    {
        let wrappers = &mut Arc::make_mut(&mut self.shared).wrappers;
        let inner = wrappers.remove::<Next<I>>().unwrap_or(Next::REQUEST);
        wrappers.insert(inner.wrapped_in(wrapper));
        let input = TypeId::of::<I>();
        Arc::make_mut(&mut self.wrapped).insert(input, generated::wrapped_handler::<I>());
        self.change(|tool| tool.parts.operation.is_some_and(|(own, _)| own == input), |_| {})
    }

    /// Calls `listener` when a tool that returned an `O` has made its result. It is given the
    /// output as the last wrapper left it, and which parts of that the model receives.
    pub fn on_delivery<O: ToolOutput>(
        &mut self,
        listener: impl Fn(&Context, &O, &Delivered) + Send + Sync + 'static,
    ) -> &mut Self {
        Arc::make_mut(&mut self.listeners).push(Arc::new(move |cx, output, delivered| {
            if let Some(output) = output.downcast_ref() {
                listener(cx, output, delivered);
            }
        }));
        self
    }

    /// Puts `wrapper` around every call of every tool, from its unchecked arguments to its
    /// result. Typed handlers do not pass through it. The wrapper added last runs first.
    pub fn wrap_calls<F, Fut>(&mut self, wrapper: F) -> &mut Self
    where
        F: Fn(Context, ToolCall) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<Outcome, Error>> + Send + 'static,
    {
        self.call_wrappers.push(Arc::new(move |cx, call| Box::pin(wrapper(cx, call))));
        self
    }

    /// Adds a tool with types of its own. Its arguments are read and checked like any other's.
    /// The input is a struct, or `()` for none.
    ///
    /// ```
    /// use memos_mcp_tools::{Backend, Caller, Context, Hints, ToolInfo, Tools, serde_json};
    ///
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Sum {
    ///     /// The numbers to add up, with spaces between.
    ///     numbers: String,
    /// }
    ///
    /// # tokio::runtime::Runtime::new()?.block_on(async {
    /// let mut tools = Tools::new(Backend::http("http://localhost:8080")?);
    /// let info = ToolInfo::new("sum", "Add numbers up.", Hints::READ);
    /// tools.add(info, async |_: Context, input: Sum| {
    ///     let numbers = input.numbers.split(' ').map(str::parse::<i32>);
    ///     Ok(numbers.sum::<Result<i32, _>>()?)
    /// })?;
    ///
    /// let arguments = serde_json::from_str(r#"{"numbers": "2 3"}"#)?;
    /// let result = tools.call("sum", arguments, Caller::default()).await.into_json()?;
    /// assert_eq!(result["result"], 5);
    /// # Ok::<(), memos_mcp_tools::Error>(())
    /// # })?;
    /// # Ok::<(), memos_mcp_tools::Error>(())
    /// ```
    pub fn add<I, O, F, Fut>(&mut self, info: ToolInfo, handler: F) -> Result<&mut Self, NameClash>
    where
        I: DeserializeOwned + JsonSchema,
        O: ToolOutput,
        F: Fn(Context, I) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let is_fit = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if !(1..=64).contains(&info.name.len()) || !info.name.chars().all(is_fit) {
            return Err(NameClash::Invalid(info.name));
        }
        if self.tools.contains_key(info.name) {
            return Err(NameClash::Taken(info.name));
        }
        Ok(self.insert(Tool::new(info, handler)))
    }

    /// Like [`add`](Self::add), for a tool that can also be called and wrapped by its input's type.
    pub fn add_callable<I: Callable + JsonSchema>(
        &mut self,
        info: ToolInfo,
    ) -> Result<&mut Self, NameClash> {
        self.add(info, |cx: Context, input: I| async move { cx.through_wrappers(input).await })
    }

    /// Puts a tool with types of its own in the place of the one of the same name.
    pub fn replace<I, O, F, Fut>(
        &mut self,
        info: ToolInfo,
        handler: F,
    ) -> Result<&mut Self, NameClash>
    where
        I: DeserializeOwned + JsonSchema,
        O: ToolOutput,
        F: Fn(Context, I) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<O, Error>> + Send + 'static,
    {
        if !self.tools.contains_key(info.name) {
            return Err(NameClash::Missing(info.name));
        }
        Ok(self.insert(Tool::new(info, handler)))
    }

    fn insert(&mut self, tool: Tool) -> &mut Self {
        let security = tool.endpoint().map(|endpoint| endpoint.security).unwrap_or_default();
        for scheme in security.iter().copied().flatten() {
            if self.schemes.iter().all(|known| known.name != scheme.name) {
                Arc::make_mut(&mut self.schemes).push(*scheme);
            }
        }
        let mut parts = tool.parts;
        if let Some(wrapped) = parts.operation.and_then(|(input, _)| self.wrapped.get(&input)) {
            (parts.handler, parts.is_wrapped) = (Arc::clone(wrapped), true);
        }
        let tool = Arc::new(Tool::of_parts(parts, self.settings.clone()));
        Arc::make_mut(&mut self.tools).insert(tool.info().name, tool);
        self
    }

    /// Makes some of the tools anew, with the set's present settings and wrappers.
    fn change(&mut self, which: impl Fn(&Tool) -> bool, edit: impl Fn(&mut Parts)) -> &mut Self {
        let chosen = self.iter().filter(|tool| which(tool));
        for mut parts in chosen.map(|tool| tool.parts.clone()).collect::<Vec<_>>() {
            edit(&mut parts);
            self.insert(Tool::of_parts(parts, Settings::default()));
        }
        self
    }

    /// Never cuts inside an item or a text in the results of the tools that are here now. They
    /// take no `read_from`, and only the cuts that their handlers [allow](Context::may_cut) are made.
    pub fn keep_items_whole(&mut self) -> &mut Self {
        self.change(|_| true, |parts| parts.keeps_items_whole = true)
    }

    /// Keeps a tool in the list when a [`ToolSearch`](crate::ToolSearch) takes the place of the
    /// others.
    pub fn pin(&mut self, name: &'static str) -> &mut Self {
        self.change(|tool| tool.info().name == name, |parts| parts.is_pinned = true)
    }

    /// Says whether the tools reach an open set of things, for those whose hints do not say.
    pub fn set_open_world(&mut self, is_open: bool) -> &mut Self {
        self.settings.open_world = Some(is_open);
        self.change(|_| true, |_| {})
    }

    /// Lets generated tools upload files from `folder` and save replies in it. Only the operator
    /// can, over stdio or the shell, and no file is overwritten.
    pub fn set_files(&mut self, folder: impl AsRef<Path>) -> Result<&mut Self, Error> {
        self.settings.folder = Some(Arc::new(Folder::open(folder.as_ref())?));
        Ok(self.change(|_| true, |_| {}))
    }

    /// What a server of these tools tells a model about them as a whole.
    pub fn instructions(&self) -> Option<&str> {
        self.instructions.as_deref()
    }

    /// Changes the [`instructions`](Self::instructions).
    pub fn set_instructions(&mut self, text: &str) -> &mut Self {
        self.instructions = Some(text.into());
        self
    }

    /// Chooses what becomes of risky writes. Without this, those of an MCP call ask the person, and
    /// those of the shell and of a program's own calls go ahead.
    pub fn set_risky(&mut self, risky: Risky) -> &mut Self {
        self.risky = Some(risky);
        self
    }

    /// What becomes of this caller's risky writes.
    pub fn risky_for(&self, caller: &Caller) -> Risky {
        let default = if caller.is_model { Risky::Ask } else { Risky::Allow };
        self.risky.unwrap_or(default).max(caller.risky)
    }

    /// Adds a line of JSON to this file for each write, and sends none that it cannot record.
    pub fn set_audit(&mut self, file: impl AsRef<Path>) -> Result<&mut Self, Error> {
        let file = file.as_ref();
        let audit = Audit::open(file).map_err(|error| {
            Error::other(format!("The audit file {} cannot be written: {error}", file.display()))
        })?;
        Arc::make_mut(&mut self.shared).audit = Some(Arc::new(audit));
        Ok(self)
    }

    pub(super) fn has_approve(&self) -> bool {
        self.offers_approve && self.get(APPROVE.name).is_none()
    }

    /// Offers only the tools of these names. A name that no tool has is an error. Name `approve`
    /// too, if a client that has no forms should be able to agree to a risky write.
    pub fn retain_named(&mut self, names: &[&str]) -> Result<&mut Self, Error> {
        if let Some(name) =
            names.iter().find(|name| self.get(name).is_none() && **name != APPROVE.name)
        {
            return Err(self.unknown(name));
        }
        self.offers_approve &= names.contains(&APPROVE.name);
        Ok(self.retain(|tool| names.contains(&tool.name)))
    }

    /// Offers only some of the tools. The others' typed handlers and wrappers go on working.
    pub fn retain(&mut self, mut keep: impl FnMut(&ToolInfo) -> bool) -> &mut Self {
        Arc::make_mut(&mut self.tools).retain(|_, tool| keep(tool.info()));
        self
    }

    /// Makes a value available to every handler and wrapper, through [`Context::get`].
    pub fn provide<T: Clone + Send + Sync + 'static>(&mut self, value: T) -> &mut Self {
        Arc::make_mut(&mut self.shared).values.insert(value);
        self
    }

    /// The bounds that calls keep to.
    pub fn limits(&self) -> Limits {
        self.shared.upstream.limits
    }

    /// Changes the bounds that calls keep to.
    pub fn set_limits(&mut self, limits: Limits) -> &mut Self {
        let upstream = &mut Arc::make_mut(&mut self.shared).upstream;
        *upstream = Upstream::new(upstream.backend.clone(), limits);
        self
    }

    /// The security schemes that the operations use.
    pub fn schemes(&self) -> &[Scheme] {
        &self.schemes
    }

    /// The tools, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Tool> + Clone {
        self.tools.values().map(Arc::as_ref)
    }

    /// The tool of this name.
    pub fn get(&self, name: &str) -> Option<&Tool> {
        self.tools.get(name).map(Arc::as_ref)
    }

    /// What typed handlers need to call the API as `caller`.
    pub fn context(&self, caller: Caller) -> Context {
        Context::new(Arc::clone(&self.shared), Caller { risky: self.risky_for(&caller), ..caller })
    }

    /// The error for a name that no tool has, with the nearest one.
    pub fn unknown(&self, name: &str) -> Error {
        let advice = suggest(name, self.tools.keys().copied());
        Error::arguments(format!(
            "No tool is called `{}`. {advice}",
            crate::error::excerpt(name, 80)
        ))
    }

    /// Calls a tool as a client does. Cancelling stops a read at once, and lets a write finish.
    pub async fn call(&self, name: &str, arguments: JsonObject, caller: Caller) -> Outcome {
        match self.get(name).filter(|tool| tool.endpoint().is_some_and(|it| it.queries)) {
            // Boxed, so that an ordinary call's future stays small.
            Some(tool) => Box::pin(Query::call(self, tool, arguments, caller))
                .await
                .unwrap_or_else(Outcome::Failure),
            None => self.call_for(View::default(), name, arguments, caller).await,
        }
    }

    /// Makes a call whose result goes to the model.
    pub(super) async fn call_for(
        &self,
        view: View,
        name: &str,
        arguments: JsonObject,
        caller: Caller,
    ) -> Outcome {
        let (cx, state) = (self.context(caller), Arc::new(CallState::new(view)));
        let outcome = self.call_in(&cx, &state, name, arguments).await;
        let delivery = state.gathered().delivery.take();
        if let (Ok(Outcome::Json(_) | Outcome::Blocks(_)), Some(delivery)) = (&outcome, delivery) {
            self.report(&delivery);
        }
        outcome.unwrap_or_else(Outcome::Failure)
    }

    pub(super) fn report(&self, Delivery { cx, output, delivered }: &Delivery) {
        self.listeners.iter().for_each(|listener| listener(cx, &**output, delivered));
    }

    pub(super) async fn call_in(
        &self,
        cx: &Context,
        state: &Arc<CallState>,
        name: &str,
        arguments: JsonObject,
    ) -> Result<Outcome, Error> {
        let tool = Arc::clone(self.tools.get(name).ok_or_else(|| self.unknown(name))?);
        let (reads, wrappers) = (tool.info().hints.read_only, self.call_wrappers.clone());
        let tools = tool.read_with().map(|_| Box::new(self.clone()));
        let call = ToolCall { arguments, tool, tools, state: Arc::clone(state), wrappers };
        let call = call.run(cx.handling(state));
        if !reads {
            return call.await;
        }
        let finished = cx.caller().cancellation.run_until_cancelled(call).await;
        finished.unwrap_or_else(|| Err(Error::new(ErrorKind::Cancelled, "Cancelled.")))
    }
}
