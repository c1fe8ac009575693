//! The way that every request takes to Memos.

use std::any::TypeId;

use bytes::Bytes;
use http::{Method, Request, Response};
use memos_mcp_tools::{Context, Empty, Error, ErrorKind, Operation};
use serde::de::DeserializeOwned;

use super::{
    detect::{look_again, release},
    hidden, memory,
    message::{self, is_html},
    refusals,
    release::Release,
    translate::{self, Translated},
};

/// Carries out one operation, past every wrapper and guard.
pub async fn send<I: Operation>(cx: &Context, input: &I) -> Result<I::Output, Error> {
    send_request::<I>(cx, input.to_request()?).await
}

/// Like [`send`], for the request that was made from an `I`.
pub(super) async fn send_request<I: Operation>(
    cx: &Context,
    request: Request<Bytes>,
) -> Result<I::Output, Error> {
    let method = request.method().clone();
    let reply = fetch(cx, request).await?;
    let has_fields = method != Method::DELETE && TypeId::of::<I::Output>() != TypeId::of::<Empty>();
    check_not_blank(&reply, has_fields)?;
    cx.decode(reply, !method.is_safe())
}

/// Reads a route that no operation describes.
pub(super) async fn read_json<T: DeserializeOwned>(cx: &Context, uri: &str) -> Result<T, Error> {
    let reply = fetch(cx, message::get(uri)?).await?;
    check_not_blank(&reply, false)?;
    cx.decode(reply, false)
}

/// Sends a request that is in the shipped document's terms.
pub(super) async fn fetch(cx: &Context, request: Request<Bytes>) -> Result<Response<Bytes>, Error> {
    if hidden::is_filtered(cx) {
        return hidden::fetch(cx, request).await;
    }
    let mut release = release(cx).await?;
    let mut result = attempt(cx, &release, &request).await;
    let may_be_upgraded = match &result {
        Ok(reply) => is_html(reply) && !translate::is_download(&request),
        Err(error) => refusals::is_unrouted(error) || refusals::is_about_filter(&request, error),
    };
    // Memos did nothing in these cases, so even a write can be sent again.
    if may_be_upgraded
        && let Ok(now) = look_again(cx).await
        && now != release
    {
        release = now;
        result = attempt(cx, &release, &request).await;
    }
    result.map_err(|error| refusals::explain(cx, &release, &request, error))
}

async fn attempt(
    cx: &Context,
    release: &Release,
    request: &Request<Bytes>,
) -> Result<Response<Bytes>, Error> {
    let memory = memory(cx)?;
    let Translated { request, renamed } = translate::request(release, request.clone())?;
    if release.has_rate_limit() {
        memory.pace.count(cx);
        if request.method() == Method::POST {
            memory.creations.count(cx);
        }
    }
    let reply = cx.fetch(request).await.inspect_err(|error| {
        // A Memos that went away may come back as another version.
        if error.kind() == ErrorKind::Unreachable || error.is_outcome_unknown() {
            memory.detector.doubt();
        }
    })?;
    Ok(match renamed {
        Some(key) => translate::reply(reply, key),
        None => reply,
    })
}

/// Memos always answers with an object, so a blank would be misread as a blank memo or listing.
fn check_not_blank(reply: &Response<Bytes>, has_fields: bool) -> Result<(), Error> {
    match reply.body().trim_ascii() {
        b"" | b"null" => Err(not_from_memos()),
        b"{}" if has_fields => Err(not_from_memos()),
        _ => Ok(()),
    }
}

pub(super) fn not_from_memos() -> Error {
    Error::new(
        ErrorKind::Interrupted,
        "The reply was empty, so it came from a proxy and not from Memos. Whether a change was \
         made is unknown: check before trying it again.",
    )
}
