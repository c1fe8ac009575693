//! Calls of every tool, for the tests that take their list of tools from the server.

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

/// What the calls are about. Names are full.
#[derive(Default)]
pub struct Things {
    /// It has the tag #work and the line `tea`, and refers to `other`.
    pub memo: String,
    pub other: String,
    /// A file of `memo`, and one that is in no memo.
    pub file: String,
    pub loose: String,
    /// The number of a reaction to `memo`.
    pub reaction: i64,
    pub change: String,
    /// For a new memo or comment.
    pub text: String,
}

/// A tool that is not here fails the tests that use this, so add each new one.
pub fn calls(tool: &str, things: &Things) -> Vec<Value> {
    let Things { memo, other, file, loose, reaction, change, text } = things;
    let link = |name| json!({"relatedMemo": {"name": name}});
    let calls = match tool {
        // It only carries out another tool's call.
        "approve" => json!([]),
        "auth_get_current_user" | "user_list_memo_views" | "space_list_spaces" => json!([{}]),
        "attachment_list_attachments" => json!([{}]),
        "list_tags" => json!([{}, {"creator": "me"}]),
        "list_changes" => json!([{}, {"name": memo}]),
        "undo_change" => json!([{"change": change}]),
        "memo_list_memos" => json!([
            {},
            {"pageSize": 1},
            {"state": "ARCHIVED"},
            {"fields": ["*"]},
            {"fields": ["memos.content"]},
            {"fields": ["name", "pinned", "relations"]},
        ]),
        "list_memos" => json!([{}, {"page_size": 1}, {"state": "ARCHIVED"}]),
        "search_memos" => json!([
            {"query": "tea"},
            {"query": "tea", "detail": "full", "state": "ALL"},
            {"group_by": "tag"},
            {"like": memo},
            {"links_to": other},
        ]),
        "memo_get_memo" | "memo_list_memo_comments" | "memo_list_memo_attachments" => {
            json!([{"memo": memo}])
        }
        "memo_list_memo_relations" | "memo_list_memo_reactions" => json!([{"memo": memo}]),
        "get_memo" | "list_memo_comments" | "list_memo_relations" | "list_reactions" => {
            json!([{"name": memo}])
        }
        "list_attachments" => json!([{}, {"memo": memo}]),
        "attachment_get_attachment" | "attachment_delete_attachment" => {
            json!([{"attachment": file}])
        }
        "get_attachment" | "read_attachment" | "delete_attachment" => json!([{"name": file}]),
        "memo_create_memo" => json!([{"body": {"content": text, "relations": [link(memo)]}}]),
        "create_memo" => json!([{"content": text}]),
        "memo_update_memo" => json!([
            {"memo": memo, "body": {"state": "ARCHIVED", "location": null}},
            {"memo": memo, "body": {"createTime": "2020-01-01T00:00:00Z"}},
        ]),
        "update_memo" => json!([{"name": memo, "state": "ARCHIVED"}]),
        "edit_memo" => json!([{"name": memo, "edits": [{"old": "tea", "new": "green tea"}]}]),
        "update_memos" => json!([{"names": [memo, other], "add_tags": ["more"]}]),
        "rename_tag" => json!([{"from": "work", "to": "job"}]),
        "merge_memos" => json!([{"name": memo, "from": [other]}]),
        "move_text" => json!([{"moves": [{"from": memo, "lines": ["tea"], "to": other}]}]),
        "share_memo" => json!([{"name": memo}]),
        "memo_delete_memo" => json!([{"memo": memo, "force": true}]),
        "delete_memo" => json!([{"name": memo, "force": true}]),
        "memo_create_memo_comment" => json!([{"memo": memo, "body": {"content": text}}]),
        "create_memo_comment" => json!([{"name": memo, "content": text}]),
        "attach_file" => json!([{"memo": memo, "filename": "new.txt", "text": "x"}]),
        "attachment_create_attachment" => {
            json!([{"body": {"filename": "new.txt", "content": "aGk=", "memo": memo}}])
        }
        "memo_set_memo_attachments" => {
            json!([{"memo": memo, "body": {"attachments": [{"name": file}, {"name": loose}]}}])
        }
        "link_attachment_to_memo" => json!([{"name": loose, "memo": memo}]),
        "create_memo_relation" => json!([{"name": other, "related_memo": memo}]),
        "delete_memo_relation" => json!([{"name": memo, "related_memo": other}]),
        "memo_set_memo_relations" => json!([
            {"memo": memo, "body": {"relations": []}},
            {"memo": other, "body": {"relations": [link(memo)]}},
        ]),
        "memo_upsert_memo_reaction" => {
            json!([{"memo": memo, "body": {"reaction": {"reactionType": "👍"}}}])
        }
        "upsert_reaction" => json!([{"name": memo, "reaction_type": "👍"}]),
        "memo_delete_memo_reaction" => json!([{"memo": memo, "reaction": reaction.to_string()}]),
        "delete_reaction" => json!([{"id": reaction}]),
        _ => panic!("{tool} has no calls here yet"),
    };
    serde_json::from_value(calls).unwrap()
}

/// All the text that a model would read.
pub fn text_of(result: &CallToolResult) -> String {
    let texts = result.content.iter().filter_map(|block| Some(&*block.as_text()?.text));
    texts.collect::<Vec<_>>().join("\n")
}

/// Reacts to `memos/{id}` through bare REST, and returns the reaction's number.
pub async fn react(user: &crate::support::Rest, id: &str) -> i64 {
    let reaction = json!({"reactionType": "🎉", "contentId": format!("memos/{id}")});
    let made = user.post(&format!("memos/{id}/reactions"), json!({"reaction": reaction})).await;
    made["name"].as_str().unwrap().rsplit('/').next().unwrap().parse().unwrap()
}
