//! Random sequences of all the writing tools, undone in reverse by a new process.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Memos, is_live};
use crate::{Folder, on_each_kind};

type Snapshot = BTreeMap<String, Value>;

/// A call on what now exists. `new` is an id that nothing has had.
///
/// Some names are random, so things are picked by their order in `names`, which the seed decides.
fn random_call(
    rng: &mut Rng,
    names: &[String],
    now: &Snapshot,
    new: &str,
) -> (&'static str, Value) {
    let existing = || names.iter().filter(|name| now.contains_key(*name));
    let mut pick = |kind: &str| {
        let names: Vec<&String> = existing().filter(|name| name.starts_with(kind)).collect();
        rng.choice(names).cloned().unwrap_or(format!("{kind}none"))
    };
    let (memo, other, file) = (pick("memos/"), pick("memos/"), pick("attachments/"));
    let mut files: Vec<Value> = existing()
        .filter(|name| now[*name][0] == memo.as_str())
        .map(|name| json!({"name": name}))
        .collect();
    rng.shuffle(&mut files);
    let bytes =
        BASE64_STANDARD.encode((0..rng.usize(1..3000)).map(|_| rng.u8(..)).collect::<Vec<_>>());
    let (tag, other_tag) = (format!("t{}", rng.u8(..3)), format!("t{}", rng.u8(..3)));
    let place = json!({"placeholder": new, "latitude": rng.u8(..3), "longitude": 0});
    let state = rng.choice(["NORMAL", "NORMAL", "ARCHIVED"]);
    // A comment that is less public than its memo is withheld, by design.
    let has_comments = now.values().any(|it| it["parent"] == memo.as_str());
    let visibility = rng.choice(if has_comments {
        &["PRIVATE"][..]
    } else {
        &["PRIVATE", "PROTECTED", "PUBLIC"]
    });
    let text = format!("{new} word #{tag}\n- [ ] task");
    let is_comment =
        now.get(&memo).is_some_and(|it| it["parent"].as_str().is_some_and(|it| !it.is_empty()));
    let visibility =
        if is_comment { now[&memo]["visibility"].as_str() } else { visibility.copied() };
    let pairs = existing().flat_map(|from| existing().map(move |to| (from, to)));
    let links = pairs.filter(|(from, to)| {
        let links = now[*from]["references"].as_array();
        links.is_some_and(|links| links.contains(&json!(format!("{from:?} {to:?}"))))
    });
    let (from, to) = rng.choice(links.collect::<Vec<_>>()).unwrap_or((&memo, &other));
    let link = json!({"name": from, "related_memo": to});
    // Most merges are refused, except those of whole memos into a private one.
    let is_whole = |it: &Value| it.is_object() && it["parent"].as_str().is_none_or(str::is_empty);
    let mut whole = existing().filter(|name| is_whole(&now[*name]));
    let target = whole
        .clone()
        .find(|it| now[*it]["visibility"] == "PRIVATE" && now[*it]["state"] == "NORMAL");
    let source = whole.rfind(|it| Some(*it) != target);
    let merge = json!({"name": target, "from": [source]});
    let line = source.and_then(|it| now[it]["content"].as_str()?.lines().next());
    let moves = json!({"moves": [{"from": source, "lines": [line], "to": target}]});
    let calls = [
        (
            "memo_create_memo",
            json!({"memoId": new, "body": {"content": text, "visibility": "PUBLIC", "state": state, "location": place}}),
        ),
        (
            "memo_create_memo",
            json!({"memoId": new, "body": {"content": text, "attachments": [{"name": file}], "relations": [{"relatedMemo": {"name": other}}]}}),
        ),
        ("create_memo", json!({"content": text, "visibility": "PROTECTED"})),
        (
            "memo_update_memo",
            json!({"memo": memo, "body": {"content": text, "location": place, "createTime": "2019-01-01T00:00:00Z"}}),
        ),
        ("memo_update_memo", json!({"memo": memo, "body": {"location": null}})),
        ("update_memo", json!({"name": memo, "visibility": visibility, "pinned": rng.bool()})),
        (
            "update_memos",
            json!({"names": [memo, other], "state": state, "add_tags": [tag], "replace": {"old": "word", "new": new}}),
        ),
        ("update_memos", json!({"names": [memo, other], "remove_tags": [tag], "pinned": true})),
        ("edit_memo", json!({"name": memo, "append": new})),
        ("rename_tag", json!({"from": tag, "to": other_tag})),
        ("merge_memos", merge),
        ("move_text", moves),
        ("memo_delete_memo", json!({"memo": memo, "force": true})),
        ("delete_memo", json!({"name": other, "force": true})),
        (
            "memo_create_memo_comment",
            json!({"memo": memo, "commentId": new, "body": {"content": text}}),
        ),
        ("create_memo_comment", json!({"name": memo, "content": text})),
        ("attach_file", json!({"memo": memo, "filename": "a.bin", "base64": bytes})),
        ("attachment_create_attachment", json!({"body": {"filename": "b.bin", "content": bytes}})),
        ("memo_set_memo_attachments", json!({"memo": memo, "body": {"attachments": files}})),
        ("link_attachment_to_memo", json!({"name": file, "memo": memo})),
        ("attachment_delete_attachment", json!({"attachment": file})),
        ("delete_attachment", json!({"name": file})),
        ("create_memo_relation", json!({"name": memo, "related_memo": other})),
        ("delete_memo_relation", link),
        (
            "memo_set_memo_relations",
            json!({"memo": memo, "body": {"relations": [{"relatedMemo": {"name": other}}]}}),
        ),
        (
            "memo_upsert_memo_reaction",
            json!({"memo": memo, "body": {"reaction": {"reactionType": "🎉"}}}),
        ),
        ("upsert_reaction", json!({"name": memo, "reaction_type": "👍"})),
        ("memo_delete_memo_reaction", json!({"memo": memo})),
        ("delete_reaction", json!({"memo": memo})),
    ];
    rng.choice(calls).unwrap()
}

/// Memos chooses a reaction's id, so a call that deletes one has to look it up.
async fn name_a_reaction(memos: &Memos, tool: &str, arguments: &mut Value) {
    if !["memo_delete_memo_reaction", "delete_reaction"].contains(&tool) {
        return;
    }
    let (_, memo) = memos.ana.send("GET", arguments["memo"].as_str().unwrap(), Value::Null).await;
    let name = memo["reactions"][0]["name"].as_str().unwrap_or("0");
    let id: u64 = name.rsplit('/').next().unwrap().parse().unwrap();
    if tool == "delete_reaction" {
        *arguments = json!({"id": id});
    } else {
        arguments["reaction"] = id.to_string().into();
    }
}

async fn first_notes(memos: &Memos, mark: &str) -> Vec<String> {
    let (ana, id) = (&memos.ana, |name: &str| format!("{mark}{name}"));
    for (name, visibility) in [("a", "PUBLIC"), ("b", "PRIVATE"), ("c", "PRIVATE")] {
        let old = "2020-02-02T02:02:02Z";
        ana.memo_with(&id(name), json!({"content": "word #t0", "visibility": visibility, "createTime": old, "updateTime": old})).await;
        let reaction = json!({"contentId": format!("memos/{}", id(name)), "reactionType": "😄"});
        ana.post(&format!("memos/{}/reactions", id(name)), json!({"reaction": reaction})).await;
    }
    memos.comment(ana, &id("a"), &id("d"), "comment").await;
    memos.comment(ana, &id("d"), &id("e"), "reply").await;
    for (file, memo) in
        [("f", Some("a")), ("g", Some("a")), ("h", Some("e")), ("i", None), ("j", None)]
    {
        ana.file(
            &id(file),
            &format!("{file}.bin"),
            &[0, 255, 13, 10, file.as_bytes()[0]],
            memo.map(id).as_deref(),
        )
        .await;
    }
    ana.refer(&id("b"), &[&id("a"), &id("c")]).await;
    let memos = ["a", "b", "c", "d", "e"].map(|name| format!("memos/{}", id(name)));
    memos
        .into_iter()
        .chain(["f", "g", "h", "i", "j"].map(|name| format!("attachments/{}", id(name))))
        .collect()
}

#[tokio::test]
async fn any_sequence_of_writes_is_undone_whole() {
    let used = std::sync::Mutex::new(BTreeSet::new());
    on_each_kind(async |memos| {
        for round in 0..if is_live() { 10 } else { 2 } {
            let seed = memos.release as u64 * 100 + round;
            let (history, mut rng) = (Folder::new(), Rng::with_seed(seed));
            let mut names = first_notes(memos, &format!("r{round}")).await;
            let profiles = ["api", "notes"]
                .map(|name| memos.direct(&[&history.flags()[..], &["--profile", name]].concat()));
            let mut done = Vec::new();
            for step in 0..40 {
                crate::let_comments_age().await;
                let before = memos.snapshot(&names).await;
                let (tool, mut arguments) =
                    random_call(&mut rng, &names, &before, &format!("r{round}s{step}"));
                name_a_reaction(memos, tool, &mut arguments).await;
                let tools = profiles.iter().find(|it| it.tools.get(tool).is_some()).unwrap();
                match tools.call(tool, arguments.clone()).await {
                    Ok(result) if result["change"].is_string() => {
                        names.extend(
                            result["name"]
                                .as_str()
                                .filter(|it| {
                                    !it.contains("/reactions/")
                                        && !names.iter().any(|name| name == it)
                                })
                                .map(str::to_owned),
                        );
                        used.lock().unwrap().insert(tool);
                        done.push((
                            result["change"].clone(),
                            before,
                            format!("seed {seed}: {tool} {arguments}"),
                        ));
                    }
                    // A call that did only a part of its work names the change.
                    Err(error) if error.contains(" is the change ") => {
                        let change = error.rsplit(' ').next().unwrap().trim_end_matches('.');
                        done.push((json!(change), before, format!("seed {seed}: {error}")));
                    }
                    outcome => assert_eq!(
                        memos.snapshot(&names).await,
                        before,
                        "seed {seed}: {tool} {arguments}: {outcome:?}"
                    ),
                }
            }
            let process = memos.stdio(&history.flags()).await;
            for (change, before, call) in done.into_iter().rev() {
                let undo = || process.call("undo_change", json!({"change": change}));
                let mut undone = undo().await;
                // After 0.30 an archived memo takes no comment. Do as the result then advises.
                if format!("{undone:?}").contains("cannot comment on an archived memo") {
                    let now = memos.snapshot(&names).await;
                    let archived = || now.iter().filter(|(_, it)| it["state"] == "ARCHIVED");
                    let set = async |state: &str| {
                        for (name, memo) in archived() {
                            let body = json!({"state": state, "updateTime": memo["updateTime"]});
                            memos.ana.patch(name, body).await;
                        }
                    };
                    set("NORMAL").await;
                    undone = undo().await;
                    set("ARCHIVED").await;
                }
                assert!(
                    undone.as_ref().is_ok_and(|it| it.get("not_restored").is_none()),
                    "{call}: {undone:?}"
                );
                assert_eq!(memos.snapshot(&names).await, before, "{call}");
            }
        }
    })
    .await;
    let mut writers = BTreeSet::new();
    for profile in ["api", "notes"] {
        let tools = Memos::playing(crate::support::Release::V0_30)
            .await
            .direct(&["--profile", profile])
            .tools;
        writers.extend(
            tools.iter().map(|tool| tool.info()).filter(|it| !it.hints.read_only).map(|it| it.name),
        );
    }
    assert_eq!(used.into_inner().unwrap(), writers);
}
