//! A notebook goes out and comes back the same, also when a run is stopped.

use std::path::Path;

use serde_json::json;

use crate::{
    contents, folder_with, here, picture, put,
    support::{Memos, Release, assert_mentions, each, is_on, on_each_memos},
    text,
};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/transfer/format-1");
const MANUAL: &str = include_str!("../../docs/export.md");

async fn date(memos: &Memos, id: &str, day: usize) {
    let times = json!({
        "createTime": format!("2026-03-{day:02}T09:30:00Z"),
        "updateTime": format!("2026-04-{day:02}T18:00:00Z"),
    });
    memos.ana.patch(&format!("memos/{id}"), times).await;
}

/// The notebook that the fixture has. Returns the names in it.
async fn notebook(memos: &Memos) -> Vec<String> {
    let ana = &memos.ana;
    let place = json!({"placeholder": "Lisbon", "latitude": 38.72, "longitude": -9.14});
    ana.memo("list", "Packing\n\n- [ ] Hat").await;
    ana.memo_with("trip", json!({"content": "", "location": place, "pinned": true})).await;
    ana.file("tram", "tram 28.png", &picture(), Some("trip")).await;
    let plan = json!({"filename": "plan.md", "type": "text/plain", "content": "RGF5IDE="});
    ana.post("attachments?attachmentId=plan", plan).await;
    ana.patch(
        "memos/trip/attachments",
        json!({"attachments": [{"name": "attachments/tram"}, {"name": "attachments/plan"}]}),
    )
    .await;
    let trip =
        "# Lisbon\n\n![](/file/attachments/tram/a.png)\n\nSee [the list](/memos/list). #travel";
    ana.patch("memos/trip", json!({"content": trip})).await;
    ana.refer("trip", &["list"]).await;
    ana.refer("list", &["trip"]).await;
    memos.comment(ana, "list", "socks", "And socks").await;
    memos.comment(ana, "socks", "wool", "Of wool").await;
    ana.file("sock", "sock.png", &picture(), Some("socks")).await;
    ana.patch("memos/list", json!({"state": "ARCHIVED"})).await;
    let ids = ["trip", "list", "socks", "wool"];
    for (day, id) in ids.iter().enumerate() {
        date(memos, id, day + 1).await;
    }
    ids.map(|id| format!("memos/{id}")).into()
}

#[tokio::test]
async fn the_fixture_is_what_is_written_and_gives_the_notebook_back() {
    on_each_memos(async |memos| {
        let (names, folder) = (notebook(memos).await, folder_with(&[]));
        let run = memos.run(&["export", text(&folder)]).await;
        assert_eq!(run.all(), "Wrote 4 notes and 3 files.\n");
        assert_eq!(contents(folder.path()), contents(Path::new(FIXTURE)));

        let empty = memos.empty_twin().await;
        let run = empty.run(&["import", FIXTURE, "--dry-run"]).await;
        assert_eq!(run.all(), "Would import 4 notes and 3 files.\n");
        assert!(empty.snapshot(&names).await.is_empty());
        assert_eq!(empty.run(&["import", FIXTURE]).await.all(), "Imported 4 notes and 3 files.\n");
        assert_eq!(empty.snapshot(&names).await, memos.snapshot(&names).await);
        assert_eq!(empty.ana.files("trip").await, ["tram", "plan"]);
        let run = empty.run(&["import", FIXTURE]).await;
        assert_eq!(run.all(), "Imported 0 notes and 0 files.\nAlready there: 4.\n");
    })
    .await;
}

#[test]
fn the_manual_shows_a_note_of_the_fixture() {
    let shown = MANUAL.split_once("```markdown\n").unwrap().1.split_once("```").unwrap().0;
    assert_eq!(shown, contents(Path::new(FIXTURE))["Packing.md"]);
}

#[tokio::test]
async fn any_text_comes_back_as_it_was() {
    let long = "語".repeat(2000);
    let texts = [
        "",
        "\n\n  spaces around  \n\n\n",
        "Two lines\r\nfrom Windows\r\n",
        "ends with a return\r",
        "---\ncreated: 1999-01-01\ntags: [a]\n---\nIts own front matter",
        "A list\n<!-- attached -->\n\nof its own\n\n<!-- end of attached -->\n",
        "<!-- attached -->",
        "[[Same]] [[Same#part|x]] ![](Same.md) [a](Same.md) [b](/memos/m8) [c](/memos/m8#x) [d]() [e][f]\n\n[f]: /m/m8",
        "Same",
        "same",
        "CON",
        "../../.hidden: a*b?\"<c>|\\.",
        "```\nnever closed",
        "[[null]] [[a: b]] [[~]] [[1]] [[<<]] [[ x ]] [[a\nb]]",
        &long,
    ];
    on_each_memos(async |memos| {
        let (mut names, folder) = (Vec::new(), folder_with(&[]));
        for (number, content) in texts.iter().enumerate() {
            let place = json!({"placeholder": content, "latitude": 1e-7, "longitude": 0});
            memos
                .ana
                .memo_with(&format!("m{number}"), json!({"content": content, "location": place}))
                .await;
            names.push(format!("memos/m{number}"));
        }
        memos.ana.file("odd", "100% (a#b): \"c\".txt", b"x", Some("m12")).await;
        // MySQL's calendar is shorter.
        let last = if is_on("mysql") { "2038-01-19T03:14:07Z" } else { "9999-12-31T23:59:59Z" };
        memos.ana.patch("memos/m1", json!({"createTime": last})).await;
        memos.over(&folder).ok("export_notes", here()).await;
        for path in contents(folder.path()).keys() {
            assert!(!path.contains(['\\', ':', '*', '?', '"', '<', '>', '|', '#']), "{path}");
            assert!(
                !path.starts_with('.') && !path.starts_with("CON.") && path.len() < 200,
                "{path}"
            );
        }
        let empty = memos.empty_twin().await;
        let summary = empty.over(&folder).ok("import_notes", here()).await;
        assert_eq!(summary["notes"], texts.len(), "{summary}");
        for name in names.chunks(1) {
            assert_eq!(empty.snapshot(name).await, memos.snapshot(name).await);
        }
    })
    .await;
}

#[tokio::test]
async fn random_markup_comes_back_as_it_was_and_can_be_read_as_a_vault() {
    let pieces =
        "[[ ]] ![[ [ ] ]( ) ![ | \\ # < > é 0 0.md /memos/m0 [0]: \n \n\n \r ` * $ --- &amp; %";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let memos = Memos::playing(Release::V0_30).await;
    let (backup, vault) = (folder_with(&[]), folder_with(&[]));
    let count = 300;
    let mut texts = Vec::new();
    for number in 0..count {
        let content: String =
            (0..random.usize(2..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        memos.ana.memo(&format!("m{number}"), &content).await;
        put(vault.path(), &format!("{number}.md"), &content);
        texts.push(content);
    }
    memos.over(&backup).ok("export_notes", here()).await;
    let empty = Memos::playing(Release::V0_30).await;
    assert_eq!(empty.over(&backup).ok("import_notes", here()).await["failed"], json!([]));
    for (number, content) in texts.iter().enumerate() {
        assert_eq!(&empty.ana.content(&format!("m{number}")).await, content);
    }
    let dry = empty.over(&vault).ok("import_notes", json!({"path": ".", "dry_run": true})).await;
    assert_eq!(dry["notes"], count);
}

#[tokio::test]
async fn an_import_that_is_killed_at_any_request_goes_on() {
    let memos = Memos::start().await;
    let names = notebook(&memos).await;
    let whole = memos.snapshot(&names).await;
    for requests in 0.. {
        let empty = memos.empty_twin().await;
        let tools = || empty.direct(&["--files", FIXTURE]);
        let has_ended = tools().kill_after(requests, "import_notes", here()).await.is_some();
        let summary = tools().ok("import_notes", here()).await;
        assert_eq!(empty.snapshot(&names).await, whole, "after {requests} requests: {summary}");
        if has_ended {
            assert!(requests > 20);
            break;
        }
    }
}

#[tokio::test]
async fn one_undo_takes_an_import_back() {
    on_each_memos(async |memos| {
        let history = folder_with(&[]);
        let run = memos.run(&["import", FIXTURE, "--history", text(&history)]).await;
        let change = run.stdout.split_once("memos-mcp undo ").unwrap().1.trim();
        let run = memos.run(&["undo", change, "--history", text(&history)]).await;
        assert!(run.code == Some(0) && !run.all().contains("Not restored"), "{run:?}");
        for name in ["trip", "list", "socks", "wool"] {
            assert!(!memos.ana.exists(&format!("memos/{name}")).await, "{name}");
        }
        assert!(each(&memos.ana.get("attachments").await["attachments"], "/name").is_empty());
    })
    .await;
}

#[tokio::test]
async fn an_import_that_was_undone_can_be_repeated() {
    let (memos, history) = (Memos::start().await, folder_with(&[]));
    let tools = memos.direct(&["--files", FIXTURE, "--history", text(&history)]);
    for _first_and_repeat in 0..2 {
        let summary = tools.ok("import_notes", here()).await;
        assert_eq!([&summary["failed"], &summary["unchanged"]], [&json!([]), &json!(0)]);
        tools.ok("undo_change", json!({"change": summary["change"]})).await;
    }
}

#[tokio::test]
async fn shared_memos_come_in_private_and_without_the_comments_of_others() {
    on_each_memos(async |memos| {
        let folder = folder_with(&[]);
        memos.ana.memo_with("news", json!({"content": "News", "visibility": "PUBLIC"})).await;
        memos.ben.memo_with("bens", json!({"content": "Ben's", "visibility": "PUBLIC"})).await;
        memos.comment(&memos.ben, "news", "asks", "Really?").await;
        memos.comment(&memos.ana, "asks", "answers", "Yes").await;
        memos.ana.refer("news", &["bens"]).await;
        memos.over(&folder).ok("export_notes", here()).await;
        let files = contents(folder.path());
        assert_eq!(
            Vec::from_iter(files.keys()),
            ["News.md", "comments/Really.md", "comments/Yes.md"]
        );

        let empty = memos.empty_twin().await;
        let run = empty.run(&["import", text(&folder)]).await;
        assert_eq!(run.code, Some(0), "{run:?}");
        assert_mentions(&run.stdout, &["private now: 2", "another person's", "Really.md"]);
        assert_eq!(empty.ana.get("memos/answers").await["parent"], "memos/news");
        assert!(!empty.ana.exists("memos/asks").await);
        assert!(
            !empty.ben.can_read("memos/news").await && !empty.ben.can_read("memos/answers").await
        );
    })
    .await;
}
