//! References. Memos replaces them all at once, and older versions erase before they check.

use std::{collections::HashSet, sync::Arc};

use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error};

use super::{
    Field, Step,
    claim::{Claim, claim},
    edit,
    gate::{self, Write},
    note_shown, record, refuse_if_stale,
};
use crate::{
    api::{self, *},
    client::{self, memo_name, references},
};

/// Lets `change` edit the full names that a memo refers to, and stores the result. Returns the
/// memo as it was.
pub async fn change_references(
    cx: &Context,
    memo: &str,
    change: impl Fn(&mut Vec<String>),
) -> Result<Memo, Error> {
    edit(cx, memo, |cx, memo| {
        let mut targets = references(&memo);
        change(&mut targets);
        async move {
            api::memo_set_memo_relations(&cx, request(&memo.name, &targets)).await.and(Ok(memo))
        }
    })
    .await
}

/// In a context, the memos that the call has seen or made. They are not read again to be referred
/// to, since each read costs Memos a pass over all memos.
#[derive(Clone, Default)]
pub struct KnownTargets(pub Arc<HashSet<String>>);

pub(super) async fn check_targets(cx: &Context, targets: &[String]) -> Result<(), Error> {
    let KnownTargets(known) = cx.get().cloned().unwrap_or_default();
    for target in targets.iter().filter(|target| !known.contains(*target)) {
        let unusable = |error: Error| {
            error.advise(format!("{target} cannot be referred to; nothing was changed."))
        };
        client::memo(cx, target).await.map_err(unusable)?;
    }
    Ok(())
}

/// The call that gives a memo these references.
pub fn request(memo: &str, targets: &[String]) -> MemoSetMemoRelationsInput {
    let relation = |name: &String| MemoSetMemoRelationsBodyRelations {
        memo: Some(MemoRefInput { name: memo.to_owned() }),
        related_memo: MemoRefInput { name: name.clone() },
        r#type: Some(RelationType::Reference),
    };
    let body =
        MemoSetMemoRelationsBody { relations: targets.iter().map(relation).collect(), name: None };
    MemoSetMemoRelationsInput { memo: memo.to_owned(), body }
}

pub(super) async fn set(cx: Context, input: MemoSetMemoRelationsInput) -> Result<Empty, Error> {
    let name = memo_name(&input.memo)?;
    let wanted = wanted_targets(&name, &input.body.relations)?;
    let mut checked = request(&name, &wanted);
    checked.body.name = input.body.name;
    let Claim { cx, memo, is_fresh } = claim(&cx, &name).await?;
    let Some(memo) = memo else {
        let passed = record::check_unreadable(&cx, &name, &checked.body)?;
        check_targets(&cx, &wanted).await?;
        return record::write(&cx, passed, Vec::new(), client::send(&cx, &checked)).await;
    };
    let present = references(&memo);
    let (added, removed) = (missing_from(&present, &wanted), missing_from(&wanted, &present));
    // Skip a write that changes nothing: any write drops references that the caller cannot see.
    if added.is_empty() && removed.is_empty() {
        return Ok(Empty::default());
    }
    let after = referring_to(&memo, &wanted);
    if !is_fresh {
        refuse_if_stale(&cx, &memo, &after)?;
    }
    check_targets(&cx, &added).await?;

    let mut steps = vec![Step::touch(&memo)];
    for (targets, existed) in [(&added, false), (&removed, true)] {
        let step = |to: &String| Step::Reference { from: name.clone(), to: to.clone(), existed };
        steps.extend(targets.iter().map(step));
    }
    let passed = gate::check(&cx, Write::of(&memo, after.clone())).await?;
    match record::write(&cx, passed, steps, client::send(&cx, &checked)).await {
        Err(error) if error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR) => {
            let kept = restore(&cx, &name, &wanted).await.map_err(|_| {
                error.advise(format!(
                    "{name} may have lost references. Set them again; they were to be: {}.",
                    wanted.join(", ")
                ))
            })?;
            if let Some(gone) = missing_from(&kept, &added).first() {
                return Err(Error::from_status(StatusCode::NOT_FOUND, gone)
                    .advise("It was deleted during this call. The other references are set."));
            }
        }
        Err(error) => return Err(error),
        Ok(_) => {}
    }
    if !is_fresh {
        note_shown(&cx, &after, [Field::References]);
    }
    Ok(Empty::default())
}

fn missing_from(list: &[String], names: &[String]) -> Vec<String> {
    let list: HashSet<&String> = list.iter().collect();
    names.iter().filter(|name| !list.contains(name)).cloned().collect()
}

/// The memo with these references in place of its own.
pub fn referring_to(memo: &Memo, targets: &[String]) -> Memo {
    let end = |name: &String| Some(MemoRef { name: name.clone(), ..Default::default() });
    let link = |target| MemoRelation {
        memo: end(&memo.name),
        related_memo: end(target),
        ..Default::default()
    };
    let is_own =
        |link: &&MemoRelation| link.memo.as_ref().is_some_and(|from| from.name == memo.name);
    let others = memo.relations.iter().filter(|link| !is_own(link)).cloned();
    Memo { relations: others.chain(targets.iter().map(link)).collect(), ..memo.clone() }
}

/// Sets the targets that still exist, after one was deleted between our check and the write,
/// which leaves the memo with only some of its references.
async fn restore(cx: &Context, name: &str, wanted: &[String]) -> Result<Vec<String>, Error> {
    let (mut kept, mut unreadable) = (Vec::new(), Vec::new());
    for target in wanted {
        if client::memo(cx, target).await.is_ok() {
            kept.push(target.clone());
        } else {
            unreadable.push(target.clone());
        }
    }
    // Another person's archived memo reads as missing too, and only a write tells them apart.
    for target in unreadable {
        kept.push(target);
        if client::send(cx, &request(name, &kept)).await.is_err() {
            kept.pop();
        }
    }
    client::send(cx, &request(name, &kept)).await?;
    Ok(kept)
}

fn wanted_targets(
    name: &str,
    relations: &[MemoSetMemoRelationsBodyRelations],
) -> Result<Vec<String>, Error> {
    let mut targets = Vec::new();
    for relation in relations {
        let target = memo_name(&relation.related_memo.name)?;
        let source = relation.memo.as_ref().map(|source| memo_name(&source.name)).transpose()?;
        let source = source.as_deref().unwrap_or(name);
        let problem = match (source == name, target == name) {
            // A listing that is handed back has these, and they are not this memo's to set.
            _ if relation.r#type == Some(RelationType::Comment) => continue,
            (false, true) => continue,
            (true, true) => "A memo cannot refer to itself.".to_owned(),
            (false, false) => format!("The reference from {source} is not one of {name}."),
            (true, false) if targets.contains(&target) => continue,
            (true, false) => {
                targets.push(target);
                continue;
            }
        };
        return Err(Error::arguments(problem).advise("Nothing was changed."));
    }
    Ok(targets)
}
