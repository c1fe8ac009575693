//! Listing a memo's relations. The tools that change them are task tools.

use memos_mcp_tools::{Context, Cut, Error, Hints, NameClash, ToolInfo, Tools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::memos::all_comments;
use crate::{api::RelationType, guards, tasks::Relation};

const INFO: ToolInfo = ToolInfo {
    name: "list_memo_relations",
    title: "List Memo Relations",
    description: "List the references from and to a memo, and its comment links.",
    toolset: "relations",
    hints: Hints::READ,
};

pub(super) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    tools.add(INFO, list).and(Ok(()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListInput {
    /// memos/ID
    name: String,
    /// Default: both.
    r#type: Option<RelationType>,
}

#[derive(Serialize, JsonSchema)]
struct Relations {
    relations: Vec<Relation>,
}

async fn list(cx: Context, input: ListInput) -> Result<Relations, Error> {
    let memo = guards::read_memo(&cx, &input.name).await?;
    let is_wanted = |kind| input.r#type.as_ref().is_none_or(|wanted| *wanted == kind);
    let mut relations = Vec::new();
    if is_wanted(RelationType::Reference) {
        let listed = memo.relations.iter().cloned();
        let references = listed.filter(|link| link.r#type == Some(RelationType::Reference));
        relations.extend(references.filter_map(|link| {
            Some(Relation {
                memo: link.memo?.name,
                related_memo: link.related_memo?.name,
                r#type: link.r#type?,
            })
        }));
    }
    // Not every version lists these as relations.
    if is_wanted(RelationType::Comment) {
        let comments = all_comments(&cx, &memo.name).await?;
        let thread = [memo].into_iter().chain(comments);
        relations.extend(thread.filter(|memo| !memo.parent.is_empty()).map(|comment| Relation {
            memo: comment.name,
            related_memo: comment.parent,
            r#type: RelationType::Comment,
        }));
    }
    cx.may_cut(Cut::list("/relations", "Ask for one `type` at a time."));
    Ok(Relations { relations })
}
