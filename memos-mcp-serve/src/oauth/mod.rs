//! Sign-in for hosted clients: an OAuth 2.1 authorization server in front of an [`Endpoint`].
//!
//! A person pastes their API token into one page, and the client gets a sealed copy of it.
//!
//! | Step | File |
//! |---|---|
//! | The client finds the routes | `metadata` |
//! | It registers, or is known by its id | `clients`, `known`, `redirects` |
//! | It asks for access | `authorize` |
//! | The person approves or declines | `page`, `choices`, `consent`, `credential`, `attempts` |
//! | It trades a code for the sealed token | `codes`, `exchange`, `token` |
//! | Each MCP request opens that token | `access` |
//!
//! Only the codes and the count of attempts are kept in memory. Everything else is sealed (`seal`)
//! and held by the client or the browser.

mod access;
mod attempts;
mod authorize;
mod choices;
mod clients;
mod codes;
mod consent;
mod credential;
mod exchange;
mod known;
mod metadata;
mod page;
mod redirects;
mod seal;
mod site;
mod token;
mod wire;

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Method, Request, StatusCode, header, request::Parts};
use http_body::Body;
use memos_mcp_tools::{Error, Proxy};

#[cfg(feature = "cli")]
pub(crate) use self::seal::random;
use self::{attempts::Attempts, codes::Codes, redirects::Hosts, seal::Key, site::Site};
use crate::{
    Endpoint, EndpointOptions, PublicUrl, Server,
    endpoint::{Bodies, Refusal, Reply, check_origin},
};

const MAX_BODY_BYTES: usize = 32 << 10;

/// How an [`OAuthEndpoint`] signs people in.
#[derive(Clone)]
pub struct OAuthOptions {
    key: String,
    /// How long a sign-in lasts. The default is 90 days.
    pub lifetime: Duration,
    /// Hosts that a client may return to, beside loopback and the well-known clients' addresses.
    /// Client metadata documents are fetched from these hosts and no others. Each is
    /// `NAME` or `NAME:PORT`.
    pub hosts: Vec<String>,
    /// The proxy through which those documents are fetched.
    pub proxy: Option<Proxy>,
}

impl OAuthOptions {
    /// `key` seals the tokens. It is a random secret of at least 32 characters, and the same for
    /// every replica. Changing it signs everyone out.
    pub fn new(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            lifetime: Duration::from_secs(90 * 24 * 60 * 60),
            hosts: vec![],
            proxy: None,
        }
    }
}

/// A [`Server`] behind a sign-in, as a tower service. It takes only the tokens that it issued.
///
/// ```
/// use memos_mcp_serve::{EndpointOptions, OAuthEndpoint, OAuthOptions, Server};
///
/// # let tools = memos_mcp_tools::Tools::new(memos_mcp_tools::Backend::http("http://api")?);
/// # let (key, ask_who_i_am) = ("k".repeat(32), async |_| Ok(()));
/// let server = Server::new("library", "1.0", tools).check_credentials(ask_who_i_am);
/// let public_url = Some("https://library.example.com/mcp".parse()?);
/// let options = EndpointOptions { public_url, ..Default::default() };
/// let endpoint = OAuthEndpoint::new(server, options, OAuthOptions::new(key))?;
/// let app = axum::Router::<()>::new()
///     .route_service("/.well-known/{*name}", endpoint.clone())
///     .nest_service("/mcp", endpoint);
/// # Ok::<(), memos_mcp_tools::Error>(())
/// ```
#[derive(Clone)]
pub struct OAuthEndpoint(Arc<OAuth>);

struct OAuth {
    server: Arc<Server>,
    endpoint: Endpoint,
    public_url: Option<PublicUrl>,
    key: Key,
    lifetime: Duration,
    hosts: Hosts,
    proxy: Option<Proxy>,
    codes: Codes,
    attempts: Attempts,
    bodies: Bodies,
}

impl OAuthEndpoint {
    /// Fails if the server cannot [check credentials](Server::check_credentials), the public URL
    /// is neither https nor loopback, or the key is too short.
    pub fn new(
        server: Server,
        options: EndpointOptions,
        oauth: OAuthOptions,
    ) -> Result<Self, Error> {
        Self::shared(Arc::new(server), options, oauth)
    }

    pub(crate) fn shared(
        server: Arc<Server>,
        options: EndpointOptions,
        oauth: OAuthOptions,
    ) -> Result<Self, Error> {
        if server.checks.is_none() {
            return Err(Error::other(
                "Sign-in needs a way to check a token, and this server has none. Name a read that \
                 fails without a good token in the curation: `check` in its `[token]` table.",
            ));
        }
        if options.public_url.as_ref().is_some_and(|url| !url.is_https() && !url.is_loopback()) {
            return Err(Error::other("Sign-in needs an https --public-url, or one on loopback."));
        }
        Ok(Self(Arc::new(OAuth {
            key: Key::new(&oauth.key)?,
            lifetime: oauth.lifetime,
            hosts: Hosts::new(&oauth.hosts)?,
            proxy: oauth.proxy,
            codes: Codes::default(),
            attempts: Attempts::default(),
            bodies: Bodies::new(MAX_BODY_BYTES),
            public_url: options.public_url.clone(),
            endpoint: Endpoint::new(Arc::clone(&server), options),
            server,
        })))
    }

    /// The endpoint behind the sign-in.
    pub(crate) fn endpoint(&self) -> &Endpoint {
        &self.0.endpoint
    }

    /// The same as [`Endpoint::shut_down`].
    pub async fn shut_down(&self) {
        self.endpoint().shut_down().await;
    }
}

impl<B: Body<Data = Bytes> + Send + 'static> tower::Service<Request<B>> for OAuthEndpoint {
    type Response = Reply;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Reply, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let oauth = Arc::clone(&self.0);
        Box::pin(async move { Ok(oauth.answer(request).await.unwrap_or_else(Refusal::into_reply)) })
    }
}

impl OAuth {
    async fn answer<B>(&self, request: Request<B>) -> Result<Reply, Refusal>
    where
        B: Body<Data = Bytes> + Send + 'static,
    {
        let (mut head, body) = request.into_parts();
        let uri = head.uri.clone();
        // A router may already have removed `/mcp`. It then gives `/` for `/mcp` itself.
        let path = match uri.path() {
            "/" => "",
            path => path.strip_prefix("/mcp").unwrap_or(path),
        };
        if path.starts_with("/.well-known/") || matches!(path, "/oauth/register" | "/oauth/token") {
            // These routes read no cookie, so another site gains nothing by calling them.
            head.headers.remove(header::ORIGIN);
        }
        let host = check_origin(&head, self.public_url.as_ref())?;
        let site = Site::new(self.public_url.as_ref(), &host)?;

        Ok(match (&head.method, path) {
            (&Method::GET, _) if path.starts_with("/.well-known/") => {
                metadata::document(&self.server, &site, path)
            }
            (&Method::POST, "/oauth/register") => {
                clients::register(self, &site, &self.read(&head, body).await?)
            }
            (&Method::GET, "/oauth/authorize") => authorize::ask(self, &site, &head).await,
            (&Method::POST, "/oauth/authorize") => {
                consent::decide(self, &site, &head, &self.read(&head, body).await?).await
            }
            (&Method::POST, "/oauth/token") => {
                exchange::code_for_token(self, &site, &head, &self.read(&head, body).await?)
            }
            (_, "/oauth/register" | "/oauth/token") => {
                return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Use POST."));
            }
            _ => access::serve(self, &site, path, Request::from_parts(head, body)).await,
        })
    }

    async fn read<B: Body<Data = Bytes>>(&self, head: &Parts, body: B) -> Result<Bytes, Refusal> {
        Ok(self.bodies.read(head, body, MAX_BODY_BYTES).await?.0)
    }
}
