//! `create_memo_relation` and `delete_memo_relation`: changing one reference, and keeping the rest.

use memos_mcp_tools::{Context, Error, Hints, ToolInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::RelationType,
    client::{self, memo_name},
    guards::change_references,
};

pub(super) const CREATE: ToolInfo = ToolInfo {
    name: "create_memo_relation",
    title: "Create Memo Relation",
    description: "Make the memo `name` refer to another, keeping its other references.",
    toolset: "relations",
    hints: Hints::ENSURE,
};

pub(super) const DELETE: ToolInfo = ToolInfo {
    name: "delete_memo_relation",
    title: "Delete Memo Relation",
    description: "Remove one reference from the memo `name` to another. Both memos stay.",
    toolset: "relations",
    hints: Hints::REPLACE,
};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateInput {
    pub name: String,
    pub related_memo: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteInput {
    pub name: String,
    pub related_memo: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Relation {
    pub memo: String,
    pub related_memo: String,
    pub r#type: RelationType,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Deleted {
    pub deleted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub(super) async fn create(cx: Context, pair: CreateInput) -> Result<Relation, Error> {
    let (memo, related_memo) = (memo_name(&pair.name)?, memo_name(&pair.related_memo)?);
    change_references(&cx, &memo, |targets| targets.push(related_memo.clone())).await?;
    Ok(Relation { memo, related_memo, r#type: RelationType::Reference })
}

pub(super) async fn delete(cx: Context, pair: DeleteInput) -> Result<Deleted, Error> {
    let (name, related) = (memo_name(&pair.name)?, memo_name(&pair.related_memo)?);
    let remove = |targets: &mut Vec<String>| targets.retain(|target| *target != related);
    let before = change_references(&cx, &name, remove).await?;
    // A repeat is a success, but a pair given backwards would look like one too.
    let is_backwards = !client::references(&before).contains(&related)
        && client::incoming_references(&before).contains(&related);
    let notice = is_backwards.then(|| {
        format!(
            "There was none, but {related} still refers to {name}. To remove that, swap the two."
        )
    });
    Ok(Deleted { deleted: true, notice })
}
