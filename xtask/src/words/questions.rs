//! Questions that one call of `search_memos` must answer, checked against the notebook or REST.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    clients::Tools,
    notebook::{COMMENT_LINE, DUPLICATE, LINKED, Notebook, ORIGINAL, PDF_LINE, RAMEN_LINE},
};
use crate::instance::rest::Rest;

struct Question {
    label: &'static str,
    arguments: Value,
    /// Where the answer is in the result. A `*` stands for each item of a list.
    answer_at: &'static str,
    expected: Value,
}

pub async fn print(notebook: &Notebook, user: &Rest, tools: &mut Tools) -> Result<()> {
    println!("| Question, in one call | Bytes |\n|---|--:|");
    for Question { label, arguments, answer_at, expected } in
        questions(notebook, &user.memos("").await)
    {
        let result = tools.call("search_memos", arguments).await?;
        let answer = match answer_at.split_once("/*") {
            Some((list, inner)) => {
                let items = result.pointer(list).and_then(Value::as_array).into_iter().flatten();
                items.filter_map(|item| item.pointer(inner).cloned()).collect()
            }
            None => result.pointer(answer_at).cloned().unwrap_or_default(),
        };
        ensure!(expected != json!([]), "{label}: the notebook has nothing for this question");
        ensure!(
            answer == expected && result["next_page_token"].is_null(),
            "{label}: expected {expected} in {result}"
        );
        println!("| {label} | {} |", tools.take_cost().bytes);
    }
    Ok(())
}

/// `memos` is the whole notebook as REST gives it, newest first.
fn questions(notebook: &Notebook, memos: &[Value]) -> [Question; 8] {
    let name = |index: usize| format!("memos/{}", notebook.notes[index].id);
    let text = |memo: &Value, key: &str| memo[key].as_str().unwrap_or_default().to_owned();
    let each = |key: &str, wanted: &dyn Fn(&Value) -> bool| -> Value {
        memos.iter().filter(|memo| wanted(memo)).map(|memo| memo[key].clone()).collect()
    };
    let mut months: BTreeMap<String, usize> = BTreeMap::new();
    for memo in memos.iter().filter(|memo| text(memo, "content").contains("sourdough")) {
        *months.entry(text(memo, "createTime")[..7].to_owned()).or_default() += 1;
    }
    let title = |index: usize| {
        let line = notebook.notes[index].content.lines().next().unwrap_or_default();
        let line = line.trim_start_matches("# ");
        line.get(..60)
            .filter(|_| line.len() > 60)
            .map_or(line.to_owned(), |start| format!("{}…", start.trim_end()))
    };
    let question =
        |label, arguments, answer_at, expected| Question { label, arguments, answer_at, expected };
    [
        question(
            "Where was that ramen place?",
            json!({"query": "where was that ramen place"}),
            "/near/0/lines/0",
            json!(RAMEN_LINE),
        ),
        question(
            "A fact in a comment",
            json!({"query": "plumber parking"}),
            "/memos/0/found_in/0/lines/0",
            json!(COMMENT_LINE),
        ),
        question(
            "A fact in a PDF",
            json!({"query": "dishwasher warranty"}),
            "/memos/0/found_in/0/lines/0",
            // A PDF's lines are joined into paragraphs.
            json!(format!("Receipt {PDF_LINE}")),
        ),
        question(
            "A week's notes in full",
            json!({"after": "2026-05-01", "before": "2026-05-08", "detail": "full"}),
            "/memos/*/content",
            each("content", &|memo| {
                ("2026-05-01".."2026-05-08").contains(&&*text(memo, "createTime"))
            }),
        ),
        question(
            "Mentions by month",
            json!({"query": "sourdough", "detail": "none", "group_by": "month"}),
            "/groups",
            months.iter().map(|(key, count)| json!({"key": key, "count": count})).collect(),
        ),
        question(
            "Untagged notes",
            json!({"has": ["no_tags"]}),
            "/memos/*/name",
            each("name", &|memo| memo["tags"] == json!([])),
        ),
        question(
            "Backlinks, with titles",
            json!({"links_to": name(LINKED)}),
            "/memos/*/title",
            json!([310, 210, 110].map(title)),
        ),
        question(
            "A note's duplicate",
            json!({"like": name(ORIGINAL)}),
            "/near/0/name",
            json!(name(DUPLICATE)),
        ),
    ]
}
