//! References. Memos replaces them all at once, and older versions erase before they check.

use http::StatusCode;
use memos_mcp_tools::{Context, Empty, Error, Next, Tools};

use super::{memo_name, memos::claim, read_for_change, read_memo};
use crate::api::{self, *};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(set);
}

/// Lets `change` edit the full names that a memo refers to, and stores the result.
pub async fn change_references(
    cx: &Context,
    memo: &str,
    change: impl FnOnce(&mut Vec<String>),
) -> Result<(), Error> {
    let (cx, memo) = read_for_change(cx, memo).await?;
    let mut targets = references(&memo);
    change(&mut targets);
    api::memo_set_memo_relations(&cx, request(memo.name, targets)).await.map(drop)
}

pub(super) async fn check_targets(cx: &Context, targets: &[String]) -> Result<(), Error> {
    for target in targets {
        let unusable = |error: Error| {
            error.advise(format!("{target} cannot be referred to; nothing was changed."))
        };
        read_memo(cx, target).await.map_err(unusable)?;
    }
    Ok(())
}

/// A memo that is read alone has all its relations, however many pages they would fill.
fn references(memo: &Memo) -> Vec<String> {
    let outgoing = memo.relations.iter().filter(|relation| {
        relation.r#type != Some(RelationType::Comment)
            && relation.memo.as_ref().is_some_and(|source| source.name == memo.name)
    });
    outgoing.filter_map(|relation| Some(relation.related_memo.as_ref()?.name.clone())).collect()
}

fn request(memo: String, targets: Vec<String>) -> MemoSetMemoRelationsInput {
    let relation = |name| MemoSetMemoRelationsBodyRelations {
        memo: Some(MemoRefInput { name: memo.clone() }),
        related_memo: MemoRefInput { name },
        r#type: Some(RelationType::Reference),
    };
    let relations = targets.into_iter().map(relation).collect();
    MemoSetMemoRelationsInput { memo, body: MemoSetMemoRelationsBody { relations, name: None } }
}

async fn set(
    cx: Context,
    input: MemoSetMemoRelationsInput,
    next: Next<MemoSetMemoRelationsInput>,
) -> Result<Empty, Error> {
    let name = memo_name(&input.memo)?;
    let wanted = wanted_targets(&name, &input.body.relations)?;
    let (cx, memo) = claim(&cx, &name).await?;
    let present = memo.as_ref().map(references);
    let is_present = |target: &String| present.iter().flatten().any(|one| one == target);
    let added: Vec<String> = wanted.iter().filter(|target| !is_present(target)).cloned().collect();
    // A write would drop references to memos that the caller cannot see, so none is needless.
    if added.is_empty() && present.is_some_and(|present| present.len() == wanted.len()) {
        return Ok(Empty::default());
    }
    check_targets(&cx, &added).await?;
    let mut checked = request(name.clone(), wanted.clone());
    checked.body.name = input.body.name;
    match next.run(&cx, checked).await {
        Err(error) if error.status() == Some(StatusCode::INTERNAL_SERVER_ERROR) => {
            let kept = restore(&cx, &next, &name, &wanted).await.map_err(|_| {
                error.advise(format!(
                    "{name} may have lost references. Set them again; they were to be: {}.",
                    wanted.join(", ")
                ))
            })?;
            match added.iter().find(|target| !kept.contains(target)) {
                Some(gone) => Err(Error::from_status(StatusCode::NOT_FOUND, gone)
                    .advise("It was deleted during this call. The other references are set.")),
                None => Ok(Empty::default()),
            }
        }
        result => result,
    }
}

/// Sets the targets that still exist, after one was deleted between our check and the write,
/// which leaves the memo with only some of its references.
async fn restore(
    cx: &Context,
    next: &Next<MemoSetMemoRelationsInput>,
    name: &str,
    wanted: &[String],
) -> Result<Vec<String>, Error> {
    let set = |targets: &[String]| next.run(cx, request(name.to_owned(), targets.to_vec()));
    let (mut kept, mut unreadable) = (Vec::new(), Vec::new());
    for target in wanted {
        let is_readable = read_memo(cx, target).await.is_ok();
        (if is_readable { &mut kept } else { &mut unreadable }).push(target.clone());
    }
    // Another person's archived memo reads as missing too, and only a write tells them apart.
    for target in unreadable {
        kept.push(target);
        if set(&kept).await.is_err() {
            kept.pop();
        }
    }
    set(&kept).await?;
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
