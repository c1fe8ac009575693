//! The backend that goes over HTTP.

use std::{
    error::Error as _,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, Limited};
use reqwest::{Client, redirect, retry};

use super::{BaseUrl, ExtraHeaders, Proxy, ReplyBody, access, boxed};
use crate::{Error, ErrorKind};

/// Below the idle time after which common proxies close a connection under a new request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// With the name's lookup, the proxy and TLS. Three tries fit in the default timeout.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_FAILURE_BYTES: usize = 1 << 20;
const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
const PROXY_ADVICE: &str = "Check --proxy: its address, its `user:password@`, and that it allows \
                            this host.";

/// How to reach an API over HTTP. Name the fields that you mean, and end with
/// `..Default::default()`.
#[derive(Debug, Clone, Default)]
pub struct HttpOptions {
    /// Headers for an access proxy in front of the API.
    pub headers: ExtraHeaders,
    /// A forward proxy. Variables such as `HTTPS_PROXY` are not read.
    pub proxy: Option<Proxy>,
}

pub(super) struct Network {
    pub base: BaseUrl,
    pub options: HttpOptions,
    /// Made on first use, since reading the system's certificates would slow every start.
    client: OnceLock<Result<Client, Error>>,
}

impl Network {
    pub fn new(base: BaseUrl, options: HttpOptions) -> Result<Self, Error> {
        if base.is_https() && cfg!(not(feature = "tls")) {
            return Err(Error::arguments(
                "The URL is https, and this program was built without the `tls` feature.",
            ));
        }
        Ok(Self { base, options, client: OnceLock::new() })
    }

    pub async fn send(
        self: Arc<Self>,
        mut request: Request<Bytes>,
    ) -> Result<Response<ReplyBody>, Error> {
        let client =
            self.client.get_or_init(|| self.new_client()).as_ref().map_err(Clone::clone)?;
        let has_extra_headers = self.options.headers.add_to(&mut request);
        let (head, body) = request.into_parts();
        let mut request = reqwest::Request::new(head.method, self.base.join(&head.uri)?);
        *request.headers_mut() = head.headers;
        *request.body_mut() = Some(body.into());

        let reply = client.execute(request).await.map_err(|error| self.explain(error))?;
        let reply = boxed(Response::<reqwest::Body>::from(reply));
        if reply.status().is_success() {
            return Ok(reply);
        }
        Box::pin(self.failure(reply, head.uri.path(), has_extra_headers)).await
    }

    /// A client that sends each request once, and only where the operator said. The features that
    /// an application turns on in reqwest do not change it.
    fn new_client(&self) -> Result<Client, Error> {
        let mut client = Client::builder()
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .no_proxy()
            .no_decompression()
            .http1_only()
            .user_agent(USER_AGENT)
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT);
        if let Some(proxy) = &self.options.proxy {
            client = client.proxy(proxy.route.clone());
        }
        #[cfg(feature = "tls")]
        let client = client.tls_backend_preconfigured(super::tls::settings(&self.base)?);
        client.build().map_err(|error| Error::other(format!("HTTP cannot be set up: {error}")))
    }

    /// The API's failing reply without the extra headers' values, or an error if a proxy sent it.
    /// That error has no status, so that nobody takes it for a wrong token or a hidden resource.
    async fn failure(
        &self,
        reply: Response<ReplyBody>,
        path: &str,
        has_extra_headers: bool,
    ) -> Result<Response<ReplyBody>, Error> {
        let (headers, (mut head, body)) = (&self.options.headers, reply.into_parts());
        // The status is the answer, whatever became of the body.
        let body = Limited::new(body, MAX_FAILURE_BYTES).collect().await;
        let mut body = body.map(|whole| whole.to_bytes()).unwrap_or_default();
        if has_extra_headers {
            body = headers.redact(&String::from_utf8_lossy(&body)).into();
            if let Some(location) = head.headers.get_mut(header::LOCATION) {
                let redacted = headers.redact(&String::from_utf8_lossy(location.as_bytes()));
                *location = redacted.try_into().unwrap_or(HeaderValue::from_static(""));
            }
        }
        let status = head.status;
        if status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err(Error::other(format!("A proxy answered {status}")).advise(PROXY_ADVICE));
        }
        let Some(sign) = access::refusal(&head, &body, path) else {
            return Ok(boxed(Response::from_parts(head, Full::new(body))));
        };
        let mut error = Error::other(format!("The server answered {status}: {sign}"));
        // Some forward proxies refuse a wrong password or host with such a page.
        if self.options.proxy.is_some() {
            error = error.advise(PROXY_ADVICE);
        }
        Err(error.advise(headers.advice(has_extra_headers)))
    }

    fn explain(&self, error: reqwest::Error) -> Error {
        // A query can hold a key.
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = cause.map_or_else(|| error.to_string(), ToString::to_string);
        let (route, advice) = match &self.options.proxy {
            Some(proxy) => (format!("{} through the proxy {proxy}", self.base), PROXY_ADVICE),
            None => (
                self.base.to_string(),
                "Check the URL, and that the server is running. If this network needs a proxy, \
                 give it as --proxy.",
            ),
        };
        if !error.is_connect() {
            let message = format!("The connection to {route} broke before a reply came: {cause}");
            return Error::new(ErrorKind::Interrupted, message);
        }
        #[cfg(feature = "tls")]
        let advice = super::tls::advice(&error).unwrap_or(advice);
        Error::new(ErrorKind::Unreachable, format!("Cannot connect to {route}: {cause}"))
            .advise(advice)
    }
}
