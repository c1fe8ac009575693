//! A connection as rmcp's own client sees it.

use std::{sync::atomic::Ordering::SeqCst, time::Duration};

use memos_mcp_serve::Server;
use rmcp::{
    ClientHandler, RoleClient, ServiceExt,
    model::{
        CallToolRequestParams, GetPromptRequestParams, LoggingLevel,
        LoggingMessageNotificationParam, ProtocolVersion, ReadResourceRequestParams,
        ResourceUpdatedNotificationParam, ServerNotification, SetLevelRequestParams,
        SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
    },
    object,
    service::{ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService},
};
use serde_json::json;
use tokio::{
    io::{DuplexStream, duplex, split},
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    time::{sleep, timeout},
};

use crate::{
    assert_has,
    fixture::{Fixture, token},
};

struct Listener(UnboundedSender<String>);

type Heard = NotificationContext<RoleClient>;

impl ClientHandler for Listener {
    async fn on_resource_updated(&self, update: ResourceUpdatedNotificationParam, _: Heard) {
        self.0.send(update.uri).unwrap();
    }

    async fn on_resource_list_changed(&self, _: Heard) {
        self.0.send("list".into()).unwrap();
    }

    async fn on_logging_message(&self, message: LoggingMessageNotificationParam, _: Heard) {
        self.0.send(format!("{} {}", message.data["tool"], message.data["status"])).unwrap();
    }
}

fn pipe(server: Server) -> DuplexStream {
    let (ours, theirs) = duplex(1 << 16);
    let (input, output) = split(theirs);
    tokio::spawn(server.serve_lines(token("ana"), input, output));
    ours
}

async fn connect(
    server: Server,
) -> (RunningService<RoleClient, Listener>, UnboundedReceiver<String>) {
    let (sender, heard) = unbounded_channel();
    (Listener(sender).serve(pipe(server)).await.unwrap(), heard)
}

fn call(tool: &'static str) -> CallToolRequestParams {
    CallToolRequestParams::new(tool).with_arguments(object!({"text": "a \"b\"\n"}))
}

#[tokio::test]
async fn spliced_results_equal_those_of_the_plain_handler() {
    let (spliced, _heard) = connect(Fixture::new().server()).await;
    let (ours, theirs) = duplex(1 << 16);
    let handler = Fixture::new().server().into_handler(token("ana"));
    let (_server, plain) = tokio::join!(handler.serve(theirs), ().serve(ours));
    let plain = plain.unwrap();

    let tools = spliced.list_all_tools().await.unwrap();
    assert_eq!(tools.len(), 4);
    assert_eq!(tools, plain.list_all_tools().await.unwrap());
    for tool in ["echo", "steps", "whoami", "purge"] {
        let result = spliced.call_tool(call(tool)).await.unwrap();
        assert_eq!(result.structured_content.is_some(), tool != "purge");
        assert_eq!(result, plain.call_tool(call(tool)).await.unwrap());
    }
}

#[tokio::test]
async fn a_server_with_only_tools_offers_nothing_else() {
    let (client, _heard) = connect(Server::new("bare", "1", Fixture::new().tools())).await;
    assert_eq!(
        json!(client.peer_info().unwrap().capabilities),
        json!({"logging": {}, "tools": {}})
    );
    assert_has(client.list_all_prompts().await.unwrap_err(), "-32601");
    assert_has(client.list_all_resources().await.unwrap_err(), "-32601");
}

#[tokio::test]
async fn resources_are_listed_read_and_completed() {
    let (client, _heard) = connect(Fixture::new().server()).await;
    let listed = client.list_all_resources().await.unwrap();
    assert_eq!(listed.iter().map(|one| &one.uri).collect::<Vec<_>>(), ["doc://a", "doc://b"]);
    let read = async |uri| client.read_resource(ReadResourceRequestParams::new(uri)).await;
    assert_eq!(json!(read("doc://a").await.unwrap())["contents"][0]["text"], "words");
    assert_has(read("doc://gone").await.unwrap_err(), "-32002");

    let values = client.complete_resource_argument("doc://{id}", "id", "x", None).await.unwrap();
    assert_eq!((&*values.values[1], values.values.len(), values.has_more), ("x1", 100, Some(true)));
}

#[tokio::test]
async fn prompt_arguments_are_held_to_their_declaration() {
    let (client, _heard) = connect(Fixture::new().server()).await;
    let get = async |arguments| {
        client.get_prompt(GetPromptRequestParams::new("plan").with_arguments(arguments)).await
    };
    let prompt = json!(get(object!({"topic": "tea", "days": 3})).await.unwrap());
    assert_eq!(prompt["messages"][0]["content"]["text"], r#"{"days": "3", "topic": "tea"}"#);
    assert_has(get(object!({"topic": " "})).await.unwrap_err(), "needs the argument `topic`");
    assert_has(get(object!({"topics": "tea"})).await.unwrap_err(), "here are: topic, days");
}

#[tokio::test]
async fn a_subscriber_hears_only_of_what_it_subscribed_to() {
    let fixture = Fixture::new();
    let (client, mut heard) = connect(fixture.server()).await;
    let subscribe = async |uri| client.subscribe(SubscribeRequestParams::new(uri)).await;
    subscribe("doc://a").await.unwrap();
    assert_has(subscribe("doc://gone").await.unwrap_err(), "-32002");
    fixture.change(&["doc://a", "doc://b", "doc://gone", "doc://a"]);
    assert_eq!([heard.recv().await.unwrap(), heard.recv().await.unwrap()], ["doc://a", "list"]);

    client.unsubscribe(UnsubscribeRequestParams::new("doc://a")).await.unwrap();
    fixture.change(&["doc://a"]);
    assert_eq!(heard.recv().await.unwrap(), "list");
    client.cancel().await.unwrap();
    fixture.unwatched.notified().await;
}

#[tokio::test]
async fn listing_resources_starts_news_of_the_list() {
    let fixture = Fixture::new();
    let (client, mut heard) = connect(fixture.server()).await;
    client.list_resources(None).await.unwrap();
    fixture.change(&["doc://a"]);
    assert_eq!(heard.recv().await.unwrap(), "list");
}

#[tokio::test]
async fn calls_are_logged_from_the_level_that_was_set() {
    let (client, mut heard) = connect(Fixture::new().server()).await;
    client.call_tool(call("purge")).await.unwrap();
    for level in [LoggingLevel::Warning, LoggingLevel::Debug] {
        client.set_level(SetLevelRequestParams::new(level)).await.unwrap();
        client.call_tool(call("echo")).await.unwrap();
        client.call_tool(call("purge")).await.unwrap();
    }
    for expected in [r#""purge" "refused""#, r#""echo" "ok""#, r#""purge" "refused""#] {
        assert_eq!(heard.recv().await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_client_without_a_handshake_calls_and_listens() {
    let fixture = Fixture::new();
    let lifecycle =
        ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let client = ().serve_with_lifecycle(pipe(fixture.server()), lifecycle).await.unwrap();
    assert!(client.call_tool(call("echo")).await.unwrap().structured_content.is_some());

    let filter = SubscriptionFilter::builder()
        .resource_subscription("doc://a")
        .resource_subscription("doc://b")
        .build();
    let mut subscription = client.listen(filter).await.unwrap();
    fixture.change(&["doc://b"]);
    match subscription.next().await.unwrap() {
        Some(ServerNotification::ResourceUpdatedNotification(update)) => {
            assert_eq!(update.params.uri, "doc://b");
        }
        other => panic!("{other:?}"),
    }
    subscription.cancel().await.unwrap();
    fixture.unwatched.notified().await;
}

#[tokio::test(start_paused = true)]
async fn subscriptions_are_silent_while_the_token_is_rejected_and_work_again_afterwards() {
    let (fixture, minute) = (Fixture::new(), Duration::from_secs(60));
    let (client, mut heard) = connect(fixture.server()).await;
    client.subscribe(SubscribeRequestParams::new("doc://a")).await.unwrap();
    fixture.check_status.store(401, SeqCst);
    sleep(minute).await;
    fixture.change(&["doc://a"]);
    assert!(timeout(minute, heard.recv()).await.is_err());

    fixture.check_status.store(0, SeqCst);
    client.subscribe(SubscribeRequestParams::new("doc://b")).await.unwrap();
    fixture.change(&["doc://b"]);
    for expected in ["doc://a", "doc://b", "list"] {
        assert_eq!(timeout(minute, heard.recv()).await.unwrap().unwrap(), expected);
    }
}
