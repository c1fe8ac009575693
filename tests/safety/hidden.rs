//! With `--hide-tags`, such a memo does not exist for the model, and nothing that it does changes one.

use std::collections::BTreeSet;

use rmcp::model::{PaginatedRequestParams, ReadResourceRequestParams};
use serde_json::{Value, json};

use crate::every_call::{Things, calls, react, text_of};
use crate::support::{Client, Memos, Release, assert_mentions, each};
use crate::{Folder, on_each_kind};

const HIDE: [&str; 2] = ["--hide-tags", "#diary; Здоровье"];
/// In every text, tag, place and file name of what is hidden, and in its id.
const MARKER: &str = "zanzibar";
const MEMOS: [&str; 8] = ["diary", "comment", "reply", "old", "bens", "aside", "late", "gone"];
const FILES: [&str; 4] = ["diary", "reply", "aside", "late"];

fn id(of: &str) -> String {
    format!("{MARKER}-{of}")
}

fn hidden_names() -> Vec<String> {
    let memos = MEMOS.map(|it| format!("memos/{}", id(it)));
    memos.into_iter().chain(FILES.map(|it| format!("attachments/{}", id(it)))).collect()
}

/// The visible memos `plan` and `list`, and hidden things of every kind around them. Returns the
/// number of a reaction to the diary.
async fn notebook(memos: &Memos) -> i64 {
    let (ana, text) = (&memos.ana, |tags| format!("{MARKER} walrus\n\ntea\n\n#{MARKER} {tags}"));
    ana.memo("plan", "Plan\n\ntea\n\n#work").await;
    ana.memo("list", "List #work").await;
    ana.file("plan", "plan.txt", b"plan", Some("plan")).await;
    ana.file("loose", "loose.txt", b"loose", None).await;
    let place = json!({"placeholder": MARKER, "latitude": 1, "longitude": 1});
    ana.memo_with(&id("diary"), json!({"content": text("#Diary #work"), "location": place})).await;
    ana.memo_with(&id("old"), json!({"content": text("#diary/2020 #work"), "state": "ARCHIVED"}))
        .await;
    ana.memo(&id("late"), &text("#work")).await;
    ana.memo(&id("gone"), &text("#diary")).await;
    let shared = json!({"content": text("#зДОРОВЬЕ #work"), "visibility": "PUBLIC"});
    memos.ben.memo_with(&id("bens"), shared).await;
    memos.comment(ana, &id("diary"), &id("comment"), &text("")).await;
    memos.comment(ana, &id("comment"), &id("reply"), &text("")).await;
    memos.comment(ana, "plan", &id("aside"), &text("#diary")).await;
    for memo in FILES.map(id) {
        ana.file(&memo, &format!("{MARKER}.txt"), text("").as_bytes(), Some(&memo)).await;
    }
    ana.refer("plan", &["list", &id("diary"), &id("reply")]).await;
    ana.refer(&id("diary"), &["plan", "list"]).await;
    react(ana, &id("diary")).await
}

async fn hide_in_the_web_app(memos: &Memos, id: &str) {
    let content = format!("{} #diary", memos.ana.content(id).await);
    memos
        .ana
        .patch(&format!("memos/{id}?updateMask=content,update_time"), json!({"content": content}))
        .await;
}

/// Whether the answer has a marker, other than in a name that the call itself gave.
fn leaks(answer: &str, arguments: &Value) -> bool {
    let given = hidden_names().into_iter().filter(|name| arguments.to_string().contains(name));
    given.fold(answer.to_lowercase(), |rest, name| rest.replace(&name, "")).contains(MARKER)
}

/// Calls each tool of the server about each hidden thing and about its visible neighbours.
/// Returns the tools that showed a marker, each with what it said.
async fn sweep(
    tools: &Client,
    reaction: i64,
    changes: &[String],
    writes: bool,
) -> Vec<(String, String)> {
    let (hidden, mut leaked) = (hidden_names(), Vec::new());
    let (plan, list) = ("memos/plan".to_owned(), "memos/list".to_owned());
    let mut pairs = vec![(&plan, &list), (&list, &hidden[0]), (&plan, &hidden[0])];
    pairs.extend(hidden[..MEMOS.len()].iter().map(|memo| (memo, &plan)));
    let mut listed = tools.tools().await;
    let reads =
        |tool: &rmcp::model::Tool| tool.annotations.as_ref().unwrap().read_only_hint == Some(true);
    listed.retain(|tool| writes || reads(tool));
    listed.sort_by_key(|tool| !reads(tool));
    for tool in listed {
        let mut made = BTreeSet::new();
        for (number, (memo, other)) in pairs.iter().enumerate() {
            let things = Things {
                memo: (*memo).clone(),
                other: (*other).clone(),
                file: hidden[MEMOS.len() + number % FILES.len()].clone(),
                loose: "attachments/loose".to_owned(),
                reaction,
                change: changes[number % changes.len()].clone(),
                text: "new".to_owned(),
            };
            for arguments in calls(&tool.name, &things) {
                if made.insert(arguments.to_string()) {
                    let answer = text_of(&tools.raw(&tool.name, arguments.clone()).await.unwrap());
                    if leaks(&answer, &arguments) {
                        leaked.push((tool.name.to_string(), format!("{arguments}: {answer}")));
                    }
                }
            }
        }
    }
    leaked
}

#[tokio::test]
async fn no_tool_shows_or_changes_a_hidden_thing() {
    for profile in ["api", "notes"] {
        on_each_kind(async |memos| {
            let (reaction, history) = (notebook(memos).await, Folder::new());
            let flags = [&history.flags()[..], &["--profile", profile]].concat();
            let open = memos.tools_as(&memos.ana, &flags).await;
            let tools = memos
                .tools_as(
                    &memos.ana,
                    &[&flags[..], &HIDE, &["--edit-others", "--toolsets", "default,share"]]
                        .concat(),
                )
                .await;
            let delete = if profile == "api" { "memo_delete_memo" } else { "delete_memo" };
            let mut changes = Vec::new();
            for (client, tool, arguments) in [
                (&tools, "edit_memo", json!({"name": id("late"), "append": MARKER})),
                (&open, "edit_memo", json!({"name": id("reply"), "append": MARKER})),
                (&open, "update_memos", json!({"names": ["list", id("diary")], "pinned": true})),
                (&open, delete, json!({"name": id("gone")})),
            ] {
                changes
                    .push(client.ok(tool, arguments).await["change"].as_str().unwrap().to_owned());
            }
            assert_eq!(tools.ok("search_memos", json!({"query": "walrus"})).await["total"], 1);
            hide_in_the_web_app(memos, &id("late")).await;

            let unhidden = sweep(&open, reaction, &changes, false).await;
            let leaking: BTreeSet<_> = unhidden.iter().map(|(tool, _)| tool).collect();
            assert!(leaking.len() >= 10, "the markers are out of reach anyway: {leaking:?}");

            let before = memos.snapshot(&hidden_names()).await;
            assert_eq!(sweep(&tools, reaction, &changes, true).await, []);
            assert_eq!(memos.snapshot(&hidden_names()).await, before);
        })
        .await;
    }
}

#[tokio::test]
async fn counts_resources_and_completions_leave_them_out() {
    on_each_kind(async |memos| {
        notebook(memos).await;
        hide_in_the_web_app(memos, &id("late")).await;
        let tools =
            memos.tools_as(&memos.ana, &[&HIDE[..], &["--tool-search", "on"]].concat()).await;
        for creator in ["", "me"] {
            let tags = tools.ok("list_tags", json!({"creator": creator})).await;
            assert_eq!(tags["tags"], json!([{"tag": "work", "count": 2}]));
        }
        for (query, total) in [("walrus", 0), ("", 2)] {
            let count = json!({"query": query, "state": "ALL", "detail": "none"});
            assert_eq!(tools.ok("search_memos", count).await["total"], total);
        }
        let counted = json!({"name": "memo_list_memos", "all_pages": true, "count_by": "tags"});
        let counted = tools.ok("call_read_tool", counted).await;
        assert!(counted["matched"] == 2 && !leaks(&counted.to_string(), &json!({})), "{counted}");
        let plan = tools.ok("memo_get_memo", json!({"memo": "plan"})).await;
        assert_eq!(each(&plan["relations"], "/relatedMemo/name"), ["memos/list"]);

        let listed = tools.mcp.list_resources(None::<PaginatedRequestParams>).await.unwrap();
        let names: BTreeSet<_> = listed.resources.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["memos/list", "memos/plan"].into());
        for name in &hidden_names()[..MEMOS.len()] {
            let uri = ReadResourceRequestParams::new(format!("memo://{name}"));
            assert!(tools.mcp.read_resource(uri).await.is_err(), "{name}");
        }
        let ids =
            tools.mcp.complete_resource_simple("memo://memos/{uid}", "uid", "").await.unwrap();
        assert_eq!(BTreeSet::from_iter(ids), ["list", "plan"].map(str::to_owned).into());
        assert_eq!(
            tools.mcp.complete_prompt_simple("capture", "tags", "").await.unwrap(),
            ["work"]
        );
    })
    .await;
}

#[tokio::test]
async fn a_hidden_thing_is_answered_as_a_missing_one() {
    let memos = Memos::start().await;
    notebook(&memos).await;
    let tools = memos.direct(&HIDE);
    let about = |id: &str| Things {
        memo: format!("memos/{id}"),
        other: "memos/list".to_owned(),
        file: format!("attachments/{id}"),
        loose: "attachments/loose".to_owned(),
        ..Things::default()
    };
    let mut compared = 0;
    for tool in tools.tools.iter().map(|tool| tool.info().name) {
        let pairs = calls(tool, &about(&id("diary"))).into_iter().zip(calls(tool, &about("none")));
        for (hidden, missing) in pairs.filter(|(hidden, missing)| hidden != missing) {
            let answer = tools.call(tool, hidden).await;
            let (Err(hidden), Err(missing)) = (&answer, &tools.call(tool, missing).await) else {
                assert_eq!(tool, "update_memos", "{answer:?}");
                continue;
            };
            assert_eq!(&hidden.replace(&id("diary"), "none"), missing, "{tool}");
            compared += 1;
        }
    }
    assert!(compared >= 20, "{compared}");
}

#[tokio::test]
async fn a_filter_and_a_new_hidden_tag_are_refused() {
    let memos = Memos::start().await;
    let text = "`#diary` https://example.com/#diary #diaryland";
    memos.ana.memo("a", text).await;
    for (profile, tool) in [
        ("api", "memo_list_memos"),
        ("api", "attachment_list_attachments"),
        ("notes", "list_memos"),
    ] {
        let tools = memos.direct(&[&HIDE[..], &["--profile", profile]].concat());
        assert_mentions(&tools.refused(tool, json!({"filter": "pinned"})).await, &["search_memos"]);
        tools.ok(tool, json!({"filter": ""})).await;
    }
    let tools = memos.direct(&HIDE);
    for (tool, arguments) in [
        ("edit_memo", json!({"name": "a", "append": "#DIARY/x"})),
        ("edit_memo", json!({"name": "a", "append": "[#diary](/x)"})),
        ("edit_memo", json!({"name": "a", "edits": [{"old": "`#diary`", "new": "#diary"}]})),
        ("memo_update_memo", json!({"memo": "a", "body": {"content": "#здоровье"}})),
        ("update_memos", json!({"names": ["a"], "add_tags": ["diary"]})),
        ("rename_tag", json!({"from": "diaryland", "to": "diary"})),
    ] {
        assert_mentions(&format!("{:?}", tools.call(tool, arguments).await), &["hidden tag"]);
        assert_eq!(memos.ana.content("a").await, text);
    }
    tools.ok("edit_memo", json!({"name": "a", "append": "more"})).await;

    let entry = json!({"memoId": "new", "body": {"content": "Dictated #diary", "pinned": true}});
    assert_mentions(
        tools.ok("memo_create_memo", entry).await["notice"].as_str().unwrap(),
        &["hidden"],
    );
    assert_eq!(memos.ana.get("memos/new").await["pinned"], true);
    assert_mentions(&tools.refused("memo_get_memo", json!({"memo": "new"})).await, &["404"]);
}

#[tokio::test]
async fn what_is_linked_to_a_hidden_thing_can_be_changed_and_not_deleted() {
    on_each_kind(async |memos| {
        let (ana, tools) = (&memos.ana, memos.direct(&HIDE));
        for id in ["from", "to", "over", "free"] {
            ana.memo(id, "x").await;
        }
        ana.memo("secret", "#diary").await;
        ana.refer("from", &["secret"]).await;
        ana.refer("secret", &["to"]).await;
        memos.comment(ana, "over", "aside", "#diary").await;
        tools.ok("create_memo_relation", json!({"name": "from", "related_memo": "free"})).await;
        assert_eq!(ana.references("from").await, ["free", "secret"]);
        tools
            .ok("memo_set_memo_relations", json!({"memo": "from", "body": {"relations": []}}))
            .await;
        assert_eq!(ana.references("from").await, ["secret"]);
        for memo in ["from", "to", "over"] {
            let refusal =
                tools.refused("memo_delete_memo", json!({"memo": memo, "force": true})).await;
            assert_mentions(&refusal, &["hidden", "archived"]);
        }
        tools.ok("memo_delete_memo", json!({"memo": "free"})).await;

        let share = json!({"memo": "over", "force": true, "body": {"visibility": "PUBLIC"}});
        let outcome = tools.call("memo_update_memo", share).await;
        assert_mentions(&format!("{outcome:?}"), &["hidden"]);
        assert!(!memos.ben.can_read("memos/aside").await, "{outcome:?}");
    })
    .await;
}

/// Search lists a small notebook anew for each call, and asks a larger one only what has changed.
#[tokio::test]
async fn a_tag_from_the_web_app_takes_a_memo_out_of_the_counts_of_a_large_notebook() {
    let (memos, history) = (Memos::start().await, Folder::new());
    for number in 0..520 {
        let content = if number < 3 { "walrus" } else { "x" };
        let old = json!({"content": content, "updateTime": "2020-01-01T00:00:00Z"});
        memos.ana.memo_with(&format!("m{number}"), old).await;
    }
    let total = async |tools: &Client| {
        tools.ok("search_memos", json!({"query": "walrus", "page_size": 1, "sort": "newest"})).await
            ["total"]
            .take()
    };
    let open = memos.stdio(&history.flags()).await;
    let tools = memos.stdio(&[history.flags(), HIDE].concat()).await;
    assert_eq!(total(&tools).await, 3);
    hide_in_the_web_app(&memos, "m0").await;
    assert_eq!(total(&tools).await, 2);
    // The copy that another process keeps in the same folder is its own.
    assert_eq!(total(&open).await, 3);
    assert_eq!(total(&memos.stdio(&[history.flags(), HIDE].concat()).await).await, 2);
}

#[tokio::test]
async fn no_space_is_deleted() {
    let memos = Memos::playing(Release::V0_31).await;
    memos.ana.post("spaces?spaceId=team", json!({"title": "Team"})).await;
    memos.ana.memo_with("a", json!({"content": "#diary", "space": "spaces/team"})).await;
    let tools = memos.tools_as(&memos.ana, &[&HIDE[..], &["--toolsets", "all"]].concat()).await;
    let refusal =
        tools.refused("space_delete_space", json!({"space": "team", "force": true})).await;
    assert_mentions(&refusal, &["--hide-tags"]);
    assert!(memos.ana.exists("memos/a").await);
}

#[tokio::test]
async fn a_notebook_that_is_mostly_hidden_is_listed_whole_in_few_requests() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let flags = [&history.flags()[..], &HIDE].concat();
    let (ana, open, tools) = (&memos.ana, memos.direct(&history.flags()), memos.direct(&flags));
    for number in 0..240 {
        let (is_visible, text) = (number % 120 < 15, format!("{MARKER} #Diary"));
        let memo = if is_visible { format!("v{number}") } else { id(&number.to_string()) };
        ana.memo(&memo, if is_visible { "x #work" } else { &text }).await;
        if number % 4 == 0 {
            ana.file(&memo, "f.txt", b"x", Some(&memo)).await;
            open.ok("edit_memo", json!({"name": memo, "append": "more"})).await;
        }
    }
    for number in 0..15 {
        ana.refer(&format!("v{}", 120 + number), &[&id(&(20 + number).to_string())]).await;
    }
    tools.ok("auth_get_current_user", json!({})).await;
    for (tool, list, count, most) in [
        ("memo_list_memos", "memos", 30, 8),
        ("attachment_list_attachments", "attachments", 8, 6),
        ("list_changes", "changes", 8, 12),
        ("list_tags", "tags", 1, 4),
    ] {
        tools.tap.take();
        let result = tools.ok(tool, json!({})).await;
        let sent = tools.tap.take().len();
        println!("{tool} sent {sent}");
        assert!(!result.to_string().contains(MARKER), "{result}");
        assert_eq!(result[list].as_array().unwrap().len(), count, "{tool}");
        assert!(sent <= most, "{tool} sent {sent}");
    }
    let (mut arguments, mut listed) = (json!({"pageSize": 7}), Vec::new());
    while listed.is_empty() || !arguments["pageToken"].is_null() {
        let page = tools.ok("memo_list_memos", arguments.clone()).await;
        listed.extend(each(&page["memos"], "/name").into_iter().map(str::to_owned));
        arguments["pageToken"] = page["nextPageToken"].clone();
    }
    assert_eq!((listed.len(), BTreeSet::from_iter(&listed).len()), (30, 30));
    let doctor = memos.run(&["doctor", HIDE[0], HIDE[1]]).await;
    assert_mentions(&doctor.stdout, &["210 memos"]);
}
