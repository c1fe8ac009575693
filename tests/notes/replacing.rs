//! `update_memos` and `rename_tag` read a note as Markdown, and say what they left.

use serde_json::{Value, json};

use crate::support::{Direct, Memos, assert_mentions, each, on_each_memos};

async fn replace(tools: &Direct, name: &str, old: &str, new: &str) -> Value {
    tools.ok("update_memos", json!({"names": [name], "replace": {"old": old, "new": new}})).await
}

#[tokio::test]
async fn a_replace_changes_what_is_certain_and_counts_the_rest() {
    let wiki = "https://en.example.org/wiki/Mercury_(planet)";
    let cases = [
        (&*format!("A planet: {wiki}"), "planet", "world", &*format!("A world: {wiki}"), 1),
        (
            "acme: ada@acme.com acme.com/pricing",
            "acme",
            "beta",
            "beta: ada@acme.com acme.com/pricing",
            2,
        ),
        ("[lease](<my lease.pdf>)", "lease", "rent", "[rent](<my lease.pdf>)", 1),
        (
            "[lease] and [b](lease)\n\n[lease]: /lease",
            "lease",
            "rent",
            "[lease] and [b](lease)\n\n[lease]: /lease",
            4,
        ),
        ("Acme #Acme/x", "Acme", "Beta Corp", "Beta Corp #Acme/x", 1),
        ("Acme #Acme/x `Acme`", "Acme", "Beta", "Beta #Beta/x `Beta`", 0),
        ("So[^Ada].\n\n[^Ada]: Ada said", "Ada", "Eve", "So[^Ada].\n\n[^Ada]: Eve said", 2),
        ("O’Hara and O'Hara", "O'Hara", "Hart", "Hart and Hart", 0),
        ("민수가 왔다. 민수에게 줬다", "민수", "철수", "철수가 왔다. 철수에게 줬다", 0),
        ("민수가 왔다. 민수에게 줬다", "민수", "지민", "민수가 왔다. 지민에게 줬다", 1),
        ("one\r\ntwo\r\nend", "one\ntwo", "1\n2", "1\r\n2\r\nend", 0),
        (
            "https://a.example/x [a](https://a.example/x) https://a.example/x/y",
            "https://a.example/x",
            "https://b.example",
            "https://b.example [a](https://b.example) https://a.example/x/y",
            1,
        ),
        ("東京都に住む。京都に行く。", "京都", "大阪", "東京都に住む。大阪に行く。", 1),
        ("我和张三吃拉面", "张三", "李四", "我和李四吃拉面", 0),
        ("- [x] x <b class=x>x</b>", "x", "y", "- [x] y <b class=x>y</b>", 2),
        ("Lease lease release lease_id", "lease", "rent", "Lease rent release lease_id", 1),
        ("cafe\u{301} cafe", "cafe", "bar", "cafe\u{301} bar", 1),
        ("Don, Don's and Don’t", "Don", "Rob", "Rob, Rob's and Don’t", 1),
        ("5 eggs, 2.5 kg, 5,200 at 5:30", "5", "6", "6 eggs, 2.5 kg, 5,200 at 5:30", 3),
        ("_Ada_ __Ada__ _Ada", "Ada", "Eve", "_Eve_ __Eve__ _Ada", 0),
        ("Ada and Ada Byron", "Ada", "Ada Byron", "Ada Byron and Ada Byron", 0),
    ];
    on_each_memos(async |memos| {
        let tools = memos.direct(&[]);
        for (number, (note, old, new, expected, left)) in cases.into_iter().enumerate() {
            let name = format!("m{number}");
            memos.ana.memo(&name, note).await;
            for _first_and_repeat in 0..2 {
                let result = replace(&tools, &name, old, new).await;
                assert_eq!(memos.ana.content(&name).await, expected);
                assert_eq!(
                    result["left"][0]["places"].as_u64().unwrap_or(0),
                    left,
                    "{note}: {result}"
                );
                let shown = each(&result["left"][0]["lines"], "");
                assert_eq!(shown.is_empty(), left == 0);
            }
        }
    })
    .await;
}

#[tokio::test]
async fn removing_a_tag_leaves_a_tidy_note_and_shows_a_line_that_loses_a_word() {
    on_each_memos(async |memos| {
        let notes = [
            ("list", "Plan\n\n#home, #later, #tax", "Plan\n\n#home, #tax"),
            ("item", "- tea\n- #later\n- jam", "- tea\n- jam"),
            ("subject", "#mum is coming", "is coming"),
        ];
        for (name, note, _) in notes {
            memos.ana.memo(name, note).await;
        }
        let removal =
            json!({"names": ["list", "item", "subject"], "remove_tags": ["later", "mum"]});
        let result = memos.direct(&[]).ok("update_memos", removal).await;
        for (name, _, expected) in notes {
            assert_eq!(memos.ana.content(name).await, expected);
        }
        let line =
            json!({"name": "memos/subject", "old": ["#mum is coming"], "new": ["is coming"]});
        assert_eq!(result["lines"], json!([line]));
    })
    .await;
}

#[tokio::test]
async fn merging_two_tags_leaves_one_but_keeps_every_word() {
    on_each_memos(async |memos| {
        let notes = [
            ("a", "Seeds\n\n#garden #yard", "Seeds\n\n#garden"),
            ("b", "Seeds #yard, #garden", "Seeds #garden"),
            ("c", "#yard is dry, and so is the #garden", "#garden is dry, and so is the #garden"),
            ("d", "#yard/x #a #garden/x #garden", "#garden/x #a #garden"),
        ];
        for (name, note, _) in notes {
            memos.ana.memo(name, note).await;
        }
        memos.direct(&[]).ok("rename_tag", json!({"from": "yard", "to": "garden"})).await;
        for (name, _, expected) in notes {
            assert_eq!(memos.ana.content(name).await, expected);
        }
    })
    .await;
}

#[tokio::test]
async fn a_dry_run_fails_where_the_real_one_does() {
    on_each_memos(async |memos| {
        let (ana, tools) = (&memos.ana, memos.direct(&[]));
        ana.memo("fine", "#a word").await;
        ana.memo("full", &format!("#a {}", "x".repeat(8189))).await;
        ana.memo("bare", "#b").await;
        ana.memo("talked", "x").await;
        memos.comment(ana, "talked", "comment", "x").await;
        ana.memo_with("open", json!({"content": "x", "visibility": "PUBLIC"})).await;
        memos.comment(ana, "open", "reply", "x").await;
        for (tool, mut arguments, failing) in [
            ("update_memos", json!({"names": ["fine", "full"], "add_tags": ["new"]}), Some("full")),
            (
                "update_memos",
                json!({"names": ["fine", "bare"], "remove_tags": ["b"]}),
                Some("bare"),
            ),
            ("rename_tag", json!({"from": "a", "to": "longer"}), Some("full")),
            (
                "update_memos",
                json!({"names": ["fine", "comment"], "visibility": "PUBLIC"}),
                Some("comment"),
            ),
            // These two fail on some versions only.
            ("update_memos", json!({"names": ["fine", "talked"], "visibility": "PROTECTED"}), None),
            ("update_memos", json!({"names": ["fine", "reply"], "visibility": "PRIVATE"}), None),
        ] {
            arguments["dry_run"] = true.into();
            tools.tap.take();
            let dry = tools.ok(tool, arguments.clone()).await;
            assert!(tools.tap.take().iter().all(|request| request.method == "GET"));
            arguments["dry_run"] = false.into();
            let real = tools.ok(tool, arguments.clone()).await;
            for list in ["updated", "memos", "failed"] {
                assert_eq!(dry[list], real[list], "{arguments}");
            }
            if let Some(name) = failing {
                assert_eq!(each(&real["failed"], "/name"), [format!("memos/{name}")]);
            }
        }
    })
    .await;
}

#[tokio::test]
async fn it_is_an_error_if_every_memo_fails() {
    on_each_memos(async |memos| {
        memos.ben.memo_with("bens", json!({"content": "x", "visibility": "PUBLIC"})).await;
        let change = json!({"names": ["nothing", "bens"], "pinned": true});
        let error = memos.direct(&[]).refused("update_memos", change).await;
        assert_mentions(&error, &["No memo was updated", "memos/nothing: 404", "belongs to"]);
    })
    .await;
}

#[tokio::test]
async fn a_change_is_worked_out_again_from_what_the_memo_has_by_then() {
    let memos = Memos::start().await;
    let names: Vec<String> = (0..12).map(|number| format!("m{number}")).collect();
    for name in &names {
        memos.ana.memo(name, "old").await;
    }
    let mut tools = memos.direct(&[]);
    let ana = memos.ana.with_token(&memos.ana.token);
    tools.caller.progress = Some(memos_mcp::runtime::Progress::new(move |done, _| {
        let ana = ana.with_token(&ana.token);
        async move {
            if done == 1 {
                ana.patch("memos/m11", json!({"content": "old, and typed meanwhile"})).await;
            }
        }
    }));
    tools
        .ok("update_memos", json!({"names": names, "replace": {"old": "old", "new": "new"}}))
        .await;
    assert_eq!(memos.ana.content("m11").await, "new, and typed meanwhile");
}
