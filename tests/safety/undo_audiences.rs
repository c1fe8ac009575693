//! An undo shows nobody what they could not read before, and names what a delete took for good.

use serde_json::{Value, json};

use crate::history_file::on_disk;
use crate::support::{Fate, Memos, Release, assert_mentions, reply};
use crate::undo::{not_restored, undo_of};
use crate::{Folder, on_each_kind};

async fn share(memos: &Memos, id: &str) -> String {
    let link = memos.ana.post(&format!("memos/{id}/shares"), json!({})).await;
    link["name"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_memo_that_has_gained_anything_stays_hidden() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        for (field, hidden) in [("visibility", "PRIVATE"), ("state", "ARCHIVED")] {
            for gain in ["text", "file", "comment", "place", "nothing"] {
                // After 0.30 an archived memo takes no comment.
                if (field, gain) == ("state", "comment") && memos.release >= Release::Dev {
                    continue;
                }
                let id = format!("{field}-{gain}");
                let (name, part) = (format!("memos/{id}"), format!("{id}-new"));
                ana.memo_with(&id, json!({"content": "Flat\nold", "visibility": "PUBLIC"})).await;
                ana.file(&id, "old.txt", b"x", Some(&id)).await;
                memos.comment(ana, &id, &format!("{id}-old"), "x").await;
                crate::let_comments_age().await;
                let hiding = tools.ok("update_memos", json!({"names": [id], field: hidden})).await;
                match gain {
                    "text" => ana.patch(&name, json!({"content": "Flat 4711\nold"})).await,
                    "file" => ana.file(&part, "key.txt", b"4711", Some(&id)).await,
                    "comment" => memos.comment(ana, &id, &part, "4711").await,
                    "place" => {
                        ana.patch(
                            &format!("{name}?updateMask=location"),
                            json!({"location": {"placeholder": "Home"}}),
                        )
                        .await
                    }
                    _ => ana.patch(&name, json!({"content": "Flat", "pinned": true})).await,
                };
                let left = not_restored(&tools, &hiding).await;
                if gain == "nothing" {
                    assert_eq!(left, "null");
                    assert!(memos.ben.can_read(&name).await, "{id}");
                } else {
                    assert_mentions(&left, &[&name, "stays hidden"]);
                    assert_eq!(ana.get(&name).await[field], hidden, "{id}");
                    assert!(!memos.ben.can_read(&name).await, "{id}");
                }
            }
        }
    })
    .await;
}

#[tokio::test]
async fn a_memo_whose_thread_has_changed_stays_hidden() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo_with("a", json!({"content": "x", "visibility": "PUBLIC"})).await;
        memos.comment(ana, "a", "c", "x").await;
        let hide = json!({"names": ["a"], "visibility": "PRIVATE"});
        let hiding = tools.ok("update_memos", hide).await;
        let later = (jiff::Timestamp::now() + jiff::SignedDuration::from_secs(5)).to_string();
        ana.patch("memos/c", json!({"content": "x 4711", "updateTime": later})).await;
        assert_mentions(&not_restored(&tools, &hiding).await, &["memos/a", "stays hidden"]);
        assert_eq!(memos.public(&["memos/a".into(), "memos/c".into()]).await, [].into());
    })
    .await;
}

#[tokio::test]
async fn nothing_comes_back_through_a_share_link() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo("a", "Plan\nsecret").await;
        ana.file("f", "secret.txt", b"x", Some("a")).await;
        let edit = json!({"name": "a", "edits": [{"old": "\nsecret", "new": ""}]});
        let changes = [
            tools.ok("edit_memo", edit).await,
            tools.ok("attachment_delete_attachment", json!({"attachment": "f"})).await,
        ];
        let link = share(memos, "a").await;
        for change in &changes {
            assert_mentions(&not_restored(&tools, change).await, &["withheld", "share link"]);
        }
        assert!(!memos.through_link(&link).await.unwrap().to_string().contains("secret"));

        let archived = tools.ok("update_memos", json!({"names": ["a"], "state": "ARCHIVED"})).await;
        ana.patch("memos/a", json!({"content": "Plan 4711"})).await;
        assert_mentions(&not_restored(&tools, &archived).await, &["stays hidden"]);
        assert_eq!(memos.through_link(&link).await, None);

        ana.delete(&link).await;
        for change in changes.iter().chain([&archived]) {
            assert_eq!(not_restored(&tools, change).await, "null");
        }
        assert_eq!(ana.content("a").await, "Plan 4711\nsecret");
    })
    .await;
}

#[tokio::test]
async fn a_private_comment_on_a_shared_memo_comes_back_private_or_not_at_all() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo("a", "x").await;
        memos.comment(ana, "a", "c", "aside").await;
        let deleted = tools.ok("memo_delete_memo", json!({"memo": "c"})).await;
        ana.patch("memos/a", json!({"visibility": "PUBLIC"})).await;
        let left = not_restored(&tools, &deleted).await;
        if (Release::V0_29..Release::V0_31).contains(&memos.release) {
            assert_mentions(&left, &["memos/c", "withheld"]);
            assert!(!ana.exists("memos/c").await);
        } else {
            assert_eq!([left, ana.content("c").await], ["null", "aside"]);
            assert!(!memos.ben.can_read("memos/c").await);
        }
    })
    .await;
}

#[tokio::test]
async fn a_photos_metadata_comes_back_and_a_lost_link_is_named() {
    on_each_kind(async |memos| {
        let history = Folder::new();
        let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
        ana.memo("a", "x").await;
        let photo = json!({"cameraMake": "Acme", "location": {"latitude": 0, "longitude": 10.5}});
        let upload = json!({
            "filename": "f.png", "type": "image/png", "content": "eA==", "memo": "memos/a",
            "mediaMetadata": {"width": 4, "height": 3, "photo": photo},
        });
        ana.post("attachments?attachmentId=f", upload).await;
        let metadata = async || ana.get("attachments/f").await["mediaMetadata"].take();
        let had = metadata().await;
        assert_eq!(had != Value::Null, memos.release >= Release::Dev);
        let link = share(memos, "a").await;

        let deleted = tools.ok("memo_delete_memo", json!({"memo": "a", "force": true})).await;
        assert_mentions(deleted["notice"].as_str().unwrap(), &["keeps a copy", "--erase"]);
        let undone = tools.ok("undo_change", undo_of(&deleted)).await;
        assert_eq!(undone["not_restored"].as_array().unwrap().len(), 1);
        assert_mentions(&undone["not_restored"].to_string(), &["memos/a", "share links"]);
        assert_eq!(metadata().await, had);
        assert_eq!(memos.through_link(&link).await, None);

        let all = format!("{deleted} {undone} {}", on_disk(history.0.path()));
        assert!(all.contains("Acme") == (had != Value::Null));
        assert!(!all.contains(link.rsplit('/').next().unwrap()));
    })
    .await;
}

#[tokio::test]
async fn a_memo_that_was_added_to_while_half_restored_stays_private() {
    let (memos, history) = (Memos::start().await, Folder::new());
    let (ana, tools) = (&memos.ana, memos.direct(&history.flags()));
    ana.memo_with("a", json!({"content": "Flat", "visibility": "PUBLIC"})).await;
    let deleted = tools.ok("memo_delete_memo", json!({"memo": "a"})).await;
    tools.tap.once("PATCH", Fate::Answer(reply(500, "{}")));
    assert_mentions(&tools.refused("undo_change", undo_of(&deleted)).await, &["not finished"]);
    ana.patch("memos/a", json!({"content": "Flat 4711"})).await;
    assert_mentions(&not_restored(&tools, &deleted).await, &["memos/a", "stays hidden"]);
    assert!(ana.content("a").await == "Flat 4711" && !memos.ben.can_read("memos/a").await);
}
