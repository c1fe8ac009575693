//! One call has the answer, and only that.

use serde_json::{Value, json};

use super::{found, ids};
use crate::support::{Memos, assert_mentions, each, on_each_memos};

#[tokio::test]
async fn exclusions_numbers_and_markup() {
    on_each_memos(async |memos| {
        for (id, content) in [
            ("tree", "Planted a medlar for 2,760"),
            ("jam", "Medlar jam, 1.340,50"),
            ("pie", "Medlar pie for 340,50"),
            ("hill", "A walk\nUp a **steep** hill"),
            ("escaped", r"Call a\_b"),
        ] {
            memos.ana.memo(id, content).await;
        }
        memos.comment(&memos.ana, "pie", "c", "Good with jam").await;
        let tools = memos.tools().await;
        for (query, id, line) in [
            ("medlar NOT jam", "tree", "Planted a medlar for 2,760"),
            ("medlar -jam", "tree", "Planted a medlar for 2,760"),
            ("2760", "tree", "Planted a medlar for 2,760"),
            ("340,50", "pie", "Medlar pie for 340,50"),
            ("\"steep hill\"", "hill", "Up a **steep** hill"),
            ("a_b", "escaped", r"Call a\_b"),
        ] {
            let result = tools.ok("search_memos", json!({"query": query})).await;
            assert_eq!(ids(&result["memos"]), [id], "{query}");
            assert_eq!(result["memos"][0]["lines"], json!([line]), "{query}");
            assert!(!query.contains("jam") || result["near"].is_null(), "{result}");
        }
        assert_eq!(found(&tools, json!({"query": "-medlar"})).await, ["escaped", "hill"]);
    })
    .await;
}

#[tokio::test]
async fn near_is_brief_and_keeps_to_the_page_size() {
    let memos = Memos::start().await;
    let plan: String = (0..90).map(|step| format!("{step}. Port module {step}\n")).collect();
    memos.ana.memo("plan", &plan).await;
    memos.ana.memo("trip", "Porto in May").await;
    for number in 0..5 {
        memos.ana.memo(&format!("m{number}"), &format!("Module {number}")).await;
    }
    let tools = memos.tools().await;
    let porto = tools.ok("search_memos", json!({"query": "Porto", "detail": "full"})).await;
    assert_eq!((ids(&porto["memos"]), &porto["near"]), (vec!["trip"], &Value::Null));
    let arguments = json!({"query": "port module zebra", "detail": "full", "page_size": 1});
    let near = tools.ok("search_memos", arguments).await["near"].take();
    assert_eq!((ids(&near), &near[0]["content"]), (vec!["plan"], &Value::Null));
    assert_eq!(each(&near[0]["lines"], "").len(), 3);
}

#[tokio::test]
async fn a_match_in_the_title_shows_what_stands_under_it() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "# Boiler\n\nServiced for 276.\n\n#home").await;
    let result = memos.tools().await.ok("search_memos", json!({"query": "boiler price"})).await;
    assert_eq!(result["near"][0]["lines"], json!(["# Boiler", "Serviced for 276."]));
}

#[tokio::test]
async fn also_ranks_near_and_a_miss_says_what_to_try() {
    let memos = Memos::start().await;
    memos.ana.memo("en", "The car is in the garage").await;
    memos.ana.memo("de", "Das Auto muss in die Werkstatt, und zwar bald").await;
    memos.ana.memo("zh", "今天吃了拉面").await;
    let gif = json!({"filename": "p.gif", "type": "image/gif", "content": "R0lGODlh", "memo": "memos/zh"});
    memos.ana.post("attachments", gif).await;
    let tools = memos.tools().await;
    let result =
        tools.ok("search_memos", json!({"query": "car", "also": ["vehicle", "Auto"]})).await;
    assert_eq!((ids(&result["memos"]), &result["total"]), (vec!["en"], &json!(1)));
    assert_eq!(
        each(&result["near"], "/lines/0"),
        ["Das Auto muss in die Werkstatt, und zwar bald"]
    );
    let miss = tools.ok("search_memos", json!({"query": "noodles"})).await;
    assert_mentions(
        miss["notice"].as_str().unwrap(),
        &["English", "German", "Chinese", "`also`", "1 picture"],
    );
}

#[tokio::test]
async fn a_hit_has_its_place_files_audience_and_in_full_its_comments() {
    on_each_memos(async |memos| {
        let place = json!({"placeholder": "Lisbon", "latitude": 38.7, "longitude": -9.1});
        let body = json!({"content": "Dinner", "visibility": "PROTECTED", "location": place});
        memos.ana.memo_with("a", body).await;
        memos.ana.file("bill", "bill.txt", b"42", Some("a")).await;
        memos.comment(&memos.ben, "a", "c", "Was it good?").await;
        memos.comment(&memos.ana, "c", "r", "Very").await;
        for arguments in [json!({"query": "dinner", "detail": "full"}), json!({"detail": "full"})] {
            let hit = memos.tools().await.ok("search_memos", arguments).await["memos"][0].take();
            assert_eq!([&hit["location"], &hit["visibility"]], ["Lisbon", "PROTECTED"]);
            assert_eq!(
                hit["attachments"],
                json!([{"name": "attachments/bill", "filename": "bill.txt"}])
            );
            assert_eq!(each(&hit["thread"], "/content"), ["Was it good?", "Very"]);
            assert_eq!(each(&hit["thread"], "/creator"), ["users/ben", "users/ana"]);
            assert_eq!(hit["thread"][1]["parent"], "memos/c");
        }
    })
    .await;
}

#[tokio::test]
async fn other_peoples_words_are_labelled_and_are_not_mine() {
    on_each_memos(async |memos| {
        memos.ana.memo_with("a", json!({"content": "Plan", "visibility": "PROTECTED"})).await;
        memos.comment(&memos.ben, "a", "bens", "The code is 1234").await;
        memos.ben.file("f", "f.txt", b"Another code", Some("bens")).await;
        memos.comment(&memos.ana, "a", "mine", "Thanks").await;
        let tools = memos.tools().await;
        let all = tools.ok("search_memos", json!({"query": "code"})).await;
        assert_eq!(each(&all["memos"][0]["found_in"], "/creator"), ["users/ben"; 2]);
        let mine = tools.ok("search_memos", json!({"query": "code", "creator": "me"})).await;
        assert!(mine["total"] == 0 && !mine.to_string().contains("code"), "{mine}");
        let both =
            tools.ok("search_memos", json!({"query": "thanks OR code", "creator": "me"})).await;
        assert_eq!(
            both["memos"][0]["found_in"],
            json!([{"name": "memos/mine", "lines": ["Thanks"]}])
        );
    })
    .await;
}

#[tokio::test]
async fn names_visibility_and_tasks() {
    on_each_memos(async |memos| {
        memos.ana.memo("list", "Shop\n- [ ] tea\n- [ ] jam\n- [x] rye").await;
        memos.ana.memo_with("open", json!({"content": "- [ ] tea", "visibility": "PUBLIC"})).await;
        memos.ana.memo_with("old", json!({"content": "Old", "state": "ARCHIVED"})).await;
        memos.comment(&memos.ana, "list", "c", "And milk").await;
        memos.ben.memo("secret", "tea").await;
        let tools = memos.tools().await;

        let url = format!("{}/memos/old", memos.url);
        let named = json!({"names": ["c", url, "secret", "memos/none"], "detail": "full"});
        let named = tools.ok("search_memos", named).await;
        let mut hits = ids(&named["memos"]);
        hits.sort_unstable();
        assert_eq!(hits, ["list", "old"]);
        assert_eq!(named["not_found"], json!(["memos/none", "memos/secret"]));
        assert_eq!(
            found(&tools, json!({"names": ["list", "open"], "query": "milk"})).await,
            ["list"]
        );

        assert_eq!(found(&tools, json!({"visibility": ["PUBLIC", "PROTECTED"]})).await, ["open"]);
        assert_eq!(
            found(&tools, json!({"visibility": ["PRIVATE"], "query": "tea"})).await,
            ["list"]
        );
        let count = tools.ok("search_memos", json!({"open_tasks": true, "detail": "none"})).await;
        assert_eq!(count, json!({"memos": [], "total": 2, "tasks": 3}));
        let jam = tools.ok("search_memos", json!({"open_tasks": true, "query": "jam"})).await;
        assert_eq!(
            [&jam["memos"][0]["lines"], &jam["memos"][0]["tasks"]],
            [&json!(["- [ ] jam"]), &json!(2)]
        );
    })
    .await;
}

#[tokio::test]
async fn duplicates_come_in_groups_and_like_gives_nothing_unrelated() {
    let memos = Memos::start().await;
    let soup =
        "The soup: fry an onion with cumin in a pan, add the red lentils, and finish with lemon";
    for (id, content) in [
        ("soup", soup),
        ("again", &format!("{soup} #recipes")),
        ("bike", "The chain of the bike is in a bad way, and with it the brakes"),
        ("march", "#receipt"),
        ("april", "#receipt"),
    ] {
        memos.ana.memo(id, content).await;
    }
    memos.ana.file("m", "scan.txt", b"12", Some("march")).await;
    memos.ana.file("a", "scan.txt", b"340", Some("april")).await;
    let tools = memos.tools().await;
    let all = tools.ok("search_memos", json!({"duplicates": true})).await;
    let groups: Vec<_> = all["duplicates"].as_array().unwrap().iter().map(ids).collect();
    assert_eq!((groups, &all["memos"]), (vec![vec!["again", "soup"]], &json!([])));
    let tagged = tools.ok("search_memos", json!({"duplicates": true, "tag": "recipes"})).await;
    assert_eq!(tagged["duplicates"], json!([]));
    assert_eq!(ids(&tools.ok("search_memos", json!({"like": "soup"})).await["near"]), ["again"]);
}

#[tokio::test]
async fn a_first_hit_has_the_short_comment_that_corrects_it() {
    on_each_memos(async |memos| {
        memos.ana.memo("a", "The plumber is on 0412").await;
        memos.comment(&memos.ana, "a", "c", "Changed to 0873").await;
        let hit = memos.tools().await.ok("search_memos", json!({"query": "plumber"})).await;
        assert_eq!(each(&hit["memos"][0]["thread"], "/content"), ["Changed to 0873"]);
        assert_eq!(hit["memos"][0].get("title"), None);
    })
    .await;
}

#[tokio::test]
async fn a_file_says_how_many_more_of_its_lines_match() {
    let memos = Memos::start().await;
    memos.ana.memo("a", "Harvest").await;
    let rows: String = (1..=5).map(|kilos| format!("potatoes,{kilos}\n")).collect();
    memos.ana.file("f", "weights.csv", rows.as_bytes(), Some("a")).await;
    let found = memos.tools().await.ok("search_memos", json!({"query": "potatoes"})).await;
    let file = &found["memos"][0]["found_in"][0];
    assert_eq!((each(&file["lines"], "").len(), &file["more_lines"]), (3, &json!(2)));
}
