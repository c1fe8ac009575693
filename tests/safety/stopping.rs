//! Every write of several steps, stopped after each of its requests, then repeated or undone.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Memos, each};
use crate::{Folder, let_comments_age, on_each_kind};

const OLD: &str = "2020-02-02T02:02:02Z";
const MEMOS: [&str; 8] = ["post", "comment", "reply", "deep", "other", "fan", "new", "side"];
const FILES: [&str; 4] = ["on-post", "on-comment", "loose", "on-other"];

/// One copy of the notebook. Its ids start with `mark`, which `@` stands for in a call.
struct Copy<'a> {
    memos: &'a Memos,
    mark: String,
}

impl<'a> Copy<'a> {
    /// A public post with a thread whose depth the seed picks, and a second post with a fan.
    async fn new(memos: &'a Memos, seed: u64) -> Self {
        let mark = format!("n{}x", Rng::new().u32(..));
        let (ana, id, mut rng) =
            (&memos.ana, |name: &str| format!("{mark}{name}"), Rng::with_seed(seed));
        for name in ["post", "other", "fan"] {
            let body = json!({"content": format!("{name} #old"), "visibility": "PUBLIC", "createTime": OLD});
            ana.memo_with(&id(name), body).await;
        }
        let thread =
            [("post", "comment"), ("comment", "reply"), ("post", "side"), ("reply", "deep")];
        for (parent, name) in &thread[..rng.usize(2..=4)] {
            memos.comment(ana, &id(parent), &id(name), name).await;
        }
        for file in FILES {
            ana.file(
                &id(file),
                "f.txt",
                file.as_bytes(),
                file.strip_prefix("on-").map(id).as_deref(),
            )
            .await;
        }
        ana.refer(&id("fan"), &[&id("other"), &id("post")]).await;
        for name in ["post", "other", "fan"] {
            ana.patch(&format!("memos/{}", id(name)), json!({"updateTime": OLD})).await;
        }
        Self { memos, mark }
    }

    fn names(&self) -> Vec<String> {
        let memos = MEMOS.iter().map(|name| format!("memos/{}{name}", self.mark));
        memos.chain(FILES.iter().map(|name| format!("attachments/{}{name}", self.mark))).collect()
    }

    fn own(&self, arguments: &Value) -> Value {
        serde_json::from_str(&arguments.to_string().replace('@', &self.mark)).unwrap()
    }

    async fn snapshot(&self) -> BTreeMap<String, Value> {
        self.memos.snapshot(&self.names()).await
    }

    /// The state without what differs from one copy to the next.
    async fn shape(&self, tool: &str) -> String {
        let mut snapshot = self.snapshot().await;
        for state in snapshot.values_mut().filter_map(Value::as_object_mut) {
            state.retain(|key, time| !key.ends_with("Time") || time == OLD);
            // Memos places a file that is added by the second in which it arrives.
            if tool == "merge_memos" {
                state["files"].as_array_mut().unwrap().sort_by_key(Value::to_string);
            }
        }
        format!("{snapshot:#?}").replace(&self.mark, "@")
    }
}

fn writes() -> Vec<(&'static str, Value)> {
    let links = json!({"attachments": [{"name": "@loose"}], "relations": [{"relatedMemo": {"name": "@other"}}]});
    let mut archived =
        json!({"content": "new", "visibility": "PUBLIC", "state": "ARCHIVED", "pinned": true});
    archived["relations"] = links["relations"].clone();
    vec![
        ("memo_update_memo", json!({"memo": "@post", "body": {"visibility": "PRIVATE"}})),
        (
            "update_memos",
            json!({"names": ["@post", "@other"], "visibility": "PROTECTED", "add_tags": ["new"]}),
        ),
        ("memo_create_memo", json!({"memoId": "@new", "body": archived})),
        (
            "memo_create_memo",
            json!({"memoId": "@new", "body": {"content": "new", "pinned": true, "attachments": links["attachments"]}}),
        ),
        (
            "memo_create_memo_comment",
            json!({"memo": "@reply", "commentId": "@new", "body": {"content": "new"}}),
        ),
        (
            "memo_set_memo_attachments",
            json!({"memo": "@other", "body": {"attachments": [{"name": "@loose"}, {"name": "@on-other"}]}}),
        ),
        ("merge_memos", json!({"name": "@post", "from": ["@other"]})),
        ("memo_delete_memo", json!({"memo": "@post", "force": true})),
    ]
}

#[tokio::test]
async fn a_stopped_write_exposes_and_loses_nothing_and_a_repeat_finishes_it() {
    on_each_kind(async |memos| {
        for (seed, (tool, arguments)) in (0..).zip(writes()) {
            let whole = Copy::new(memos, seed).await;
            let (first, mut allowed) = (whole.snapshot().await, memos.public(&whole.names()).await);
            memos.direct(&[]).ok(tool, whole.own(&arguments)).await;
            let (expected, last) = (whole.shape(tool).await, whole.snapshot().await);
            allowed.extend(memos.public(&whole.names()).await);

            for requests in 1.. {
                let copy = Copy::new(memos, seed).await;
                let ended =
                    memos.direct(&[]).kill_after(requests, tool, copy.own(&arguments)).await;
                let place = format!("{tool} {arguments}, after {requests} requests");
                for name in memos.public(&copy.names()).await {
                    assert!(
                        allowed.contains(&name.replace(&copy.mark, &whole.mark)),
                        "{place}: {name} is public"
                    );
                }
                let now = copy.snapshot().await;
                for (name, state) in first.iter().filter(|(name, _)| last.contains_key(*name)) {
                    let now = &now[&name.replace(&whole.mark, &copy.mark)];
                    let text =
                        |state: &Value| state["content"].as_str().unwrap_or_default().to_owned();
                    assert!(text(now).contains(&text(state)), "{place}: {name} is {now}");
                }
                if let Some(outcome) = ended {
                    assert!(outcome.is_ok() && requests > 1, "{place}: {outcome:?}");
                    break;
                }
                let repeat = memos.direct(&[]).call(tool, copy.own(&arguments)).await;
                assert!(
                    repeat
                        .as_ref()
                        .err()
                        .is_none_or(|error| tool == "memo_delete_memo" && error.starts_with("404")),
                    "{place}: {repeat:?}"
                );
                assert_eq!(copy.shape(tool).await, expected, "{place}");
            }
        }
    })
    .await;
}

async fn newest_change(memos: &Memos, history: &Folder) -> Option<Value> {
    let listed = memos.direct(&history.flags()).ok("list_changes", json!({})).await;
    each(&listed["changes"], "/change").first().map(|id| json!({"change": id}))
}

#[tokio::test]
async fn a_stopped_write_can_be_undone() {
    on_each_kind(async |memos| {
        for (seed, (tool, arguments)) in (10..).zip(writes()) {
            let (copy, history) = (Copy::new(memos, seed).await, Folder::new());
            let_comments_age().await;
            let before = copy.snapshot().await;
            for requests in 1.. {
                let earlier = newest_change(memos, &history).await;
                let ended = memos
                    .direct(&history.flags())
                    .kill_after(requests, tool, copy.own(&arguments))
                    .await;
                let place = format!("{tool} {arguments}, after {requests} requests");
                if let Some(change) =
                    newest_change(memos, &history).await.filter(|it| Some(it) != earlier.as_ref())
                {
                    let undone = memos.direct(&history.flags()).ok("undo_change", change).await;
                    assert_eq!(undone.get("not_restored"), None, "{place}");
                }
                assert_eq!(copy.snapshot().await, before, "{place}");
                if ended.is_some() {
                    break;
                }
            }
        }
    })
    .await;
}

#[tokio::test]
async fn a_stopped_undo_exposes_nothing_and_can_be_repeated() {
    on_each_kind(async |memos| {
        for (seed, (tool, arguments)) in (20..).zip(writes()) {
            let (copy, history) = (Copy::new(memos, seed).await, Folder::new());
            let_comments_age().await;
            let (before, mut allowed) = (copy.snapshot().await, memos.public(&copy.names()).await);
            let mut requests = 0;
            loop {
                let change =
                    memos.direct(&history.flags()).ok(tool, copy.own(&arguments)).await["change"]
                        .take();
                allowed.extend(memos.public(&copy.names()).await);
                let (undo, tools) = (json!({"change": change}), memos.direct(&history.flags()));
                let tap = tools.tap.clone();
                let ended = tools.kill_after(requests, "undo_change", undo.clone()).await;
                let place = format!("undoing {tool} {arguments}, after {requests} requests");
                assert!(memos.public(&copy.names()).await.is_subset(&allowed), "{place}");

                let tools = memos.direct(&history.flags());
                let undone = tools.ok("undo_change", undo).await;
                assert_eq!(undone.get("not_restored"), None, "{place}");
                assert_eq!(copy.snapshot().await, before, "{place}");
                if ended.is_some() {
                    break;
                }
                // Stopping at a read leaves what stopping after the write before it does.
                let has_hung_on_a_write =
                    tap.take().last().is_some_and(|last| last.method != "GET");
                requests += if has_hung_on_a_write { 1 } else { 2 };
            }
        }
    })
    .await;
}
