//! Going on where a page ended, while the caller changes what they have found.
//!
//! A token holds the next hit's place in the order, and the weights that gave its score. Any
//! process can go on from that and skip nothing, but may repeat a memo whose score an edit lowered.
//! The process that gave the token also remembers which memos it showed, and repeats none.

use std::fmt;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use memos_mcp_search::Weights;
use memos_mcp_tools::Error;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Token {
    pub(super) walk: u32,
    /// How many hits the earlier pages had.
    pub(super) shown: usize,
    pub(super) score: f32,
    pub(super) time: i64,
    /// The next hit's id.
    pub(super) id: String,
    pub(super) weights: Weights,
}

/// The memos that one search has shown so far, over its pages.
pub(super) struct ShownHits {
    pub id: u32,
    pub shown: Vec<String>,
}

impl Token {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let read = || {
            let [walk, shown, score, time, id, weights] = text.split('.').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            Some(Self {
                walk: u32::from_str_radix(walk, 16).ok()?,
                shown: shown.parse().ok()?,
                score: f32::from_bits(u32::from_str_radix(score, 16).ok()?),
                time: time.parse().ok()?,
                id: id.to_owned(),
                weights: Weights(URL_SAFE_NO_PAD.decode(weights).ok()?),
            })
        };
        read().ok_or_else(|| {
            Error::arguments("That is not a page token of search_memos.")
                .advise("Copy `next_page_token` whole, or leave `page_token` out to start again.")
        })
    }
}

impl fmt::Display for Token {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { walk, shown, score, time, id, weights } = self;
        let weights = URL_SAFE_NO_PAD.encode(&weights.0);
        write!(out, "{walk:x}.{shown}.{:x}.{time}.{id}.{weights}", score.to_bits())
    }
}
