//! The time of each note tool as a client sees it over stdio, Memos' own work included.

use std::{path::Path, time::Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{clients::Tools, memos_with, notebook::Notebook};
use crate::bench::meter::cpu_ms;

const ROUNDS: usize = 3;

/// The milliseconds of one call: elapsed, Memos' CPU and ours.
type Sample = [f64; 3];

struct Stopwatch {
    tools: Tools,
    memos_pid: u32,
    started: Instant,
    rows: Vec<(String, Vec<Sample>)>,
}

impl Stopwatch {
    fn now(&self) -> Result<Sample> {
        Ok([
            self.started.elapsed().as_secs_f64() * 1e3,
            cpu_ms(self.memos_pid)?,
            cpu_ms(self.tools.client.pid()?)?,
        ])
    }

    /// `label` starts with the tool's name.
    async fn time(&mut self, label: &str, arguments: Value) -> Result<Value> {
        let tool = label.split(',').next().unwrap_or(label);
        let before = self.now()?;
        let result = self.tools.call(tool, arguments).await?;
        let after = self.now()?;
        ensure!(result["failed"][0].is_null() && result["memos"] != json!([]), "{tool}: {result}");
        let sample = std::array::from_fn(|index| after[index] - before[index]);
        match self.rows.iter_mut().find(|(known, _)| known == label) {
            Some((_, samples)) => samples.push(sample),
            None => self.rows.push((label.to_owned(), vec![sample])),
        }
        Ok(result)
    }
}

pub async fn print(binary: &Path, sizes: [usize; 2]) -> Result<()> {
    let (small, large) = (measure(binary, sizes[0]).await?, measure(binary, sizes[1]).await?);
    let heads = sizes.map(|size| format!("{size} notes: elapsed | Memos' CPU | our CPU"));
    println!("| Median ms | {} |\n|---|{}", heads.join(" | "), "--:|".repeat(6));
    for ((label, small), (_, large)) in small.into_iter().zip(large) {
        println!("| {label} | {} | {} |", medians(&small), medians(&large));
    }
    Ok(())
}

fn medians(samples: &[Sample]) -> String {
    let median = |index: usize| {
        let mut values: Vec<f64> = samples.iter().map(|sample| sample[index]).collect();
        values.sort_by(f64::total_cmp);
        format!("{:.1}", values[values.len() / 2])
    };
    [0, 1, 2].map(median).join(" | ")
}

async fn measure(binary: &Path, size: usize) -> Result<Vec<(String, Vec<Sample>)>> {
    let notebook = Notebook::invent(size).with_parts();
    let memos = memos_with(&notebook).await;
    let tools = Tools::ours(binary, &memos.ana, "notes").await?;
    let mut watch =
        Stopwatch { tools, memos_pid: memos.pid(), started: Instant::now(), rows: Vec::new() };
    let names: Vec<String> =
        notebook.notes[..20].iter().map(|note| format!("memos/{}", note.id)).collect();
    watch.tools.read_notebook().await?;
    watch.tools.call("update_memos", json!({"names": names, "add_tags": ["even"]})).await?;
    for round in 0..ROUNDS {
        watch.time("search_memos, a rare phrase", json!({"query": "\"parking permit\""})).await?;
        watch.time("search_memos, a common word", json!({"query": "kitchen"})).await?;
        watch.time("search_memos, a tag", json!({"tag": "receipts"})).await?;
        watch.time("search_memos, open tasks", json!({"open_tasks": true})).await?;
        watch.time("list_tags", json!({})).await?;
        let (from, to) = if round % 2 == 0 { ("even", "odd") } else { ("odd", "even") };
        watch.time("rename_tag, 20 notes", json!({"from": from, "to": to})).await?;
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
        let scrap = watch.tools.call("create_memo", json!({"content": "A scrap"})).await?;
        watch.time("merge_memos", json!({"name": name, "from": [scrap["name"]]})).await?;
        let deleted = watch.time("delete_memo", json!({"name": name, "force": true})).await?;
        watch.time("list_changes", json!({})).await?;
        watch.time("undo_change, that delete", json!({"change": deleted["change"]})).await?;
    }
    Ok(watch.rows)
}
