//! What a call needs of its request and reply that the typed input and output do not hold.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use bytes::Bytes;
use http::{Request, Response};

use crate::{
    Error,
    endpoint::Endpoint,
    paging::{self, Cursor},
};

/// Travels in the context, past the operation's wrappers, to its request.
pub(crate) struct Record {
    /// The part of a link's query for which there are no arguments.
    query: String,
    reply: Mutex<Response<Bytes>>,
    is_wrapped: AtomicBool,
}

impl Record {
    pub fn new(endpoint: &Endpoint, cursor: &Cursor) -> Self {
        // The caller can write the bookmark, so it is held to the same rule as a link.
        let query = paging::undeclared(endpoint, &cursor.bookmark.query);
        Self { query, reply: Mutex::default(), is_wrapped: AtomicBool::new(false) }
    }

    pub fn add_query(&self, request: &mut Request<Bytes>) -> Result<(), Error> {
        if !self.query.is_empty() {
            let joint = if request.uri().query().is_some() { '&' } else { '?' };
            let uri = format!("{}{joint}{}", request.uri(), self.query).parse();
            *request.uri_mut() = uri.map_err(|_| Error::arguments("The link is too long."))?;
        }
        Ok(())
    }

    pub fn keep_reply(&self, reply: &Response<Bytes>) {
        *self.reply.lock().unwrap_or_else(PoisonError::into_inner) = reply.clone();
    }

    /// The last reply, or an empty one if nothing was sent.
    pub fn take_reply(&self) -> Response<Bytes> {
        std::mem::take(&mut self.reply.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn note_wrapper(&self) {
        self.is_wrapped.store(true, Ordering::Relaxed);
    }

    /// Whether a wrapper stood between the tool and the request.
    pub fn is_wrapped(&self) -> bool {
        self.is_wrapped.load(Ordering::Relaxed)
    }
}
