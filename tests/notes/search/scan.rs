//! Seeded comparisons of search with a plain scan.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::{found, ids};
use crate::support::Memos;

/// Each row is the spellings and forms of one word. Some are inside others, or nearly the same.
const WORDS: [&[&str]; 8] = [
    &["lease", "Leases", "leased"],
    &["release", "RELEASES"],
    &["least"],
    &["café", "cafe\u{301}", "Cafes"],
    &["Straße", "strasse"],
    &["книга", "Книги"],
    &["拉面"],
    &["mum", "Mum’s", "mum's"],
];

struct Written {
    id: String,
    words: Vec<usize>,
    is_tagged: bool,
    day: usize,
}

fn spell(random: &mut Rng, word: usize) -> &'static str {
    WORDS[word][random.usize(..WORDS[word].len())]
}

async fn notebook(memos: &Memos, random: &mut Rng, size: usize) -> Vec<Written> {
    let mut notebook = Vec::new();
    for number in 0..size {
        let mut words: Vec<usize> =
            (0..random.usize(1..7)).map(|_| random.usize(..WORDS.len())).collect();
        let (id, is_tagged, day) = (format!("m{number}"), random.bool(), random.usize(1..5));
        let text: Vec<&str> = words.iter().map(|&word| spell(random, word)).collect();
        let content = text.join(", ") + if is_tagged { " #kept" } else { "" };
        let time = format!("2026-01-0{day}T12:00:00Z");
        memos
            .ana
            .memo_with(&id, json!({"content": content, "createTime": time, "updateTime": time}))
            .await;
        if number % 7 == 0 {
            let word = random.usize(..WORDS.len());
            memos.comment(&memos.ana, &id, &format!("c{number}"), spell(random, word)).await;
            words.push(word);
        }
        notebook.push(Written { id, words, is_tagged, day });
    }
    notebook
}

#[tokio::test]
async fn memos_and_total_are_those_of_a_plain_scan() {
    let (memos, mut random) = (Memos::start().await, Rng::with_seed(14));
    let notebook = notebook(&memos, &mut random, 130).await;
    let tools = memos.tools().await;
    for _ in 0..30 {
        let groups: Vec<Vec<usize>> = (0..random.usize(..3))
            .map(|_| (0..random.usize(1..3)).map(|_| random.usize(..WORDS.len())).collect())
            .collect();
        let mut typed = |group: &Vec<usize>| {
            group.iter().map(|&word| spell(&mut random, word)).collect::<Vec<_>>().join(" OR ")
        };
        let query = groups.iter().map(&mut typed).collect::<Vec<_>>().join(" ");
        let (tag, first_day) = (random.bool(), random.usize(1..4));
        let arguments = json!({
            "query": query, "tag": if tag { "kept" } else { "" }, "after": format!("2026-01-0{first_day}T00:00:00Z"),
            "sort": random.choice(["best", "newest"]), "page_size": random.usize(10..60),
        });
        let scanned = notebook.iter().filter(|memo| {
            groups.iter().all(|group| group.iter().any(|word| memo.words.contains(word)))
                && (memo.is_tagged || !tag)
                && memo.day >= first_day
        });
        let mut expected: Vec<&str> = scanned.map(|memo| &*memo.id).collect();
        let mut found = found(&tools, arguments.clone()).await;
        expected.sort_unstable();
        found.sort_unstable();
        assert_eq!(found, expected, "{arguments}");
        assert_eq!(tools.ok("search_memos", arguments).await["total"], expected.len());
    }
}

/// A new process for each page has only the token to go by, as in the shell.
#[tokio::test]
async fn paging_skips_nothing_while_its_results_are_changed() {
    for seed in 0..8 {
        let (sort, is_one_process) = (["best", "newest"][seed % 2], seed % 4 < 2);
        let (memos, mut random) = (Memos::start().await, Rng::with_seed(seed as u64));
        let notebook = notebook(&memos, &mut random, 40).await;
        let mut tools = memos.tools().await;
        let by = ["created", "updated"][seed / 4];
        let mut arguments =
            json!({"query": "lease OR cafe", "sort": sort, "by": by, "page_size": 4});
        let mut seen = Vec::new();
        loop {
            let page = tools.ok("search_memos", arguments.clone()).await;
            for id in ids(&page["memos"]) {
                if !seen.iter().any(|known| known == id) {
                    change(&memos, &mut random, id).await;
                }
                seen.push(id.to_owned());
            }
            let Some(token) = page.get("next_page_token") else { break };
            arguments["page_token"] = token.clone();
            if !is_one_process {
                tools = memos.tools().await;
            }
        }
        let matching =
            notebook.iter().filter(|memo| memo.words.contains(&0) || memo.words.contains(&3));
        let expected: BTreeSet<&String> = matching.map(|memo| &memo.id).collect();
        assert_eq!(seen.iter().collect::<BTreeSet<_>>(), expected, "seed {seed}");
        assert!(!is_one_process || seen.len() == expected.len(), "seed {seed}: {seen:?}");
    }
}

async fn change(memos: &Memos, random: &mut Rng, id: &str) {
    let path = format!("memos/{id}");
    let text = memos.ana.content(id).await;
    match random.usize(..5) {
        0 => memos.ana.delete(&path).await,
        1 => memos.ana.patch(&path, json!({"state": "ARCHIVED"})).await,
        2 => memos.ana.patch(&path, json!({"content": "Rewritten"})).await,
        3 => memos.ana.patch(&path, json!({"content": text + &" longer".repeat(30)})).await,
        _ => {
            let path = format!("{path}?updateMask=content,update_time");
            memos.ana.patch(&path, json!({"content": text + " lease cafe"})).await
        }
    };
}
