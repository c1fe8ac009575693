//! Reactions: a repeat is a success, and only the reaction that was named is removed.

use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error, Next, Tools, resource_id};

use super::{
    all_reactions, me, memo_name,
    memos::edits_others,
    names::{id_of, some_of},
};
use crate::api::*;

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(react).wrap(delete);
}

async fn react(
    cx: Context,
    input: MemoUpsertMemoReactionInput,
    next: Next<MemoUpsertMemoReactionInput>,
) -> Result<Reaction, Error> {
    let (memo, kind) = (input.memo.clone(), input.body.reaction.reaction_type.clone());
    if kind.trim().is_empty() {
        return Err(Error::arguments("The reaction is empty. Give an emoji."));
    }
    match next.run(&cx, input).await {
        // Despite its name the operation only inserts, and a repeat fails.
        Err(error) if error.is_outcome_unknown() || error.status().is_some_and(may_be_a_repeat) => {
            let (Ok(me), Ok(reactions)) = (me(&cx).await, all_reactions(&cx, &memo).await) else {
                return Err(error);
            };
            let is_it = |one: &Reaction| one.creator == me.name && one.reaction_type == kind;
            reactions.into_iter().find(is_it).ok_or(error)
        }
        result => result,
    }
}

fn may_be_a_repeat(status: StatusCode) -> bool {
    matches!(status, StatusCode::INTERNAL_SERVER_ERROR | StatusCode::CONFLICT)
}

/// Older versions go by the number alone, so a wrong one would remove a reaction elsewhere.
async fn delete(
    cx: Context,
    input: MemoDeleteMemoReactionInput,
    next: Next<MemoDeleteMemoReactionInput>,
) -> Result<Empty, Error> {
    let memo = memo_name(&input.memo)?;
    let id = resource_id("memos/{memo}/reactions/{reaction}", &input.reaction)?;
    let reactions = all_reactions(&cx, &memo).await?;
    let Some(reaction) = reactions.iter().find(|reaction| id_of(&reaction.name) == id) else {
        let error = Error::from_status(
            StatusCode::NOT_FOUND,
            &format!("{memo} has no reaction with the id {id}"),
        );
        let label = |one: &Reaction| format!("{} ({})", one.name, one.reaction_type);
        return Err(match reactions.iter().map(label).collect::<Vec<_>>() {
            none if none.is_empty() => error,
            labels => error.advise(format!("It has {}.", some_of(&labels))),
        });
    };
    if !edits_others(&cx) && reaction.creator != me(&cx).await?.name {
        return Err(Error::refused(format!(
            "That reaction belongs to {}, so it was not removed. The operator can let an admin \
             do so with --edit-others.",
            reaction.creator
        )));
    }
    next.run(&cx, input).await
}
