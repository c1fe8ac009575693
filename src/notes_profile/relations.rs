//! References between memos.

use memos_mcp_tools::{Context, Error, Hints, NameClash, ToolInfo, Tools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DELETED, Deleted};
use crate::{
    api::RelationType,
    guards::{self, change_references, memo_name},
    tasks::keep_what_fits,
};

fn info(
    name: &'static str,
    title: &'static str,
    hints: Hints,
    description: &'static str,
) -> ToolInfo {
    ToolInfo { name, title, description, toolset: "relations", hints }
}

pub(super) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    let description = "List the references from and to a memo, and its comment links.";
    add_changes(
        tools.add(
            info("list_memo_relations", "List Memo Relations", Hints::READ, description),
            list,
        )?,
    )
}

/// The two tools that the `api` profile has too.
pub(crate) fn add_changes(tools: &mut Tools) -> Result<(), NameClash> {
    let description = "Make the memo `name` refer to another, keeping its other references.";
    tools.add(
        info("create_memo_relation", "Create Memo Relation", Hints::ENSURE, description),
        create,
    )?;
    let description = "Remove one reference from the memo `name` to another. Both memos stay.";
    tools.add(
        info("delete_memo_relation", "Delete Memo Relation", Hints::REPLACE, description),
        delete,
    )?;
    Ok(())
}

#[derive(Serialize, JsonSchema)]
struct Relation {
    memo: String,
    related_memo: String,
    r#type: RelationType,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

async fn list(cx: Context, input: ListInput) -> Result<Relations, Error> {
    let name = memo_name(&input.name)?;
    let is_wanted = |kind| input.r#type.as_ref().is_none_or(|wanted| *wanted == kind);
    let mut relations = Vec::new();
    if is_wanted(RelationType::Reference) {
        let listed = guards::all_relations(&cx, &name).await?.into_iter();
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
        let memo = guards::read_memo(&cx, &name).await?;
        let thread = [memo].into_iter().chain(guards::all_comments(&cx, &name).await?);
        relations.extend(thread.filter(|memo| !memo.parent.is_empty()).map(|comment| Relation {
            memo: comment.name,
            related_memo: comment.parent,
            r#type: RelationType::Comment,
        }));
    }
    let notice = keep_what_fits(&cx, &mut relations, "Ask for one `type` at a time.");
    Ok(Relations { relations, notice })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pair {
    name: String,
    related_memo: String,
}

async fn create(cx: Context, pair: Pair) -> Result<Relation, Error> {
    let (memo, related_memo) = (memo_name(&pair.name)?, memo_name(&pair.related_memo)?);
    change_references(&cx, &memo, |targets| targets.push(related_memo.clone())).await?;
    Ok(Relation { memo, related_memo, r#type: RelationType::Reference })
}

async fn delete(cx: Context, pair: Pair) -> Result<Deleted, Error> {
    let (name, related) = (memo_name(&pair.name)?, memo_name(&pair.related_memo)?);
    let mut was_there = false;
    change_references(&cx, &name, |targets| {
        was_there = targets.contains(&related);
        targets.retain(|target| *target != related);
    })
    .await?;
    // A repeat is a success, but a pair given backwards would look like one too.
    let is_backwards = !was_there
        && guards::all_relations(&cx, &name).await?.into_iter().any(|link| {
            link.r#type == Some(RelationType::Reference)
                && link.memo.is_some_and(|source| source.name == related)
        });
    let notice = is_backwards.then(|| {
        format!(
            "There was none, but {related} still refers to {name}. To remove that, swap the two."
        )
    });
    Ok(Deleted { notice, ..DELETED })
}
