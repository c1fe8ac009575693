//! One request: who sent it, and what its transport decided about it.

use std::sync::{Arc, Mutex};

use http::{StatusCode, request::Parts};
use memos_mcp_tools::{Caller, Context, Error, ErrorKind, Tools};
use rmcp::ErrorData;
use tokio::sync::OwnedSemaphorePermit;

use super::{Handler, Rmcp};
use crate::{
    Server, SignIn, UserId,
    cancellations::{Registration, Sender},
    narrowing::Narrowing,
    splice::Slot,
};

/// What one of our transports attaches to a request that it lets in.
#[derive(Clone, Default)]
pub struct Admission {
    pub narrowing: Narrowing,
    /// The result of the credential check, if the transport made it.
    pub checked: Option<Result<(), Error>>,
    /// Present if the transport can splice.
    pub slot: Option<Slot>,
    /// The client reads no stream, so nothing may be sent before the result.
    pub result_only: bool,
    /// The transport drops the acknowledgement that rmcp sends for `subscriptions/listen` before
    /// anything is being watched, so the handler is to send its own.
    pub acknowledge: bool,
    /// Present if a later request may cancel this one, although there is no session.
    pub sender: Option<Sender>,
    /// Its place in the queue and its share of memory. They are held here because a handler
    /// can outlive its connection.
    pub permits: Arc<Mutex<Vec<OwnedSemaphorePermit>>>,
}

pub struct Request<'a> {
    pub handler: &'a Handler,
    pub server: &'a Arc<Server>,
    pub rmcp: Rmcp,
    pub admission: Admission,
    pub caller: Caller,
    _registration: Option<Registration>,
}

impl<'a> Request<'a> {
    pub fn new(handler: &'a Handler, mut rmcp: Rmcp) -> Self {
        let server = &handler.server;
        // Taken out first, so that it does not travel on to the backend.
        let mut admission: Admission = match rmcp.extensions.get_mut::<Parts>() {
            Some(parts) => parts.extensions.remove(),
            None => rmcp.extensions.remove(),
        }
        .unwrap_or_default();
        let mut caller = Caller::from_request(&rmcp, server.tools.schemes(), &handler.operator);
        caller.session = session(handler, &caller);
        caller.progress.take_if(|_| admission.result_only);
        let _registration = admission.sender.take().map(|sender| {
            // With rmcp's own token cancelled, the HTTP request would get no answer.
            caller.cancellation = rmcp.ct.child_token();
            sender.register(rmcp.id.clone(), caller.cancellation.clone())
        });
        Self { handler, server, rmcp, admission, caller, _registration }
    }

    /// The tools that this request may call.
    pub fn tools(&self) -> Tools {
        self.server.tools_for(&self.admission.narrowing)
    }

    /// Refuses a request whose toolsets leave out the resources.
    pub fn permit_resources(&self) -> Result<(), Error> {
        if self.server.resources.as_ref().is_some_and(|it| !it.are_offered(&self.tools())) {
            return Err(Error::refused("This connection's toolsets leave out the resources."));
        }
        Ok(())
    }

    pub fn context(&self) -> Context {
        self.server.tools.context(self.caller.clone())
    }

    pub async fn verify(&self) -> Result<(), Error> {
        match &self.admission.checked {
            Some(checked) => checked.clone(),
            None => self.server.verify(&self.caller).await,
        }
    }

    /// Reads something from the API as a verified caller, until the client gives up.
    pub async fn read<T, Fut>(&self, read: impl FnOnce(Context) -> Fut) -> Result<T, Error>
    where
        Fut: Future<Output = Result<T, Error>>,
    {
        let read = Box::pin(async {
            self.verify().await?;
            read(self.context()).await
        });
        let finished = self.caller.cancellation.run_until_cancelled(read).await;
        finished.unwrap_or_else(|| Err(Error::new(ErrorKind::Cancelled, "Cancelled.")))
    }
}

/// What tells this caller from others who have the same credentials.
fn session(handler: &Handler, Caller { extensions, .. }: &Caller) -> Option<Arc<str>> {
    let parts = (
        handler.connection.as_ref().map(|connection| &connection.id),
        extensions.get::<SignIn>().map(|sign_in| &sign_in.id),
        extensions.get::<UserId>(),
    );
    (parts != (None, None, None)).then(|| format!("{parts:?}").into())
}

pub fn protocol_error(error: Error) -> ErrorData {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Arguments => ErrorData::invalid_params(message, None),
        ErrorKind::Refused => ErrorData::invalid_request(message, None),
        ErrorKind::Status(status) if status.is_client_error() => {
            ErrorData::invalid_request(message, None)
        }
        _ => ErrorData::internal_error(message, None),
    }
}

pub fn resource_error(error: Error, uri: &str) -> ErrorData {
    let error = if error.status() == Some(StatusCode::NOT_FOUND) {
        ErrorData::resource_not_found(error.to_string(), None)
    } else {
        protocol_error(error)
    };
    ErrorData { data: Some(serde_json::json!({ "uri": uri })), ..error }
}
