//! Reactions: a repeat is a success, and only the reaction that was named is removed.

use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error, resource_id};

use super::{
    Step,
    gate::{self, SHOWS_NOTHING, Write},
    record,
};
use crate::{
    Options,
    api::*,
    client::{self, id_of, memo_name, some_of},
};

pub(super) async fn react(
    cx: Context,
    input: MemoUpsertMemoReactionInput,
) -> Result<Reaction, Error> {
    let (memo, emoji) = (memo_name(&input.memo)?, input.body.reaction.reaction_type.clone());
    if emoji.trim().is_empty() {
        return Err(Error::arguments("The reaction is empty. Give an emoji."));
    }
    let creator = client::me(&cx).await?.name.clone();
    let among = |memo: &Memo| {
        let mut reactions = memo.reactions.iter();
        reactions.find(|one| one.creator == creator && one.reaction_type == emoji).cloned()
    };
    let before = client::memo(&cx, &memo).await?;
    // Despite its name the operation only inserts, and a repeat fails.
    if let Some(present) = among(&before) {
        return Ok(present);
    }
    let mut after = before.clone();
    after.reactions.push(Reaction { reaction_type: emoji.clone(), ..Default::default() });
    let passed = gate::check(&cx, Write::of(&before, after)).await?;
    let step = Step::Reaction {
        memo: memo.clone(),
        creator: creator.clone(),
        emoji: emoji.clone(),
        existed: false,
    };
    match record::write(&cx, passed, vec![step], client::send(&cx, &input)).await {
        Err(error) if error.is_outcome_unknown() || error.status().is_some_and(may_be_a_repeat) => {
            client::memo(&cx, &memo).await.ok().and_then(|now| among(&now)).ok_or(error)
        }
        result => result,
    }
}

fn may_be_a_repeat(status: StatusCode) -> bool {
    matches!(status, StatusCode::INTERNAL_SERVER_ERROR | StatusCode::CONFLICT)
}

/// Older versions go by the number alone, so a wrong one would remove a reaction elsewhere.
pub(super) async fn delete(
    cx: Context,
    input: MemoDeleteMemoReactionInput,
) -> Result<Empty, Error> {
    let memo = memo_name(&input.memo)?;
    let id = resource_id("memos/{memo}/reactions/{reaction}", &input.reaction)?;
    let me = client::me(&cx).await?;
    let reactions = client::memo(&cx, &memo).await?.reactions;
    let Some(reaction) = reactions.iter().find(|reaction| id_of(&reaction.name) == id) else {
        let missing = format!("{memo} has no reaction with the id {id}");
        let error = Error::from_status(StatusCode::NOT_FOUND, &missing);
        if reactions.is_empty() {
            return Err(error);
        }
        let label = |one: &Reaction| format!("{} ({})", one.name, one.reaction_type);
        let labels: Vec<String> = reactions.iter().map(label).collect();
        return Err(error.advise(format!("It has {}.", some_of(&labels))));
    };
    if reaction.creator != me.name && !Options::of(&cx).edit_others {
        return Err(Error::refused(format!(
            "That reaction belongs to {}, so it was not removed. The operator can let an admin \
             do so with --edit-others.",
            reaction.creator
        )));
    }
    let (creator, emoji) = (reaction.creator.clone(), reaction.reaction_type.clone());
    let step = Step::Reaction { memo, creator, emoji, existed: true };
    record::write(&cx, SHOWS_NOTHING, vec![step], client::send(&cx, &input)).await
}
