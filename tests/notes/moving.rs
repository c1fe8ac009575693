//! `merge_memos` and `move_text`.

use serde_json::{Value, json};

use crate::support::{Direct, Memos, assert_mentions, each, on_each_memos};

/// A memo that shows a picture as the editor inserts it. `FILE` stands for its address.
async fn with_picture(memos: &Memos, id: &str, content: &str) {
    memos.ana.memo(id, "x").await;
    memos.ana.file("pic", "pic.png", b"not quite a picture", Some(id)).await;
    let content = content.replace("FILE", "/file/attachments/pic");
    memos.ana.patch(&format!("memos/{id}"), json!({"content": content})).await;
}

async fn move_one(tools: &Direct, one: Value) -> Value {
    tools.ok("move_text", json!({"moves": [one]})).await
}

#[tokio::test]
async fn a_merge_carries_pictures_footnotes_and_open_code() {
    on_each_memos(async |memos| {
        let (ana, tools) = (&memos.ana, memos.direct(&[]));
        ana.memo("keep", "A[^1] [b]\n\n[^1]: first\n\n[b]: /one\n\n```sh\nls").await;
        with_picture(memos, "twin", "B[^1] [b] ![p](FILE)\n\n[^1]: second\n\n[b]: /two\n\n<!-- open").await;
        ana.memo("third", "- [ ] task #tag").await;
        for _first_and_repeat in 0..2 {
            tools.ok("merge_memos", json!({"name": "keep", "from": ["twin", "third"]})).await;
            let [copy] = &ana.files("keep").await[..] else { panic!("not one file") };
            let merged = ana.get("memos/keep").await;
            let expected = format!(
                "A[^1] [b]\n\n[^1]: first\n\n[b]: /one\n\n```sh\nls\n```\n\n\
                 B[^1-2] [b][b-2] ![p](/file/attachments/{copy})\n\n[^1-2]: second\n\n[b-2]: /two\n\n\
                 <!-- open\n-->\n\n- [ ] task #tag"
            );
            assert_eq!(merged["content"], expected);
            assert_eq!(merged["tags"], json!(["tag"]));
        }
    })
    .await;
}

#[tokio::test]
async fn a_merge_redirects_links_takes_the_place_and_says_what_stayed() {
    on_each_memos(async |memos| {
        let (ana, url) = (&memos.ana, &memos.url);
        let at = |place: &str| json!({"placeholder": place, "latitude": 1.5, "longitude": 2.5});
        ana.memo("keep", "keep").await;
        ana.memo_with(
            "twin",
            json!({"content": "twin", "location": at("Porto"), "visibility": "PUBLIC"}),
        )
        .await;
        ana.memo_with("third", json!({"content": "third", "location": at("Faro")})).await;
        memos.comment(ana, "third", "comment", "x").await;
        let others = format!("{url}/memos/twins https://far.example/memos/twin `{url}/memos/twin`");
        ana.memo("index", &format!("{url}/memos/twin, [t](/memos/third#top) {others}")).await;
        let link = json!({"content": format!("{url}/memos/twin"), "visibility": "PUBLIC"});
        memos.ben.memo_with("bens", link).await;

        let merge = json!({"name": "keep", "from": ["twin", "third"]});
        let result = memos.direct(&[]).ok("merge_memos", merge).await;
        assert_eq!(
            ana.content("index").await,
            format!("{url}/memos/keep, [t](/memos/keep#top) {others}")
        );
        assert_eq!(ana.get("memos/keep").await["location"], at("Porto"));
        assert_eq!(
            [&result["relinked"], &result["place_from"]],
            [&json!(["memos/index"]), &json!("memos/twin")]
        );
        let notice = result["notice"].as_str().unwrap();
        assert_mentions(
            notice,
            &["memos/third keeps its comments and its place", "not yours", "memos/bens"],
        );
    })
    .await;
}

#[tokio::test]
async fn neither_shows_a_private_or_an_archived_text_to_more_people() {
    on_each_memos(async |memos| {
        let (ana, tools) = (&memos.ana, memos.direct(&[]));
        ana.memo_with("open", json!({"content": "open", "visibility": "PUBLIC"})).await;
        ana.memo("private", "secret\nmore").await;
        let shelved =
            json!({"content": "secret\nmore", "visibility": "PUBLIC", "state": "ARCHIVED"});
        ana.memo_with("archived", shelved).await;
        for from in ["private", "archived"] {
            let moves = json!({"moves": [{"from": from, "lines": ["secret"], "to": "open"}]});
            for (tool, arguments) in
                [("merge_memos", json!({"name": "open", "from": [from]})), ("move_text", moves)]
            {
                let refusal = tools.refused(tool, arguments).await;
                assert_mentions(
                    &refusal,
                    &[&format!("is {from}"), "more people", "Nothing was changed"],
                );
            }
        }
        assert_eq!(ana.content("open").await, "open");
        let split = move_one(&tools, json!({"from": "archived", "lines": ["secret"]})).await;
        assert_eq!(
            ana.get(split["moved"][0]["to"].as_str().unwrap()).await["visibility"],
            "PRIVATE"
        );
    })
    .await;
}

#[tokio::test]
async fn a_note_is_split_in_one_call_and_one_undo() {
    on_each_memos(async |memos| {
        let (ana, history) = (&memos.ana, tempfile::tempdir().unwrap());
        let tools = memos.direct(&["--history", history.path().to_str().unwrap()]);
        let note = "# Trip[^b]\n\n## Food\nCod[^a][^b] ![p](FILE)\n\n### Sweets\n- [ ] tart\n\n\
            ## Beds\nInn\n\n[^a]: salted\n[^b]: both\n\n#travel/pt";
        with_picture(memos, "trip", note).await;
        ana.patch("memos/trip", json!({"visibility": "PROTECTED"})).await;
        let mut names = vec!["memos/trip".to_owned(), "attachments/pic".to_owned()];
        let before = memos.snapshot(&names).await;

        let result = move_one(&tools, json!({"from": "trip", "section": "Food"})).await;
        let name = result["moved"][0]["to"].as_str().unwrap();
        assert_eq!(result["moved"], json!([{"to": name, "lines": 6, "files": 1}]));
        let (new, id) = (ana.get(name).await, name.trim_start_matches("memos/"));
        let [copy] = &ana.files(id).await[..] else { panic!("not one file") };
        let expected = format!(
            "## Food\nCod[^a][^b] ![p](/file/attachments/{copy})\n\n### Sweets\n- [ ] tart\n\n\
             [^a]: salted\n\n[^b]: both\n\n#travel/pt"
        );
        assert_eq!([&new["content"], &new["visibility"]], [&*expected, "PROTECTED"]);
        let rest =
            format!("# Trip[^b]\n\n[Food](/{name})\n\n## Beds\nInn\n\n[^b]: both\n\n#travel/pt");
        assert_eq!(ana.content("trip").await, rest);
        assert_eq!(
            (ana.files("trip").await, ana.references("trip").await),
            (vec![], vec![id.to_owned()])
        );

        let undone = tools.ok("undo_change", json!({"change": result["change"]})).await;
        names.extend([name.to_owned(), format!("attachments/{copy}")]);
        assert_eq!(memos.snapshot(&names).await, before, "{undone}");
    })
    .await;
}

#[tokio::test]
async fn tasks_are_carried_over_from_several_memos() {
    on_each_memos(async |memos| {
        let (ana, tools) = (&memos.ana, memos.direct(&[]));
        ana.memo("mon", "- [x] run\r\n- [ ] call\r\n  - about tax\r\n- home\r\n  - [ ] sweep\r\n\r\n#log").await;
        ana.memo("tue", "## Am\n- [ ] pill\n\n## Pm\n- [ ] pill\n- [x] nap").await;
        ana.memo("wed", "## To do\n- [ ] tea\n\n## Notes\nNone\n\n#log").await;
        let moves = json!([
            {"from": "mon", "lines": ["- [ ] sweep", "- [ ] call"], "to": "wed", "under": "To do"},
            {"from": "tue", "section": "Pm", "lines": ["- [ ] pill"], "to": "wed", "under": "To do"},
            {"from": "wed", "lines": ["- [ ] tea"], "to": "wed", "under": "Notes"},
        ]);
        let result = tools.ok("move_text", json!({"moves": moves})).await;
        assert_eq!(each(&result["moved"], "/to"), ["memos/wed"; 3]);
        assert_eq!(ana.content("mon").await, "- [x] run\r\n- home\r\n\r\n#log");
        assert_eq!(ana.content("tue").await, "## Am\n- [ ] pill\n\n## Pm\n- [x] nap");
        assert_eq!(
            ana.content("wed").await,
            "## To do\n- [ ] call\n  - about tax\n- [ ] sweep\n- [ ] pill\n\n## Notes\nNone\n\n- [ ] tea\n\n#log"
        );
    })
    .await;
}

#[tokio::test]
async fn one_bad_move_stops_them_all_before_any_write() {
    on_each_memos(async |memos| {
        let tools = memos.direct(&[]);
        memos.ana.memo("a", "first\n## One\nsame\nsame\nlong line\n```\ncode\n```").await;
        memos.ana.memo("b", "b").await;
        memos.ana.memo("full", &"x".repeat(8190)).await;
        for (bad, cause) in [
            (json!({"from": "a", "section": "Two"}), "\"One\""),
            (json!({"from": "a", "lines": ["same"]}), "more than once"),
            (json!({"from": "a", "lines": ["long"]}), "not a whole line"),
            (json!({"from": "a", "lines": ["code"]}), "code block"),
            (json!({"from": "a", "section": "One", "to": "b", "under": "x"}), "`under`"),
            (json!({"from": "a", "section": "One", "to": "full"}), "8192"),
            (json!({"from": "a", "section": "One", "to": "nothing"}), "404"),
            (json!({"from": "b", "lines": ["b"], "to": "a"}), "two calls"),
            (json!({"from": "a"}), "`section` or `lines`"),
        ] {
            let moves = json!({"moves": [{"from": "a", "lines": ["first"], "to": "b"}, bad]});
            assert_mentions(&tools.refused("move_text", moves).await, &[cause]);
        }
        assert!(tools.tap.take().iter().all(|request| request.method == "GET"));
    })
    .await;
}

#[tokio::test]
async fn a_stopped_move_loses_nothing_and_a_repeat_adds_no_twin() {
    on_each_memos(async |memos| {
        let ana = &memos.ana;
        for requests in 1.. {
            let (id, word) = (format!("m{requests}"), format!("word{requests}x"));
            ana.memo(&id, "x").await;
            ana.file(&format!("f{requests}"), "p.png", b"picture", Some(&id)).await;
            let note = format!(
                "Top\n\n## Part\n{word}[^1] ![](/file/attachments/f{requests})\n\n[^1]: note"
            );
            ana.patch(&format!("memos/{id}"), json!({"content": note})).await;
            let holders = async || {
                let mut all = ana.memos("").await;
                all.retain(|memo| memo["content"].as_str().unwrap().contains(&word));
                all
            };
            let moves = json!({"moves": [{"from": id, "section": "Part"}]});
            let ended = memos.direct(&[]).kill_after(requests, "move_text", moves.clone()).await;
            assert!(!holders().await.is_empty(), "after {requests} requests");
            if ana.content(&id).await == note {
                memos.direct(&[]).ok("move_text", moves).await;
            }
            let [new] = &holders().await[..] else { panic!("a twin after {requests} requests") };
            assert_eq!(new["content"].as_str().unwrap().matches(&word).count(), 1);
            assert_eq!(each(&new["attachments"], "/filename"), ["p.png"]);
            assert_eq!(ana.references(&id).await.len(), 1);
            if let Some(outcome) = ended {
                assert!(outcome.is_ok() && requests > 5, "{outcome:?}");
                break;
            }
        }
    })
    .await;
}
