//! The steps of `tour.yaml`, and the notes that they work on.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{client, instance::rest::Rest};

/// At the usual scale: the notes that are changed in bulk, and the busy memo's comments, files,
/// reactions and references.
const SEEDS: usize = 20;
const EACH: usize = 3;
/// One transparent pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

#[derive(Serialize)]
pub struct Step {
    /// The tool or the method, with its remark.
    #[serde(skip)]
    pub label: String,
    pub method: String,
    pub params: Value,
    #[serde(skip)]
    expected: String,
    /// Whether the result is a tool error.
    #[serde(skip)]
    pub fails: bool,
}

impl Step {
    /// The arguments are those of a step in `tour.yaml`.
    pub fn new(label: &str, arguments: Value, expected: &str) -> Self {
        let (method, params) = match label.split(',').next() {
            Some(tool) if !label.contains('/') => ("tools/call", client::call(tool, arguments)),
            _ => (label, arguments),
        };
        let error = expected.strip_prefix("error: ");
        let (expected, fails) = (error.unwrap_or(expected).to_owned(), error.is_some());
        Self { label: label.to_owned(), method: method.to_owned(), params, expected, fails }
    }

    pub fn check(&self, result: &Value) -> Result<()> {
        let (Self { label, expected, fails, .. }, text) = (self, result.to_string());
        let is_whole = result["structuredContent"]["failed"][0].is_null();
        let is_right = (result["isError"] == true) == *fails && is_whole && text.contains(expected);
        ensure!(is_right, "{label}: expected {expected:?} in {text:.900}");
        Ok(())
    }
}

/// Fails if one of these listed tools has no step. `approve` only follows a held write.
pub fn check_complete(steps: &[Step], tools: &[Value]) -> Result<()> {
    for name in tools.iter().map(|tool| &tool["name"]).filter(|name| *name != "approve") {
        ensure!(steps.iter().any(|step| step.params["name"] == *name), "{name} is not in the tour");
    }
    Ok(())
}

/// The steps that list a change and take it back.
pub fn history(change: &Value) -> [Step; 2] {
    let undo = Step::new("undo_change", json!({"change": change}), "undid");
    [Step::new("list_changes", json!({}), change.as_str().unwrap_or("no change")), undo]
}

pub struct Tour {
    ana: Rest,
    /// What each `$` name stands for.
    values: Value,
}

impl Tour {
    /// Makes the notes that outlast a round. `scale` multiplies each count and length.
    pub async fn set_up(ana: &Rest, scale: usize) -> Self {
        let text = "Some \"words\" to keep, on one line.\n".repeat(20 * scale);
        let base64 = BASE64_STANDARD.encode(text.repeat(10));
        let mut seeds = Vec::new();
        for n in 0..SEEDS * scale {
            seeds.push(ana.memo(&format!("seed{n}"), "Peas #sowing").await["name"].take());
        }
        ana.memo("busy", &format!("{text}- [ ] A parking permit for the kitchen #receipts")).await;
        let upload = async |id: &str, filename: &str, content: &str| {
            let file = json!({"filename": filename, "content": content, "memo": "memos/busy"});
            json!({"name": ana.post(&format!("attachments?attachmentId={id}"), file).await["name"]})
        };
        let (mut files, mut references) = (vec![upload("photo", "photo.png", PNG).await], vec![]);
        for (n, seed) in seeds[..EACH * scale].iter().enumerate() {
            files.push(upload(&format!("f{n}"), "a.txt", &base64).await);
            references.push(json!({"relatedMemo": {"name": seed}, "type": "REFERENCE"}));
            ana.post("memos/busy/comments", json!({"content": "Soon"})).await;
            react(ana, "memos/busy", &format!("r{n}")).await;
        }
        ana.patch("memos/busy/relations", json!({"relations": references})).await;
        let values = json!({
            "seeds": seeds, "files": files, "references": references, "page": 10 * scale,
            "text": text, "longer": format!("{text}#later"), "file_text": text.repeat(10), "base64": base64,
        });
        Self { ana: ana.clone(), values }
    }

    /// Makes what one round uses up, and returns the steps of these parts of the file.
    pub async fn round(&self, parts: &[&str]) -> Result<Vec<Step>> {
        let Self { ana, values } = self;
        for left in ["memos/new?force=true", "memos/scrap", "memos/fresh", "attachments/spare"] {
            ana.send("DELETE", left, Value::Null).await;
        }
        ana.memo("scrap", "Radishes").await;
        ana.memo_with("new", json!({"content": values["text"]})).await;
        let spare = json!({"filename": "spare.txt", "content": "Yg=="});
        ana.post("attachments?attachmentId=spare", spare).await;
        let reaction = react(ana, "memos/new", "🎉").await;
        let id = reaction["name"].as_str().and_then(|name| name.rsplit('/').next());

        let mut file = include_str!("tour.yaml").replace("$reaction", id.context("no reaction")?);
        for (name, value) in values.as_object().into_iter().flatten() {
            file = file.replace(&format!("${name}"), &value.to_string());
        }
        let all: HashMap<String, Vec<(String, Value, String)>> = serde_saphyr::from_str(&file)?;
        let steps = parts.iter().flat_map(|part| all[*part].clone());
        Ok(steps.map(|(label, arguments, text)| Step::new(&label, arguments, &text)).collect())
    }
}

async fn react(ana: &Rest, memo: &str, with: &str) -> Value {
    let reaction = json!({"reaction": {"contentId": memo, "reactionType": with}});
    ana.post(&format!("{memo}/reactions"), reaction).await
}

/// Makes the Spaces that one round of the part `spaces` uses up.
pub async fn invite(ana: &Rest, ben: &Rest) {
    for (space, owner, guest) in
        [("joined", ana, "ben"), ("wanted", ben, "ana"), ("unwanted", ben, "ana")]
    {
        owner.send("DELETE", &format!("spaces/{space}"), Value::Null).await;
        owner.post(&format!("spaces?spaceId={space}"), json!({"title": space})).await;
        let invitation = json!({"invitee": format!("users/{guest}"), "role": "USER"});
        owner.post(&format!("spaces/{space}/invitations"), invitation).await;
    }
    ben.post("spaces/joined/invitations/ben:accept", json!({})).await;
}
