//! Where requests go: any tower service, whether it opens a socket or not.

mod access;
mod headers;
mod network;
mod proxy;
#[cfg(feature = "tls")]
mod tls;
mod url;

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use tower::{BoxError, Layer, Service, ServiceExt};

pub(crate) use self::headers::allow_extra_headers;
use self::network::Network;
pub use self::{headers::ExtraHeaders, network::HttpOptions, proxy::Proxy, url::BaseUrl};
use crate::{Error, ErrorKind};

/// The body of a reply that has not been read yet.
pub type ReplyBody = UnsyncBoxBody<Bytes, Error>;

type Sending = BoxFuture<'static, Result<Response<ReplyBody>, Error>>;

/// The API, as a tower service. The URIs that it is given are relative to the API's root.
#[derive(Clone)]
pub struct Backend {
    send: Arc<dyn Fn(Request<Bytes>) -> Sending + Send + Sync>,
    network: Option<Arc<Network>>,
}

impl Backend {
    /// Any service with a backend's own types.
    pub fn new<S>(service: S) -> Self
    where
        S: Service<Request<Bytes>, Response = Response<ReplyBody>, Error = Error>,
        S: Clone + Send + Sync + 'static,
        S::Future: Send,
    {
        Self::from_fn(move |request| Box::pin(service.clone().oneshot(request)))
    }

    fn from_fn(send: impl Fn(Request<Bytes>) -> Sending + Send + Sync + 'static) -> Self {
        Self { send: Arc::new(send), network: None }
    }

    /// An API at an `http` or `https` URL, which may have a path. Connections are pooled,
    /// certificates are checked against the system's store, and no redirect is followed.
    pub fn http(url: &str) -> Result<Self, Error> {
        Self::http_with(url, HttpOptions::default())
    }

    /// Like [`http`](Self::http), with extra headers or through a proxy.
    ///
    /// ```
    /// use memos_mcp_tools::{Backend, ExtraHeaders, HttpOptions};
    ///
    /// let options = HttpOptions {
    ///     headers: ExtraHeaders::new([("CF-Access-Client-Id", "the id")])?,
    ///     proxy: Some("http://proxy.example.com:3128".parse()?),
    ///     ..HttpOptions::default()
    /// };
    /// let backend = Backend::http_with("http://api.example.com", options)?;
    /// # Ok::<(), memos_mcp_tools::Error>(())
    /// ```
    pub fn http_with(url: &str, options: HttpOptions) -> Result<Self, Error> {
        let network = Arc::new(Network::new(url.parse()?, options)?);
        let sender = Arc::clone(&network);
        let backend = Self::from_fn(move |request| Box::pin(Arc::clone(&sender).send(request)));
        Ok(Self { network: Some(network), ..backend })
    }

    /// An API in this process, such as an `axum::Router`.
    pub fn in_process<S, B>(service: S) -> Self
    where
        S: Service<Request<Full<Bytes>>, Response = Response<B>> + Clone + Send + Sync + 'static,
        S::Future: Send,
        S::Error: Into<BoxError>,
        B: http_body::Body<Data = Bytes> + Send + 'static,
    {
        Self::from_fn(move |request| {
            let reply = service.clone().oneshot(request.map(Full::new));
            Box::pin(async move {
                reply.await.map(boxed).map_err(|error| {
                    Error::new(ErrorKind::Interrupted, format!("The API failed: {}", error.into()))
                })
            })
        })
    }

    /// The backend behind a tower layer.
    #[must_use]
    pub fn layer<L>(self, layer: L) -> Self
    where
        L: Layer<Self>,
        L::Service: Service<Request<Bytes>, Response = Response<ReplyBody>, Error = Error>,
        L::Service: Clone + Send + Sync + 'static,
        <L::Service as Service<Request<Bytes>>>::Future: Send,
    {
        Self { network: self.network.clone(), ..Self::new(layer.layer(self)) }
    }

    /// The API's address, if this backend was made from one.
    pub fn url(&self) -> Option<&BaseUrl> {
        Some(&self.network.as_ref()?.base)
    }

    /// The proxy that this backend was made with.
    pub fn proxy(&self) -> Option<&Proxy> {
        self.network.as_ref()?.options.proxy.as_ref()
    }

    /// Sends a request as it is, and returns the reply whatever its status.
    pub fn send(&self, request: Request<Bytes>) -> Sending {
        (self.send)(request)
    }
}

impl Service<Request<Bytes>> for Backend {
    type Response = Response<ReplyBody>;
    type Error = Error;
    type Future = Sending;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Bytes>) -> Sending {
        self.send(request)
    }
}

fn boxed<B>(reply: Response<B>) -> Response<ReplyBody>
where
    B: http_body::Body<Data = Bytes> + Send + 'static,
{
    let cut_off = |_| Error::new(ErrorKind::Interrupted, "The API's reply was cut off");
    reply.map(|body| body.map_err(cut_off).boxed_unsync())
}
