//! Calls generated tools on an API that a function plays.

#![allow(clippy::unwrap_used)]

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use memos_mcp_tools::{Backend, Caller, Credentials, Limits, Outcome, Tools};
use serde_json::Value;

use crate::harness::Module;

pub struct StandIn {
    pub tools: Tools,
    pub caller: Caller,
    requests: Arc<Mutex<Vec<Request<Bytes>>>>,
}

impl StandIn {
    pub fn new(
        module: Module,
        answer: impl Fn(&Request<Bytes>) -> Response<Bytes> + Send + Sync + 'static,
    ) -> Self {
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let shared = Arc::new((answer, Arc::clone(&requests)));
        let service = tower::service_fn(move |request: Request<Full<Bytes>>| {
            let shared = Arc::clone(&shared);
            async move {
                let (head, body) = request.into_parts();
                let request = Request::from_parts(head, body.collect().await.unwrap().to_bytes());
                let reply = shared.0(&request);
                shared.1.lock().unwrap().push(request);
                Ok::<_, Infallible>(reply.map(Full::new))
            }
        });
        let tools = module(Backend::in_process(service));
        Self { tools, caller: Caller::local(Credentials::default()), requests }
    }

    /// An API that always gives this reply.
    pub fn giving(module: Module, reply: Response<Bytes>) -> Self {
        Self::new(module, move |_| reply.clone())
    }

    pub fn with_budget(mut self, max_result_bytes: usize) -> Self {
        self.tools.set_limits(Limits { max_result_bytes, ..Limits::default() });
        self
    }

    pub fn outcome(&self, tool: &str, arguments: Value) -> Outcome {
        let arguments = serde_json::from_value(arguments).unwrap();
        block_on(self.tools.call(tool, arguments, self.caller.clone()))
    }

    /// A JSON result, which must fit the tool's output schema.
    pub fn result(&self, tool: &str, arguments: Value) -> Value {
        let result = self.outcome(tool, arguments).into_json().unwrap();
        if let Some(schema) = &self.tools.get(tool).unwrap().definition().output_schema {
            let checked = jsonschema::validate(&Value::Object((**schema).clone()), &result);
            assert!(checked.is_ok(), "{checked:?}");
        }
        result
    }

    pub fn error(&self, tool: &str, arguments: Value) -> String {
        self.outcome(tool, arguments).into_json().unwrap_err().to_string()
    }

    /// A call's result, and those of following `next_arguments` to the end.
    pub fn results(&self, tool: &str, arguments: Value) -> Vec<Value> {
        let next = |last: &Value| Some(self.result(tool, last.get("next_arguments")?.clone()));
        let results = std::iter::successors(Some(self.result(tool, arguments)), next);
        let results: Vec<_> = results.take(2000).collect();
        assert!(results.len() < 2000, "the results never end");
        results
    }

    /// The requests since the last time.
    pub fn requests(&self) -> Vec<Request<Bytes>> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    pub fn uris(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.uri().to_string()).collect()
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(future)
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Bytes>) -> Response<Bytes> {
    let start = Response::builder().status(status);
    let head = headers.iter().fold(start, |head, (name, value)| head.header(*name, *value));
    head.body(body.into()).unwrap()
}

pub fn json_reply(body: &Value) -> Response<Bytes> {
    reply(200, &[("content-type", "application/json")], body.to_string())
}

/// The parameters of a request's query that are numbers.
pub fn numbers(request: &Request<Bytes>) -> HashMap<&str, usize> {
    let pairs = request.uri().query().unwrap_or_default().split('&');
    let pairs = pairs.filter_map(|pair| pair.split_once('='));
    pairs.filter_map(|(name, value)| Some((name, value.parse().ok()?))).collect()
}
