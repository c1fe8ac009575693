//! Relations between memos, and reactions to them.

use serde_json::{Value, json};

use super::Release::{Dev, V0_31, V26_11_2};
use super::memos::snippet;
use super::store::{ADMIN, Memo, Reaction, Store};
use super::wire::{Call, Fault, Reply, id_in, items, now, text, write_time};

/// Outgoing, then incoming. One whose other end the caller cannot see is left out.
pub fn relations(store: &Store, memo: &Memo, call: &Call) -> Vec<Value> {
    let comments_are_relations = store.release < V26_11_2;
    let mut all = Vec::new();
    all.extend(
        memo.references.iter().filter_map(|id| Some((memo, store.memo(id).ok()?, "REFERENCE"))),
    );
    all.extend(memo.parent.iter().filter_map(|id| Some((memo, store.memo(id).ok()?, "COMMENT"))));
    for other in &store.memos {
        all.extend(other.references.contains(&memo.id).then_some((other, memo, "REFERENCE")));
        all.extend((other.parent.as_ref() == Some(&memo.id)).then_some((other, memo, "COMMENT")));
    }
    let seen = |end: &Memo| end.id == memo.id || store.in_audience(end, call.user);
    let end = |end: &Memo| json!({"name": end.name(), "snippet": snippet(end)});
    all.into_iter()
        .filter(|(from, to, kind)| {
            seen(from) && seen(to) && (comments_are_relations || *kind == "REFERENCE")
        })
        .map(|(from, to, kind)| json!({"memo": end(from), "relatedMemo": end(to), "type": kind}))
        .collect()
}

pub fn list_relations(store: &Store, call: &Call, id: &str) -> Reply {
    if store.release < V0_31 {
        let memo = store.memo(id).map_err(|_| Fault::crash())?;
        return Ok(json!({"relations": relations(store, memo, call), "nextPageToken": ""}));
    }
    let (page, next) = call.page(relations(store, store.readable(id, call.user)?, call), 50)?;
    Ok(json!({"relations": page, "nextPageToken": next}))
}

/// Replaces the memo's references with the body's. The old ones go before the new are checked.
pub fn replace(store: &mut Store, call: &Call, memo: &mut Memo) -> Reply<()> {
    memo.references.clear();
    store.save(memo);
    for relation in items(&call.body["relations"]) {
        if store.release >= V0_31 && relation["type"] != "REFERENCE" {
            return Err(Fault::invalid("relation type must be REFERENCE"));
        }
        let target = id_in(&relation["relatedMemo"]["name"], "memos")?;
        if relation["type"] == "COMMENT"
            || target == memo.id
            || memo.references.iter().any(|known| known == target)
        {
            continue;
        }
        match store.release {
            release if release >= V0_31 => store.readable(target, call.user)?,
            Dev => store.memo(target)?,
            _ => store.memo(target).map_err(|_| Fault::crash())?,
        };
        memo.references.push(target.into());
        store.save(memo);
    }
    Ok(())
}

pub fn reactions(store: &Store, memo: &Memo) -> Vec<Value> {
    store
        .reactions
        .iter()
        .filter(|reaction| reaction.memo == memo.id)
        .map(|reaction| show(store, reaction))
        .collect()
}

fn show(store: &Store, reaction: &Reaction) -> Value {
    let mut shown = json!({
        "name": format!("memos/{}/reactions/{}", reaction.memo, reaction.id), "creator": format!("users/{}", reaction.creator),
        "reactionType": reaction.kind, "createTime": write_time(reaction.created),
    });
    if store.release < Dev {
        shown["contentId"] = format!("memos/{}", reaction.memo).into();
    }
    shown
}

/// A plain insert, so a repeat fails. Up to 0.30 the body names the memo and the path is not read.
pub fn react(store: &mut Store, call: &Call, id: &str) -> Reply {
    let creator = call.signed_in()?;
    let given = &call.body["reaction"];
    let id = if store.release < Dev { id_in(&given["contentId"], "memos")? } else { id };
    let memo = store.readable(id, call.user)?.clone();
    let kind = text(&given["reactionType"]);
    if store
        .reactions
        .iter()
        .any(|old| old.memo == id && old.creator == creator && old.kind == kind)
    {
        return Err(Fault::internal("failed to upsert reaction"));
    }
    store.reactions_made += 1;
    let reaction = Reaction {
        id: store.reactions_made,
        memo: id.into(),
        creator,
        kind: kind.into(),
        created: now(),
    };
    let shown = show(store, &reaction);
    store.reactions.push(reaction);
    store.announce("reaction.upserted", &memo);
    Ok(shown)
}

/// Before 0.31 only the number counts, whichever memo the path names.
pub fn unreact(store: &mut Store, call: &Call, id: &str, number: &str) -> Reply {
    let user = call.signed_in()?;
    let number: usize = number.parse().map_err(|_| Fault::invalid("invalid reaction name"))?;
    let is_meant = |reaction: &Reaction| {
        reaction.id == number
            && (reaction.creator == user || user == ADMIN)
            && (store.release < V0_31 || reaction.memo == id)
    };
    let index = store.reactions.iter().position(is_meant).ok_or_else(Fault::denied)?;
    let reaction = store.reactions.remove(index);
    store.announce("reaction.deleted", store.memo(&reaction.memo)?);
    Ok(json!({}))
}
