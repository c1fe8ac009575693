//! The server as rmcp sees it.

#![expect(deprecated, reason = "revisions before 2026-07-28 have logging and `subscribe`")]

mod prompts;
mod request;
mod subscriptions;
mod tools;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use memos_mcp_tools::Credentials;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult,
        CompletionInfo, ErrorCode, GetPromptRequestParams, GetPromptResponse,
        InitializeRequestParams, InitializeResult, ListPromptsResult, ListResourceTemplatesResult,
        ListResourcesResult, ListToolsResult, LoggingLevel, PaginatedRequestParams,
        ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Reference,
        ResourcesCapability, ServerCapabilities, ServerConfig, SetLevelRequestParams,
        SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
    },
    service::{RequestContext, SubscriptionContext},
};
use tokio::sync::OnceCell;

use self::request::{Request, protocol_error};
pub(crate) use self::{request::Admission, subscriptions::is_early_acknowledgement};
use crate::{Server, lock, subscriber::Subscriber};

type Rmcp = RequestContext<RoleServer>;

/// The most values that the protocol allows in one completion.
const MAX_COMPLETIONS: usize = 100;

/// A [`Server`] as an rmcp handler.
pub struct Handler {
    server: Arc<Server>,
    operator: Credentials,
    connection: Option<Connection>,
}

/// What is kept between the requests of a client that stays connected.
struct Connection {
    /// Tells it from the other connections of this process.
    id: Arc<str>,
    log_level: Mutex<Option<LoggingLevel>>,
    subscriber: OnceCell<Subscriber>,
}

impl Handler {
    pub(crate) fn connected(server: Arc<Server>, operator: Credentials) -> Self {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let id = OPENED.fetch_add(1, Ordering::Relaxed).to_string().into();
        let connection =
            Connection { id, log_level: Mutex::default(), subscriber: OnceCell::new() };
        Self { server, operator, connection: Some(connection) }
    }

    /// A handler for a single request.
    pub(crate) fn stateless(server: Arc<Server>) -> Self {
        Self { server, operator: Credentials::default(), connection: None }
    }

    fn connection(&self) -> Result<&Connection, ErrorData> {
        offered(self.connection.as_ref(), "sessions, which this needs: start it with --sessions")
    }

    /// `reachable` is whether the client can be told of something after its request has ended.
    fn capabilities(&self, reachable: bool) -> ServerCapabilities {
        let Server { resources, watcher, prompts, .. } = &*self.server;
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.logging = reachable.then(Default::default);
        capabilities.prompts = prompts.is_some().then(Default::default);
        capabilities.completions =
            (resources.is_some() || prompts.is_some()).then(Default::default);
        capabilities.resources = resources.is_some().then(|| {
            let mut resources = ResourcesCapability::default();
            resources.subscribe = (reachable && watcher.is_some()).then_some(true);
            resources.list_changed = resources.subscribe;
            resources
        });
        capabilities
    }
}

// For every request, rmcp moves a future as large as the largest of these, so large ones are boxed.
impl ServerHandler for Handler {
    /// What 2026-07-28 sees, where subscriptions and logging need no session.
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(self.capabilities(true))
            .with_server_info(self.server.identity.clone());
        info.instructions.clone_from(&self.server.instructions);
        info
    }

    async fn initialize(
        &self,
        params: InitializeRequestParams,
        rmcp: Rmcp,
    ) -> Result<InitializeResult, ErrorData> {
        let mut info = self.negotiate_initialize(&params)?;
        info.capabilities = self.capabilities(self.connection.is_some());
        rmcp.peer.set_peer_info(params);
        Ok(info)
    }

    async fn set_level(&self, params: SetLevelRequestParams, _: Rmcp) -> Result<(), ErrorData> {
        *lock(&self.connection()?.log_level) = Some(params.level);
        Ok(())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        rmcp: Rmcp,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(page)?;
        Ok(tools::list(Request::new(self, rmcp)))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        rmcp: Rmcp,
    ) -> Result<CallToolResponse, ErrorData> {
        Box::pin(tools::call(Request::new(self, rmcp), params)).await
    }

    async fn list_resource_templates(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Rmcp,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let resources = offered(self.server.resources.as_ref(), "resources")?;
        refuse_cursor(page)?;
        Ok(ListResourceTemplatesResult::with_all_items(resources.templates()))
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        rmcp: Rmcp,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = offered(self.server.resources.as_ref(), "resources")?;
        let request = Request::new(self, rmcp);
        if request.permit_resources().is_err() {
            return Ok(ListResourcesResult::with_all_items(Vec::new()));
        }
        let cursor = page.and_then(|page| page.cursor);
        request
            .read(async |cx| {
                // Only a client that has seen the list needs to hear that it changed. One that
                // cannot be told may still see it.
                subscriptions::subscriber(&request).await.ok();
                resources.list(cx, cursor).await
            })
            .await
            .map_err(protocol_error)
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        rmcp: Rmcp,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let resources = offered(self.server.resources.as_ref(), "resources")?;
        let request = Request::new(self, rmcp);
        request.permit_resources().map_err(protocol_error)?;
        match request.read(|cx| resources.read(cx, params.uri.clone())).await {
            Ok(contents) => Ok(ReadResourceResult::new(contents).into()),
            Err(error) => Err(request::resource_error(error, &params.uri)),
        }
    }

    async fn subscribe(&self, params: SubscribeRequestParams, rmcp: Rmcp) -> Result<(), ErrorData> {
        offered(self.server.watcher.as_ref(), "subscriptions")?;
        self.connection()?;
        let request = Request::new(self, rmcp);
        let add = async {
            request.permit_resources()?;
            request.verify().await?;
            subscriptions::subscriber(&request).await?.add(params.uri.clone()).await
        };
        add.await.map_err(|error| request::resource_error(error, &params.uri))
    }

    async fn unsubscribe(
        &self,
        params: UnsubscribeRequestParams,
        _: Rmcp,
    ) -> Result<(), ErrorData> {
        if let Some(subscriber) = self.connection()?.subscriber.get() {
            subscriber.remove(&params.uri);
        }
        Ok(())
    }

    /// rmcp leaves out whatever the capabilities do not offer.
    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let rmcp = subscription.request_context().clone();
        Box::pin(subscriptions::listen(Request::new(self, rmcp), &subscription))
            .await
            .map_err(protocol_error)
    }

    async fn list_prompts(
        &self,
        page: Option<PaginatedRequestParams>,
        rmcp: Rmcp,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = offered(self.server.prompts.as_ref(), "prompts")?;
        refuse_cursor(page)?;
        Ok(ListPromptsResult::with_all_items(prompts.list(&Request::new(self, rmcp).tools())))
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        rmcp: Rmcp,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompts = offered(self.server.prompts.as_deref(), "prompts")?;
        let prompt = Box::pin(prompts::get(prompts, Request::new(self, rmcp), params)).await;
        prompt.map(Into::into).map_err(protocol_error)
    }

    async fn complete(
        &self,
        params: CompleteRequestParams,
        rmcp: Rmcp,
    ) -> Result<CompleteResult, ErrorData> {
        let request = Request::new(self, rmcp);
        let (argument, typed) = (params.argument.name, params.argument.value);
        let values = match params.r#ref {
            Reference::Prompt(prompt) => {
                let prompts = offered(self.server.prompts.as_ref(), "prompts")?;
                if prompts.list(&request.tools()).iter().any(|it| it.name == prompt.name) {
                    request.read(|cx| prompts.complete(cx, prompt.name, argument, typed)).await
                } else {
                    Ok(Vec::new())
                }
            }
            Reference::Resource(template) if request.permit_resources().is_ok() => {
                let resources = offered(self.server.resources.as_ref(), "resources")?;
                request.read(|cx| resources.complete(cx, template.uri, argument, typed)).await
            }
            _ => Ok(Vec::new()),
        };
        let mut completion = CompletionInfo::default();
        completion.values = values.map_err(protocol_error)?;
        completion.has_more = (completion.values.len() > MAX_COMPLETIONS).then_some(true);
        completion.values.truncate(MAX_COMPLETIONS);
        Ok(CompleteResult::new(completion))
    }
}

fn offered<T>(part: Option<T>, name: &str) -> Result<T, ErrorData> {
    part.ok_or_else(|| {
        ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("This server has no {name}."), None)
    })
}

fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|page| page.cursor) {
        Some(cursor) if !cursor.is_empty() => {
            Err(ErrorData::invalid_params("This list has one page, so it takes no cursor.", None))
        }
        _ => Ok(()),
    }
}
