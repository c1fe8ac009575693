//! Reading many memos: listings, comments and statistics.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Release::{Dev, V0_27, V0_29, V0_30, V0_31, V26_10, V26_11_2};
use super::files;
use super::filter::Filter;
use super::memos::show;
use super::store::{Memo, Store, USERS};
use super::term::Term;
use super::wire::{Call, Fault, Reply, write_time};

pub fn memos(store: &Store, call: &Call) -> Reply {
    let mut rows = select(store, call, call.param("filter"), call.param("state") == "ARCHIVED")?;
    sort(&mut rows, call.param("orderBy"), store.always_by_update_time)?;
    page(store, call, rows, "memos")
}

pub fn comments(store: &Store, call: &Call, id: &str) -> Reply {
    if store.release == V0_27 && store.memo(id).is_err() {
        return Err(Fault::crash());
    }
    store.readable(id, call.user)?;
    let listed = |memo: &&Memo| {
        memo.parent.as_deref() == Some(id)
            && store.in_audience(memo, call.user)
            && !(memo.archived && store.release >= Dev)
    };
    let mut rows = store.memos.iter().filter(listed).collect::<Vec<_>>();
    sort(&mut rows, "", false)?;
    page(store, call, rows, if store.release >= V26_10 { "comments" } else { "memos" })
}

fn page(store: &Store, call: &Call, rows: Vec<&Memo>, key: &str) -> Reply {
    let (page, next) = call.page(rows, if store.release >= V0_30 { 50 } else { 10 })?;
    let listed = |memo| {
        let mut shown = show(store, memo, call);
        shown["attachments"] = files::all_shown_of(store, memo);
        shown
    };
    let page: Vec<_> = page.into_iter().map(listed).collect();
    Ok(json!({key: page, "nextPageToken": next}))
}

fn select<'a>(store: &'a Store, call: &Call, filter: &str, archived: bool) -> Reply<Vec<&'a Memo>> {
    let release = store.release;
    let visible = store.memos.iter().filter(|memo| {
        let in_audience =
            store.in_audience(memo, call.user) && (!archived || call.user == Some(memo.creator));
        in_audience && memo.archived == archived && (memo.parent.is_none() || release >= V26_11_2)
    });
    Filter::new(filter, release)?
        .select(visible, &Memo::default(), |memo, name| field(store, memo, name))
}

fn field(store: &Store, memo: &Memo, name: &str) -> Option<Term> {
    let (release, facts) = (store.release, &memo.facts);
    let flag = |set| if release >= V26_10 { Term::Bool(set) } else { Term::Flag(set) };
    Some(match name {
        "content" => Term::Text(memo.content.clone()),
        "creator" => Term::name("users", Some(memo.creator)),
        "created_ts" => Term::time(memo.created, release),
        "updated_ts" => Term::time(memo.updated, release),
        "visibility" => Term::Text(memo.visibility.into()),
        "pinned" => Term::Bool(memo.pinned),
        "has_link" => flag(facts.has_link),
        "has_code" => flag(facts.has_code),
        "has_task_list" => flag(facts.has_task_list),
        "has_incomplete_tasks" => flag(facts.has_incomplete_tasks),
        "tags" => Term::Tags(facts.tags.clone()),
        "tag" => Term::AnyTag(facts.tags.clone()),
        "has_location" if release >= Dev => Term::Bool(memo.location.is_some()),
        "space" if release >= V0_31 => Term::name("spaces", memo.space.as_deref()),
        "has_attachments" if release >= V26_10 => {
            Term::Bool(store.files.iter().any(|file| file.memo.as_ref() == Some(&memo.id)))
        }
        "parent" if release >= V26_11_2 => Term::name("memos", memo.parent.as_deref()),
        "name" if release >= V26_11_2 => Term::Text(memo.name()),
        _ => return None,
    })
}

/// `pinned` always leads, only the first time field counts, and ties go to the newer row.
fn sort(rows: &mut [&Memo], order_by: &str, always_by_update_time: bool) -> Reply<()> {
    let (mut pinned_first, mut time) = (false, None);
    for part in order_by.split(',').filter(|part| !part.trim().is_empty()) {
        let mut words = part.split_whitespace();
        let (field, direction) =
            (words.next().unwrap_or_default(), words.next().unwrap_or("desc").to_lowercase());
        match (field, direction.as_str()) {
            ("pinned", "asc" | "desc") => pinned_first = true,
            ("create_time" | "update_time" | "name", "asc" | "desc") => {
                time.get_or_insert((field == "update_time", direction == "asc"));
            }
            _ => return Err(Fault::invalid(format!("invalid order_by: {part}"))),
        }
    }
    let (by_update, ascending) = time.unwrap_or_default();
    rows.reverse();
    rows.sort_by_key(|memo| {
        let second = if by_update || always_by_update_time { memo.updated } else { memo.created };
        (!(pinned_first && memo.pinned), if ascending { second } else { -second })
    });
    Ok(())
}

pub fn stats(store: &Store, call: &Call, user: &str) -> Reply {
    if !USERS.contains(&user) {
        return Err(Fault::missing("user"));
    }
    let filter = if store.release >= V0_31 { call.param("filter") } else { "" };
    Ok(summary(store, user, &select(store, call, filter, false)?))
}

/// For one author, or for all when `who` is `-`.
pub fn stats_by_author(store: &Store, call: &Call, who: &str) -> Reply {
    let param = |name| if store.release >= V0_29 { call.param(name) } else { "" };
    let rows = select(store, call, param("filter"), param("state") == "ARCHIVED")?;
    let is_author =
        |user: &&str| (who == "-" || who == *user) && rows.iter().any(|memo| memo.creator == *user);
    Ok(USERS.into_iter().filter(is_author).map(|user| summary(store, user, &rows)).collect())
}

fn summary(store: &Store, user: &str, rows: &[&Memo]) -> Value {
    let own = || rows.iter().filter(|memo| memo.creator == user);
    let mut counts = BTreeMap::<&str, usize>::new();
    own().flat_map(|memo| &memo.facts.tags).for_each(|tag| *counts.entry(tag).or_default() += 1);
    json!({
        "name": format!("users/{user}/stats"),
        if store.release >= V26_10 { "tagCounts" } else { "tagCount" }: counts,
        "memoCreatedTimestamps": own().map(|memo| write_time(memo.created)).collect::<Vec<_>>(),
        "pinnedMemos": own().filter(|memo| memo.pinned).map(|memo| memo.name()).collect::<Vec<_>>(),
        "totalMemoCount": own().count(),
    })
}
