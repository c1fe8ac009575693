//! Subscribers share what is read from Memos only if they have the same token.

use axum::{Extension, Router};
use memos_mcp::{Options, serve::EndpointOptions};
use rmcp::{
    ClientHandler, RoleClient, ServiceExt,
    model::{ResourceUpdatedNotificationParam, SubscribeRequestParams},
    service::{NotificationContext, RunningService},
};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::support::{Memos, Release, Rest, Served, http_transport, listen, program};

struct Updates(UnboundedSender<String>);

impl ClientHandler for Updates {
    async fn on_resource_updated(
        &self,
        update: ResourceUpdatedNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.0.send(update.uri).unwrap();
    }
}

struct Subscriber {
    client: RunningService<RoleClient, Updates>,
    heard: UnboundedReceiver<String>,
}

impl Subscriber {
    #[expect(deprecated, reason = "this is how revisions before 2026-07-28 subscribe")]
    async fn to(id: &str, url: &str, user: &Rest) -> Self {
        let (sender, heard) = unbounded_channel();
        let client = Updates(sender).serve(http_transport(url, &user.token, &[])).await.unwrap();
        client.subscribe(SubscribeRequestParams::new(format!("memo://memos/{id}"))).await.unwrap();
        Self { client, heard }
    }

    async fn hears_of(&mut self, id: &str) {
        assert_eq!(self.heard.recv().await.unwrap(), format!("memo://memos/{id}"));
    }
}

async fn edit(owner: &Rest, id: &str, content: &str) {
    owner.patch(&format!("memos/{id}"), json!({"content": content})).await;
}

fn streams_opened(memos: &Memos) -> usize {
    let requests = memos.take_requests();
    requests.iter().filter(|request| request.uri.path().ends_with("/sse")).count()
}

#[tokio::test]
async fn one_token_has_one_stream_which_outlives_its_first_subscriber() {
    let memos = Memos::playing(Release::V26_11_2).await;
    let (ana, ben) = (&memos.ana, &memos.ben);
    ana.memo("anas", "text").await;
    ben.memo("bens", "text").await;
    let served = Served::start(program(&memos.url, ""), &["--sessions"]).await;
    let mut first = Subscriber::to("anas", &served.url, ana).await;
    let mut second = Subscriber::to("anas", &served.url, ana).await;
    let mut other = Subscriber::to("bens", &served.url, ben).await;

    edit(ana, "anas", "new").await;
    edit(ben, "bens", "new").await;
    tokio::join!(first.hears_of("anas"), second.hears_of("anas"), other.hears_of("bens"));
    first.client.cancel().await.unwrap();
    edit(ana, "anas", "newer").await;
    second.hears_of("anas").await;
    assert_eq!(streams_opened(&memos), 2);
}

#[tokio::test]
async fn callers_that_a_middleware_has_marked_share_nothing() {
    let memos = Memos::playing(Release::V26_11_2).await;
    memos.ana.memo("anas", "text").await;
    let server = memos_mcp::server(memos_mcp::connect(&memos.url).unwrap(), &Options::default());
    let options = EndpointOptions { sessions: true, ..EndpointOptions::default() };
    let app = Router::new().nest_service("/mcp", server.unwrap().into_endpoint(options));
    let url = listen(app.layer(Extension("a tenant"))).await + "/mcp";
    let mut first = Subscriber::to("anas", &url, &memos.ana).await;
    let mut second = Subscriber::to("anas", &url, &memos.ana).await;
    // Only a stream can tell of the second edit.
    for content in ["new", "newer"] {
        edit(&memos.ana, "anas", content).await;
        tokio::join!(first.hears_of("anas"), second.hears_of("anas"));
    }
    assert_eq!(streams_opened(&memos), 2);
}
