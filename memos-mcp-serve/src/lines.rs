//! The stdio transport: one JSON message a line.
//!
//! rmcp's own transport cannot send a result as text. It also leaves a line unanswered if the
//! line is not JSON, or is too long and has its id at the end. This one answers every line, and
//! keeps the service running until every request has its answer.

use std::{collections::HashMap, io, sync::Arc};

use futures_util::future::{BoxFuture, Either};
use memos_mcp_tools::{Credentials, Error};
use rmcp::{
    ErrorData, RoleServer, ServiceExt,
    model::{
        ClientJsonRpcMessage, ClientNotification, GetExtensions, JsonRpcMessage, RequestId,
        ServerJsonRpcMessage,
    },
    service::ServerInitializeError,
    transport::Transport,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::Mutex,
};

use crate::{
    Handler, Server,
    handler::{Admission, is_early_acknowledgement},
    message::{self, Envelope, Outline},
    splice::Slot,
};

/// A line of this length is given all its room at once. Growing by steps would hold it twice.
const LONG_LINE_BYTES: usize = 1 << 20;

pub async fn serve(
    server: Arc<Server>,
    operator: Credentials,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), Error> {
    let lines = Lines {
        input: BufReader::with_capacity(64 << 10, input),
        output: Arc::new(Mutex::new(output)),
        line: Vec::new(),
        overlong: None,
        unanswered: HashMap::new(),
        refusal: None,
        server: Arc::clone(&server),
    };
    let failed = |error: &dyn std::error::Error| Error::other(format!("MCP failed: {error}"));
    match Handler::connected(Arc::clone(&server), operator).serve(lines).await {
        Ok(running) => {
            running.waiting().await.map_err(|error| failed(&error))?;
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
            return Err(Error::other("The client began with a response, not a request."));
        }
        Err(error) => return Err(failed(&error)),
    }
    server.shutdown.idle().await;
    Ok(())
}

/// rmcp drops `receive` whenever it has something to send, so all progress is kept here.
struct Lines<R, W> {
    input: BufReader<R>,
    output: Arc<Mutex<W>>,
    line: Vec<u8>,
    /// What is kept of this line once it is too long to keep whole.
    overlong: Option<Outline>,
    unanswered: HashMap<RequestId, Slot>,
    /// The answer to a bad line, while it is being written.
    refusal: Option<BoxFuture<'static, io::Result<()>>>,
    server: Arc<Server>,
}

type Refusal = Box<ServerJsonRpcMessage>;

impl<R: AsyncRead + Send + Unpin, W: AsyncWrite + Send + Unpin + 'static> Lines<R, W> {
    /// The next line, or none when the input has ended.
    async fn read(&mut self) -> Option<Result<Vec<u8>, Refusal>> {
        loop {
            let is_short = self.line.len() < LONG_LINE_BYTES;
            let room = if is_short { LONG_LINE_BYTES } else { message::MAX_BYTES + 1 };
            let room = room.saturating_sub(self.line.len());
            if !is_short {
                self.line.reserve_exact(room);
            }
            let mut input = (&mut self.input).take(room as u64);
            let read = input.read_until(b'\n', &mut self.line);
            self.server.shutdown.begun.run_until_cancelled(read).await?.ok()?;
            if is_short && self.line.len() == LONG_LINE_BYTES && !self.line.ends_with(b"\n") {
                continue;
            }
            let line = std::mem::take(&mut self.line);
            if line.len() > message::MAX_BYTES && !line.ends_with(b"\n") {
                self.overlong.get_or_insert_default().read(&line);
            } else if let Some(mut outline) = self.overlong.take() {
                outline.read(&line);
                let problem = message::too_large(message::MAX_BYTES);
                return Some(Err(invalid(problem, outline.envelope().id)));
            } else {
                return (!line.is_empty()).then_some(Ok(line));
            }
        }
    }

    fn admit(&mut self, line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
        let Some(mut message) = parse(line)? else { return Ok(None) };
        match &mut message {
            JsonRpcMessage::Request(request) => {
                let id = request.id.clone();
                if self.unanswered.len() >= message::MAX_IN_PROGRESS.into() {
                    return Err(invalid(message::BUSY.to_owned(), Some(id)));
                }
                if self.unanswered.contains_key(&id) {
                    return Err(invalid(format!("The id {id} is already in use."), None));
                }
                let slot = Slot::default();
                self.unanswered.insert(id, slot.clone());
                let admission =
                    Admission { slot: Some(slot), acknowledge: true, ..Admission::default() };
                request.request.extensions_mut().insert(admission);
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        Ok(Some(message))
    }

    fn write(
        &self,
        message: ServerJsonRpcMessage,
        slot: Option<Slot>,
    ) -> impl Future<Output = io::Result<()>> + Send + use<R, W> {
        let (output, server) = (Arc::clone(&self.output), Arc::clone(&self.server));
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            let line = slot.and_then(|slot| slot.splice(&line)).unwrap_or(line);
            let mut output = output.lock().await;
            let written = async {
                output.write_all(&line).await?;
                output.flush().await
            };
            written.await.inspect_err(|_| server.shutdown.client_has_gone())
        }
    }
}

impl<R, W> Transport<RoleServer> for Lines<R, W>
where
    R: AsyncRead + Send + Unpin + 'static,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Notification(sent) if is_early_acknowledgement(&sent.notification) => {
                return Either::Left(std::future::ready(Ok(())));
            }
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        let slot = id.and_then(|id| self.unanswered.remove(id));
        Either::Right(self.write(message, slot))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                let written = refusal.await;
                self.refusal = None;
                written.ok()?;
            }
            let Some(line) = self.read().await else { break };
            match line.and_then(|line| self.admit(&line)) {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err(refusal) => self.refusal = Some(Box::pin(self.write(*refusal, None))),
            }
        }
        self.server.shutdown.begun.cancel();
        if !self.unanswered.is_empty() {
            std::future::pending::<()>().await;
        }
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.refusal = None;
        self.output.lock().await.shutdown().await
    }
}

/// The message on a line. A blank line has none, and a bad notification gets no answer.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Refusal> {
    let line = message::without_byte_order_mark(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let error = match message::check_values(line).map(|()| serde_json::from_slice(line)) {
        Ok(Ok(message)) => return Ok(Some(message)),
        Ok(Err(error)) if error.is_data() => {
            ErrorData::invalid_request(format!("Invalid request: {error}"), None)
        }
        Ok(Err(error)) => ErrorData::parse_error(format!("Parse error: {error}"), None),
        Err(problem) => ErrorData::invalid_request(problem, None),
    };
    match Envelope::of(line) {
        Envelope { id: None, method: Some(method) } if method.starts_with("notifications/") => {
            Ok(None)
        }
        Envelope { id, .. } => Err(Box::new(JsonRpcMessage::error(error, id))),
    }
}

fn invalid(problem: String, id: Option<RequestId>) -> Refusal {
    Box::new(JsonRpcMessage::error(ErrorData::invalid_request(problem, None), id))
}
