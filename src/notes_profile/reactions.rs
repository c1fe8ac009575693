//! Reactions.

use http::StatusCode;
use memos_mcp_tools::{Context, Cut, Error, Hints, NameClash, ToolInfo, Tools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DELETED, Deleted, MemoName, memos::all_comments};
use crate::{
    api::{self, *},
    client, guards,
    tasks::{given, walk::Walk},
};

/// Most reactions that are removed are on a recent memo.
const FIRST_PAGE: usize = 50;

pub(super) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    let info = |name, title, hints, description| ToolInfo {
        name,
        title,
        description,
        toolset: "reactions",
        hints,
    };
    tools
        .add(
            info(
                "list_reactions",
                "List Reactions",
                Hints::READ,
                "List the reactions to a memo, oldest first.",
            ),
            list,
        )?
        .add(
            info(
                "upsert_reaction",
                "Upsert Reaction",
                Hints::ENSURE,
                "React to a memo. Repeating a reaction changes nothing.",
            ),
            upsert,
        )?
        .add(
            info(
                "delete_reaction",
                "Delete Reaction",
                Hints::REPLACE,
                "Remove a reaction of yours, by the id that list_reactions shows.",
            ),
            delete,
        )?;
    Ok(())
}

#[derive(Serialize, JsonSchema)]
struct NumberedReaction {
    id: i64,
    creator: String,
    reaction_type: String,
    create_time: i64,
}

fn id_of(reaction: &Reaction) -> i64 {
    reaction.name.rsplit('/').next().and_then(|id| id.parse().ok()).unwrap_or_default()
}

impl From<Reaction> for NumberedReaction {
    fn from(reaction: Reaction) -> Self {
        Self {
            id: id_of(&reaction),
            create_time: client::seconds(&reaction.create_time),
            creator: reaction.creator,
            reaction_type: reaction.reaction_type,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Reactions {
    reactions: Vec<NumberedReaction>,
}

async fn list(cx: Context, input: MemoName) -> Result<Reactions, Error> {
    let reactions = guards::read_memo(&cx, &input.name)
        .await?
        .reactions
        .into_iter()
        .map(NumberedReaction::from)
        .collect();
    cx.may_cut(Cut::list("/reactions", "They are the newest."));
    Ok(Reactions { reactions })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UpsertInput {
    /// memos/ID
    name: String,
    /// One of the emoji that this Memos offers, such as 👍.
    reaction_type: String,
}

async fn upsert(
    cx: Context,
    UpsertInput { name, reaction_type }: UpsertInput,
) -> Result<NumberedReaction, Error> {
    let offered = client::limits(&cx).await?.reactions;
    if !offered.is_empty() && !offered.contains(&reaction_type) {
        return Err(Error::arguments(format!(
            "`reaction_type`: this Memos offers {}.",
            offered.join(" ")
        )));
    }
    let mut input = MemoUpsertMemoReactionInput { memo: name, ..Default::default() };
    input.body.reaction.reaction_type = reaction_type;
    api::memo_upsert_memo_reaction(&cx, input).await.map(NumberedReaction::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DeleteInput {
    id: i64,
    /// Needed only for a reaction to a comment, and the refusal says so.
    #[schemars(extend("x-unlisted" = true))]
    name: Option<String>,
}

async fn delete(cx: Context, DeleteInput { id, name }: DeleteInput) -> Result<Deleted, Error> {
    let memo = match given(name) {
        Some(name) => name,
        None => memo_with_reaction(&cx, id).await?,
    };
    api::memo_delete_memo_reaction(
        &cx,
        MemoDeleteMemoReactionInput { memo, reaction: id.to_string() },
    )
    .await?;
    Ok(DELETED)
}

/// Memos has no way from a reaction's number to its memo, but listings embed the reactions.
async fn memo_with_reaction(cx: &Context, id: i64) -> Result<String, Error> {
    client::me(cx).await?;
    let has_it = |memo: &Memo| memo.reactions.iter().any(|reaction| id_of(reaction) == id);
    let mut commented = Vec::new();
    for state in [State::Normal, State::Archived] {
        let mut walk = Walk::new(
            cx,
            MemoListMemosInput { state: Some(state), ..Default::default() },
            FIRST_PAGE,
        );
        while let Some(memo) = walk.next().await? {
            if has_it(&memo) {
                return Ok(memo.name);
            }
            if memo.comment_count > 0 {
                commented.push(memo.name);
            }
        }
    }
    for memo in commented.iter().take(FIRST_PAGE) {
        if let Some(comment) = all_comments(cx, memo).await?.into_iter().find(has_it) {
            return Ok(comment.name);
        }
    }
    let missing =
        Error::from_status(StatusCode::NOT_FOUND, &format!("no memo has the reaction {id}"));
    Err(missing.advise(
        "Check with list_reactions. If it is on a comment, give the comment's name as `name` too.",
    ))
}
