//! Keeps the memos that have a hidden tag from everything above the client.
//!
//! Each request is checked before it is sent and each reply before it is decoded, so no tool has
//! such a memo to show. It reads as missing, and so do its comments and files.

mod lookup;
mod requests;
mod tags;

use std::collections::HashSet;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Method, Request, Response};
use memos_mcp_tools::{Context, Error, ErrorKind};
use serde_json::Value;

#[cfg(any(feature = "history", feature = "transfer"))]
pub use self::lookup::hidden_among;
#[cfg(feature = "history")]
pub use self::lookup::is_missing;
pub(super) use self::lookup::{Findings, is_filtered, unfiltered};
use self::lookup::{Lookup, not_found};
pub use self::{
    lookup::{found_hidden, hidden_memos},
    tags::HiddenTags,
};
use super::{message::is_html, send};

/// Sends a request for a caller who has hidden tags. It is boxed, since it may send others.
pub(super) fn fetch(
    cx: &Context,
    mut request: Request<Bytes>,
) -> BoxFuture<'_, Result<Response<Bytes>, Error>> {
    Box::pin(async move {
        let lookup = Lookup::new(cx);
        requests::check(&lookup, &mut request).await?;
        let (method, path) = (request.method().clone(), request.uri().path());
        let has_memos = path.starts_with("/memos") || path.starts_with("/attachments");
        let mut reply = send::fetch(&lookup.cx, request).await?;
        if has_memos && !reply.body().is_empty() && !is_html(&reply) {
            let unreadable = |_| Error::new(ErrorKind::Interrupted, "Memos' reply is not JSON.");
            let mut body = serde_json::from_slice(reply.body()).map_err(unreadable)?;
            let shown = visible_items(&lookup, &method, &mut body).await?;
            drop_links_to_hidden(&lookup, &method, shown).await?;
            *reply.body_mut() = body.to_string().into();
        }
        Ok(reply)
    })
}

fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap_or_default()
}

/// Drops the hidden memos or files of a listing, and returns the rest. Any other reply is one item.
async fn visible_items<'a>(
    lookup: &Lookup,
    method: &Method,
    body: &'a mut Value,
) -> Result<&'a mut [Value], Error> {
    let list = if body["memos"].is_array() { "memos" } else { "attachments" };
    if name(body).is_empty() && body[list].is_array() {
        let Some(items) = body[list].as_array_mut() else { return Ok(&mut []) };
        items.iter().for_each(|item| lookup.note(name(item), item));
        let hidden = lookup.among(items.iter().map(|it| name(it).to_owned()).collect()).await?;
        items.retain(|item| !hidden.contains(name(item)));
        return Ok(items);
    }
    if !name(body).is_empty() {
        lookup.note(name(body), body);
        if method == Method::POST {
            lookup.note_as_new(name(body));
        } else if lookup.hides(name(body)).await? {
            return Err(not_found(name(body)));
        }
    }
    Ok(std::slice::from_mut(body))
}

async fn drop_links_to_hidden(
    lookup: &Lookup,
    method: &Method,
    items: &mut [Value],
) -> Result<(), Error> {
    let ends = |link: &Value| ["memo", "relatedMemo"].map(|end| name(&link[end]).to_owned());
    let links = items.iter().filter_map(|item| item["relations"].as_array()).flatten();
    let names: HashSet<String> = links.flat_map(ends).collect();
    let hidden = match lookup.among_links(names.clone()).await {
        // The write is made, so its reply loses its links rather than fail.
        Err(_) if !method.is_safe() => names,
        hidden => hidden?,
    };
    for links in items.iter_mut().filter_map(|item| item.get_mut("relations")?.as_array_mut()) {
        links.retain(|link| !ends(link).iter().any(|end| hidden.contains(end)));
    }
    Ok(())
}
