//! What one call of a tool gathers beside its typed output.

use std::sync::{Mutex, MutexGuard};

use bytes::Bytes;
use http::{Request, Response};
use serde_json::Value;

use crate::{
    Context, Delivered, Error,
    results::{Output, Remarks, paging::NextPage},
};

/// What the one who makes a call wants of its result, beside what the tool's arguments say.
#[derive(Clone, Default)]
pub(crate) struct View {
    /// The fields to select, in place of the tool's own selection.
    pub fields: Vec<String>,
    /// The result is one page of several, which its reader selects from and cuts.
    pub is_page: bool,
    /// That reader is a program, which takes the typed output.
    pub is_typed: bool,
}

#[derive(Default)]
pub(crate) struct CallState {
    pub view: View,
    gathered: Mutex<Gathered>,
}

#[derive(Default)]
pub(crate) struct Gathered {
    /// The paths that the caller selects, tests or counts by.
    pub named: Vec<String>,
    /// The part of a link's query for which there are no arguments.
    pub link_query: String,
    /// The last reply to the tool's own operation, or an empty one if nothing was sent.
    pub reply: Response<Bytes>,
    pub remarks: Remarks,
    pub next_page: NextPage,
    pub tool: Option<&'static str>,
    /// For the audit file: the arguments, with the `secrets` among them blanked.
    pub arguments: Value,
    pub secrets: Vec<String>,
    /// What the tool's paired read gave before the write.
    pub previous: Option<Value>,
    /// The call has come to the question that the person agreed to.
    pub is_approved: bool,
    pub has_written: bool,
    pub delivery: Option<Delivery>,
}

/// A typed output, and how much of it the result has.
pub(crate) struct Delivery {
    /// The handler's context, outside this call so that the two do not hold each other.
    pub cx: Context,
    pub output: Box<dyn Output>,
    pub delivered: Delivered,
}

impl CallState {
    pub fn new(view: View) -> Self {
        Self { view, gathered: Mutex::default() }
    }

    pub fn gathered(&self) -> MutexGuard<'_, Gathered> {
        crate::unpoisoned(&self.gathered)
    }

    pub fn add_link_query(&self, request: &mut Request<Bytes>) -> Result<(), Error> {
        let query = &self.gathered().link_query;
        if !query.is_empty() {
            let joint = if request.uri().query().is_some() { '&' } else { '?' };
            let uri = format!("{}{joint}{query}", request.uri()).parse();
            *request.uri_mut() = uri.map_err(|_| Error::arguments("The link is too long."))?;
        }
        Ok(())
    }
}
