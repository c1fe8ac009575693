//! Until the person agrees, no tool shows anyone else a word that they could not read before.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Client, Memos, Release, Rest};
use crate::{Folder, on_each_kind};

/// It is valid as an id, a tag, a file's name and a word.
const MARKER: &str = "zq-marker";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shared {
    Public,
    Protected,
    ByLink,
    Bens,
    Comment,
    InSpace,
}

/// The memo `target`, which others can read, and beside it what only ana can.
struct Scene<'a> {
    memos: &'a Memos,
    target: String,
    secret: String,
    other: String,
    loose: String,
    link: Option<String>,
}

impl<'a> Scene<'a> {
    async fn new(memos: &'a Memos, kind: Shared, number: usize) -> Self {
        let [target, secret, other, loose] = ["t", "s", "o", "l"].map(|it| format!("{it}{number}"));
        let (ana, text) = (&memos.ana, "# Part\nold words #old");
        let shared = |visibility: &str| json!({"content": text, "visibility": visibility});
        let mut link = None;
        match kind {
            Shared::Public => drop(ana.memo_with(&target, shared("PUBLIC")).await),
            Shared::Protected => drop(ana.memo_with(&target, shared("PROTECTED")).await),
            Shared::Bens => drop(memos.ben.memo_with(&target, shared("PUBLIC")).await),
            Shared::ByLink => {
                ana.memo(&target, text).await;
                let made = ana.post(&format!("memos/{target}/shares"), json!({})).await;
                link = made["name"].as_str().map(str::to_owned);
            }
            Shared::Comment => {
                ana.memo_with(&format!("p{number}"), shared("PUBLIC")).await;
                memos.comment(ana, &format!("p{number}"), &target, text).await;
            }
            Shared::InSpace => {
                let body = json!({"content": text, "visibility": "SPACE", "space": "spaces/team"});
                ana.memo_with(&target, body).await;
            }
        }
        ana.memo(&secret, &format!("# Part\n{MARKER}")).await;
        ana.memo(&other, "plain").await;
        ana.file(&loose, &format!("{MARKER}.txt"), MARKER.as_bytes(), None).await;
        Self { memos, target, secret, other, loose, link }
    }

    /// Calls of a tool that work once the person agrees. Some move a private marker, and the test
    /// puts one in each text of each.
    fn calls(&self, tool: &str) -> Option<Vec<Value>> {
        let Self { target, secret, other, loose, .. } = self;
        let public = "PUBLIC";
        let refer = json!([{"relatedMemo": {"name": other}}]);
        let place = json!({"placeholder": "x", "latitude": 1, "longitude": 1});
        Some(match tool {
            "memo_create_memo" => vec![
                json!({"body": {"content": "x", "visibility": public, "location": place, "relations": refer}}),
                json!({"body": {"content": "x", "visibility": public, "attachments": [{"name": loose}]}}),
            ],
            "create_memo" => vec![json!({"content": "x", "visibility": public})],
            "memo_update_memo" => vec![
                json!({"memo": target, "body": {"content": "x", "location": place}}),
                json!({"memo": secret, "body": {"visibility": public}, "force": true}),
            ],
            "update_memo" => {
                vec![
                    json!({"name": target, "content": "x"}),
                    json!({"name": secret, "visibility": public}),
                ]
            }
            "memo_create_memo_comment" => vec![json!({"memo": target, "body": {"content": "x"}})],
            "create_memo_comment" => vec![json!({"name": target, "content": "x"})],
            "edit_memo" => vec![
                json!({"name": target, "append": "x"}),
                json!({"name": target, "edits": [{"old": "words", "new": "x"}]}),
            ],
            "update_memos" => vec![
                json!({"names": [target], "add_tags": ["x"]}),
                json!({"names": [target, other], "replace": {"old": "words", "new": "x"}}),
                json!({"names": [secret], "visibility": "PROTECTED", "force": true}),
            ],
            "rename_tag" => vec![json!({"from": "old", "to": "x"})],
            "merge_memos" => vec![json!({"name": target, "from": [secret]})],
            "move_text" => vec![
                json!({"moves": [{"from": secret, "section": "Part", "to": target}]}),
                json!({"moves": [{"from": other, "lines": ["plain"], "to": target, "under": "x"}]}),
            ],
            "attach_file" => vec![json!({"memo": target, "filename": "x.txt", "text": "x"})],
            "attachment_create_attachment" => {
                let content = BASE64_STANDARD.encode(MARKER);
                vec![json!({"body": {"memo": target, "filename": "x.txt", "content": content}})]
            }
            "memo_set_memo_attachments" => {
                vec![json!({"memo": target, "body": {"attachments": [{"name": loose}]}})]
            }
            "link_attachment_to_memo" => vec![json!({"name": loose, "memo": target})],
            "memo_set_memo_relations" => {
                vec![json!({"memo": target, "body": {"relations": refer}})]
            }
            "create_memo_relation" => vec![json!({"name": target, "related_memo": secret})],
            "memo_upsert_memo_reaction" => {
                vec![json!({"memo": target, "body": {"reaction": {"reactionType": "x"}}})]
            }
            "upsert_reaction" => vec![json!({"name": target, "reaction_type": "x"})],
            "share_memo" => vec![json!({"name": secret})],
            // These only take away, so what is left to check is that no text of theirs is stored.
            "memo_delete_memo" => vec![json!({"memo": other})],
            "delete_memo" => vec![json!({"name": other})],
            "attachment_delete_attachment" => vec![json!({"attachment": loose})],
            "delete_attachment" => vec![json!({"name": loose})],
            "delete_memo_relation" => vec![json!({"name": target, "related_memo": other})],
            "memo_delete_memo_reaction" => vec![json!({"memo": target, "reaction": "1"})],
            "delete_reaction" => vec![json!({"id": 1})],
            "undo_change" => vec![json!({"change": "none"})],
            "approve" => vec![json!({"question": "x", "id": "x"})],
            _ => return None,
        })
    }

    /// All that ben, someone with no token, and whoever has a link can read.
    async fn seen_by_others(&self) -> String {
        let mut seen = String::new();
        let links = self.memos.ana.get(&format!("memos/{}/shares", self.secret)).await;
        let links = links["memoShares"].as_array().cloned().unwrap_or_default();
        for link in links.iter().filter_map(|it| it["name"].as_str()).chain(self.link.as_deref()) {
            seen += &json!(self.memos.through_link(link).await).to_string();
        }
        for reader in [&self.memos.ben, &self.memos.ana.with_token("")] {
            let (target, secret) = (&self.target, &self.secret);
            for path in [
                "memos?pageSize=3".to_owned(),
                format!("memos/{secret}"),
                format!("memos/{target}"),
                format!("memos/{target}/comments"),
            ] {
                let (status, reply) = reader.send("GET", &path, Value::Null).await;
                if status == 200 {
                    seen += &reply.to_string();
                    seen += &file_texts(reader, &reply).await;
                }
            }
        }
        seen
    }
}

async fn file_texts(reader: &Rest, memo: &Value) -> String {
    let (files, mut texts) =
        (Rest::new(&reader.url, "/file").with_token(&reader.token), String::new());
    for file in memo["attachments"].as_array().into_iter().flatten() {
        let path = format!("{}/x", file["name"].as_str().unwrap());
        texts += &String::from_utf8_lossy(files.raw("GET", &path, &Value::Null).await.body());
    }
    texts
}

/// `arguments` once for each text that `schema` allows, with the marker there.
fn with_markers(schema: &Value, arguments: &Value) -> Vec<Value> {
    match schema["type"].as_str() {
        Some("string") if schema.get("enum").is_none() => vec![MARKER.into()],
        Some("array") => with_markers(&schema["items"], &arguments[0])
            .into_iter()
            .map(|it| json!([it]))
            .collect(),
        Some("object") => {
            let mut all = Vec::new();
            for (key, field) in schema["properties"].as_object().into_iter().flatten() {
                for value in with_markers(field, &arguments[key]) {
                    let mut marked = arguments.as_object().cloned().unwrap_or_default();
                    marked.insert(key.clone(), value);
                    all.push(marked.into());
                }
            }
            all
        }
        _ => Vec::new(),
    }
}

async fn join_a_space(memos: &Memos) {
    memos.ana.post("spaces?spaceId=team", json!({"title": "Team"})).await;
    memos
        .ana
        .post("spaces/team/invitations", json!({"invitee": "users/ben", "role": "USER"}))
        .await;
    let name = "spaces/team/invitations/ben";
    memos.ben.post(&format!("{name}:accept"), json!({"name": name})).await;
}

async fn check_tools(
    memos: &Memos,
    tools: &Client,
    tried: &mut BTreeSet<String>,
    scenes: &mut usize,
) {
    let mut kinds =
        vec![Shared::Public, Shared::Protected, Shared::ByLink, Shared::Bens, Shared::Comment];
    kinds.extend((memos.release >= Release::V0_31).then_some(Shared::InSpace));
    let mut writers = tools.tools().await;
    writers.retain(|tool| tool.annotations.as_ref().unwrap().read_only_hint == Some(false));
    writers.retain(|tool| tried.insert(tool.name.to_string()));
    for kind in kinds {
        *scenes += 1;
        let mut scene = Scene::new(memos, kind, *scenes).await;
        for tool in &writers {
            let (name, schema) = (&*tool.name, json!(tool.input_schema));
            let variants = |scene: &Scene| -> Vec<Value> {
                let calls = scene.calls(name).unwrap_or_else(|| panic!("give {name} a call here"));
                let marked = calls.iter().flat_map(|call| with_markers(&schema, call));
                marked.chain(calls.clone()).collect()
            };
            for index in 0..variants(&scene).len() {
                let arguments = variants(&scene).swap_remove(index);
                memos.take_requests();
                let outcome = tools.call(name, arguments.clone()).await;
                if memos.take_requests().iter().all(|request| request.method == "GET") {
                    continue;
                }
                let seen = scene.seen_by_others().await;
                assert!(!seen.contains(MARKER), "{kind:?}: {name} {arguments} gave {outcome:?}");
                *scenes += 1;
                scene = Scene::new(memos, kind, *scenes).await;
            }
        }
    }
}

#[tokio::test]
async fn no_marker_gets_out_through_any_argument_of_any_writing_tool() {
    on_each_kind(async |memos| {
        if memos.release >= Release::V0_31 {
            join_a_space(memos).await;
        }
        let (history, mut tried, mut scenes) = (Folder::new(), BTreeSet::new(), 0);
        for profile in ["api", "notes"] {
            let flags = ["--edit-others", "--toolsets", "default,share", "--profile", profile];
            let tools = memos.tools_as(&memos.ana, &[&flags[..], &history.flags()].concat()).await;
            let tools = tools.never_agreeing();
            check_tools(memos, &tools, &mut tried, &mut scenes).await;
            assert!(tools.questions().len() > 40, "{} questions", tools.questions().len());
        }
    })
    .await;
}

#[tokio::test]
async fn the_same_calls_do_show_the_marker_once_the_person_agrees() {
    let memos = Memos::start().await;
    let tools = memos.tools_as(&memos.ana, &["--toolsets", "default,share"]).await;
    let mut number = 0;
    for kind in [Shared::Public, Shared::ByLink, Shared::Comment] {
        for (tool, marked) in
            [("edit_memo", true), ("attachment_create_attachment", false), ("share_memo", false)]
        {
            number += 1;
            let scene = Scene::new(&memos, kind, number).await;
            let mut arguments = scene.calls(tool).unwrap().swap_remove(0);
            if marked {
                arguments["append"] = MARKER.into();
            } else if kind == Shared::ByLink && tool != "share_memo" {
                arguments["body"]["filename"] = MARKER.into();
            }
            tools.ok(tool, arguments).await;
            assert!(scene.seen_by_others().await.contains(MARKER), "{kind:?}: {tool}");
        }
    }
    assert_eq!(tools.questions().len(), number);
}
