//! Vaults and plain Markdown files.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::{
    folder_with, here, picture, put,
    support::{Memos, Output, Release, assert_mentions, each, on_each_memos},
    text,
};

fn id(memo: &Value) -> &str {
    memo["name"].as_str().unwrap().trim_start_matches("memos/")
}

const TRIP: &str = "---
created: 2024-05-01T10:00:00+02:00
updated: 2024-05-02T08:00:00Z
tags:
  - travel/2024
  - to do
pinned: true
colour: \"#fff\"
with: \"[[Rui]]\"
---

[[café|Coffee]], [[Café#Menu]], [again](../Caf%C3%A9.md), [[Nowhere#part]], [[#Day 1]], `[[Rui]]`
![[tram 28.png|300]] ![a tram](../img/tram%2028.png) ![[fares.pdf]] ![](fares.pdf) ![](gone.png)

| a |
|---|
| [[Café\\|there]] |
";

#[tokio::test]
async fn a_vault_keeps_its_links_files_tags_and_dates() {
    on_each_memos(async |memos| {
        let folder = folder_with(&[
            ("trips/Lisbon.md", TRIP),
            ("trips/fares.pdf", "%PDF"),
            ("Cafe\u{301}.md", "# Café\n\nBack to [[trips/Lisbon]]"),
            ("people/Rui.md", "---\narchived: true\n---\n"),
            ("unused.txt", ""),
            (".trash/Old.md", "gone"),
        ]);
        put(folder.path(), "img/tram 28.png", picture());
        let rui = std::fs::File::options().write(true).open(folder.path().join("people/Rui.md"));
        rui.unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(1_600_000_000)).unwrap();
        let summary = memos.over(&folder).ok("import_notes", here()).await;
        assert_eq!([&summary["notes"], &summary["files"]], [3, 2], "{summary}");
        assert_eq!(each(&summary["skipped"], "/file"), ["unused.txt"]);
        assert_mentions(&summary["warnings"].to_string(), &["Lisbon.md", "gone.png"]);

        let (trip, rui) = (memos.titled("# Lisbon").await, memos.titled("# Rui").await);
        let cafe = memos.titled("# Café").await;
        let to = format!("/memos/{}", id(&cafe));
        let [tram, fares] = each(&trip["attachments"], "/name")[..] else { panic!("{trip}") };
        let (tram, fares) = (format!("/file/{tram}/tram-28.png"), format!("/file/{fares}/fares.pdf"));
        let expected = format!(
            "# Lisbon

[Coffee]({to}), [Café > Menu]({to}#menu), [again]({to}), [[Nowhere\\#part]], [Day 1](#day-1), `[[Rui]]`
![tram 28.png]({tram}) ![a tram]({tram}) [fares.pdf]({fares}) [fares.pdf]({fares}) ![](gone.png)

| a |
|---|
| [there]({to}) |

```yaml
colour: \"#fff\"
with: \"[[Rui]]\"
```

#travel/2024 #to-do"
        );
        assert_eq!(trip["content"], expected);
        let mut targets = [id(&cafe), id(&rui)];
        targets.sort_unstable();
        assert_eq!(memos.ana.references(id(&trip)).await, targets);
        assert_eq!(memos.ana.references(id(&cafe)).await, [id(&trip)]);
        assert_eq!(memos.ana.raw("GET", &tram, &Value::Null).await.into_body(), picture());
        assert_eq!(trip["pinned"], true);
        assert_eq!(
            [&trip["createTime"], &trip["updateTime"]],
            ["2024-05-01T08:00:00Z", "2024-05-02T08:00:00Z"]
        );
        assert_eq!([&rui["state"], &rui["createTime"]], ["ARCHIVED", "2020-09-13T12:26:40Z"]);
    })
    .await;
}

#[tokio::test]
async fn files_as_editors_save_them_give_the_same_note() {
    let clean =
        "---\ndate: 2024-05-01 10:00\ntags: [a, b]\n---\n# Note\n\nUne crème brûlée à côté.\n";
    let mut saved: Vec<Vec<u8>> = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        format!("\n{}\n\n", clean.replace("---\n", "--- \n")),
        clean.replace("[a, b]", "a, b").replace("2024-05-01 10:00", "\"2024/05/01 10:00:00\""),
        clean.replace("[a, b]", "#a #b").replace("10:00", "09:00:00 +0000"),
        clean.replace("tags: [a, b]", "Tags:\n- \"#a\"\n- b").replace("date", "Created"),
    ]
    .map(String::into_bytes)
    .into();
    saved.push(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect());
    saved.push(clean.chars().map(|letter| letter as u8).collect());
    let (memos, folder) = (Memos::start().await, folder_with(&[]));
    for (number, bytes) in saved.iter().enumerate() {
        put(folder.path(), &format!("{number}/Note.MD"), bytes);
    }
    Output::of(memos.program().env("TZ", "Europe/Lisbon").args(["import", text(&folder)])).await;
    let all = Value::from(memos.ana.memos("").await);
    assert_eq!(each(&all, "/content"), ["# Note\n\nUne crème brûlée à côté.\n\n#a #b"; 9]);
    assert_eq!(each(&all, "/createTime"), ["2024-05-01T09:00:00Z"; 9]);
}

#[tokio::test]
async fn each_bad_file_is_named_and_the_rest_come_in() {
    on_each_memos(async |memos| {
        let folder = folder_with(&[
            ("good.md", "---\ndate: 01/02/2024\nlast: {{date}}\n---\n[[long]]"),
            ("rules.md", "---\nNot front matter\n---"),
            ("long.md", &"word ".repeat(2000)),
            ("binary.md", "\0\0\0\0"),
            ("later.md", "---\nmemos:\n  format: 2\n  name: [new]\n---\n"),
            ("damaged.md", "---\nmemos:\n  format: 1\n  name: memos/a/b\n---\n"),
        ]);
        let run = memos.run(&["import", text(&folder)]).await;
        assert_eq!(run.code, Some(1));
        assert_mentions(&run.all(), &["Imported 2 notes", "4 files failed", "01/02/2024"]);
        assert_mentions(&run.stdout, &["long.md", "Content length limit", "binary.md", "not text"]);
        assert_mentions(&run.stdout, &["later.md", "newer format", "damaged.md", "`name`"]);
        assert_eq!(
            memos.titled("# rules").await["content"],
            "# rules\n\n---\nNot front matter\n---"
        );

        put(folder.path(), "long.md", "Shorter");
        memos.run(&["import", text(&folder)]).await;
        let (good, long) = (memos.titled("# good").await, memos.titled("# long").await);
        assert_mentions(good["content"].as_str().unwrap(), &["date: 01/02/2024\nlast: {{date}}"]);
        assert_eq!(memos.ana.references(id(&good)).await, [id(&long)]);
    })
    .await;
}

#[tokio::test]
async fn a_second_run_leaves_every_edit() {
    // With many notes, the notebook is listed. With few, each is asked for.
    for others in [0, 100] {
        let memos = Memos::start().await;
        let linking = "---\npinned: true\n---\n[[b]] [[f.txt]]";
        let folder =
            folder_with(&[("a.md", linking), ("b.md", "B"), ("c.md", "3"), ("f.txt", "x")]);
        (0..others).for_each(|number| put(folder.path(), &format!("{number}.md"), "x"));
        let tools = memos.over(&folder);
        tools.ok("import_notes", here()).await;
        let (a, b) = (memos.titled("# a").await, memos.titled("B").await);
        memos.ana.patch(&format!("memos/{}", id(&a)), json!({"pinned": false})).await;
        memos.ana.refer(id(&a), &[]).await;
        memos.ana.delete(a["attachments"][0]["name"].as_str().unwrap()).await;
        memos.ana.patch(&format!("memos/{}", id(&b)), json!({"content": "Edited"})).await;
        put(folder.path(), "c.md", "Edited too");

        tools.tap.take();
        let summary = tools.ok("import_notes", here()).await;
        assert_eq!(each(&summary["skipped"], "/file"), ["b.md", "c.md"]);
        assert_eq!(summary["unchanged"], others + 1);
        let requests = tools.tap.take();
        assert!(requests.len() < 12 && requests.iter().all(|request| request.method == "GET"));
    }
}

#[tokio::test]
async fn two_imports_at_once_make_each_memo_once() {
    let linking = [("a.md", "[[A]] [[f.txt]]"), ("b/A.md", "[[../a]] [[f.txt]]"), ("f.txt", "x")];
    let (memos, folder) = (Memos::start().await, folder_with(&linking));
    let arguments = ["import", text(&folder)];
    let runs = <[_; 2]>::from(tokio::join!(memos.run(&arguments), memos.run(&arguments)));
    let mut said = runs.map(|run| run.all());
    said.sort();
    assert_eq!(
        said,
        ["Imported 0 notes and 0 files.\nAlready there: 2.\n", "Imported 2 notes and 2 files.\n"]
    );
}

#[tokio::test]
async fn a_link_costs_no_request() {
    let mut counts = Vec::new();
    for links in ["[[b]]", "[[b]] [[c]] [[d]]"] {
        let folder = folder_with(&[("a.md", links), ("b.md", ""), ("c.md", ""), ("d.md", "")]);
        let memos = Memos::start().await;
        let tools = memos.over(&folder);
        assert_eq!(tools.ok("import_notes", here()).await["notes"], 4);
        counts.push(tools.tap.take().len());
    }
    assert_eq!(counts[0], counts[1]);
}

#[tokio::test]
async fn two_users_can_import_one_folder() {
    let (memos, folder) = (Memos::start().await, folder_with(&[("a.md", "x")]));
    for user in [&memos.ana, &memos.ben] {
        memos.direct_as(user, &["--files", text(&folder)]).ok("import_notes", here()).await;
        assert_eq!(user.memos("").await.len(), 1);
    }
}

#[tokio::test]
async fn a_call_stops_short_of_the_limit_on_new_memos_and_a_later_one_goes_on() {
    let (memos, folder) = (Memos::playing(Release::V0_31).await, folder_with(&[]));
    (0..130).for_each(|number| put(folder.path(), &format!("{number}.md"), "x"));
    let in_a_hurry = || {
        let mut tools = memos.over(&folder);
        tools.caller.deadline = Some(std::time::Instant::now() + Duration::from_secs(25));
        tools
    };
    let summary = in_a_hurry().ok("import_notes", here()).await;
    let made = memos.ana.memos("").await.len();
    assert!((100..120).contains(&made) && summary["notes"] == made, "{summary}");
    assert_mentions(summary["stopped"].as_str().unwrap(), &["rate limit"]);
    assert_eq!(summary["failed"], json!([]));
    assert_eq!(in_a_hurry().ok("import_notes", here()).await["notes"], 130 - made);
}
