//! A call of every tool, in an order that leaves the notebook as it was.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::tools::Visit;
use crate::words::notebook::Notebook;

/// At the usual scale: the notes in all, and the comments, files and links of the busy one.
const NOTES: usize = 600;
const EACH: usize = 3;
const BUSY: &str = "memos/busy";
const OK: &str = "true";

pub struct Scene {
    /// Notes to refer to and to change in bulk.
    names: Vec<String>,
    files: Vec<String>,
    /// 0.7 kB at the usual scale.
    text: String,
    /// 7 kB at the usual scale.
    file_text: String,
}

impl Scene {
    pub async fn set_up(Visit { ana, scale, .. }: &Visit<'_>) -> Self {
        let notebook = Notebook::invent(NOTES * scale);
        notebook.save(ana).await;
        let some = &notebook.notes[..EACH * scale];
        let text = "Some \"words\" to keep, on one line.\n".repeat(20 * scale);
        let scene = Self {
            names: some.iter().map(|note| format!("memos/{}", note.id)).collect(),
            files: (0..some.len()).map(|number| format!("attachments/f{number}")).collect(),
            file_text: text.repeat(10),
            text,
        };
        ana.memo("busy", &scene.text).await;
        for (number, note) in some.iter().enumerate() {
            ana.post(&format!("{BUSY}/comments"), json!({"content": note.content})).await;
            ana.post(&format!("attachments?attachmentId=f{number}"), scene.upload(BUSY)).await;
            let reaction = json!({"reaction": {"reactionType": format!("r{number}")}});
            ana.post(&format!("{BUSY}/reactions"), reaction).await;
            ana.post("users/ana/views", json!({"title": "Pinned", "filter": "pinned"})).await;
        }
        ana.patch(&format!("{BUSY}/relations"), scene.references()).await;
        scene
    }

    fn upload(&self, memo: &str) -> Value {
        let content = BASE64_STANDARD.encode(&self.file_text);
        json!({"filename": "a.txt", "type": "text/plain", "content": content, "memo": memo})
    }

    fn references(&self) -> Value {
        let reference = |name| json!({"relatedMemo": {"name": name}, "type": "REFERENCE"});
        json!({"relations": self.names.iter().map(reference).collect::<Value>()})
    }

    pub async fn tour(&self, visit: &mut Visit<'_>, profile: &str, turn: usize) -> Result<()> {
        if profile == "notes" {
            return self.notes_profile(visit).await;
        }
        self.generated(visit).await?;
        self.tasks(visit, turn.is_multiple_of(2)).await?;
        spaces(visit).await
    }

    async fn generated(&self, v: &mut Visit<'_>) -> Result<()> {
        let busy = || json!({"memo": BUSY});
        let change = |memo: &str, body| json!({"memo": memo, "body": body});
        v.call("auth_get_current_user", json!({}), "users/ana").await?;
        v.call("user_list_memo_views", json!({}), "Pinned").await?;
        v.call("memo_list_memos", json!({"pageSize": 10 * v.scale}), BUSY).await?;
        v.call("memo_get_memo", busy(), "words").await?;
        v.call("memo_list_memo_comments", busy(), "content").await?;
        v.call("memo_list_memo_attachments", busy(), &self.files[0]).await?;
        v.call("memo_list_memo_relations", busy(), &self.names[0]).await?;
        v.call("memo_list_memo_reactions", busy(), "r0").await?;
        v.call("attachment_list_attachments", json!({}), &self.files[0]).await?;
        v.call("attachment_get_attachment", json!({"attachment": self.files[0]}), "a.txt").await?;
        let files: Value = self.files.iter().map(|name| json!({"name": name})).collect();
        v.call("memo_set_memo_attachments", change(BUSY, json!({"attachments": files})), OK)
            .await?;
        let reaction = change(BUSY, json!({"reaction": {"reactionType": "👍"}}));
        let reaction = v.call("memo_upsert_memo_reaction", reaction, "👍").await?;
        let reaction = json!({"memo": BUSY, "reaction": reaction["name"]});
        v.call("memo_delete_memo_reaction", reaction, OK).await?;

        let (new, body) = ("memos/new", json!({"content": self.text}));
        v.call("memo_create_memo", json!({"memoId": "new", "body": body}), new).await?;
        let longer = json!({"content": format!("{} #later", self.text)});
        v.call("memo_update_memo", change(new, longer), "#later").await?;
        v.call("memo_set_memo_relations", change(new, self.references()), OK).await?;
        let file = json!({"body": self.upload(new)});
        let file = v.call("attachment_create_attachment", file, new).await?;
        v.call("attachment_delete_attachment", json!({"attachment": file["name"]}), OK).await?;
        let comment = v.call("memo_create_memo_comment", change(new, body), new).await?;
        v.ana.delete(comment["name"].as_str().unwrap_or_default()).await;
        v.call("memo_delete_memo", json!({"memo": new}), "#later").await.map(drop)
    }

    async fn tasks(&self, v: &mut Visit<'_>, forth: bool) -> Result<()> {
        v.call("search_memos", json!({"query": "sourdough"}), "sourdough").await?;
        v.call("list_tags", json!({}), "receipts").await?;
        let (from, to) = if forth { ("allotment", "plot") } else { ("plot", "allotment") };
        v.call("rename_tag", json!({"from": from, "to": to}), "memos/").await?;
        v.call("update_memos", json!({"names": self.names, "pinned": forth}), "updated").await?;
        v.call("read_attachment", json!({"name": self.files[0]}), "words").await?;

        let pair = json!({"name": BUSY, "related_memo": self.names[0]});
        v.call("delete_memo_relation", pair.clone(), OK).await?;
        v.call("create_memo_relation", pair, &self.names[0]).await?;
        v.ana.memo("new", &self.text).await;
        v.call("edit_memo", json!({"name": "memos/new", "append": "More"}), "More").await?;
        let file = json!({"memo": "memos/new", "filename": "b.txt", "text": self.file_text});
        v.call("attach_file", file, "b.txt").await?;
        v.ana.memo("scrap", "A scrap").await;
        v.call("merge_memos", json!({"name": "memos/new", "from": ["scrap"]}), "scrap").await?;
        v.ana.delete("memos/scrap").await;
        v.ana.delete("memos/new?force=true").await;
        Ok(())
    }

    async fn notes_profile(&self, v: &mut Visit<'_>) -> Result<()> {
        let busy = || json!({"name": BUSY});
        v.call("list_memos", json!({"page_size": 10 * v.scale}), BUSY).await?;
        v.call("get_memo", busy(), "words").await?;
        v.call("list_memo_comments", busy(), "content").await?;
        v.call("list_memo_relations", busy(), &self.names[0]).await?;
        v.call("list_reactions", busy(), "r0").await?;
        v.call("list_attachments", json!({}), "a.txt").await?;
        v.call("get_attachment", json!({"name": self.files[0]}), "a.txt").await?;
        let reaction = json!({"name": BUSY, "reaction_type": "👍"});
        let reaction = v.call("upsert_reaction", reaction, "👍").await?;
        v.call("delete_reaction", json!({"id": reaction["id"]}), OK).await?;

        let loose =
            v.ana.post("attachments", json!({"filename": "b.txt", "content": "Yg=="})).await;
        v.call("link_attachment_to_memo", json!({"name": loose["name"], "memo": BUSY}), BUSY)
            .await?;
        v.call("delete_attachment", json!({"name": loose["name"]}), OK).await?;

        let name =
            v.call("create_memo", json!({"content": self.text}), "words").await?["name"].take();
        let longer = format!("{} #later", self.text);
        v.call("update_memo", json!({"name": name, "content": longer}), "#later").await?;
        let comment = json!({"name": name, "content": self.text});
        let comment = v.call("create_memo_comment", comment, "words").await?;
        v.ana.delete(comment["name"].as_str().unwrap_or_default()).await;
        v.call("delete_memo", json!({"name": name, "force": true}), OK).await.map(drop)
    }
}

pub async fn resources(v: &mut Visit<'_>) -> Result<()> {
    v.ask("resources/list", json!({}), BUSY).await?;
    v.ask("resources/read", json!({"uri": format!("memo://{BUSY}")}), "words").await
}

async fn spaces(v: &mut Visit<'_>) -> Result<()> {
    let ours = |mut arguments: Value| {
        arguments["space"] = "ours".into();
        arguments
    };
    let invitation = |user: &str| json!({"invitee": format!("users/{user}"), "role": "USER"});
    v.call("space_create_space", json!({"spaceId": "ours", "body": {"title": "A"}}), "ours")
        .await?;
    v.call("space_update_space", ours(json!({"body": {"title": "Team"}})), "Team").await?;
    v.call("space_get_space", ours(json!({})), "Team").await?;
    v.call("space_list_spaces", json!({}), "Team").await?;
    v.call("space_create_space_invitation", ours(json!({"body": invitation("ben")})), "ben")
        .await?;
    v.call("space_list_space_invitations", ours(json!({})), "ben").await?;
    v.call("space_get_space_invitation", ours(json!({"invitation": "ben"})), "ben").await?;
    v.call("space_delete_space_invitation", ours(json!({"invitation": "ben"})), OK).await?;

    v.ana.post("spaces/ours/invitations", invitation("ben")).await;
    v.ben.post("spaces/ours/invitations/ben:accept", json!({})).await;
    v.call("space_list_space_members", ours(json!({})), "ben").await?;
    v.call("space_get_space_member", ours(json!({"member": "ben"})), "USER").await?;
    let promotion = ours(json!({"member": "ben", "body": {"role": "ADMIN"}}));
    v.call("space_update_space_member", promotion, "ADMIN").await?;
    v.call("space_delete_space_member", ours(json!({"member": "ben"})), OK).await?;
    v.call("space_delete_space", ours(json!({"force": true})), OK).await?;

    let answer = json!({"space": "bens", "invitation": "ana"});
    v.ben.post("spaces?spaceId=bens", json!({"title": "B"})).await;
    v.ben.post("spaces/bens/invitations", invitation("ana")).await;
    v.call("space_list_user_space_invitations", json!({}), "bens").await?;
    v.call("space_decline_space_invitation", answer.clone(), OK).await?;
    v.ben.post("spaces/bens/invitations", invitation("ana")).await;
    v.call("space_accept_space_invitation", answer, "users/ana").await?;
    v.ben.delete("spaces/bens").await;
    Ok(())
}
