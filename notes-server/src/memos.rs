//! Creating, showing, changing and deleting one memo.

use serde_json::{Value, json};

use super::Release::{Dev, V0_27, V0_29, V0_31, V26_10, V26_11_2};
use super::store::{CONTENT_BYTES, Memo, Store};
use super::text::Facts;
use super::wire::{Call, Fault, Reply, id_in, items, now, read_time, text, write_time};
use super::{files, links};

const FIELDS: [&str; 16] = [
    "name",
    "state",
    "creator",
    "createTime",
    "updateTime",
    "content",
    "visibility",
    "tags",
    "pinned",
    "attachments",
    "relations",
    "reactions",
    "property",
    "parent",
    "snippet",
    "location",
];

pub fn show(store: &Store, memo: &Memo, call: &Call) -> Value {
    let facts = &memo.facts;
    let visibility = store.decider(memo).visibility;
    let mut shown = json!({
        "name": memo.name(), "state": if memo.archived { "ARCHIVED" } else { "NORMAL" },
        "creator": format!("users/{}", memo.creator), "createTime": write_time(memo.created),
        "updateTime": write_time(memo.updated), "content": memo.content, "visibility": visibility,
        "tags": facts.tags, "pinned": memo.pinned, "attachments": files::shown_of(store, memo),
        "relations": links::relations(store, memo, call), "reactions": links::reactions(store, memo),
        "property": {
            "hasLink": facts.has_link, "hasTaskList": facts.has_task_list, "hasCode": facts.has_code,
            "hasIncompleteTasks": facts.has_incomplete_tasks, "title": facts.title,
        },
        "snippet": snippet(memo),
    });
    let is_counted = |other: &&Memo| other.parent.as_ref() == Some(&memo.id) && !other.archived;
    let comments = || store.memos.iter().filter(is_counted).count();
    let optional = [
        ("parent", memo.parent.as_ref().map(|id| format!("memos/{id}").into())),
        ("space", memo.space.as_ref().map(|id| format!("spaces/{id}").into())),
        ("location", memo.location.clone()),
        ("displayTime", (store.release == V0_27).then(|| write_time(memo.created).into())),
        ("commentCount", (store.release >= V26_11_2).then(|| comments().into())),
    ];
    for (key, value) in optional {
        if let Some(value) = value {
            shown[key] = value;
        }
    }
    shown
}

pub fn get(store: &Store, call: &Call, id: &str) -> Reply {
    let memo = store.readable(id, call.user)?;
    if let Some(parent) = memo.parent.as_ref().filter(|_| (V0_29..Dev).contains(&store.release)) {
        store.readable(parent, call.user)?;
    }
    Ok(show(store, memo, call))
}

pub fn snippet(memo: &Memo) -> String {
    memo.content.chars().take(64).collect()
}

pub fn create(store: &mut Store, call: &Call) -> Reply {
    if store.release >= V26_11_2 && !text(&call.body["parent"]).is_empty() {
        return reply_to(store, call, id_in(&call.body["parent"], "memos")?, "memoId");
    }
    let memo = insert(store, call, "memoId")?;
    store.announce("memo.created", &memo);
    Ok(show(store, &memo, call))
}

pub fn comment(store: &mut Store, call: &Call, parent: &str) -> Reply {
    reply_to(store, call, parent, "commentId")
}

fn reply_to(store: &mut Store, call: &Call, parent: &str, id_param: &str) -> Reply {
    let release = store.release;
    call.signed_in()?;
    let parent = store.readable(parent, call.user)?.clone();
    if parent.archived && release >= Dev {
        return Err(Fault::invalid("cannot comment on an archived memo"));
    }
    let hide_cause =
        |fault| if release < Dev { Fault::internal("failed to create memo") } else { fault };
    let mut memo = insert(store, call, id_param).map_err(hide_cause)?;
    memo.parent = Some(parent.id.clone());
    if (V0_29..V0_31).contains(&release) {
        memo.visibility = parent.visibility;
    }
    store.save(&memo);
    store.announce("memo.comment.created", &parent);
    let mut shown = show(store, &memo, call);
    if let Some(fields) = shown.as_object_mut().filter(|_| release < V26_11_2) {
        fields.remove("parent");
    }
    Ok(shown)
}

/// Stores a new memo. `pinned` and `state` are not read.
fn insert(store: &mut Store, call: &Call, id_param: &str) -> Reply<Memo> {
    let body = call.body;
    let mut memo = Memo {
        creator: call.signed_in()?,
        id: call.new_id(id_param)?,
        visibility: visibility(store, body).unwrap_or("PRIVATE"),
        created: read_time(&body["createTime"])?.unwrap_or_else(now),
        updated: read_time(&body["updateTime"])?.unwrap_or_else(now),
        location: location(body),
        space: if store.release >= V0_31 { space(store, call)? } else { None },
        ..Memo::default()
    };
    set_content(store, &mut memo, body)?;
    check_audience(&memo)?;
    if store.memo(&memo.id).is_ok() {
        return Err(Fault::exists("memo"));
    }
    // 0.27 links through the two Set calls, which move the update time.
    if store.release == V0_27
        && !(items(&body["attachments"]).is_empty() && items(&body["relations"]).is_empty())
    {
        memo.updated = now();
    }
    store.save(&memo);
    files::replace(store, call, &memo)?;
    links::replace(store, call, &mut memo)?;
    Ok(memo)
}

/// Writes each masked field from the body, and its zero value where the body lacks it.
pub fn update(store: &mut Store, call: &Call, id: &str) -> Reply {
    let (body, release) = (call.body, store.release);
    let strict = release >= V0_31;
    let mut keys = body.as_object().ok_or_else(|| Fault::invalid("memo is required"))?.keys();
    if let Some(key) =
        keys.find(|key| !(FIELDS.contains(&key.as_str()) || strict && *key == "space"))
    {
        return Err(Fault::invalid(format!(
            "could not find field {key:?} in \"memos.api.v1.Memo\""
        )));
    }
    let mask = call.mask();
    if strict && mask.is_empty() {
        return Err(Fault::invalid("update mask is required"));
    }
    let old = store.writable(id, call)?;
    let mut memo = old.clone();
    for path in &mask {
        match path.as_str() {
            "content" => set_content(store, &mut memo, body)?,
            "visibility" => {
                memo.visibility = match (&memo.parent, visibility(store, body)) {
                    (Some(parent), _) if (V0_29..V0_31).contains(&release) => {
                        store.memo(parent)?.visibility
                    }
                    (_, None) if strict => {
                        return Err(Fault::invalid("visibility must be specified"));
                    }
                    (_, given) => given.unwrap_or("PRIVATE"),
                }
            }
            "pinned" => memo.pinned = body["pinned"] == true,
            "state" => memo.archived = body["state"] == "ARCHIVED",
            "create_time" => match read_time(&body["createTime"])? {
                None if release >= Dev => return Err(Fault::invalid("create_time is invalid")),
                time => memo.created = time.unwrap_or(0),
            },
            "update_time" => memo.updated = read_time(&body["updateTime"])?.unwrap_or_else(now),
            "location" => memo.location = location(body),
            "attachments" => files::replace(store, call, &memo)?,
            "relations" => links::replace(store, call, &mut memo)?,
            "space" if strict => memo.space = space(store, call)?,
            _ if strict => return Err(Fault::invalid(format!("invalid update path: {path}"))),
            _ => {}
        }
    }
    check_audience(&memo)?;
    if old.visibility == "SPACE"
        && old.space != memo.space
        && !mask.iter().any(|path| path == "visibility")
    {
        return Err(Fault::invalid("moving a memo with SPACE visibility needs a visibility"));
    }
    store.save(&memo);
    store.announce("memo.updated", &memo);
    Ok(show(store, &memo, call))
}

/// The two Set calls, which replace a memo's `attachments` or `relations`.
pub fn set_list(store: &mut Store, call: &Call, id: &str, list: &str) -> Reply {
    let mut memo = store.writable(id, call)?;
    if list == "attachments" {
        files::replace(store, call, &memo)?;
    } else {
        links::replace(store, call, &mut memo)?;
    }
    memo.updated = now();
    store.save(&memo);
    store.announce("memo.updated", &memo);
    Ok(json!({}))
}

/// Always permanent: `force` is not read.
pub fn delete(store: &mut Store, call: &Call, id: &str) -> Reply {
    let memo = store.writable(id, call)?;
    let levels_of_comments = match store.release {
        V0_31 => 0,
        release if release >= V26_10 => store.memos.len(),
        _ => 1,
    };
    let mut doomed = vec![memo.id.clone()];
    let mut level = doomed.clone();
    for _ in 0..levels_of_comments {
        let replies = store
            .memos
            .iter()
            .filter(|other| other.parent.as_ref().is_some_and(|parent| level.contains(parent)));
        level = replies.map(|reply| reply.id.clone()).collect();
        if level.is_empty() {
            break;
        }
        doomed.extend_from_slice(&level);
    }
    store.remove_memos(&doomed);
    store.announce("memo.deleted", &memo);
    Ok(json!({}))
}

fn set_content(store: &Store, memo: &mut Memo, body: &Value) -> Reply<()> {
    let content = text(&body["content"]);
    if content.len() > CONTENT_BYTES {
        return Err(if store.release >= V26_10 {
            Fault::over_quota("MEMO_CONTENT_BYTES", CONTENT_BYTES, content.len())
        } else {
            Fault::invalid(format!("content too long (max {CONTENT_BYTES} characters)"))
        });
    }
    memo.content = content.into();
    memo.facts = Facts::of(content, store.release);
    Ok(())
}

/// A value that the release does not know is dropped without an error.
fn visibility(store: &Store, body: &Value) -> Option<&'static str> {
    let known = ["PRIVATE", "PROTECTED", "PUBLIC"]
        .into_iter()
        .chain((store.release >= V0_31).then_some("SPACE"));
    known.into_iter().find(|known| body["visibility"] == *known)
}

fn location(body: &Value) -> Option<Value> {
    let given = body["location"].as_object()?;
    let mut location = json!({"placeholder": "", "latitude": 0, "longitude": 0});
    location.as_object_mut()?.extend(given.clone());
    Some(location)
}

fn space(store: &Store, call: &Call) -> Reply<Option<String>> {
    if text(&call.body["space"]).is_empty() {
        return Ok(None);
    }
    let id = id_in(&call.body["space"], "spaces")?;
    if store.is_member(id, call.user) { Ok(Some(id.into())) } else { Err(Fault::missing("space")) }
}

fn check_audience(memo: &Memo) -> Reply<()> {
    if memo.visibility == "SPACE" && memo.space.is_none() {
        Err(Fault::invalid("SPACE visibility requires a space"))
    } else {
        Ok(())
    }
}
