//! Changes to many notes, each in at most two calls, checked against the whole notebook in REST.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{clients::Tools, notebook::Notebook};
use crate::instance::rest::Rest;

/// The text and the number of files of each memo that is not archived, by its name.
type Snapshot = BTreeMap<String, (String, usize)>;

pub async fn print(notebook: &Notebook, user: &Rest, tools: &mut Tools) -> Result<()> {
    println!("\n| Tidying | Calls | Bytes |\n|---|--:|--:|");
    let has_tag = |text: &str, tag: &str| text.split_whitespace().any(|word| word == tag);

    let search = json!({"query": "sourdough", "page_size": 25});
    let (before, after) =
        find_and_update(user, tools, search, json!({"add_tags": ["baking"]})).await?;
    let tagged = changed(&before, &after);
    let is_right = tagged.iter().all(|text| text.contains("sourdough") && has_tag(text, "#baking"));
    report(tools, "Tag 25 notes", is_right && tagged.len() == 25)?;

    let search = json!({"tag": "films", "page_size": 200});
    let (before, after) =
        find_and_update(user, tools, search, json!({"remove_tags": ["films"]})).await?;
    let had_it = before.values().filter(|(text, _)| has_tag(text, "#films")).count();
    let is_gone = !after.values().any(|(text, _)| has_tag(text, "#films"));
    let label = format!("Remove a tag from all {had_it} notes");
    report(tools, &label, is_gone && had_it > 0 && changed(&before, &after).len() == had_it)?;

    let search = json!({"query": "sourdough", "page_size": 200});
    let replace = json!({"replace": {"old": "sourdough", "new": "rye"}});
    let (before, after) = find_and_update(user, tools, search, replace).await?;
    let is_right =
        before.iter().all(|(name, (text, _))| after[name].0 == text.replace("sourdough", "rye"));
    let count = changed(&before, &after).len();
    report(tools, &format!("Replace a word in all {count} notes"), is_right && count > 0)?;

    let before = after;
    let names = notebook
        .notes
        .iter()
        .filter(|note| note.file.is_some())
        .map(|note| format!("memos/{}", note.id));
    let [kept, other] =
        &names.filter(|name| before.contains_key(name)).take(2).collect::<Vec<_>>()[..]
    else {
        bail!("the notebook has no two notes with files");
    };
    let merged = tools.call("merge_memos", json!({"name": kept, "from": [other]})).await?;
    let after = snapshot(user).await;
    let first_line = before[other].0.lines().next().context("an empty note")?;
    let is_right =
        after[kept].0.contains(first_line) && after[kept].1 == 2 && !after.contains_key(other);
    report(tools, "Merge two notes with files", is_right)?;

    tools.call("undo_change", json!({"change": merged["change"]})).await?;
    report(tools, "Undo that", snapshot(user).await == before)
}

/// The notebook before and after.
async fn find_and_update(
    user: &Rest,
    tools: &mut Tools,
    search: Value,
    mut update: Value,
) -> Result<(Snapshot, Snapshot)> {
    let before = snapshot(user).await;
    let found = tools.call("search_memos", search).await?;
    update["names"] =
        found["memos"].as_array().into_iter().flatten().map(|hit| hit["name"].clone()).collect();
    tools.call("update_memos", update).await?;
    Ok((before, snapshot(user).await))
}

async fn snapshot(user: &Rest) -> Snapshot {
    let text = |memo: &Value, key: &str| memo[key].as_str().unwrap_or_default().to_owned();
    let files = |memo: &Value| memo["attachments"].as_array().map_or(0, Vec::len);
    user.memos("")
        .await
        .iter()
        .map(|memo| (text(memo, "name"), (text(memo, "content"), files(memo))))
        .collect()
}

/// The new texts of the memos that changed.
fn changed<'a>(before: &Snapshot, after: &'a Snapshot) -> Vec<&'a String> {
    after
        .iter()
        .filter(|(name, now)| before.get(*name) != Some(now))
        .map(|(_, (text, _))| text)
        .collect()
}

fn report(tools: &mut Tools, label: &str, is_right: bool) -> Result<()> {
    ensure!(is_right, "{label}: Memos does not hold what the job asked for");
    let cost = tools.take_cost();
    println!("| {label} | {} | {} |", cost.calls, cost.bytes);
    Ok(())
}
