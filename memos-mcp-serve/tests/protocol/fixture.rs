//! The server under test, and the handles by which a test steers it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU16, AtomicUsize, Ordering::SeqCst},
    },
};

use axum::{Extension, Json, Router, extract::Path, routing::get};
use bytes::Bytes;
use http::{HeaderMap, Request, StatusCode};
use memos_mcp_serve::{BoxFuture, Changes, Prompts, Resources, Server, Watch, Watcher};
use memos_mcp_tools::{
    Backend, Context, Credentials, Error, Hints, ToolInfo, Tools, schemars::JsonSchema,
};
use rmcp::model::{
    GetPromptResult, ListResourcesResult, Prompt, PromptArgument, PromptMessage, Resource,
    ResourceContents, ResourceTemplate, Role,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{Notify, Semaphore};

#[derive(Clone)]
pub struct Fixture(Arc<State>);

pub struct State {
    pub checks: AtomicUsize,
    /// What the credential check answers for every token, if it is not 0.
    pub check_status: AtomicU16,
    /// Each permit lets one `wait` return.
    pub release: Semaphore,
    pub waiting: Notify,
    pub cancelled: Notify,
    pub unwatched: Notify,
    subscribers: Mutex<Vec<Changes>>,
}

impl std::ops::Deref for Fixture {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

/// What a host's middleware decided.
#[derive(Clone)]
pub struct Badge(pub &'static str);

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(crate = "memos_mcp_tools::schemars")]
struct Text {
    #[serde(default)]
    text: String,
}

const fn info(name: &'static str, toolset: &'static str, hints: Hints) -> ToolInfo {
    ToolInfo { name, title: name, description: "A tool for tests.", toolset, hints }
}

pub fn token(token: &str) -> Credentials {
    Credentials::bearer(token).unwrap()
}

impl Fixture {
    pub fn new() -> Self {
        Self(Arc::new(State {
            checks: AtomicUsize::new(0),
            check_status: AtomicU16::new(0),
            release: Semaphore::new(0),
            waiting: Notify::new(),
            cancelled: Notify::new(),
            unwatched: Notify::new(),
            subscribers: Mutex::default(),
        }))
    }

    /// Accepts the tokens `ana` and `ben`.
    pub fn server(&self) -> Server {
        let fixture = self.clone();
        let check = move |cx: Context| {
            fixture.checks.fetch_add(1, SeqCst);
            let known = [token("ana"), token("ben")].contains(cx.credentials());
            std::future::ready(match StatusCode::from_u16(fixture.check_status.load(SeqCst)) {
                Ok(status) => Err(Error::from_status(status, "the check failed")),
                Err(_) if known => Ok(()),
                Err(_) => Err(Error::from_status(StatusCode::UNAUTHORIZED, "wrong token")),
            })
        };
        Server::new("fixture", "1.2.3", self.tools())
            .instructions("Be brief.")
            .check_credentials(check)
            .optional_toolset("admin")
            .resources(self.clone())
            .watcher(self.clone())
            .prompts(self.clone())
    }

    pub fn tools(&self) -> Tools {
        let whoami =
            async |Path(id): Path<u8>, badge: Option<Extension<Badge>>, sent: HeaderMap| {
                let authorization = sent.get("authorization").map(|value| value.to_str().unwrap());
                let badge = badge.map(|badge| badge.0.0);
                Json(json!({"id": id, "authorization": authorization, "badge": badge}))
            };
        let mut tools = Tools::new(Backend::in_process(Router::new().route("/{id}", get(whoami))));
        tools.provide(self.clone()).set_risky(memos_mcp_tools::Risky::Allow);
        let echo = async |_: Context, text: Text| Ok(text);
        tools.add(info("echo", "text", Hints::READ), echo).unwrap();
        tools.add(info("purge", "admin", Hints::REPLACE), echo).unwrap();
        tools.add(info("steps", "text", Hints::ADD), steps).unwrap();
        tools.add(info("wait", "jobs", Hints::ADD), wait).unwrap();
        tools.add(info("whoami", "user", Hints::READ), ask_api).unwrap();
        tools
    }

    /// Reports a change to every subscriber, and then a change of the list.
    pub fn change(&self, uris: &[&str]) {
        for changes in self.subscribers.lock().unwrap().iter() {
            uris.iter().for_each(|uri| changes.updated(uri));
            changes.list_changed();
        }
    }
}

async fn ask_api(cx: Context, _: Text) -> Result<Value, Error> {
    let reply = cx.fetch(Request::get("/7").body(Bytes::new()).unwrap()).await?;
    let mut seen: Value = serde_json::from_slice(reply.body()).unwrap();
    seen["local"] = cx.is_local().into();
    Ok(seen)
}

async fn steps(cx: Context, text: Text) -> Result<Text, Error> {
    cx.progress(1, 2).await;
    cx.progress(2, 2).await;
    Ok(text)
}

async fn wait(cx: Context, text: Text) -> Result<Text, Error> {
    let fixture = cx.get::<Fixture>().unwrap();
    fixture.waiting.notify_one();
    match cx.caller().cancellation.run_until_cancelled(fixture.release.acquire()).await {
        Some(permit) => permit.unwrap().forget(),
        None => fixture.cancelled.notify_one(),
    }
    Ok(text)
}

fn exists(uri: &str) -> Result<(), Error> {
    match uri {
        "doc://a" | "doc://b" => Ok(()),
        _ => Err(Error::from_status(StatusCode::NOT_FOUND, "no such document")),
    }
}

impl Resources for Fixture {
    fn are_offered(&self, tools: &Tools) -> bool {
        tools.get("echo").is_some()
    }

    fn templates(&self) -> Vec<ResourceTemplate> {
        vec![ResourceTemplate::new("doc://{id}", "document")]
    }

    fn list(
        &self,
        _: Context,
        cursor: Option<String>,
    ) -> BoxFuture<'_, Result<ListResourcesResult, Error>> {
        let id = cursor.as_deref().unwrap_or("a");
        let mut page =
            ListResourcesResult::with_all_items(vec![Resource::new(format!("doc://{id}"), id)]);
        page.next_cursor = cursor.is_none().then(|| "b".to_owned());
        Box::pin(async { Ok(page) })
    }

    fn read(&self, _: Context, uri: String) -> BoxFuture<'_, Result<Vec<ResourceContents>, Error>> {
        Box::pin(async { exists(&uri).map(|()| vec![ResourceContents::text("words", uri)]) })
    }

    fn complete(
        &self,
        _: Context,
        _: String,
        _: String,
        typed: String,
    ) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        Box::pin(async move { Ok((0..150).map(|number| format!("{typed}{number}")).collect()) })
    }
}

struct Watching(Fixture);

impl Watcher for Fixture {
    fn watch(&self, _: Context, changes: Changes) -> BoxFuture<'_, Result<Box<dyn Watch>, Error>> {
        self.subscribers.lock().unwrap().push(changes);
        Box::pin(async { Ok(Box::new(Watching(self.clone())) as _) })
    }
}

impl Watch for Watching {
    fn add(&self, uri: String) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            // Gives a client that was answered too early the time to act on it.
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            exists(&uri)
        })
    }

    fn remove(&self, _: &str) {}
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.unwatched.notify_one();
    }
}

impl Prompts for Fixture {
    fn list(&self, tools: &Tools) -> Vec<Prompt> {
        let arguments =
            vec![PromptArgument::new("topic").with_required(true), PromptArgument::new("days")];
        let prompt = Prompt::new("plan", Some("Plans with `steps`."), Some(arguments));
        tools.get("steps").map(|_| prompt).into_iter().collect()
    }

    fn get(
        &self,
        _: Context,
        _: Tools,
        _: String,
        arguments: BTreeMap<String, String>,
    ) -> BoxFuture<'_, Result<GetPromptResult, Error>> {
        let message = PromptMessage::new_text(Role::User, format!("{arguments:?}"));
        Box::pin(async { Ok(GetPromptResult::new(vec![message])) })
    }
}
