//! Makes a tool of a generated operation, with as little generic code as possible.
//!
//! Whatever is generic here is compiled once for each of an API's operations. So a call is made of
//! two plain functions, and only an operation that has a wrapper gets an async handler of its own.

use std::{any::TypeId, collections::HashMap, sync::Arc};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use serde_json::Value;

use crate::{
    Callable, Context, Error, FromReply, Operation, ToolOutput, arguments,
    endpoint::Endpoint,
    tool::{Handler, Output},
};

/// The handlers of the operations that have wrappers, by the type of their input.
#[derive(Clone, Default)]
pub(crate) struct Wrapped(HashMap<TypeId, Arc<Handler>>);

impl Wrapped {
    pub fn add<I: Callable>(&mut self) {
        let handler = |cx: Context, arguments: Value| -> BoxFuture<'static, _> {
            Box::pin(async move {
                let output =
                    cx.call_within_budget::<I>(arguments::decode_struct(&arguments)?).await?;
                Ok(Output::of(output, cx.max_result_bytes()))
            })
        };
        self.0.insert(TypeId::of::<I>(), Arc::new(handler));
    }
}

pub(crate) type ToRequest = fn(&Value) -> Result<Request<Bytes>, Error>;
pub(crate) type ToOutput = fn(&Context, Response<Bytes>, bool) -> Result<Output, Error>;

pub(crate) fn to_request<I: Operation>(arguments: &Value) -> Result<Request<Bytes>, Error> {
    match arguments::decode_struct::<I>(arguments) {
        Ok(input) => input.to_request(),
        Err(error) => Err(error),
    }
}

pub(crate) fn to_output<O: FromReply + ToolOutput>(
    cx: &Context,
    reply: Response<Bytes>,
    was_write: bool,
) -> Result<Output, Error> {
    match cx.decode::<O>(reply, was_write) {
        Ok(output) => Ok(Output::of(output, cx.max_result_bytes())),
        Err(error) => Err(error),
    }
}

/// The handler of the operation whose input has the type `input`.
pub(crate) fn handler(
    input: TypeId,
    endpoint: &'static Endpoint,
    to_request: ToRequest,
    to_output: ToOutput,
) -> Arc<Handler> {
    Arc::new(move |cx, arguments| {
        if let Some(wrapped) = cx.get::<Wrapped>().and_then(|all| all.0.get(&input)).cloned() {
            return wrapped(cx, arguments);
        }
        Box::pin(async move {
            let request = to_request(&arguments)?;
            let writes = !request.method().is_safe();
            to_output(&cx, cx.send(endpoint, request).await?, writes)
        })
    })
}
