//! A typed client that makes every version of Memos look like `openapi/memos.yaml`.
//!
//! It takes no lock, and its requests pass through no wrapper. Its one guard is that memos with a
//! hidden tag do not exist. Only this folder compares versions: the others ask it about a
//! difference by name.

mod call;
mod detect;
mod files;
mod filter;
mod hidden;
mod instance;
mod links;
mod memos;
mod message;
mod names;
mod pace;
mod paging;
mod refusals;
mod release;
mod send;
mod shares;
mod stats;
mod threads;
mod translate;
mod written;

use std::sync::Arc;

pub use memos_mcp_tools::unpoisoned;
use memos_mcp_tools::{Context, Error, Tools};

#[cfg(any(feature = "history", feature = "transfer"))]
pub use self::hidden::hidden_among;
#[cfg(feature = "history")]
pub use self::hidden::is_missing;
pub use self::{
    call::{begin_call, check_token, is_anonymous, me},
    detect::{release, require_spaces, with_dialect},
    files::{
        Part, attachment, download, events, files_of, is_external, is_shown_elsewhere, list_files,
        upload, upload_request,
    },
    filter::{as_meant, may_have_tag, quote},
    hidden::{HiddenTags, found_hidden, hidden_memos},
    instance::{StorageLimits, limits, version},
    links::{file_url, identity, memo_url, name_at, web_root},
    memos::{incoming_references, memo, references, tidy},
    names::{attachment_name, id_of, memo_name, new_id, some_of, stable_hash},
    pace::{pace, pace_in_background},
    paging::{
        MAX_PAGE_SIZE, Rows, at_least, every, list_by_name, list_memos, list_unordered, page_size,
        seconds,
    },
    refusals::{is_clash, is_hidden},
    release::{CommentVisibility, Dialect},
    send::send,
    shares::live_links,
    stats::tag_counts,
    threads::{Thread, comment_links, list_comments, may_have_comments, thread},
    written::{Write, note_written, written_since},
};
#[cfg(feature = "transfer")]
pub use self::{files::file_path, pace::pace_creation};

/// What the client remembers from one call to the next.
#[derive(Default)]
struct Memory {
    detector: detect::Detector,
    listing_speed: paging::ListingSpeed,
    pace: pace::Pace,
    /// Counts only the requests that make something.
    creations: pace::Pace,
    written: written::Written,
}

/// Lets the contexts of `tools` be given to this module's functions.
pub fn add(tools: &mut Tools) {
    tools.provide(Arc::new(Memory::default()));
}

fn memory(cx: &Context) -> Result<&Memory, Error> {
    let missing = || Error::other("These tools were not made by `memos_mcp::tools`.");
    cx.get::<Arc<Memory>>().map(Arc::as_ref).ok_or_else(missing)
}
