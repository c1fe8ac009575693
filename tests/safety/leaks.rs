//! What is private stays private, and a result says what is still public.

use serde_json::json;

use crate::on_each_kind;
use crate::support::{Fate, Memos, Release, assert_mentions, reply};

async fn thread(memos: &Memos, visibility: &str) -> Vec<String> {
    memos.ana.memo_with("post", json!({"content": "x", "visibility": visibility})).await;
    memos.comment(&memos.ana, "post", "comment", "x").await;
    memos.comment(&memos.ana, "comment", "reply", "x").await;
    memos.ana.file("file", "f.txt", b"secret", Some("comment")).await;
    ["memos/post", "memos/comment", "memos/reply", "attachments/file"].map(str::to_owned).into()
}

#[tokio::test]
async fn hiding_goes_on_after_a_lost_reply() {
    on_each_kind(async |memos| {
        let (names, tools) = (thread(memos, "PUBLIC").await, memos.direct(&[]));
        tools.tap.once("PATCH", Fate::AnswerAfter(reply(504, "")));
        tools
            .ok("memo_update_memo", json!({"memo": "post", "body": {"visibility": "PRIVATE"}}))
            .await;
        assert_eq!(memos.public(&names).await, [].into());
    })
    .await;
}

#[tokio::test]
async fn hiding_finishes_what_the_web_app_began_or_is_an_error() {
    on_each_kind(async |memos| {
        let (names, tools) = (thread(memos, "PUBLIC").await, memos.direct(&[]));
        memos.ana.patch("memos/post", json!({"visibility": "PRIVATE"})).await;
        assert_ne!(memos.public(&names).await, [].into());

        let hide = json!({"names": ["post"], "visibility": "PRIVATE"});
        tools.tap.decide(|request| {
            match request.method == "PATCH" && request.uri.path().ends_with("/comment") {
                true => Fate::Answer(reply(500, "{}")),
                false => Fate::Pass,
            }
        });
        let failed = tools.refused("update_memos", hide.clone()).await;
        assert_mentions(&failed, &["comments", "repeat"]);
        memos.direct(&[]).ok("update_memos", hide).await;
        assert_eq!(memos.public(&names).await, [].into());
    })
    .await;
}

#[tokio::test]
async fn publishing_a_memo_publishes_no_comment_unless_forced() {
    on_each_kind(async |memos| {
        let names = thread(memos, "PRIVATE").await;
        let (api, notes) = (memos.direct(&[]), memos.direct(&["--profile", "notes"]));
        let mut publish = json!({"memo": "post", "body": {"visibility": "PUBLIC"}});
        if memos.release != Release::Dev {
            api.ok("memo_update_memo", publish).await;
            return assert_eq!(memos.public(&names).await, ["memos/post".to_owned()].into());
        }
        let bulk =
            api.refused("update_memos", json!({"names": ["post"], "visibility": "PUBLIC"})).await;
        for refusal in [
            api.refused("memo_update_memo", publish.clone()).await,
            notes.refused("update_memo", json!({"name": "post", "visibility": "PROTECTED"})).await,
            bulk,
        ] {
            assert_mentions(&refusal, &["memos/comment", "force"]);
        }
        assert_eq!(memos.public(&names).await, [].into());
        publish["force"] = true.into();
        api.ok("memo_update_memo", publish).await;
        assert!(memos.public(&names).await.contains("memos/comment"));
    })
    .await;
}

#[tokio::test]
async fn a_reply_under_a_memo_that_was_hidden_elsewhere_is_never_public() {
    on_each_kind(async |memos| {
        for requests in 1.. {
            let [post, comment, late] =
                ["post", "comment", "late"].map(|id| format!("{id}{requests}"));
            memos.ana.memo_with(&post, json!({"content": "x", "visibility": "PUBLIC"})).await;
            memos.comment(&memos.ana, &post, &comment, "x").await;
            memos.ana.patch(&format!("memos/{post}"), json!({"visibility": "PRIVATE"})).await;
            let answer = json!({"memo": comment, "commentId": late, "body": {"content": "secret"}});
            let ended = memos
                .direct(&[])
                .kill_after(requests, "memo_create_memo_comment", answer.clone())
                .await;
            let (_, seen) =
                memos.ana.with_token("").send("GET", &format!("memos/{late}"), json!(null)).await;
            assert_ne!(seen["content"], "secret", "after {requests} requests");

            memos.direct(&[]).ok("memo_create_memo_comment", answer).await;
            assert_eq!(memos.ana.content(&late).await, "secret");
            assert_eq!(memos.public(&[format!("memos/{late}")]).await, [].into());
            if ended.is_some() {
                break;
            }
        }
    })
    .await;
}

#[tokio::test]
async fn archiving_says_how_to_hide_the_files() {
    let memos = Memos::start().await;
    for id in ["a", "b"] {
        memos.ana.memo_with(id, json!({"content": "x", "visibility": "PUBLIC"})).await;
        memos.ana.file(id, "f.txt", b"x", Some(id)).await;
    }
    let tools = memos.direct(&[]);
    for result in [
        tools.ok("memo_update_memo", json!({"memo": "a", "body": {"state": "ARCHIVED"}})).await,
        tools.ok("update_memos", json!({"names": ["b"], "state": "ARCHIVED"})).await,
    ] {
        assert_mentions(result["notice"].as_str().unwrap(), &["files", "PRIVATE"]);
    }
    let hidden =
        tools.ok("update_memos", json!({"names": ["a", "b"], "visibility": "PRIVATE"})).await;
    assert_eq!(hidden.get("notice"), None);
    assert_eq!(memos.public(&["attachments/a".into(), "attachments/b".into()]).await, [].into());
}

#[tokio::test]
async fn no_text_is_merged_or_moved_into_a_private_memo_that_has_a_link() {
    on_each_kind(async |memos| {
        memos.ana.memo("linked", "For a friend").await;
        memos.ana.memo("diary", "Door code\n\n4711").await;
        memos.ana.post("memos/linked/shares", json!({})).await;
        let tools = memos.direct(&["--risky", "allow"]);
        for (tool, arguments) in [
            ("merge_memos", json!({"name": "linked", "from": ["diary"]})),
            ("move_text", json!({"moves": [{"from": "diary", "lines": ["4711"], "to": "linked"}]})),
        ] {
            assert_mentions(&tools.refused(tool, arguments).await, &["share link"]);
            assert_eq!(memos.ana.content("linked").await, "For a friend");
        }
        tools.ok("merge_memos", json!({"name": "diary", "from": ["linked"]})).await;
    })
    .await;
}
