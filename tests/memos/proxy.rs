//! A proxy in front of Memos that can fail in the ways that networks and proxies do.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::http::Request;
use http_body_util::{BodyExt, Full};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Notify;
use tokio::task::{JoinHandle, JoinSet};

use crate::support::Memos;
use crate::support::instance::rest::http_client;

#[derive(Clone)]
pub enum Fault {
    /// Closes the connection, and Memos never hears of the request.
    LoseRequest,
    /// Closes the connection after Memos has done the work.
    LoseReply,
    /// Memos does the work, and the reply stops half way.
    CutReply,
    /// Memos does the work, and the proxy answers 504 all the same.
    TimeOut,
    /// Memos does the work, and the reply waits to be released.
    Hold(Arc<Gate>),
    /// The request waits to be released.
    Delay(Arc<Gate>),
    Hang,
    Endless,
    /// Answers with this status and a web page.
    Page(u16),
    /// Answers 307, to the same path at this URL.
    Redirect(String),
}

#[derive(Default)]
pub struct Gate {
    pub reached: Notify,
    pub release: Notify,
}

struct Rule {
    method: &'static str,
    in_path: &'static str,
    times: usize,
    fault: Fault,
}

type Rules = Arc<Mutex<Option<Rule>>>;

pub struct Proxy {
    pub url: String,
    upstream: String,
    /// Bound and never listening: the port stays ours, and refuses, while the proxy is stopped.
    port: TcpSocket,
    rule: Rules,
    task: Option<JoinHandle<()>>,
}

fn bind(address: SocketAddr) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    #[cfg(unix)]
    socket.set_reuseport(true).unwrap();
    socket.bind(address).unwrap();
    socket
}

impl Gate {
    async fn pass(&self) {
        self.reached.notify_one();
        self.release.notified().await;
    }
}

impl Proxy {
    /// One that refuses connections until it is started.
    pub fn stopped(memos: &Memos) -> Self {
        let port = bind(([127, 0, 0, 1], 0).into());
        let url = format!("http://{}", port.local_addr().unwrap());
        Self { url, upstream: memos.url.clone(), port, rule: Rules::default(), task: None }
    }

    pub fn start(&mut self) {
        let listener = bind(self.port.local_addr().unwrap()).listen(64).unwrap();
        let (upstream, rule) = (self.upstream.clone(), self.rule.clone());
        self.task = Some(tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                connections.spawn(serve(BufReader::new(stream), upstream.clone(), rule.clone()));
            }
        }));
    }

    /// Closes the port and every open connection.
    pub async fn stop(&mut self) {
        let task = self.task.take().unwrap();
        task.abort();
        task.await.unwrap_err();
    }

    /// Fails the next `times` requests of this method (any, if empty) whose path has `in_path`.
    pub fn fail(&self, method: &'static str, in_path: &'static str, times: usize, fault: Fault) {
        *self.rule.lock().unwrap() = Some(Rule { method, in_path, times, fault });
    }

    pub fn fail_all(&self, fault: Fault) {
        self.fail("", "", usize::MAX, fault);
    }

    /// Ends the fault, and says whether any of its `times` were left.
    pub fn heal(&self) -> bool {
        self.rule.lock().unwrap().take().is_some_and(|rule| rule.times > 0)
    }
}

async fn serve(mut stream: BufReader<TcpStream>, upstream: String, rule: Rules) -> io::Result<()> {
    stream.get_ref().set_nodelay(true)?;
    let client = http_client();
    while let Some(request) = read_request(&mut stream, &upstream).await? {
        let fault = take_fault(&rule, &request);
        if let Some(Fault::Delay(gate)) = &fault {
            gate.pass().await;
        }
        let page = |status, extra: &str| {
            reply(status, &format!("content-type: text/html\r\n{extra}"), PAGE.as_bytes())
        };
        let bytes = match &fault {
            Some(Fault::LoseRequest) => return Ok(()),
            Some(Fault::Hang) => std::future::pending().await,
            Some(Fault::Endless) => return send_without_end(&mut stream).await,
            Some(Fault::Page(status)) => page(*status, ""),
            Some(Fault::Redirect(url)) => page(
                307,
                &format!("location: {url}{}\r\n", request.uri().path_and_query().unwrap()),
            ),
            _ => {
                let (head, body) =
                    client.request(request).await.map_err(io::Error::other)?.into_parts();
                let kind = head.headers["content-type"].to_str().unwrap();
                let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
                reply(head.status.as_u16(), &format!("content-type: {kind}\r\n"), &body)
            }
        };
        match fault {
            Some(Fault::LoseReply) => return Ok(()),
            Some(Fault::CutReply) => return stream.write_all(&bytes[..bytes.len() - 1]).await,
            Some(Fault::TimeOut) => stream.write_all(&page(504, "")).await?,
            Some(Fault::Hold(gate)) => {
                gate.pass().await;
                stream.write_all(&bytes).await?;
            }
            _ => stream.write_all(&bytes).await?,
        }
    }
    Ok(())
}

const PAGE: &str = "<!DOCTYPE html><html><head><title>Gateway</title></head><body><form>Sign in</form></body></html>";

fn reply(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    [
        format!("HTTP/1.1 {status} \r\ncontent-length: {}\r\n{headers}\r\n", body.len()).as_bytes(),
        body,
    ]
    .concat()
}

async fn send_without_end(stream: &mut BufReader<TcpStream>) -> io::Result<()> {
    stream
        .write_all(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n\r\n{\"content\":\"")
        .await?;
    let filler = vec![b'x'; 1 << 16];
    loop {
        stream.write_all(&filler).await?;
    }
}

fn take_fault<B>(rule: &Rules, request: &Request<B>) -> Option<Fault> {
    let mut rule = rule.lock().unwrap();
    let applies = |rule: &&mut Rule| {
        (rule.method.is_empty() || request.method() == rule.method)
            && request.uri().path().contains(rule.in_path)
    };
    let rule = rule.as_mut().filter(applies)?;
    rule.times = rule.times.checked_sub(1)?;
    Some(rule.fault.clone())
}

async fn read_request(
    stream: &mut BufReader<TcpStream>,
    upstream: &str,
) -> io::Result<Option<Request<Full<bytes::Bytes>>>> {
    let mut lines = (&mut *stream).lines();
    let Some(first) = lines.next_line().await? else { return Ok(None) };
    let [method, target, _] = first.split(' ').collect::<Vec<_>>()[..] else {
        panic!("not HTTP: {first}")
    };
    let mut request = Request::builder().method(method).uri(format!("{upstream}{target}"));
    let mut body = Vec::new();
    while let Some((name, value)) = lines.next_line().await?.unwrap_or_default().split_once(": ") {
        if name.eq_ignore_ascii_case("content-length") {
            body.resize(value.parse().unwrap(), 0);
        }
        request = request.header(name, value);
    }
    stream.read_exact(&mut body).await?;
    Ok(Some(request.body(Full::from(body)).unwrap()))
}
