//! One Memos for one test: the notes server playing a release, or a real one.

use std::sync::Arc;

use axum::Router;
use base64::prelude::{BASE64_STANDARD, Engine};
use memos_mcp::Backend;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::instance::real::{self, RealMemos};
use super::instance::rest::{Rest, USER_AGENT};
use super::notes_server::{ANA_TOKEN, BEN_TOKEN, NotesServer, Recorded, Release};
use super::tap::Tap;

const CHOICE: &str = "MEMOS_TEST";

pub fn is_live() -> bool {
    std::env::var(CHOICE).is_ok_and(|choice| choice == "live")
}

/// Whether the real Memos keeps its data with this driver, `postgres` or `mysql`.
pub fn is_on(driver: &str) -> bool {
    std::env::var("MEMOS_TEST_DATABASE").is_ok_and(|url| url.starts_with(driver))
}

pub fn chosen_releases() -> Option<Vec<Release>> {
    let named = |version| {
        Release::named(version).unwrap_or_else(|| panic!("{CHOICE}: no release {version}"))
    };
    Some(std::env::var(CHOICE).ok()?.split(',').map(named).collect())
}

/// Runs a scenario on a fresh Memos of every release, or on the real one.
pub async fn on_each_memos(scenario: impl AsyncFn(&Memos)) {
    if is_live() {
        return scenario(&Memos::real(false).await).await;
    }
    for release in chosen_releases().unwrap_or(Release::ALL.into()) {
        // Shown only if the test fails, where the last one names the release.
        println!("on {}", release.version());
        scenario(&Memos::playing(release).await).await;
    }
}

/// Serves a router on a loopback port until the test ends, and returns its URL.
pub async fn listen(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

pub struct Memos {
    pub url: String,
    pub release: Release,
    /// An administrator, and the user whom the tools act for by default.
    pub ana: Rest,
    pub ben: Rest,
    /// `None` on a real Memos.
    pub stand_in: Option<NotesServer>,
    real: Option<RealMemos>,
    /// Records what the tools in this process send to a real Memos.
    pub(super) tap: Arc<Tap>,
}

impl Memos {
    /// For a test that needs one Memos: 0.30, the first release chosen, or the real one.
    pub async fn start() -> Self {
        if is_live() {
            return Self::real(false).await;
        }
        Self::playing(chosen_releases().map_or(Release::V0_30, |releases| releases[0])).await
    }

    /// One that refuses anonymous reads, if its release can.
    pub async fn start_private() -> Self {
        if is_live() {
            return Self::real(true).await;
        }
        let memos = Self::start().await;
        memos.server().make_private();
        memos
    }

    /// The notes server, even in a live run.
    pub async fn playing(release: Release) -> Self {
        let server = NotesServer::new(release);
        let url = listen(server.router()).await;
        let rest = Rest::new(&url, release.root());
        let (ana, ben) = (rest.with_token(ANA_TOKEN), rest.with_token(BEN_TOKEN));
        Self { url, release, ana, ben, stand_in: Some(server), real: None, tap: Arc::default() }
    }

    async fn real(private: bool) -> Self {
        let real = RealMemos::start_with(&real::binary(), private).await;
        let series =
            real.version.rsplit_once('.').map_or(real.version.as_str(), |(series, _)| series);
        let release = Release::named(&real.version).or_else(|| Release::named(series));
        let release =
            release.unwrap_or_else(|| panic!("the scenarios do not know Memos {}", real.version));
        Self {
            url: real.url.clone(),
            release,
            ana: real.ana.clone(),
            ben: real.ben.clone(),
            stand_in: None,
            real: Some(real),
            tap: Arc::default(),
        }
    }

    /// The notes server behind a Memos from [`playing`](Self::playing).
    pub fn server(&self) -> &NotesServer {
        self.stand_in.as_ref().expect("this Memos is real")
    }

    pub fn upgrade(&mut self, release: Release) {
        self.server().upgrade(release);
        (self.release, self.ana.root, self.ben.root) = (release, release.root(), release.root());
    }

    pub fn backend(&self) -> Backend {
        match &self.stand_in {
            Some(server) => Backend::in_process(server.router()),
            None => memos_mcp::connect(&self.url).unwrap(),
        }
    }

    /// What the tools have sent since the last call of this method. On a real Memos, that is only
    /// what those from [`tools_as`](Self::tools_as) sent.
    pub fn take_requests(&self) -> Vec<Recorded> {
        let mut requests =
            self.stand_in.as_ref().map_or_else(|| self.tap.take(), NotesServer::take_requests);
        requests.retain(|request| {
            request.headers.get("user-agent").is_none_or(|agent| agent != USER_AGENT)
        });
        requests
    }

    /// The same user with another token.
    pub async fn new_token(&self, user: &Rest) -> Rest {
        let Some(server) = &self.stand_in else { return real::new_token(user).await };
        server.add_token("memos_pat_new", &user.token);
        user.with_token("memos_pat_new")
    }

    /// Ends a user's token, which Memos then reads as none.
    pub async fn revoke(&self, user: &Rest) {
        match &self.stand_in {
            Some(server) => server.expire(&user.token),
            None => real::revoke(user).await,
        }
    }

    /// The memo that someone with no token sees through the share link of this full name.
    pub async fn through_link(&self, link: &str) -> Option<Value> {
        let token = link.rsplit('/').next().unwrap();
        let ending = if self.release >= Release::V0_30 { "/memo" } else { "" };
        let path = format!("shares/{token}{ending}");
        let (status, memo) = self.ana.with_token("").send("GET", &path, Value::Null).await;
        (status == 200).then_some(memo)
    }

    /// Comments on `memos/{parent}` through bare REST, with the parent's visibility.
    pub async fn comment(&self, author: &Rest, parent: &str, id: &str, content: &str) -> Value {
        let parent = format!("memos/{parent}");
        let mut body =
            json!({"content": content, "visibility": author.get(&parent).await["visibility"]});
        if self.release >= Release::V26_11_2 {
            body["parent"] = parent.into();
            author.post(&format!("memos?memoId={id}"), body).await
        } else {
            author.post(&format!("{parent}/comments?commentId={id}"), body).await
        }
    }
}

impl Rest {
    /// Uploads `attachments/{id}`, and links it to `memos/{memo}` if one is given.
    pub async fn file(&self, id: &str, filename: &str, bytes: &[u8], memo: Option<&str>) -> Value {
        let mut body = json!({"filename": filename, "content": BASE64_STANDARD.encode(bytes)});
        if let Some(memo) = memo {
            body["memo"] = format!("memos/{memo}").into();
        }
        self.post(&format!("attachments?attachmentId={id}"), body).await
    }

    /// Makes `memos/{from}` refer to these ids and no others.
    pub async fn refer(&self, from: &str, to: &[&str]) {
        let relation =
            |id| json!({"relatedMemo": {"name": format!("memos/{id}")}, "type": "REFERENCE"});
        self.patch(
            &format!("memos/{from}/relations"),
            json!({"relations": to.iter().map(relation).collect::<Value>()}),
        )
        .await;
    }

    /// The ids that `memos/{id}` refers to, sorted.
    pub async fn references(&self, id: &str) -> Vec<String> {
        let memo = self.get(&format!("memos/{id}")).await;
        let outgoing = memo["relations"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["type"] == "REFERENCE" && it["memo"]["name"] == memo["name"]);
        let mut ids: Vec<_> = outgoing.map(|it| id_of(&it["relatedMemo"])).collect();
        ids.sort();
        ids
    }

    /// The ids of the files of `memos/{id}`, in display order.
    pub async fn files(&self, id: &str) -> Vec<String> {
        self.get(&format!("memos/{id}/attachments")).await["attachments"]
            .as_array()
            .unwrap()
            .iter()
            .map(id_of)
            .collect()
    }

    pub async fn content(&self, id: &str) -> String {
        self.get(&format!("memos/{id}")).await["content"].as_str().unwrap().into()
    }
}

fn id_of(resource: &Value) -> String {
    resource["name"].as_str().unwrap().rsplit('/').next().unwrap().into()
}
