//! Calls generated tools on a backend that records the request and gives a set reply.

#![allow(clippy::panic, clippy::unwrap_used)]

use std::{
    convert::Infallible,
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::mpsc,
};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use memos_mcp_codegen::document::Document;
use memos_mcp_tools::{Backend, Caller, Credentials, Outcome, Tools};
use serde_json::Value;

pub type Module = fn(Backend) -> Tools;

/// A file beside the tests, by a path that is the same on every machine.
pub fn fixture(path: &str) -> PathBuf {
    Path::new("tests/generator").join(path)
}

pub fn document(json: &Value) -> Document {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("api.json");
    fs::write(&path, json.to_string()).unwrap();
    Document::load(path).unwrap()
}

/// A running test cannot safely change its environment, so this runs it again in a new process.
/// Returns all that it printed.
pub fn in_environment(test: &str, variables: &[(&str, &str)]) -> String {
    let mut again = Command::new(env::current_exe().unwrap());
    again
        .args(["--exact", test, "--nocapture"])
        .env("IS_RERUN", "1")
        .envs(variables.iter().copied());
    let output = again.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

pub fn is_rerun() -> bool {
    env::var_os("IS_RERUN").is_some()
}

pub struct Call {
    pub module: Module,
    pub tool: &'static str,
    pub credentials: Credentials,
    pub status: u16,
    pub media_type: &'static str,
    pub reply: Bytes,
}

pub fn call(module: Module, tool: &'static str) -> Call {
    let (credentials, reply) = (Credentials::default(), Bytes::new());
    Call { module, tool, credentials, status: 204, media_type: "application/json", reply }
}

impl Call {
    pub fn answered(self, status: u16, reply: &Value) -> Self {
        Self { status, reply: reply.to_string().into(), ..self }
    }

    /// The outcome, and the request as text if one was sent.
    pub fn run(&self, arguments: Value) -> (Outcome, Option<String>) {
        let (sender, requests) = mpsc::channel();
        let (status, media_type, reply) = (self.status, self.media_type, self.reply.clone());
        let service = tower::service_fn(move |request: Request<Full<Bytes>>| {
            let (sender, reply) = (sender.clone(), reply.clone());
            async move {
                sender.send(as_text(request).await).unwrap();
                let head = Response::builder().status(status).header("content-type", media_type);
                Ok::<_, Infallible>(head.body(Full::new(reply)).unwrap())
            }
        });
        let tools = (self.module)(Backend::in_process(service));
        let arguments = serde_json::from_value(arguments).unwrap();
        let calling = tools.call(self.tool, arguments, Caller::local(self.credentials.clone()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let outcome = runtime.block_on(calling);
        // A write stands between its paired reads.
        let mut sent: Vec<String> = requests.try_iter().collect();
        sent.sort_by_key(|request| request.starts_with("GET "));
        (outcome, sent.into_iter().next())
    }

    /// The request: its first line, its headers but a usual `Accept`, and its body.
    pub fn wire(&self, arguments: Value) -> String {
        let (outcome, request) = self.run(arguments);
        request.unwrap_or_else(|| panic!("nothing was sent: {outcome:?}"))
    }

    /// The error for arguments that must cause no request.
    pub fn refusal(&self, arguments: Value) -> String {
        match self.run(arguments) {
            (Outcome::Failure(error), None) => error.to_string(),
            other => panic!("not refused: {other:?}"),
        }
    }

    pub fn result(&self, arguments: Value) -> Value {
        match self.run(arguments).0 {
            Outcome::Json(text) => serde_json::from_str(&text).unwrap(),
            other => panic!("no JSON result: {other:?}"),
        }
    }

    /// The tool as `tools/list` shows it.
    pub fn definition(&self) -> Value {
        let never = tower::service_fn(|_| async { Err::<Response<Full<Bytes>>, _>("not called") });
        let tools = (self.module)(Backend::in_process(never));
        serde_json::to_value(tools.get(self.tool).unwrap().definition()).unwrap()
    }

    pub fn arguments(&self) -> Value {
        self.definition()["inputSchema"]["properties"].take()
    }
}

pub fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

async fn as_text(request: Request<Full<Bytes>>) -> String {
    let (head, body) = request.into_parts();
    let mut text = format!("{} {}", head.method, head.uri);
    for (name, value) in &head.headers {
        let is_usual = name == "accept" && value.as_bytes().starts_with(b"application/json");
        if !is_usual && name != "content-length" {
            text += &format!("\n{name}: {}", value.to_str().unwrap());
        }
    }
    let body = body.collect().await.unwrap().to_bytes();
    if !body.is_empty() {
        text += &format!("\n\n{}", String::from_utf8_lossy(&body));
    }
    text
}
