//! The backend that goes over HTTP.

use std::{
    error::Error as _,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::{
    client::legacy::{self, Client},
    rt::{TokioExecutor, TokioTimer},
};

use super::{BaseUrl, ExtraHeaders, Proxy, ReplyBody, access, boxed, proxy::Connector, tls};
use crate::{Error, ErrorKind};

/// Below the idle time after which common proxies close a connection under a new request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// Each connection keeps its buffer, which hyper would let grow to 400 kB.
const READ_BUFFER_BYTES: usize = 64 << 10;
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

type Pool = Client<tls::Secured, Full<Bytes>>;

pub(super) struct Network {
    base: BaseUrl,
    options: HttpOptions,
    /// Made on first use, since reading the system's certificates would slow every start.
    pool: OnceLock<Result<Pool, Error>>,
}

impl Network {
    pub fn new(base: BaseUrl, options: HttpOptions) -> Result<Self, Error> {
        if base.is_https() && cfg!(not(feature = "tls")) {
            return Err(Error::arguments(
                "The URL is https, and this program was built without the `tls` feature.",
            ));
        }
        Ok(Self { base, options, pool: OnceLock::new() })
    }

    pub async fn send(
        self: Arc<Self>,
        mut request: Request<Bytes>,
    ) -> Result<Response<ReplyBody>, Error> {
        let pool = self.pool.get_or_init(|| self.new_pool()).as_ref().map_err(Clone::clone)?;
        let relative = request.uri().clone();
        *request.uri_mut() = self.base.join(&relative).map_err(|error| {
            Error::arguments(format!("The arguments do not make a valid URL: {error}"))
        })?;
        let has_extra_headers = self.options.headers.add_to(&mut request);
        if let Some(proxy) = &self.options.proxy
            && proxy.reads_requests_to(request.uri())
            && let Some(authorization) = proxy.authorization()
        {
            request.headers_mut().insert(header::PROXY_AUTHORIZATION, authorization);
        }
        request
            .headers_mut()
            .entry(header::USER_AGENT)
            .or_insert(HeaderValue::from_static(USER_AGENT));
        // They are for an API in this process, and hyper would act on some of them.
        request.extensions_mut().clear();

        let reply = pool.request(request.map(Full::new)).await;
        let reply = boxed(reply.map_err(|error| self.explain(&error))?);
        if reply.status().is_success() {
            return Ok(reply);
        }
        Box::pin(self.failure(reply, relative.path(), has_extra_headers)).await
    }

    fn new_pool(&self) -> Result<Pool, Error> {
        Ok(Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .http1_max_buf_size(READ_BUFFER_BYTES)
            .build(tls::secure(Connector(self.options.proxy.clone()), &self.base)?))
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

    fn explain(&self, error: &legacy::Error) -> Error {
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
        Error::new(ErrorKind::Unreachable, format!("Cannot connect to {route}: {cause}"))
            .advise(tls::advice(error).unwrap_or(advice))
    }
}
