//! The `serve` command: connections, their bounds, and `/healthz`.

use std::{convert::Infallible, io, pin::pin, sync::Arc, time::Duration};

use futures_util::future::Either;
use http::{Request, StatusCode};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use memos_mcp_tools::{Error, ExtraHeaders};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tower::{Service, util::BoxCloneSyncService};

use super::{App, Options, Serve, signals};
use crate::{
    Endpoint, Server,
    endpoint::{Reply, plain},
};

const MAX_CONNECTIONS: u32 = 4096;
const MAX_HEADER_BYTES: usize = 64 << 10;
/// How long a connection may be idle, or take to send a request's headers.
const HEADER_TIMEOUT: Duration = Duration::from_secs(15);
const LINGER: Duration = Duration::from_secs(2);

/// An endpoint, with or without a sign-in in front of it.
type Routes = BoxCloneSyncService<Request<Incoming>, Reply, Infallible>;

pub async fn serve(
    app: &App,
    options: &Options,
    server: Arc<Server>,
    flags: Serve,
) -> Result<(), Error> {
    let has_headers = !ExtraHeaders::from_env(app.env_prefix)?.is_empty();
    if has_headers && flags.public_url.is_some() && server.checks.is_none() {
        return Err(Error::other(format!(
            "This server cannot check a token, so a made-up one could use {}_HEADERS. Name a read \
             that fails without a good token in the curation: `check` in its `[token]` table.",
            app.env_prefix
        )));
    }
    let address = flags.listen.clone();
    let cannot_listen = |error| {
        Error::other(format!("Cannot listen on {address}: {error}. Give --listen as HOST:PORT."))
    };
    let listener = bind(&address).await.map_err(cannot_listen)?;
    let bound = listener.local_addr().map_err(cannot_listen)?;
    let local_only = !bound.ip().is_loopback() && flags.public_url.is_none();
    let (endpoint, routes) = routes(app, options, Arc::clone(&server), flags, local_only)?;

    let stopping = &server.shutdown.drained;
    signals::finish(&server.shutdown, async {
        tracing::info!("listening on http://{bound}/mcp");
        if local_only {
            tracing::warn!("without --public-url, only requests for localhost are served");
        }
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
        tokio::select! {
            () = accept(listener, &permits, &routes, stopping) => {}
            () = async {
                server.shutdown.begun.cancelled().await;
                tracing::info!("stopping, once the calls in flight have finished");
                endpoint.drain().await;
            } => {}
        }
        // The port is closed by now, so a proxy that tries again goes to another replica.
        endpoint.shut_down().await;
        drop(permits.acquire_many(MAX_CONNECTIONS).await);
        Ok(())
    })
    .await
}

#[cfg_attr(not(feature = "oauth"), expect(unused_variables))]
fn routes(
    app: &App,
    options: &Options,
    server: Arc<Server>,
    flags: Serve,
    lacks_public_url: bool,
) -> Result<(Endpoint, Routes), Error> {
    #[cfg(feature = "oauth")]
    if let Some(oauth) = flags.sign_in.options(app, options)? {
        if lacks_public_url {
            return Err(Error::other("Beyond loopback, sign-in needs an https --public-url."));
        }
        let signed_in = crate::OAuthEndpoint::shared(server, flags.into(), oauth)?;
        return Ok((signed_in.endpoint().clone(), Routes::new(signed_in)));
    }
    let endpoint = Endpoint::new(server, flags.into());
    Ok((endpoint.clone(), Routes::new(endpoint)))
}

/// Listens with a backlog that holds a burst of connections, which the default does not.
async fn bind(address: &str) -> io::Result<TcpListener> {
    let addresses = tokio::net::lookup_host(address).await?;
    let address = addresses.min_by_key(|address| address.is_ipv6());
    let address = address.ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(MAX_CONNECTIONS)
}

async fn accept(
    listener: TcpListener,
    permits: &Arc<Semaphore>,
    routes: &Routes,
    stopping: &CancellationToken,
) {
    while let Ok(permit) = Arc::clone(permits).acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let connection = connection(stream, routes.clone(), stopping.child_token());
                tokio::spawn(async move {
                    connection.await;
                    drop(permit);
                });
            }
            // Most likely the process is out of file descriptors, until a connection closes.
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(250)).await;
            }
        }
    }
}

async fn connection(mut stream: TcpStream, routes: Routes, stopping: CancellationToken) {
    stream.set_nodelay(true).ok();
    // Drops a client that stops reading, which would otherwise hold its reply in memory for ever.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(Duration::from_secs(60))).ok();
    // hyper-util's `GracefulShutdown` would need to own the stream, which is used again below.
    {
        let mut http = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEADER_TIMEOUT)
                .max_buf_size(MAX_HEADER_BYTES)
                .serve_connection(TokioIo::new(&mut stream), service_fn(|r| route(&routes, r)))
        );
        if stopping.run_until_cancelled(&mut http).await.is_none() {
            http.as_mut().graceful_shutdown();
            http.await.ok();
        }
    }
    // Closing with a refused body unread resets the connection, and the client misses the reason.
    stream.shutdown().await.ok();
    let mut nowhere = tokio::io::sink();
    let drain = timeout(LINGER, tokio::io::copy(&mut stream, &mut nowhere));
    stopping.run_until_cancelled(drain).await;
}

fn route(
    routes: &Routes,
    request: Request<Incoming>,
) -> impl Future<Output = Result<Reply, Infallible>> + use<> {
    let (status, text) = match request.uri().path() {
        "/healthz" => (StatusCode::OK, "ok\n"),
        path if path.starts_with("/mcp") || path.starts_with("/.well-known/") => {
            return Either::Left(routes.clone().call(request));
        }
        _ => (StatusCode::NOT_FOUND, "Nothing is here. The MCP endpoint is /mcp.\n"),
    };
    Either::Right(std::future::ready(Ok(plain(status, text.to_owned()))))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use memos_mcp_tools::{Backend, Tools};
    use tokio::time::Instant;

    use super::*;

    /// The kernel's timer cannot be paused, so `cargo xtask load stalled` waits that one out.
    #[tokio::test]
    async fn a_connection_has_a_deadline_for_its_headers_and_for_being_read() {
        let listener = bind("127.0.0.1:0").await.unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (stream, _) = listener.accept().await.unwrap();
        let socket = socket2::SockRef::from(&stream).try_clone().unwrap();
        let tools = Tools::new(Backend::in_process(axum::Router::new()));
        let endpoint = Server::new("test", "1", tools).into_endpoint(Default::default());

        tokio::time::pause();
        let start = Instant::now();
        connection(stream, Routes::new(endpoint), CancellationToken::new()).await;
        assert_eq!(start.elapsed().as_secs(), (HEADER_TIMEOUT + LINGER).as_secs());
        assert_eq!(socket.tcp_user_timeout().unwrap(), Some(Duration::from_secs(60)));
    }
}
