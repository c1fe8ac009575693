//! The time of each note tool as a client sees it over stdio, Memos' own work included.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{clients::Tools, memos_with, notebook::Notebook};

const ROUNDS: usize = 9;

struct Stopwatch {
    tools: Tools,
    rows: Vec<(String, Vec<Duration>)>,
}

impl Stopwatch {
    /// `label` starts with the tool's name.
    async fn time(&mut self, label: &str, arguments: Value) -> Result<Value> {
        let tool = label.split(',').next().unwrap_or(label);
        let start = Instant::now();
        let result = self.tools.call(tool, arguments).await?;
        let time = start.elapsed();
        ensure!(result["failed"][0].is_null(), "{tool}: {result}");
        match self.rows.iter_mut().find(|(known, _)| known == label) {
            Some((_, times)) => times.push(time),
            None => self.rows.push((label.to_owned(), vec![time])),
        }
        Ok(result)
    }
}

pub async fn print(binary: &Path, sizes: [usize; 2]) -> Result<()> {
    let (small, large) = (measure(binary, sizes[0]).await?, measure(binary, sizes[1]).await?);
    println!(
        "| Median ms (least to most) | {} notes | {} notes |\n|---|--:|--:|",
        sizes[0], sizes[1]
    );
    for ((label, small), (_, large)) in small.into_iter().zip(large) {
        println!("| {label} | {} | {} |", summary(small), summary(large));
    }
    Ok(())
}

fn summary(mut times: Vec<Duration>) -> String {
    times.sort();
    let ms = |index: usize| times[index].as_secs_f64() * 1000.0;
    format!("{:.0} ({:.0}-{:.0})", ms(ROUNDS / 2), ms(0), ms(ROUNDS - 1))
}

async fn measure(binary: &Path, size: usize) -> Result<Vec<(String, Vec<Duration>)>> {
    let notebook = Notebook::invent(size);
    let memos = memos_with(&notebook).await;
    let mut watch =
        Stopwatch { tools: Tools::ours(binary, &memos.ana, "notes").await?, rows: Vec::new() };
    let names: Vec<String> =
        notebook.notes[..20].iter().map(|note| format!("memos/{}", note.id)).collect();
    for round in 0..ROUNDS {
        watch.time("search_memos, a rare phrase", json!({"query": "\"parking permit\""})).await?;
        watch.time("search_memos, a common word", json!({"query": "kitchen"})).await?;
        watch.time("search_memos, a tag", json!({"tag": "receipts"})).await?;
        watch.time("search_memos, open tasks", json!({"open_tasks": true})).await?;
        watch.time("list_tags", json!({})).await?;
        let (from, to) = if round % 2 == 0 { ("allotment", "plot") } else { ("plot", "allotment") };
        watch.time("rename_tag, in 1 note of 31", json!({"from": from, "to": to})).await?;
        watch
            .time("update_memos, 20 notes", json!({"names": names, "pinned": round % 2 == 0}))
            .await?;
        watch.time("list_memos", json!({})).await?;

        let name = watch.time("create_memo", json!({"content": "A note"})).await?["name"].take();
        let memo = json!({"name": name});
        watch.time("get_memo", memo.clone()).await?;
        watch.time("edit_memo", json!({"name": name, "append": "A line"})).await?;
        watch.time("update_memo", json!({"name": name, "pinned": true})).await?;
        watch.time("create_memo_comment", json!({"name": name, "content": "A comment"})).await?;
        watch.time("list_memo_comments", memo.clone()).await?;

        let pair = json!({"name": name, "related_memo": names[0]});
        watch.time("create_memo_relation", pair.clone()).await?;
        watch.time("list_memo_relations", memo.clone()).await?;
        watch.time("delete_memo_relation", pair).await?;

        let reaction =
            watch.time("upsert_reaction", json!({"name": name, "reaction_type": "👍"})).await?;
        watch.time("list_reactions", memo).await?;
        watch.time("delete_reaction", json!({"id": reaction["id"]})).await?;

        let upload = json!({"memo": name, "filename": "a.txt", "text": "A line.\n".repeat(1000)});
        let file = json!({"name": watch.time("attach_file", upload).await?["name"]});
        let loose =
            memos.ana.post("attachments", json!({"filename": "b.txt", "content": "Yg=="})).await;
        watch.time("link_attachment_to_memo", json!({"name": loose["name"], "memo": name})).await?;
        watch.time("list_attachments", json!({})).await?;
        for tool in ["read_attachment", "get_attachment", "delete_attachment"] {
            watch.time(tool, file.clone()).await?;
        }
        watch.time("delete_memo", json!({"name": name, "force": true})).await?;
    }
    Ok(watch.rows)
}
