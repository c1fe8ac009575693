//! Makes a tool of a generated operation, with as little generic code as possible.
//!
//! Whatever is generic here is compiled once for each of an API's operations. So a call is made of
//! two plain functions, and only an operation that has a wrapper gets an async handler of its own.

use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use serde_json::Value;

use super::tool::Handler;
use crate::{
    Callable, Context, Error, FromReply, Operation, ToolOutput, arguments, endpoint::Endpoint,
    results::Output,
};

type ToRequest = fn(Value) -> Result<Request<Bytes>, Error>;
type ToOutput = fn(&Context, Response<Bytes>, bool) -> Result<Box<dyn Output>, Error>;

pub(super) fn to_request<I: Operation>(arguments: Value) -> Result<Request<Bytes>, Error> {
    match arguments::decode_struct::<I>(arguments) {
        Ok(input) => input.to_request(),
        Err(error) => Err(error),
    }
}

pub(super) fn to_output<O: FromReply + ToolOutput>(
    cx: &Context,
    reply: Response<Bytes>,
    was_write: bool,
) -> Result<Box<dyn Output>, Error> {
    match cx.decode::<O>(reply, was_write) {
        Ok(output) => Ok(Box::new(output)),
        Err(error) => Err(error),
    }
}

/// The handler of an operation that has no wrappers.
pub(super) fn handler(
    endpoint: &'static Endpoint,
    writes: bool,
    to_request: ToRequest,
    to_output: ToOutput,
) -> Arc<Handler> {
    Arc::new(move |cx, arguments| {
        Box::pin(async move {
            let request = to_request(arguments)?;
            to_output(&cx, cx.send(endpoint, writes, request).await?, writes)
        })
    })
}

pub(super) fn wrapped_handler<I: Callable>() -> Arc<Handler> {
    Arc::new(|cx, arguments| {
        let input = arguments::decode_struct::<I>(arguments);
        Box::pin(async move { Ok(Box::new(cx.through_wrappers(input?).await?) as Box<dyn Output>) })
    })
}
