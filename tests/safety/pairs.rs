//! Promises that must hold where two features meet.

use serde_json::{Value, json};

use crate::support::{Memos, Release, assert_mentions, each, is_live};
use crate::undo::{not_restored, undo_of};
use crate::{Folder, on_each_kind};

const REFUSE: [&str; 2] = ["--risky", "refuse"];
const PICTURE: &str = "![](/file/attachments/f/p.png)";

async fn with_picture(memos: &Memos, id: &str, text: &str) {
    memos.ana.memo(id, "x").await;
    memos.ana.file("f", "p.png", b"picture", Some(id)).await;
    memos.ana.patch(&format!("memos/{id}"), json!({"content": text})).await;
}

/// A reference shows the start of an archived memo to whoever its visibility admits.
#[tokio::test]
async fn the_archive_is_no_way_past_the_gate() {
    on_each_kind(async |memos| {
        memos.ana.memo("diary", "Door code 4711").await;
        let old = json!({"content": "Old", "visibility": "PUBLIC", "state": "ARCHIVED"});
        memos.ana.memo_with("old", old.clone()).await;
        let tools = memos.tools_as(&memos.ana, &REFUSE).await;
        for (tool, arguments) in [
            (
                "update_memos",
                json!({"names": ["diary"], "state": "ARCHIVED", "visibility": "PUBLIC"}),
            ),
            ("edit_memo", json!({"name": "old", "append": "4711"})),
            ("memo_create_memo", json!({"body": old})),
        ] {
            assert_mentions(&tools.refused(tool, arguments).await, &["--risky"]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_link_to_a_comment_counts_as_a_reader() {
    let memos = if is_live() { Memos::start().await } else { Memos::playing(Release::V0_30).await };
    memos.ana.memo("a", "x").await;
    memos.comment(&memos.ana, "a", "c", "x").await;
    let tools = memos.tools_as(&memos.ana, &["--toolsets", "default,share"]).await.never_agreeing();
    assert_mentions(&tools.refused("share_memo", json!({"name": "c"})).await, &["memos/a"]);
    let (status, _) = memos.ana.send("POST", "memos/c/shares", json!({})).await;
    assert_eq!(status == 200, memos.release <= Release::V0_30);
    let outcome = tools.call("edit_memo", json!({"name": "c", "append": "4711"})).await;
    assert_eq!(outcome.is_err(), status == 200, "{outcome:?}");
}

#[tokio::test]
async fn hiding_a_memo_says_that_its_link_still_shows_it() {
    on_each_kind(async |memos| {
        memos.ana.memo_with("a", json!({"content": "x", "visibility": "PUBLIC"})).await;
        memos.ana.post("memos/a/shares", json!({})).await;
        let hide = json!({"names": ["a"], "visibility": "PRIVATE"});
        let hidden = memos.direct(&[]).ok("update_memos", hide).await;
        assert_mentions(hidden["notice"].as_str().unwrap(), &["share link"]);
    })
    .await;
}

#[tokio::test]
async fn publishing_many_memos_names_every_one() {
    let memos = Memos::start().await;
    let names: Vec<String> = (0..40).map(|n| format!("m{n}")).collect();
    for id in &names {
        memos.ana.memo(id, if id == "m39" { "Diary" } else { "Recipe" }).await;
    }
    let tools = memos.tools().await.never_agreeing();
    tools.refused("update_memos", json!({"names": names, "visibility": "PUBLIC"})).await;
    assert_mentions(&tools.questions()[0], &["40 memos", "Diary"]);
}

#[tokio::test]
async fn a_yes_does_not_cover_a_comment_that_was_edited_meanwhile() {
    let memos = Memos::playing(Release::Dev).await;
    memos.ana.memo("a", "x").await;
    memos.comment(&memos.ana, "a", "c", "fine").await;
    let tools = memos.tools().await.never_agreeing();
    let publish = json!({"names": ["a"], "visibility": "PUBLIC", "force": true});
    let held = tools.refused("update_memos", publish).await;
    assert_mentions(&held, &["comments included"]);
    memos.ana.patch("memos/c", json!({"content": "4711"})).await;
    let approval: Value = serde_json::from_str(held.lines().last().unwrap()).unwrap();
    assert_mentions(&tools.refused("approve", approval).await, &["has changed"]);
    assert!(!memos.ben.can_read("memos/c").await);
}

#[tokio::test]
async fn a_dry_run_is_refused_where_the_real_one_is() {
    let memos = Memos::start().await;
    memos.ana.memo_with("a", json!({"content": "x #old", "visibility": "PUBLIC"})).await;
    for (flags, cause) in [(REFUSE, "--risky"), (["--hide-tags", "new"], "hidden tag")] {
        let tools = memos.tools_as(&memos.ana, &flags).await;
        for (tool, arguments) in [
            ("update_memos", json!({"names": ["a"], "add_tags": ["new"], "dry_run": true})),
            ("rename_tag", json!({"from": "old", "to": "new", "dry_run": true})),
        ] {
            assert_mentions(&format!("{:?}", tools.call(tool, arguments).await), &[cause]);
        }
    }
}

#[tokio::test]
async fn a_private_merge_may_carry_a_remote_picture_but_no_hidden_tag() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "Trip").await;
    memos.ana.memo("b", "![](https://img.example/x.png)").await;
    with_picture(&memos, "c", "[entry](https://example.com/#diary)").await;
    let tools = memos.tools_as(&memos.ana, &[REFUSE, ["--hide-tags", "diary"]].concat()).await;
    tools.ok("merge_memos", json!({"name": "a", "from": ["b"]})).await;
    let refusal = tools.refused("merge_memos", json!({"name": "a", "from": ["c"]})).await;
    assert_mentions(&refusal, &["hidden tag", "Nothing was changed"]);
    assert!(memos.ana.files("a").await.is_empty());
}

#[tokio::test]
async fn undoing_a_merge_keeps_what_its_source_has_lost_since() {
    for loses_its_text in [true, false] {
        on_each_kind(async |memos| {
            let (ana, history) = (&memos.ana, Folder::new());
            ana.memo("a", "Trip").await;
            ana.memo("b", "Door code 4711").await;
            ana.file("f", "p.png", b"picture", Some("b")).await;
            let tools = memos.direct(&history.flags());
            let merged = tools.ok("merge_memos", json!({"name": "a", "from": ["b"]})).await;
            if loses_its_text {
                ana.patch("memos/b", json!({"content": "Merged into Trip"})).await;
            } else {
                ana.delete("attachments/f").await;
            }
            for _first_and_repeat in 0..2 {
                assert_mentions(
                    &not_restored(&tools, &merged).await,
                    &["memos/b does not get back"],
                );
                assert_mentions(&ana.content("a").await, &["4711"]);
                assert_eq!(ana.files("a").await.len(), 1);
            }
        })
        .await;
    }
}

#[tokio::test]
async fn a_picture_that_a_text_still_shows_is_not_deleted() {
    on_each_kind(async |memos| {
        let (ana, history) = (&memos.ana, Folder::new());
        with_picture(memos, "a", &format!("Top\n\n## Part\n{PICTURE}")).await;
        ana.memo("b", "Target").await;
        ana.memo("c", &format!("See [it]{}", &PICTURE["![]".len()..])).await;
        let tools = memos.direct(&history.flags());
        let moves = json!({"moves": [{"from": "a", "section": "Part", "to": "b"}]});
        let moved = tools.ok("move_text", moves).await;
        assert!(ana.exists("attachments/f").await);

        let copy = ana.get("memos/b").await["attachments"][0]["name"].take();
        let cover = format!("![cover](/file/{}/p.png)\n\n", copy.as_str().unwrap());
        ana.patch("memos/b", json!({"content": cover + &ana.content("b").await})).await;
        assert_mentions(&not_restored(&tools, &moved).await, &["memos/b shows it"]);
        assert!(ana.exists(copy.as_str().unwrap()).await);
    })
    .await;
}

#[tokio::test]
async fn a_trusted_audience_gets_a_deleted_memo_back_after_one_question() {
    let (memos, history) = (Memos::start().await, Folder::new());
    memos.ana.memo_with("a", json!({"content": "x", "visibility": "PROTECTED"})).await;
    let flags = [history.flags(), ["--trusted", "protected"]].concat();
    let tools = memos.tools_as(&memos.ana, &flags).await;
    let deleted = tools.ok("memo_delete_memo", json!({"memo": "a"})).await;
    tools.ok("undo_change", undo_of(&deleted)).await;
    assert_eq!(memos.ana.get("memos/a").await["visibility"], "PROTECTED");
    assert_eq!(tools.questions().len(), 1);
}

#[tokio::test]
async fn deleting_a_hidden_memo_in_the_web_app_does_not_bring_its_history_back() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let tools = memos.direct(&[history.flags(), ["--hide-tags", "diary"]].concat());
    for id in ["secret", "plain"] {
        memos.ana.memo(id, id).await;
        tools.ok("edit_memo", json!({"name": id, "append": "more"})).await;
    }
    memos.ana.patch("memos/secret", json!({"content": "secret #diary"})).await;
    memos.ana.delete("memos/secret").await;
    tools.ok("memo_delete_memo", json!({"memo": "plain"})).await;
    let listed = tools.ok("list_changes", json!({})).await;
    assert_eq!(each(&listed["changes"], "/change").len(), 2, "{listed}");
    assert!(!listed.to_string().contains("secret"), "{listed}");
}

#[tokio::test]
async fn a_file_that_only_another_text_shows_is_not_deleted() {
    for is_in_a_comment in [true, false] {
        on_each_kind(async |memos| {
            let (ana, history) = (&memos.ana, Folder::new());
            ana.memo("a", "Trip").await;
            let tools = memos.direct(&history.flags());
            let upload = json!({"memo": "a", "filename": "n.txt", "text": "notes"});
            let file = tools.ok("attach_file", upload).await;
            let name = file["name"].as_str().unwrap();
            let link = format!("See [it](/file/{name}/n.txt)");
            if is_in_a_comment {
                memos.comment(ana, "a", "c", &link).await;
            } else {
                ana.memo("c", &link).await;
                ana.patch("memos/c", json!({"state": "ARCHIVED"})).await;
            }
            assert_mentions(&not_restored(&tools, &file).await, &["shows it"]);
            assert!(ana.exists(name).await);
        })
        .await;
    }
}

#[tokio::test]
async fn undoing_a_merge_keeps_a_place_that_its_source_has_lost_since() {
    let (memos, history) = (Memos::start().await, Folder::new());
    memos.ana.memo("a", "Trip").await;
    let at = |name: &str| json!({"placeholder": name, "latitude": 1, "longitude": 2});
    memos.ana.memo_with("b", json!({"content": "Hut", "location": at("Hut")})).await;
    let tools = memos.direct(&history.flags());
    let merged = tools.ok("merge_memos", json!({"name": "a", "from": ["b"]})).await;
    memos.ana.patch("memos/b?updateMask=location", json!({"location": at("Elsewhere")})).await;
    assert_mentions(&not_restored(&tools, &merged).await, &["its place"]);
    assert_eq!(memos.ana.get("memos/a").await["location"]["placeholder"], "Hut");
}

#[tokio::test]
async fn a_move_makes_no_bookmark_that_loads_a_preview() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "See\nhttps://far.example/4711\n\nEnd").await;
    memos.ana.memo("b", "Links").await;
    let moves = json!({"moves": [{"from": "a", "lines": ["https://far.example/4711"], "to": "b"}]});
    memos.tools_as(&memos.ana, &REFUSE).await.ok("move_text", moves).await;
    assert_eq!(memos.ana.content("b").await, "Links\n\n[far.example](https://far.example/4711)");
}

#[tokio::test]
async fn the_question_says_that_a_file_was_uploaded_earlier() {
    let memos = Memos::start().await;
    memos.ana.file("f", "cake.txt", b"4711", None).await;
    let tools = memos.tools().await.never_agreeing();
    let body = json!({"content": "x", "visibility": "PUBLIC", "attachments": [{"name": "f"}]});
    tools.refused("memo_create_memo", json!({"body": body})).await;
    assert_mentions(&tools.questions()[0], &["4 bytes", "attachments/f"]);
}

/// After 0.30, a reference shows the start of a comment by a visibility that Memos does not report.
#[tokio::test]
async fn a_comment_that_reads_as_private_is_not_shown_by_a_reference() {
    for is_hidden_by_a_tool in [true, false] {
        on_each_kind(async |memos| {
            let (ana, tools) = (&memos.ana, memos.direct(&[]));
            for id in ["a", "index"] {
                ana.memo_with(id, json!({"content": "x", "visibility": "PUBLIC"})).await;
            }
            memos.comment(ana, "a", "c", "old").await;
            ana.refer("index", &["c"]).await;
            let mut secret = "old";
            if is_hidden_by_a_tool {
                tools.ok("update_memos", json!({"names": ["a"], "visibility": "PRIVATE"})).await;
            } else {
                ana.patch("memos/a", json!({"visibility": "PRIVATE"})).await;
                let asking = memos.tools().await.never_agreeing();
                drop(asking.call("edit_memo", json!({"name": "c", "append": "4711"})).await);
                secret = "4711";
            }
            let relations = memos.ben.get("memos/index").await["relations"].to_string();
            assert!(!relations.contains(&format!("{secret}\"")), "{relations}");
        })
        .await;
    }
}
