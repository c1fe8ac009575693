//! Finds memos by their words, and by those of their comments, files and places.
//!
//! Memos can only look for exact text in a memo, so each caller's notebook is read into memory and
//! searched here. That copy only chooses the hits. What a result shows is read again in the same
//! call, so the copy can be out of date without showing anything stale or no longer shared.
//!
//! Every memo enters the copy through the `api` listings, so an embedder's wrappers see it first.

mod call;
mod confirm;
mod criteria;
mod moment;
mod note;
mod notebook;
mod pinpoint;
mod reader;
mod results;
mod shelf;
mod token;
mod written;

pub use self::criteria::{By, Has};
pub(crate) use self::{
    call::Search,
    confirm::Source,
    criteria::{Criteria, Link},
    note::{Body, File, Note},
    results::{Match, Results, Unread},
    token::Token,
};
