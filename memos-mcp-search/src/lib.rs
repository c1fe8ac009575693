//! Finds and ranks short texts by their words, in any language and with no set-up.
//!
//! A [`Vocabulary`] reads each text once. A document is any list of the [`Text`]s that it returns.
//! A [`Matcher`] then says which documents have all of a [`Query`]'s terms, and scores them by BM25.
//!
//! ```
//! use memos_mcp_search::{Field, Matcher, Query, Vocabulary};
//!
//! const TITLE: Field = Field { id: 0, weight: 2.0 };
//! const BODY: Field = Field { id: 1, weight: 1.0 };
//!
//! let mut vocabulary = Vocabulary::default();
//! let documents = [("Release notes", "Version 2 is out"), ("Flat", "We signed both leases")]
//!     .map(|(title, body)| [vocabulary.read(title, TITLE), vocabulary.read(body, BODY)]);
//!
//! let matcher = Matcher::new(&vocabulary, &Query::parse("lease"));
//! assert!(!matcher.has_all(&documents[0]));
//! assert!(matcher.has_all(&documents[1]));
//!
//! // "Release" is only a near miss, so it ranks lower.
//! let order: Vec<usize> = matcher.rank(&documents).iter().map(|(number, _)| *number).collect();
//! assert_eq!(order, [1, 0]);
//! ```
//!
//! There is no inverted index. A search passes over each document's word numbers, so a document
//! can be added, dropped or left out of one search at no cost.

mod fold;
mod language;
mod likeness;
mod lines;
mod matcher;
mod near;
mod numbers;
mod query;
mod score;
mod vocabulary;
mod words;

pub use crate::{
    fold::{find, fold},
    lines::{Line, matching_lines, matching_marked_lines},
    matcher::Matcher,
    query::Query,
    score::Weights,
    vocabulary::{Field, Text, Vocabulary},
};
