//! Comments, files, places and links.

use serde_json::{Value, json};

use super::{found, ids};
use crate::support::{Client, Memos, each, on_each_memos};

#[tokio::test]
async fn a_match_in_any_part_is_a_hit_on_its_memo() {
    on_each_memos(async |memos| {
        let place = json!({"placeholder": "Kreuzberg, Berlin", "latitude": 52.5, "longitude": 13.4});
        memos.ana.memo_with("flat", json!({"content": "Flat viewing", "location": place})).await;
        memos.comment(&memos.ana, "flat", "ask", "Notes\nAsk about parking").await;
        memos.comment(&memos.ana, "ask", "reply", "The garage is extra").await;
        memos.ana.file("terms", "Mietvertrag.txt", b"Seite 1\nDie K\xfcndigung ist f\xfcr M\xe4rz", Some("flat")).await;
        memos.ana.file("plan", "plan.txt", b"balcony", Some("reply")).await;
        let tools = memos.tools().await;
        let terms = |line| json!({"name": "attachments/terms", "filename": "Mietvertrag.txt", "lines": [line]});
        for (query, part) in [
            ("parking", json!({"name": "memos/ask", "lines": ["Ask about parking"]})),
            ("flat garages", json!({"name": "memos/reply", "lines": ["The garage is extra"]})),
            ("kreuzberg", json!({"name": "location", "lines": ["Kreuzberg, Berlin"]})),
            ("mietvertrag", terms("Mietvertrag.txt")),
            ("kundigung", terms("Die Kündigung ist für März")),
            ("balcony", json!({"name": "attachments/plan", "filename": "plan.txt", "lines": ["balcony"]})),
        ] {
            let result = tools.ok("search_memos", json!({"query": query})).await;
            assert_eq!(ids(&result["memos"]), ["flat"], "{query}");
            let hit = &result["memos"][0];
            assert_eq!([&hit["found_in"], &hit["files"], &hit["comments"]], [&json!([part]), &json!(1), &json!(1)]);
        }
    })
    .await;
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_named() {
    let memos = Memos::start().await;
    memos.ana.memo("tax", "Tax return").await;
    memos.ana.file("broken", "return.pdf", b"%PDF-1.7 and no more", Some("tax")).await;
    let result = memos.tools().await.ok("search_memos", json!({"query": "tax"})).await;
    assert_eq!(ids(&result["memos"]), ["tax"]);
    assert_eq!(
        result["not_searched"],
        json!([{"name": "attachments/broken", "filename": "return.pdf", "reason": "damaged"}])
    );
}

#[tokio::test]
async fn has_needs_all_that_it_lists() {
    on_each_memos(async |memos| {
        memos.ana.memo_with("pin", json!({"content": "#a", "pinned": true})).await;
        memos.ana.memo_with("place", json!({"content": "#a", "location": {"latitude": 1.5}})).await;
        memos.ana.memo("photo", "bare").await;
        memos.ana.memo("doc", "#a").await;
        let gif = json!({"filename": "p.gif", "type": "image/gif", "content": "R0lGODlh", "memo": "memos/photo"});
        memos.ana.post("attachments", gif).await;
        memos.ana.file("d", "d.txt", b"d", Some("doc")).await;
        memos.comment(&memos.ana, "doc", "c", "c").await;
        let tools = memos.tools().await;
        for (has, expected) in [
            (json!(["pinned"]), &["pin"][..]),
            (json!(["location"]), &["place"]),
            (json!(["image"]), &["photo"]),
            (json!(["file"]), &["doc", "photo"]),
            (json!(["comments"]), &["doc"]),
            (json!(["no_tags", "file"]), &["photo"]),
            (json!(["no_tags", "pinned"]), &[]),
        ] {
            assert_eq!(found(&tools, json!({"has": has})).await, expected, "{has}");
        }
    })
    .await;
}

#[tokio::test]
async fn backlinks_and_duplicates() {
    on_each_memos(async |memos| {
        let url = format!("{}/memos/soup", memos.url);
        memos.ana.memo("soup", "Lentil soup: onion, cumin, red lentils, lemon").await;
        memos.ana.memo("copy", "lentil soup - red lentils, onion, cumin and lemon").await;
        memos.ana.memo("menu", "Menu").await;
        memos.ana.memo("text", &format!("Monday\nCook {url}.")).await;
        memos.ana.memo("other", &format!("Cook {url}-2")).await;
        let tools = memos.tools().await;

        let like = tools.ok("search_memos", json!({"like": "soup"})).await;
        assert_eq!(ids(&like["near"])[0], "copy");
        assert!(like["near"][0]["likeness"].as_f64().unwrap() > 0.8 && like["memos"] == json!([]));

        memos.ana.refer("menu", &["soup"]).await;
        let links = tools.ok("search_memos", json!({"links_to": url})).await;
        assert_eq!(each(&links["memos"], "/title"), ["Monday", "Menu"]);
        assert_eq!(links["memos"][0]["lines"], json!([format!("Cook {url}.")]));
        assert!(tools.refused("search_memos", json!({"like": "nothing"})).await.contains("404"));
    })
    .await;
}

#[tokio::test]
async fn the_manual_shows_true_results() {
    let manual = include_str!("../../../docs/search.md");
    let session = manual.split_once("```text").unwrap().1.split_once("```").unwrap().0;
    let memos = Memos::start().await;
    for (id, content) in [("flat", "Signed the lease"), ("app", "Release on Friday")] {
        memos
            .ana
            .memo_with(id, json!({"content": content, "createTime": "2026-03-04T12:00:00Z"}))
            .await;
    }
    memos.comment(&memos.ana, "flat", "note", "The boiler is in the cellar").await;
    let tools = Client::of_program(memos.program().env("TZ", "UTC")).await;
    let lines: Vec<&str> = session.trim().lines().collect();
    for step in lines.chunks(2) {
        let arguments =
            serde_json::from_str(step[0].trim_start_matches("> search_memos ")).unwrap();
        assert_eq!(tools.ok("search_memos", arguments).await, step[1].parse::<Value>().unwrap());
    }
}
