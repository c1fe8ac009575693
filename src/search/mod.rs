//! Finds memos by their words, and by those of their comments, files and places.
//!
//! Memos can only look for exact text in a memo, so each caller's notebook is copied and searched
//! here. The copy knows when each of its parts was read, and there is one way to refresh it: read
//! again what is older than a search needs. What a result shows must have been read in the same
//! call, so it is never stale or no longer shared. Counts and misses may be older, and say so.
//!
//! Every memo enters the copy through the `api` listings, so an embedder's wrappers see it first.

mod call;
mod clock;
mod confirm;
mod copies;
mod criteria;
#[cfg(feature = "history")]
mod disk;
mod file;
mod listing;
mod locate;
mod note;
mod notebook;
mod reader;
mod refresh;
mod requests;
mod results;
mod token;

pub use self::criteria::{By, Has};
#[cfg(feature = "cli")]
pub(crate) use self::disk::erase_copies;
pub(crate) use self::{
    call::Search,
    confirm::Unconfirmed,
    copies::add,
    criteria::{Criteria, Link},
    file::{Body, File},
    note::Note,
    results::{Match, Ranking, Results, Unread},
    token::Token,
};
