//! The backend that goes over HTTP.

use std::{
    error::Error as _,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, header};
use http_body_util::Full;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use rustls::{ClientConfig, RootCertStore, crypto::ring};

use super::{BaseUrl, ReplyBody, boxed};
use crate::{Error, ErrorKind};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Below the idle time after which common proxies close a connection under a new request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// Each connection keeps its buffer, which hyper would let grow to 400 kB.
const READ_BUFFER_BYTES: usize = 64 << 10;
const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

type Pool = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

pub(super) struct Network {
    base: BaseUrl,
    /// Made on first use, since reading the system's certificates would slow every start.
    pool: OnceLock<Result<Pool, Error>>,
}

impl Network {
    pub fn new(base: BaseUrl) -> Self {
        Self { base, pool: OnceLock::new() }
    }

    pub async fn send(
        self: Arc<Self>,
        mut request: Request<Bytes>,
    ) -> Result<Response<ReplyBody>, Error> {
        let pool = self.pool.get_or_init(|| self.connect()).as_ref().map_err(Clone::clone)?;
        *request.uri_mut() = self.base.join(request.uri()).map_err(|error| {
            Error::arguments(format!("The arguments do not make a valid URL: {error}"))
        })?;
        request
            .headers_mut()
            .entry(header::USER_AGENT)
            .or_insert(HeaderValue::from_static(USER_AGENT));
        // They are for an API in this process, and hyper would act on some of them.
        request.extensions_mut().clear();
        pool.request(request.map(Full::new)).await.map(boxed).map_err(|error| self.explain(&error))
    }

    fn connect(&self) -> Result<Pool, Error> {
        let no_tls = |error: &dyn std::fmt::Display| {
            Error::other(format!(
                "TLS cannot be set up: {error}. Install the system's CA certificates, or name a \
                 file of them in SSL_CERT_FILE."
            ))
        };
        #[allow(deprecated, reason = "ring builds in seconds, with no tool but a C compiler")]
        let provider = Arc::new(ring::default_provider());
        let tls = if self.base.is_https() {
            let builder = HttpsConnectorBuilder::new().with_provider_and_native_roots(provider);
            builder.map_err(|error| no_tls(&error))?
        } else {
            let config = ClientConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()
                .map_err(|error| no_tls(&error))?
                .with_root_certificates(RootCertStore::empty())
                .with_no_client_auth();
            HttpsConnectorBuilder::new().with_tls_config(config)
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        Ok(Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .http1_max_buf_size(READ_BUFFER_BYTES)
            .build(tls.https_or_http().enable_http1().wrap_connector(tcp)))
    }

    fn explain(&self, error: &legacy::Error) -> Error {
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = cause.map_or_else(|| error.to_string(), ToString::to_string);
        let base = &self.base;
        if !error.is_connect() {
            let message = format!("The connection to {base} broke before a reply came: {cause}");
            return Error::new(ErrorKind::Interrupted, message);
        }
        let advice = match tls_error(error) {
            Some(rustls::Error::InvalidCertificate(_)) => {
                "Its certificate is not trusted. If it comes from your own CA, add that to the \
                 system's certificate store or name its file in SSL_CERT_FILE."
            }
            Some(_) => "It does not speak TLS there. Check the port, or use http://.",
            None => "Check the URL, and that the server is running.",
        };
        Error::new(ErrorKind::Unreachable, format!("Cannot connect to {base}: {cause}"))
            .advise(advice)
    }
}

fn tls_error(error: &legacy::Error) -> Option<&rustls::Error> {
    // `io::Error::source` skips the error that it wraps, so each one is opened by hand.
    let mut causes = std::iter::successors(error.source(), |cause| {
        match cause.downcast_ref::<std::io::Error>() {
            Some(io) => io.get_ref().map(|inner| inner as _),
            None => (*cause).source(),
        }
    });
    causes.find_map(|cause| cause.downcast_ref())
}
