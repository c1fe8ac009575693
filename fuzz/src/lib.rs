//! The Memos tools over a stub in this process, for the targets that call them.

use std::{convert::Infallible, sync::LazyLock};

use bytes::Bytes;
use http::{Method, Request, Response};
use http_body_util::Full;
use memos_mcp::{Backend, Caller, Credentials, Error, Options, Profile, Tools};
use serde_json::{Value, json};

/// Both profiles.
pub static PROFILES: LazyLock<[Tools; 2]> = LazyLock::new(|| {
    [Profile::Api, Profile::Notes].map(|profile| {
        let stub = tower::service_fn(|request: Request<Full<Bytes>>| async move {
            let body = Full::new(Bytes::from(answer(&request).to_string()));
            let reply = Response::builder().header("content-type", "application/json").body(body);
            Ok::<_, Infallible>(reply.unwrap())
        });
        memos_mcp::tools(Backend::in_process(stub), &Options { profile, ..Options::default() })
            .unwrap()
    })
});

fn answer<B>(request: &Request<B>) -> Value {
    let memo = |id: u8| {
        let time = format!("2027-01-0{id}T00:00:00Z");
        json!({
            "name": format!("memos/m{id}"), "creator": "users/ana", "state": "NORMAL",
            "visibility": "PRIVATE", "createTime": time, "updateTime": time,
            "content": "# Grüne Straße İ\n\n- [ ] tea 👍 #tag", "tags": ["tag"],
        })
    };
    match request.uri().path().rsplit('/').next() {
        Some("profile") => json!({"version": "0.30.0", "commit": "0"}),
        Some("me") => json!({"user": {"name": "users/ana", "username": "ana"}}),
        Some("memos") if request.method() == Method::GET => json!({"memos": [memo(2), memo(1)]}),
        _ => memo(1),
    }
}

/// Runs a future under a paused clock, so that no pause takes time.
pub fn run<T>(future: impl Future<Output = T>) -> T {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_time().start_paused(true).build().unwrap().block_on(future)
}

/// Calls a tool as a remote caller, who can reach no file. A refusal must say something.
pub fn call(tools: &Tools, name: &str, arguments: Value) -> Result<Value, Error> {
    let arguments = serde_json::from_value(arguments).unwrap_or_default();
    let caller = Caller { credentials: Credentials::bearer("ana").unwrap(), ..Caller::default() };
    let result = run(tools.call(name, arguments, caller)).into_json();
    result.inspect_err(|error| assert!(!error.to_string().is_empty()))
}
