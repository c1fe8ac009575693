//! Every generated tool, through the built program, with the same result keys on every release.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::catalogue::{is_generated, tools_of};
use crate::scene::{check_wire, files_body, names, references_body};
use crate::support::{Client, Memos, Release, each, on_each_memos};

/// The paths of the keys in each tool's results.
type Keys = BTreeMap<String, BTreeSet<String>>;

struct Tour<'a> {
    memos: &'a Memos,
    tools: Client,
    keys: Keys,
}

impl Tour<'_> {
    async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.tools.ok(tool, arguments).await;
        collect_keys(&result, "", self.keys.entry(tool.into()).or_default());
        result
    }

    async fn memos(&mut self) {
        let (ana, url) = (&self.memos.ana, &self.memos.url);
        assert_eq!(
            self.call("auth_get_current_user", json!({})).await["user"]["name"],
            "users/ana"
        );
        let views = if self.memos.release >= Release::Dev { "views" } else { "shortcuts" };
        ana.post(&format!("users/ana/{views}"), json!({"title": "Pinned", "filter": "pinned"}))
            .await;
        for arguments in [json!({}), json!({"user": "ana"}), json!({"user": "users/ana"})] {
            assert_eq!(
                each(&self.call("user_list_memo_views", arguments).await["memoViews"], "/filter"),
                ["pinned"]
            );
        }

        assert_eq!(self.call("memo_list_memos", json!({})).await, json!({"memos": []}));
        let made = self
            .call(
                "memo_create_memo",
                json!({"memoId": "abc", "body": {"content": "# Plan\n#work\n- [ ] start"}}),
            )
            .await;
        assert_eq!(made["url"], format!("{url}/memos/abc"));
        assert_eq!(ana.get("memos/abc").await["tags"], json!(["work"]));
        self.call(
            "memo_update_memo",
            json!({"memo": "abc", "body": {"content": "Done #work", "pinned": true}}),
        )
        .await;
        assert_eq!(ana.content("abc").await, "Done #work");

        ana.memo("thread", "x").await;
        let comment = self
            .call("memo_create_memo_comment", json!({"memo": "thread", "body": {"content": "Hm"}}))
            .await;
        assert_eq!(ana.get(comment["name"].as_str().unwrap()).await["parent"], "memos/thread");
        assert_eq!(
            self.call("memo_list_memo_comments", json!({"memo": "memos/thread"})).await["memos"][0]
                ["name"],
            comment["name"]
        );
    }

    async fn attachments(&mut self) {
        let ana = &self.memos.ana;
        let upload = json!({"attachmentId": "one", "body": {"filename": "one.txt", "content": "aGk=", "memo": "memos/abc"}});
        assert_eq!(self.call("attachment_create_attachment", upload).await["memo"], "memos/abc");
        assert_eq!(
            ana.raw("GET", "/file/attachments/one/one.txt", &Value::Null).await.body(),
            "hi"
        );
        ana.file("two", "two.txt", b"two", None).await;
        let set = self
            .call(
                "memo_set_memo_attachments",
                json!({"memo": "abc", "body": files_body(&["one", "two"])}),
            )
            .await;
        assert_eq!(
            (set, ana.files("abc").await),
            (json!({"ok": true}), vec!["one".into(), "two".into()])
        );
        assert_eq!(
            names(
                &self.call("memo_list_memo_attachments", json!({"memo": "abc"})).await["attachments"]
            ),
            ["attachments/one", "attachments/two"]
        );
        assert_eq!(
            self.call("attachment_get_attachment", json!({"attachment": "attachments/two"})).await
                ["size"],
            "3"
        );
        self.call("attachment_delete_attachment", json!({"attachment": "two"})).await;
        assert!(!ana.exists("attachments/two").await);
        assert_eq!(
            names(&self.call("attachment_list_attachments", json!({})).await["attachments"]),
            ["attachments/one"]
        );
    }

    async fn links(&mut self) {
        let ana = &self.memos.ana;
        self.call(
            "memo_set_memo_relations",
            json!({"memo": "abc", "body": references_body(&["thread"])}),
        )
        .await;
        assert_eq!(ana.references("abc").await, ["thread"]);
        assert_eq!(
            each(
                &self.call("memo_list_memo_relations", json!({"memo": "abc"})).await["relations"],
                "/relatedMemo/name"
            ),
            ["memos/thread"]
        );

        let react = |emoji| json!({"memo": "abc", "body": {"reaction": {"reactionType": emoji}}});
        let first = self.call("memo_upsert_memo_reaction", react("👍")).await;
        self.call("memo_upsert_memo_reaction", react("🎉")).await;
        assert_eq!(
            each(
                &self.call("memo_list_memo_reactions", json!({"memo": "abc"})).await["reactions"],
                "/reactionType"
            ),
            ["👍", "🎉"]
        );
        self.call("memo_delete_memo_reaction", json!({"memo": "abc", "reaction": first["name"]}))
            .await;
        assert_eq!(each(&ana.get("memos/abc").await["reactions"], "/reactionType"), ["🎉"]);
    }

    async fn the_end(&mut self) {
        let whole = self.call("memo_get_memo", json!({"memo": "abc"})).await;
        assert_eq!(whole["attachments"][0]["filename"], "one.txt");
        let listed =
            self.call("memo_list_memos", json!({"pageSize": 1, "orderBy": "pinned"})).await;
        assert_eq!(
            (listed["memos"][0].get("url"), &listed["memos"][0]["content"]),
            (None, &whole["content"])
        );
        self.call("memo_delete_memo", json!({"memo": "abc", "force": true})).await;
        assert!(!self.memos.ana.exists("memos/abc").await);
    }
}

fn collect_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    let is_default = [json!(null), json!(""), json!(false), json!(0)].contains(value);
    assert!(!is_default && !path.ends_with(".snippet"), "{path} is {value}");
    keys.insert(path.into());
    value.as_array().into_iter().flatten().for_each(|item| collect_keys(item, path, keys));
    value
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, field)| collect_keys(field, &format!("{path}.{key}"), keys));
}

async fn tour(memos: &Memos, tools: Client) -> Keys {
    let mut tour = Tour { memos, tools, keys: Keys::new() };
    tour.memos().await;
    tour.attachments().await;
    tour.links().await;
    tour.the_end().await;
    check_wire(memos);
    let mut expected = tools_of(|toolset| !toolset.starts_with("space") && toolset != "share");
    expected.retain(|tool| is_generated(tool));
    assert_eq!(tour.keys.keys().collect::<Vec<_>>(), expected);
    tour.keys
}

/// In a live run this also holds the notes server to what a real Memos answers.
async fn tour_each_memos(connect: impl AsyncFn(&Memos) -> Keys) {
    let reference = Memos::playing(Release::V0_30).await;
    let expected = tour(&reference, reference.tools().await).await;
    on_each_memos(async |memos| {
        for (tool, keys) in connect(memos).await {
            let different: Vec<_> = keys.symmetric_difference(&expected[&tool]).collect();
            assert!(different.is_empty(), "{tool}: only one side has {different:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn over_stdio() {
    tour_each_memos(async |memos| tour(memos, memos.stdio(&[]).await).await).await;
}

#[tokio::test]
async fn over_http() {
    tour_each_memos(async |memos| {
        let served = memos.serve(&[]).await;
        tour(memos, served.client(&memos.ana.token).await).await
    })
    .await;
}

#[tokio::test]
async fn from_the_shell() {
    let memos = Memos::start().await;
    let made = memos
        .run(&["call", "memo_create_memo", r#"{"memoId":"abc","body":{"content":"x"}}"#])
        .await;
    assert_eq!(
        (made.code, serde_json::from_str::<Value>(&made.stdout).unwrap()["name"].as_str()),
        (Some(0), Some("memos/abc"))
    );
    assert!(memos.ana.exists("memos/abc").await);

    let failed = memos.run(&["call", "memo_get_memo", r#"{"memo":"typo"}"#]).await;
    assert_eq!((failed.code, failed.stdout.as_str()), (Some(1), ""));
    assert!(failed.stderr.contains("404 Not Found: memo not found"), "{failed:?}");
}
