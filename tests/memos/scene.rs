//! What the scenarios share: how they run, a memo with something to lose, and ways to look.

use serde_json::{Value, json};

use crate::support::{Client, Memos, Release, Rest, each, on_each_memos};
use crate::wire;

/// Runs on every release, with the tools as ana.
pub async fn scenario(steps: impl AsyncFn(&Memos, &Client)) {
    scenario_with(&[], steps).await;
}

pub async fn scenario_with(flags: &[&str], steps: impl AsyncFn(&Memos, &Client)) {
    on_each_memos(async |memos| {
        steps(memos, &memos.tools_as(&memos.ana, flags).await).await;
        check_wire(memos);
    })
    .await;
}

/// Holds what the tools sent to the newest release against its published API.
pub fn check_wire(memos: &Memos) {
    if memos.release == Release::V26_11_2 {
        memos.take_requests().iter().for_each(wire::check);
    }
}

pub const TEXT: &str = "Keep this text";
pub const OLD: &str = "2020-02-02T02:02:02Z";

/// Makes `memos/{id}` with text, the file `{id}-file` and a reference to `{id}-target`.
pub async fn full_memo(owner: &Rest, id: &str) {
    let target = format!("{id}-target");
    owner.memo_with(&target, json!({"content": "target", "visibility": "PUBLIC"})).await;
    owner
        .memo_with(
            id,
            json!({"content": TEXT, "visibility": "PUBLIC", "location": {"placeholder": "Oslo"}}),
        )
        .await;
    owner.file(&format!("{id}-file"), "keep.txt", b"keep", Some(id)).await;
    owner.refer(id, &[&target]).await;
}

/// Asserts that a [`full_memo`] has lost nothing.
pub async fn assert_intact(owner: &Rest, id: &str) {
    let memo = owner.get(&format!("memos/{id}")).await;
    assert_eq!(memo["content"], TEXT);
    assert_eq!(memo["visibility"], "PUBLIC");
    assert_eq!(memo["state"], "NORMAL");
    assert_eq!(memo["location"]["placeholder"], "Oslo");
    assert_eq!(owner.files(id).await, [format!("{id}-file")]);
    assert_eq!(owner.references(id).await, [format!("{id}-target")]);
}

/// The body of a Set call for these attachment ids.
pub fn files_body(ids: &[impl AsRef<str>]) -> Value {
    json!({"attachments": ids.iter().map(|id| json!({"name": format!("attachments/{}", id.as_ref())})).collect::<Value>()})
}

/// The body of a Set call for references to these memo ids.
pub fn references_body(ids: &[&str]) -> Value {
    json!({"relations": ids.iter().map(|id| json!({"relatedMemo": {"name": format!("memos/{id}")}})).collect::<Value>()})
}

pub fn names(list: &Value) -> Vec<&str> {
    each(list, "/name")
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Every page of a listing.
pub async fn pages(tools: &Client, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = tools.ok(tool, arguments.clone()).await;
        arguments["pageToken"] = page["nextPageToken"].clone();
        pages.push(page);
        if arguments["pageToken"].is_null() {
            return pages;
        }
        assert!(pages.len() < 500, "{tool} never ends");
    }
}

/// The items under `key` on every page of a listing.
pub async fn all(tools: &Client, tool: &str, arguments: Value, key: &str) -> Value {
    pages(tools, tool, arguments)
        .await
        .iter()
        .flat_map(|page| page[key].as_array().expect("a listing keeps its key").clone())
        .collect()
}

/// Asserts that the tools have sent nothing but reads since the requests were last taken.
pub fn assert_no_write(memos: &Memos) {
    let requests = memos.take_requests();
    assert!(requests.iter().all(|request| request.method == "GET"), "{requests:#?}");
}
