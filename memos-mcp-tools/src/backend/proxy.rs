//! Connecting to the API, directly or through a forward proxy.

use std::{
    fmt, io,
    pin::Pin,
    str::FromStr,
    task::{Context, Poll},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::future::BoxFuture;
use http::{HeaderValue, Uri, uri::Scheme};
use hyper_util::{
    client::legacy::connect::{
        Connected, Connection, HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    rt::TokioIo,
};
use percent_encoding::percent_decode_str;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};
use tower::{BoxError, Service, ServiceExt};

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A forward proxy: `http://` or `socks5://`, then an optional `user:password@`, a host and a
/// port. Printing it shows no password.
#[derive(Clone)]
pub struct Proxy {
    is_socks: bool,
    address: Uri,
    login: Option<(String, String)>,
}

impl FromStr for Proxy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let text = text.trim().trim_matches(['"', '\'']);
            let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
            let (is_socks, default_port) = match &*scheme.to_ascii_lowercase() {
                "http" => (false, 80),
                "socks5" | "socks5h" => (true, 1080),
                _ => return None,
            };
            let (login, host) = rest.rsplit_once('@').unwrap_or(("", rest));
            let host = format!("http://{host}").parse::<super::BaseUrl>().ok()?;
            let host = host.authority();
            let port = host.port_u16().unwrap_or(default_port);
            let address = format!("http://{}:{port}", host.host()).parse().ok()?;
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let login = (!login.is_empty()).then(|| (decode(user), decode(password)));
            Some(Self { is_socks, address, login })
        };
        // The text is never quoted, since it may hold a password.
        parse().ok_or_else(|| {
            Error::arguments("The proxy must be http://HOST:PORT or socks5://HOST:PORT.")
        })
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.address.authority().map_or("", |host| host.as_str()))
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Proxy({self})")
    }
}

impl Proxy {
    /// Whether the proxy is sent each request, as opposed to a request for a tunnel. Most HTTP
    /// proxies allow a tunnel only to the https port.
    pub(super) fn reads_requests_to(&self, target: &Uri) -> bool {
        !self.is_socks && target.scheme() == Some(&Scheme::HTTP)
    }

    pub(super) fn authorization(&self) -> Option<HeaderValue> {
        let (user, password) = self.login.as_ref()?;
        let basic = format!("Basic {}", STANDARD.encode(format!("{user}:{password}")));
        let mut value = HeaderValue::try_from(basic).ok()?;
        value.set_sensitive(true);
        Some(value)
    }

    async fn connect(self, tcp: HttpConnector, target: Uri) -> Result<TcpStream, BoxError> {
        let stream = if self.reads_requests_to(&target) {
            tcp.oneshot(self.address).await?
        } else if self.is_socks {
            let mut socks = SocksV5::new(self.address, tcp);
            if let Some((user, password)) = self.login {
                socks = socks.with_auth(user, password);
            }
            socks.oneshot(target).await?
        } else {
            let mut tunnel = Tunnel::new(self.address.clone(), tcp);
            if let Some(authorization) = self.authorization() {
                tunnel = tunnel.with_auth(authorization);
            }
            tunnel.oneshot(target).await?
        };
        Ok(stream.into_inner())
    }
}

#[derive(Clone)]
pub(super) struct Connector(pub Option<Proxy>);

impl Service<Uri> for Connector {
    type Response = TokioIo<Stream>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let proxy = self.0.clone();
        Box::pin(async move {
            let to_proxy = proxy.as_ref().is_some_and(|proxy| proxy.reads_requests_to(&target));
            let tcp = match proxy {
                Some(proxy) => proxy.connect(tcp, target).await?,
                None => tcp.oneshot(target).await?.into_inner(),
            };
            Ok(TokioIo::new(Stream { tcp, to_proxy }))
        })
    }
}

/// A TCP stream that tells hyper when to put the whole URL in a request, as a proxy needs.
pub(super) struct Stream {
    tcp: TcpStream,
    to_proxy: bool,
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.to_proxy)
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.tcp).poll_write(cx, bytes)
    }

    // Without these two, hyper copies each body into its own buffer.
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.tcp).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.tcp.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_shutdown(cx)
    }
}
