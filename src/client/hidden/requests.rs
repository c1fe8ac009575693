//! Stops a request that names a hidden thing, or would change one along with something else.

use std::collections::HashSet;

use bytes::Bytes;
use http::{Method, Request};
use memos_mcp_tools::Error;
use serde_json::{Value, json};

use super::lookup::{Fact, Lookup, not_found};
use crate::client::{
    CommentVisibility, incoming_references, may_have_comments, memo, message::edit, references,
    release, thread,
};

pub(super) async fn check(lookup: &Lookup, request: &mut Request<Bytes>) -> Result<(), Error> {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let segments: Vec<&str> = uri.path().split('/').skip(1).collect();
    let name = match segments[..] {
        ["spaces", _] if method == Method::DELETE => return Err(only_in_memos("delete a Space")),
        // The reply decides these.
        [_, _] if method == Method::GET => return Ok(()),
        ["file", kind, id, ..] | [kind @ ("memos" | "attachments"), id, ..] => {
            format!("{kind}/{id}")
        }
        _ => return Ok(()),
    };
    if lookup.hides(&name).await? || lookup.fact(&name) == Some(Fact::Missing) {
        return Err(not_found(&name));
    }
    match (method, &segments[..]) {
        _ if lookup.fact(&name) == Some(Fact::New) => Ok(()),
        (Method::PATCH, ["memos", _]) => {
            check_update(lookup, &name, &serde_json::from_slice(request.body())?).await
        }
        (Method::PATCH, ["memos", _, "relations"]) => {
            keep_references(lookup, &name, request.body_mut()).await
        }
        (Method::DELETE, ["memos", _]) => check_delete(lookup, &name).await,
        _ => Ok(()),
    }
}

pub(super) fn only_in_memos(what: &str) -> Error {
    Error::refused(format!(
        "Not done: with hidden tags (--hide-tags), no tool can {what}. The person can do that in \
         Memos."
    ))
}

async fn check_update(lookup: &Lookup, name: &str, body: &Value) -> Result<(), Error> {
    let (cx, tags) = (&lookup.cx, &lookup.tags);
    let text = body["content"].as_str().unwrap_or_default();
    if tags.mentions(text) == 0 && body["visibility"].is_null() {
        return Ok(());
    }
    let now = memo(cx, name).await?;
    tags.check_none_is_added(&now.content, text)?;
    if body["visibility"].is_null() || !may_have_comments(cx, &now).await? {
        return Ok(());
    }
    let comments = thread(cx, &now, usize::MAX).await?.comments;
    if !comments.iter().any(|it| lookup.note_memo(it)) {
        return Ok(());
    }
    let is_handed_down = release(cx).await?.comment_visibility() == CommentVisibility::HandedDown;
    if is_handed_down && body["visibility"] != "PRIVATE" {
        return Err(only_in_memos("share a memo together with a hidden comment"));
    }
    cx.notice(
        "A comment with a hidden tag may keep its audience. The person can change it in Memos.",
    );
    Ok(())
}

/// Memos replaces all of a memo's references, and the caller could not name the hidden ones.
async fn keep_references(lookup: &Lookup, name: &str, body: &mut Bytes) -> Result<(), Error> {
    let present = references(&memo(&lookup.cx, name).await?);
    let hidden = lookup.among(present.iter().cloned().collect()).await?;
    edit(body, |fields| {
        let Some(Value::Array(links)) = fields.get_mut("relations") else { return };
        links.retain(|link| !hidden.contains(super::name(&link["relatedMemo"])));
        links.extend(present.iter().filter(|target| hidden.contains(*target)).map(|target| {
            json!({"memo": {"name": name}, "relatedMemo": {"name": target}, "type": "REFERENCE"})
        }));
    });
    Ok(())
}

async fn check_delete(lookup: &Lookup, name: &str) -> Result<(), Error> {
    let root = memo(&lookup.cx, name).await?;
    let comments = thread(&lookup.cx, &root, usize::MAX).await?.comments;
    let mut concerned = HashSet::new();
    for memo in comments.iter().chain([&root]) {
        lookup.note_memo(memo);
        concerned.extend(
            [vec![memo.name.clone()], references(memo), incoming_references(memo)].concat(),
        );
    }
    if lookup.among(concerned).await?.is_empty() {
        return Ok(());
    }
    Err(only_in_memos(
        "delete a memo that has a hidden comment, or a reference to or from a hidden memo",
    )
    .advise(format!("{name} can be archived instead.")))
}
