//! What is served, whatever the transport.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use futures_util::TryFutureExt;
use memos_mcp_tools::{
    Caller, Context, Credentials, Error, Risky, TokenCheck, Tool, ToolInfo, ToolSearch, Tools,
};
use rmcp::model::Implementation;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::{
    Endpoint, EndpointOptions, Handler, Prompts, Resources, ToolSearchMode, Watcher,
    checks::Checks,
    identity::Identity,
    lines,
    narrowing::{self, Narrowing},
    shutdown::Shutdown,
    sign_in_page::SignInPage,
    subscriber::SubscriberLimit,
};

/// Tools, resources and prompts under one name.
pub struct Server {
    pub(crate) identity: Implementation,
    pub(crate) instructions: Option<String>,
    /// All of them, so that a refusal can tell a tool that is off from one that is unknown.
    pub(crate) tools: Tools,
    pub(crate) optional_toolsets: BTreeSet<&'static str>,
    pub(crate) checks: Option<Checks>,
    pub(crate) page: SignInPage,
    pub(crate) resources: Option<Box<dyn Resources>>,
    pub(crate) watcher: Option<Box<dyn Watcher>>,
    pub(crate) prompts: Option<Box<dyn Prompts>>,
    pub(crate) subscriber_limit: SubscriberLimit,
    pub(crate) shutdown: Shutdown,
    pub(crate) search_mode: ToolSearchMode,
    pub(crate) search: OnceLock<ToolSearch>,
    allowed: Narrowing,
    /// Each tool's definition as JSON, in the order of `tools`.
    definitions: Vec<OnceLock<String>>,
}

impl Server {
    /// A server that offers all of `tools`. If their curation names a read that checks a token,
    /// that read [checks credentials](Self::check_credentials).
    pub fn new(name: impl Into<String>, version: impl Into<String>, tools: Tools) -> Self {
        let (name, token) =
            (name.into(), tools.context(Caller::default()).get::<TokenCheck>().copied());
        Self {
            checks: token
                .map(|token| Checks::new(Box::new(move |cx| Box::pin(token.identify(cx))))),
            page: SignInPage::new(&name, token, &tools),
            identity: Implementation::new(name, version),
            instructions: tools.instructions().map(str::to_owned),
            definitions: tools.iter().map(|_| OnceLock::new()).collect(),
            tools,
            optional_toolsets: BTreeSet::new(),
            resources: None,
            watcher: None,
            prompts: None,
            subscriber_limit: SubscriberLimit::default(),
            shutdown: Shutdown::default(),
            search_mode: ToolSearchMode::default(),
            search: OnceLock::new(),
            allowed: Narrowing::default(),
        }
    }

    /// What a model is told about the server as a whole.
    #[must_use]
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.instructions = Some(text.into());
        self
    }

    /// Runs `check` on a caller's credentials before anything is done with them. A pass is
    /// remembered for 30 seconds, and an anonymous caller is not checked.
    ///
    /// An error with the status 401 is answered over HTTP with that status. Any other error fails
    /// only the requests that need the API.
    ///
    /// ```
    /// # let tools = memos_mcp_tools::Tools::new(memos_mcp_tools::Backend::http("http://api")?);
    /// let server = memos_mcp_serve::Server::new("library", "1.0", tools);
    /// let server = server.check_credentials(async |cx| {
    ///     let mut request = http::Request::default();
    ///     *request.uri_mut() = http::Uri::from_static("/me");
    ///     cx.fetch(request).await?;
    ///     Ok(())
    /// });
    /// # Ok::<(), memos_mcp_tools::Error>(())
    /// ```
    #[must_use]
    pub fn check_credentials<F, Fut>(self, check: F) -> Self
    where
        F: Fn(Context) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<(), Error>> + Send + 'static,
    {
        self.identify_callers(move |cx| check(cx).map_ok(|()| None))
    }

    /// Like [`check_credentials`](Self::check_credentials), with a check that gives the person's
    /// name for the log and the audit file.
    #[must_use]
    pub fn identify_callers<F, Fut>(mut self, check: F) -> Self
    where
        F: Fn(Context) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<Option<String>, Error>> + Send + 'static,
    {
        self.checks = Some(Checks::new(Box::new(move |cx| Box::pin(check(cx)))));
        self
    }

    /// Chooses what becomes of risky writes, as [`Tools::set_risky`] does.
    #[must_use]
    pub fn with_risky(mut self, risky: Risky) -> Self {
        self.tools.set_risky(risky);
        self
    }

    /// What becomes of the risky writes of an MCP call that nothing narrows.
    pub fn risky(&self) -> Risky {
        self.tools.risky_for(&over_mcp())
    }

    /// Offers resources.
    #[must_use]
    pub fn resources(mut self, resources: impl Resources) -> Self {
        self.resources = Some(Box::new(resources));
        self
    }

    /// Lets clients subscribe to the resources, wherever the transport can reach them later.
    #[must_use]
    pub fn watcher(mut self, watcher: impl Watcher) -> Self {
        self.watcher = Some(Box::new(watcher));
        self
    }

    /// Offers prompts.
    #[must_use]
    pub fn prompts(mut self, prompts: impl Prompts) -> Self {
        self.prompts = Some(Box::new(prompts));
        self
    }

    /// Keeps a toolset off unless [`toolsets`](Self::toolsets) names it.
    #[must_use]
    pub fn optional_toolset(mut self, toolset: &'static str) -> Self {
        self.optional_toolsets.insert(toolset);
        self
    }

    /// Offers these toolsets alone. `default` stands for those that are not optional, and `all`
    /// for every one.
    pub fn toolsets<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        self.allowed.toolsets = narrowing::toolsets(&self, names)?;
        Ok(self)
    }

    /// Offers only the tools that change nothing.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.allowed.read_only = true;
        self
    }

    /// The tools on offer.
    pub fn tools(&self) -> Tools {
        self.tools_for(&Narrowing::default())
    }

    /// The Streamable HTTP endpoint. Each call carries its own caller's credentials. The
    /// [crate's example](crate) nests one in an axum app.
    pub fn into_endpoint(self, options: EndpointOptions) -> Endpoint {
        Endpoint::new(Arc::new(self), options)
    }

    /// An rmcp handler for one connection, whose calls carry the `operator`'s credentials unless
    /// they come over HTTP.
    ///
    /// ```
    /// use memos_mcp_tools::{Backend, Credentials, Tools, rmcp::ServiceExt};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let tools = Tools::new(Backend::http("http://localhost:8080")?);
    /// let server = memos_mcp_serve::Server::new("library", "1.0", tools);
    /// let handler = server.into_handler(Credentials::bearer("the-token")?);
    ///
    /// let (one_end, other_end) = tokio::io::duplex(4096);
    /// let (_running, client) = tokio::join!(handler.serve(one_end), ().serve(other_end));
    /// assert!(client?.list_all_tools().await?.is_empty());
    /// # Ok(()) }
    /// ```
    pub fn into_handler(self, operator: Credentials) -> Handler {
        Handler::connected(Arc::new(self), operator)
    }

    /// Serves the operator over a pair of pipes, one message a line, until the input has ended
    /// and every request has its answer. If the output breaks, the calls in flight are cancelled.
    ///
    /// ```
    /// use memos_mcp_tools::{Backend, Credentials, Tools};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), memos_mcp_tools::Error> {
    /// let tools = Tools::new(Backend::http("http://localhost:8080")?);
    /// let server = memos_mcp_serve::Server::new("library", "1.0", tools);
    /// let input = br#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#.as_slice();
    /// server.serve_lines(Credentials::default(), input, tokio::io::stdout()).await
    /// # }
    /// ```
    pub async fn serve_lines(
        self,
        operator: Credentials,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), Error> {
        lines::serve(Arc::new(self), operator, input, output).await
    }

    /// Refuses a tool that is not on offer to this request.
    pub(crate) fn permit(&self, tool: &ToolInfo, request: &Narrowing) -> Result<(), Error> {
        match self.withheld(tool, request) {
            Some(why) => Err(Error::refused(format!("`{}` is not available: {why}.", tool.name))),
            None => Ok(()),
        }
    }

    pub(crate) fn withheld(&self, tool: &ToolInfo, request: &Narrowing) -> Option<&'static str> {
        if self.allowed.toolsets.is_empty() && self.optional_toolsets.contains(tool.toolset) {
            return Some("its toolset is off unless the operator names it in --toolsets");
        }
        if !self.allowed.allows(tool) {
            return Some(if self.allowed.read_only && !tool.hints.read_only {
                "the operator made this server read-only"
            } else {
                "the operator left its toolset out of --toolsets"
            });
        }
        (!request.allows(tool)).then_some(if request.read_only && !tool.hints.read_only {
            "this connection is read-only"
        } else {
            "this connection's URL or X-MCP headers leave it out"
        })
    }

    /// The tool of this name, or what to say of a name that no tool has.
    pub(crate) fn find(&self, name: &str, request: &Narrowing) -> Result<&Tool, Error> {
        self.tools.get(name).ok_or_else(|| self.tools_for(request).unknown(name))
    }

    pub(crate) fn tools_for(&self, request: &Narrowing) -> Tools {
        let mut tools = self.tools.clone();
        tools.retain(|tool| self.withheld(tool, request).is_none());
        tools
    }

    /// The tool `approve`, if this request can need it.
    pub(crate) fn approve_tool(
        &self,
        request: &Narrowing,
        caller: &Caller,
    ) -> Option<rmcp::model::Tool> {
        let offered =
            self.tools.iter().filter(|tool| self.withheld(tool.info(), request).is_none());
        self.tools.approve_tool(caller, offered)
    }

    /// The `tools` array of a listing, from text that is made once.
    pub(crate) fn listing(&self, request: &Narrowing, caller: &Caller) -> String {
        let write = |tool: &rmcp::model::Tool| serde_json::to_string(tool).unwrap_or_default();
        let mut definitions: Vec<(&str, &str)> = (self.tools.iter().zip(&self.definitions))
            .filter(|(tool, _)| self.withheld(tool.info(), request).is_none())
            .map(|(tool, stored)| {
                (tool.info().name, &**stored.get_or_init(|| write(tool.definition())))
            })
            .collect();
        let approve = self.approve_tool(request, caller).map(|tool| (write(&tool), tool.name));
        definitions.extend(approve.iter().map(|(text, name)| (&**name, &**text)));
        definitions.sort_by_key(|(name, _)| *name);
        let texts: Vec<&str> = definitions.into_iter().map(|(_, text)| text).collect();
        ["[", &texts.join(","), "]"].concat()
    }

    /// What the log and the audit file call a caller who has been verified, if anything tells.
    pub(crate) fn name_of(&self, caller: &Caller) -> Option<Arc<str>> {
        let identity = Identity::of(caller);
        let checked = self.checks.as_ref().and_then(|checks| checks.name(&identity));
        checked.or_else(|| identity.user.map(|user| user.0.into()))
    }

    /// Passes the caller if there is no check, or the check passes them.
    pub(crate) async fn verify(&self, caller: &Caller) -> Result<(), Error> {
        match &self.checks {
            Some(checks) => checks.verify(&self.tools, caller).await,
            None => Ok(()),
        }
    }
}

/// An MCP client that nothing narrows.
pub(crate) fn over_mcp() -> Caller {
    Caller { is_model: true, ..Caller::default() }
}
