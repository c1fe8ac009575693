//! Seeded Markdown: a replace changes no link, and a merge or move loses no line, task or tag.
//!
//! What must survive is known from how each note was built, and Memos says what is a tag.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use crate::support::{Memos, Rest, each};

/// `N` stands for a number that no other block has.
const BLOCKS: [&str; 19] = [
    "## Part N\nacme wN",
    "### Part N",
    "acme wN #tN",
    "- [ ] taskN acme",
    "- [ ] taskN #tN\n  - [ ] taskNb",
    "  1. [ ] taskN",
    "> - [ ] taskN",
    "wN https://a.example/acme_(acme)?acme#acme acme",
    "[acme wN](<my acme.pdf>) ![acme](/acme.png)",
    "wN acme@acme.com, acme.com/acme <https://acme.com>",
    "wN [acme][acme]\n\n[acme]: /acme/ref",
    "wN[^1]\n\n[^1]: acme noteN",
    "| a | wN |\n|---|---|\n| acme | #tN |",
    "```\nwN #code\n- [ ] code\n```",
    "  ~~~\nwN\n~~~",
    "<a href=\"/acme/html\">acme</a> wN",
    "wN 東京 acme",
    "---",
    "#tN #tNb",
];
const ENDINGS: [&str; 6] = ["", "", "\n", "\n\n````md\n```", "\n\n<!-- open", "\n\n<pre>"];
const LINKS: [&str; 9] = [
    "https://a.example/acme_(acme)?acme#acme",
    "](<my acme.pdf>)",
    "](/acme.png)",
    "acme@acme.com",
    " acme.com/acme",
    "<https://acme.com>",
    "][acme]",
    "[acme]: /acme/ref",
    "href=\"/acme/html\"",
];

fn note(rng: &mut Rng, next: &mut usize) -> String {
    let mut block = |rng: &mut Rng| {
        *next += 1;
        rng.choice(BLOCKS).unwrap().replace('N', &format!("{next:04}"))
    };
    let blocks: Vec<String> = (0..rng.usize(1..8)).map(|_| block(rng)).collect();
    let note = blocks.join("\n\n") + rng.choice(ENDINGS).unwrap();
    if rng.u8(..4) == 0 { note.replace('\n', "\r\n") } else { note }
}

/// The numbered words, the tags and the open tasks of these memos.
async fn contents(ana: &Rest, names: &[String]) -> BTreeSet<String> {
    use pulldown_cmark::{Event, Options, Parser};
    let mut found = BTreeSet::new();
    for name in names {
        let memo = ana.get(name).await;
        let text = memo["content"].as_str().unwrap();
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        found.extend(words.filter(|it| (4..10).contains(&it.len())).map(str::to_owned));
        found.extend(each(&memo["tags"], "").into_iter().map(|tag| format!("#{tag}")));
        for (event, at) in Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter() {
            if event == Event::TaskListMarker(false) {
                found.insert(text[at.start..].lines().next().unwrap().to_owned());
            }
        }
    }
    found
}

#[tokio::test]
async fn a_replace_changes_no_link() {
    let (memos, mut rng, mut next) = (Memos::start().await, Rng::with_seed(1), 0);
    let (tools, mut changed) = (memos.direct(&[]), 0);
    for number in 0..150 {
        let (name, before) = (format!("m{number}"), note(&mut rng, &mut next));
        memos.ana.memo(&name, &before).await;
        let replace = json!({"old": "acme", "new": rng.choice(["beta", "Beta Corp", "a]b"])});
        tools.ok("update_memos", json!({"names": [name], "replace": replace})).await;
        let after = memos.ana.content(&name).await;
        for link in LINKS {
            assert_eq!(
                after.matches(link).count(),
                before.matches(link).count(),
                "{before}\n{after}"
            );
        }
        assert!(!after.contains("acme w") || replace["new"] == "a]b", "{after}");
        changed += usize::from(after != before);
    }
    assert!(changed > 100, "{changed}");
}

#[tokio::test]
async fn a_merge_or_a_move_loses_no_line_task_or_tag() {
    let (memos, mut rng, mut next) = (Memos::start().await, Rng::with_seed(2), 0);
    let (ana, tools, mut moves) = (&memos.ana, memos.direct(&[]), 0);
    for number in 0..120 {
        let mut names = vec![format!("memos/a{number}"), format!("memos/b{number}")];
        let source = note(&mut rng, &mut next);
        ana.memo(&format!("a{number}"), &note(&mut rng, &mut next)).await;
        ana.memo(&format!("b{number}"), &source).await;
        let before = contents(ana, &names).await;
        if number % 3 == 0 {
            tools.ok("merge_memos", json!({"name": names[0], "from": [names[1]]})).await;
            names.pop();
        } else {
            let lines = source.lines().filter(|line| line.contains('0'));
            let Some(line) = rng.choice(lines.collect::<Vec<_>>()) else { continue };
            let mut one = json!({"from": names[1], "to": rng.bool().then_some(&names[0])});
            match line.starts_with("##") {
                true => one["section"] = line.into(),
                false => one["lines"] = json!([line]),
            }
            match tools.call("move_text", json!({"moves": [one]})).await {
                Ok(result) => {
                    names.push(result["moved"][0]["to"].as_str().unwrap().to_owned());
                    moves += 1;
                }
                Err(error) => assert!(error.contains("code block"), "{error}\n{source}"),
            }
        }
        let after = contents(ana, &names).await;
        assert_eq!(before.difference(&after).next(), None, "{source:?} in {names:?}");
    }
    assert!(moves > 55, "{moves}");
}
