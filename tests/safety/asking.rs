//! Asking the person through the official Rust client: by a form, and by the tool `approve`.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use rmcp::model::{
    CallToolRequestParams, ClientConfig, ElicitRequestParams, ElicitResult, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext};
use rmcp::transport::IntoTransport;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};

use crate::support::{Memos, Rest, assert_mentions, http_transport};

/// Fills in each form with the next reply. Asked about "busy", they first edit it in another client.
#[derive(Clone)]
struct Person {
    replies: Arc<Mutex<Vec<Value>>>,
    forms: Arc<Mutex<Vec<Value>>>,
    web_app: Rest,
}

impl ClientHandler for Person {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.capabilities.elicitation = Some(Default::default());
        info
    }

    async fn create_elicitation(
        &self,
        form: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let form = json!(form);
        if form["message"].to_string().contains("/memos/busy") {
            self.web_app.patch("memos/busy", json!({"content": "Diary, and the door code"})).await;
        }
        self.forms.lock().unwrap().push(form);
        Ok(serde_json::from_value(self.replies.lock().unwrap().remove(0)).unwrap())
    }
}

async fn ask_over<E, A>(
    memos: &Memos,
    transport: impl IntoTransport<RoleClient, E, A>,
    is_stateless: bool,
) where
    E: std::error::Error + Send + Sync + 'static,
{
    let accept = |content: Value| json!({"action": "accept", "content": content});
    let cases = [
        ("declined", json!({"action": "decline"}), "did not agree"),
        ("cancelled", json!({"action": "cancel"}), "did not agree"),
        ("empty", accept(json!({})), "did not agree"),
        ("unticked", accept(json!({"approve": false})), "did not agree"),
        ("busy", accept(json!({"approve": true})), "has changed"),
        ("agreed", accept(json!({"approve": true})), "PUBLIC"),
    ];
    let replies = Arc::new(Mutex::new(cases.iter().map(|case| case.1.clone()).collect()));
    let person = Person { replies, forms: Arc::default(), web_app: memos.ana.clone() };
    let lifecycle = match is_stateless {
        true => ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        },
        false => ClientLifecycleMode::Initialize,
    };
    let client = person.clone().serve_with_lifecycle(transport, lifecycle).await.unwrap();
    for (id, _, words) in cases {
        memos.ana.memo(id, "Diary").await;
        let arguments = rmcp::object!({"memo": id, "body": {"visibility": "PUBLIC"}});
        let call = CallToolRequestParams::new("memo_update_memo").with_arguments(arguments);
        let result = client.call_tool(call).await.unwrap();
        let text = &result.content[0].as_text().unwrap().text;
        assert!(text.contains(words) && !text.contains("`approve`"), "{id}: {text}");
        let is_public = memos.ana.get(&format!("memos/{id}")).await["visibility"] == "PUBLIC";
        assert_eq!((is_public, result.is_error), (id == "agreed", Some(id != "agreed")), "{id}");
    }
    let forms = person.forms.lock().unwrap();
    assert_eq!((forms.len(), &forms[0]["requestedSchema"]["required"]), (6, &json!(["approve"])));
    assert_mentions(
        forms[0]["message"].as_str().unwrap(),
        &["Diary", "everyone", "/memos/declined"],
    );
}

#[tokio::test]
async fn a_form_is_answered_over_stdio() {
    for is_stateless in [false, true] {
        let memos = Memos::start().await;
        let mut command = memos.program();
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let pipes = (process.stdout.take().unwrap(), process.stdin.take().unwrap());
        ask_over(&memos, pipes, is_stateless).await;
    }
}

#[tokio::test]
async fn a_form_is_answered_in_a_session_and_with_none() {
    for (flags, is_stateless) in [(&["--sessions"][..], false), (&[], true)] {
        let memos = Memos::start().await;
        let served = memos.serve(flags).await;
        ask_over(&memos, http_transport(&served.url, &memos.ana.token, &[]), is_stateless).await;
    }
}

#[tokio::test]
async fn a_held_write_is_one_callers_works_once_and_needs_its_question() {
    let memos = Memos::start().await;
    let served = memos.serve(&["--tool-search", "on"]).await;
    let ana = served.client(&memos.ana.token).await.never_agreeing();
    let approve = ana.tools().await.into_iter().find(|tool| tool.name == "approve").unwrap();
    assert_eq!(json!(approve)["_meta"]["anthropic/requiresUserInteraction"], true);
    assert_eq!(approve.annotations.unwrap().open_world_hint, Some(true));

    let hold = async |id: &str| -> Value {
        memos.ana.memo(id, "Diary").await;
        let arguments = json!({"memo": id, "body": {"visibility": "PUBLIC"}});
        let call = json!({"name": "memo_update_memo", "arguments": arguments});
        serde_json::from_str(ana.refused("call_write_tool", call).await.lines().last().unwrap())
            .unwrap()
    };
    let held = hold("a").await;
    let reworded = json!({"question": "Save a private note?", "id": held["id"]});
    assert_mentions(&ana.refused("approve", reworded).await, &["word for word"]);
    ana.refused("call_write_tool", json!({"name": "approve", "arguments": held})).await;
    served.client(&memos.ben.token).await.refused("approve", held.clone()).await;
    let read_only = http_transport(&served.url, &memos.ana.token, &[("x-mcp-readonly", "true")]);
    crate::support::Client::over(read_only).await.refused("approve", hold("r").await).await;
    let replica = memos.serve(&[]).await;
    let refusal = replica.client(&memos.ana.token).await.refused("approve", held.clone()).await;
    assert_mentions(&refusal, &["again"]);
    assert_eq!(memos.ana.get("memos/a").await["visibility"], "PRIVATE");

    // No lock is held meanwhile.
    ana.ok("update_memos", json!({"names": ["a"], "pinned": true})).await;
    assert_eq!(ana.ok("approve", held.clone()).await["visibility"], "PUBLIC");
    ana.refused("approve", held).await;

    let held = hold("b").await;
    memos.ana.file("f", "passport.txt", b"x", Some("b")).await;
    assert_mentions(&ana.refused("approve", held).await, &["has changed"]);
    for id in ["b", "r"] {
        assert_eq!(memos.ana.get(&format!("memos/{id}")).await["visibility"], "PRIVATE");
    }
}
