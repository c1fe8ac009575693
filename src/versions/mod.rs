//! Every version of Memos, made to look like the one in `openapi/memos.yaml`.
//!
//! No other folder knows a version number. A tower layer translates requests and replies, typed
//! wrappers make up for what a version lacks, and functions here read what has no stable form.

mod detect;
mod files;
mod filter;
mod instance;
mod layer;
mod message;
mod refusals;
mod release;
mod stats;
mod translate;
mod wrappers;

use std::{future::Future, sync::Arc};

use memos_mcp_tools::{Backend, Context, Error, Tools};

use self::{detect::Detector, release::Release};
pub use self::{
    files::{Part, download, events},
    filter::{all_of, quote},
    instance::{StorageLimits, file_url, limits, memo_url},
    release::Dialect,
    stats::tag_counts,
    wrappers::archived_comments,
};

/// The generated tools, over any supported Memos.
pub fn tools(backend: Backend) -> Tools {
    let detector = Arc::new(Detector::new(backend.clone()));
    let mut tools = crate::api::tools(backend.layer(layer::translation(Arc::clone(&detector))));
    tools.provide(detector);
    wrappers::add(&mut tools);
    tools
}

fn detector(cx: &Context) -> Result<&Arc<Detector>, Error> {
    cx.get().ok_or_else(|| Error::other("These tools were not made by `memos_mcp::tools`."))
}

async fn release(cx: &Context) -> Result<Arc<Release>, Error> {
    let detector = detector(cx)?;
    match detector.known() {
        Some(release) => Ok(release),
        None => {
            // Through the layer, so that the caller's credentials and the timeout apply.
            let reply = cx.fetch(message::get(layer::DETECT)?).await?;
            reply.extensions().get().cloned().ok_or_else(|| Error::other("Memos has no version."))
        }
    }
}

/// Whether comments are memos, asked afresh where that upgrade would change a reply unnoticed.
async fn comments_are_memos(cx: &Context) -> Result<bool, Error> {
    let detector = detector(cx)?;
    if detector.known().is_some_and(|known| known.has_new_names() && !known.comments_are_memos) {
        detector.doubt();
    }
    Ok(release(cx).await?.comments_are_memos)
}

/// Whether writing any visibility to a comment may give it that of its parent.
pub async fn may_copy_parents_visibility(cx: &Context) -> Result<bool, Error> {
    Ok(!release(cx).await?.has_spaces)
}

/// The version that Memos reports.
pub async fn version(cx: &Context) -> Result<String, Error> {
    Ok(release(cx).await?.version.clone())
}

/// Runs a read that is written for the dialect, and once more if its failure showed that Memos
/// has been upgraded to another.
pub async fn with_dialect<T, F: Future<Output = Result<T, Error>>>(
    cx: &Context,
    read: impl Fn(Dialect) -> F,
) -> Result<T, Error> {
    with_release(cx, |release| read(release.dialect)).await
}

async fn with_release<T, F: Future<Output = Result<T, Error>>>(
    cx: &Context,
    read: impl Fn(Arc<Release>) -> F,
) -> Result<T, Error> {
    let before = release(cx).await?;
    let error = match read(Arc::clone(&before)).await {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    match detector(cx)?.known() {
        Some(now) if now != before => read(now).await,
        _ => Err(error),
    }
}
