//! The notes that each client finds, and the requests that it makes.

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

use crate::instance::rest::Rest;

/// One transparent pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

#[derive(Serialize)]
pub struct Step {
    pub method: &'static str,
    pub params: Value,
    /// Text that the result must have.
    #[serde(skip)]
    expected: &'static str,
    /// Whether the result is a tool error.
    #[serde(skip)]
    pub fails: bool,
}

impl Step {
    pub fn check(&self, result: &Value) -> Result<()> {
        let is_right =
            (result["isError"] == true) == self.fails && result.to_string().contains(self.expected);
        ensure!(
            is_right,
            "{} {}: expected {:?} in {result}",
            self.method,
            self.params,
            self.expected
        );
        Ok(())
    }
}

pub fn step(method: &'static str, params: Value, expected: &'static str) -> Step {
    Step { method, params, expected, fails: false }
}

pub fn call(tool: &str, arguments: Value, expected: &'static str) -> Step {
    step("tools/call", json!({"name": tool, "arguments": arguments}), expected)
}

/// Writes the notes, and returns the steps for a profile.
pub async fn prepare(ana: &Rest, profile: &str) -> Vec<Step> {
    ana.memo("plan", "# Garden\n#home\n- [ ] sow the beans").await;
    ana.memo("other", "Seed list").await;
    ana.memo("scrap", "Radishes").await;
    let text = BASE64_STANDARD.encode("two rows");
    for (id, filename, content, memo) in [
        ("notes", "notes.txt", text.as_str(), "memos/plan"),
        ("photo", "photo.png", PNG, "memos/plan"),
        ("spare", "spare.txt", text.as_str(), ""),
    ] {
        let mut body = json!({"filename": filename, "content": content});
        if !memo.is_empty() {
            body["memo"] = memo.into();
        }
        ana.post(&format!("attachments?attachmentId={id}"), body).await;
    }
    let reaction = json!({"reaction": {"contentId": "memos/plan", "reactionType": "🎉"}});
    let reaction = ana.post("memos/plan/reactions", reaction).await;
    let reaction = reaction["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or("");

    let mut steps = reading();
    steps.extend(tasks());
    steps.extend(if profile == "api" { generated(reaction) } else { notes(reaction) });
    steps
}

/// The steps that list a change and take it back.
pub fn history(change: &Value) -> [Step; 2] {
    [
        call("list_changes", json!({}), "memos/other"),
        call("undo_change", json!({"change": change}), "undid"),
    ]
}

fn reading() -> Vec<Step> {
    let prompt = |name: &str, arguments: Value, expected| {
        step("prompts/get", json!({"name": name, "arguments": arguments}), expected)
    };
    vec![
        step("tools/list", json!({}), "search_memos"),
        step("resources/list", json!({}), "memo://memos/plan"),
        step("resources/templates/list", json!({}), "memo://memos/{uid}"),
        step("resources/read", json!({"uri": "memo://memos/plan"}), "sow the beans"),
        step("prompts/list", json!({}), "daily_digest"),
        prompt("capture", json!({"content": "buy twine"}), "buy twine"),
        prompt("review", json!({"topic": "beans"}), "beans"),
        prompt("daily_digest", json!({"days": "3"}), "search_memos"),
        prompt("organize", json!({}), "list_tags"),
    ]
}

fn tasks() -> Vec<Step> {
    let link = || json!({"name": "memos/plan", "related_memo": "memos/other"});
    let file = json!({"memo": "memos/other", "filename": "seeds.txt", "text": "peas"});
    vec![
        call("search_memos", json!({"query": "beans"}), "memos/plan"),
        call("list_tags", json!({}), "home"),
        call("edit_memo", json!({"name": "memos/plan", "append": "- [ ] water"}), "water"),
        call("update_memos", json!({"names": ["memos/plan"], "pinned": true}), "updated"),
        call("rename_tag", json!({"from": "home", "to": "garden"}), "memos/plan"),
        call("merge_memos", json!({"name": "memos/other", "from": ["scrap"]}), "memos/scrap"),
        call("attach_file", file, "seeds.txt"),
        call("read_attachment", json!({"name": "attachments/notes"}), "two rows"),
        call("read_attachment", json!({"name": "attachments/photo"}), r#""image""#),
        call("create_memo_relation", link(), "memos/other"),
        call("delete_memo_relation", link(), "deleted"),
    ]
}

fn generated(reaction: &str) -> Vec<Step> {
    let plan = || json!({"memo": "plan"});
    let with = |body: Value| json!({"memo": "plan", "body": body});
    let files = ["notes", "photo", "spare"].map(|id| json!({"name": format!("attachments/{id}")}));
    let relation = json!({"relatedMemo": {"name": "memos/other"}, "type": "REFERENCE"});
    let upload = json!({"body": {"filename": "new.txt", "content": "aGk="}});
    vec![
        call("auth_get_current_user", json!({}), "users/ana"),
        Step { fails: true, ..call("space_list_spaces", json!({}), "Spaces") },
        call("user_list_memo_views", json!({}), "memoViews"),
        call("memo_create_memo", json!({"body": {"content": "Fresh"}}), "Fresh"),
        call("memo_create_memo_comment", with(json!({"content": "Soon"})), "Soon"),
        call("memo_list_memo_comments", plan(), "Soon"),
        call("attachment_create_attachment", upload, "new.txt"),
        call("memo_set_memo_attachments", with(json!({"attachments": files})), "ok"),
        call("memo_list_memo_attachments", plan(), "spare.txt"),
        call("attachment_list_attachments", json!({}), "photo.png"),
        call("attachment_get_attachment", json!({"attachment": "photo"}), "photo.png"),
        call("attachment_delete_attachment", json!({"attachment": "spare"}), "ok"),
        call("memo_set_memo_relations", with(json!({"relations": [relation]})), "ok"),
        call("memo_list_memo_relations", plan(), "memos/other"),
        call("memo_upsert_memo_reaction", with(json!({"reaction": {"reactionType": "👍"}})), "👍"),
        call("memo_list_memo_reactions", plan(), "🎉"),
        call("memo_delete_memo_reaction", json!({"memo": "plan", "reaction": reaction}), "ok"),
        call("memo_get_memo", plan(), "photo.png"),
        call("memo_update_memo", with(json!({"content": "Sown"})), "previousContent"),
        call("memo_list_memos", json!({}), "photo.png"),
        call("memo_delete_memo", json!({"memo": "plan", "force": true}), "Sown"),
    ]
}

fn notes(reaction: &str) -> Vec<Step> {
    let plan = || json!({"name": "memos/plan"});
    let with = |key: &str, value: Value| json!({"name": "memos/plan", key: value});
    let spare = json!({"name": "attachments/spare", "memo": "memos/plan"});
    vec![
        call("create_memo", json!({"content": "Fresh"}), "Fresh"),
        call("create_memo_comment", with("content", "Soon".into()), "Soon"),
        call("list_memo_comments", plan(), "Soon"),
        call("link_attachment_to_memo", spare, "spare.txt"),
        call("list_attachments", json!({}), "photo.png"),
        call("get_attachment", json!({"name": "attachments/photo"}), "photo.png"),
        call("delete_attachment", json!({"name": "attachments/spare"}), "deleted"),
        call("list_memo_relations", plan(), "COMMENT"),
        call("upsert_reaction", with("reaction_type", "👍".into()), "👍"),
        call("list_reactions", plan(), "🎉"),
        call("delete_reaction", json!({"id": reaction.parse::<u64>().ok()}), "deleted"),
        call("get_memo", plan(), "water"),
        call("update_memo", with("content", "Sown".into()), "Sown"),
        call("get_memo", plan(), "Sown"),
        call("list_memos", json!({}), "Sown"),
        call("delete_memo", with("force", true.into()), "deleted"),
    ]
}
