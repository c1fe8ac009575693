//! The `read_from` argument: what going on in a result needs beside the API's own arguments.

use std::{fmt, str::FromStr};

use crate::{Error, error::excerpt};

pub(crate) const READ_FROM: &str = "read_from";

/// Written as `?QUERY#SEEN.PREVIOUS/POSITION`, without the parts that are empty.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Bookmark {
    /// The part of a link's query for which the tool has no arguments.
    pub query: String,
    /// How many items the earlier pages had.
    pub seen: u64,
    /// A hash of the items of the page before, to notice an API that gives them again.
    pub previous_page: Option<u32>,
    /// A JSON pointer to the first item, field or byte of text that has not been shown.
    pub position: String,
}

impl fmt::Display for Bookmark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.query.is_empty() {
            write!(formatter, "?{}#", self.query)?;
        }
        if let Some(previous) = self.previous_page {
            write!(formatter, "{}.{previous:x}", self.seen)?;
        }
        formatter.write_str(&self.position)
    }
}

impl FromStr for Bookmark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text).ok_or_else(|| {
            Error::arguments(format!(
                "`{READ_FROM}`: {:?} is no place in a result. Copy it from `next_arguments`, or \
                 leave it out to start again.",
                excerpt(text, 80)
            ))
        })
    }
}

fn parse(text: &str) -> Option<Bookmark> {
    let (query, rest) = match text.strip_prefix('?') {
        Some(rest) => rest.split_once('#')?,
        None => ("", text),
    };
    let (history, position) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let mut bookmark =
        Bookmark { query: query.to_owned(), position: position.to_owned(), ..Bookmark::default() };
    if !history.is_empty() {
        let (seen, previous) = history.split_once('.')?;
        bookmark.seen = seen.parse().ok()?;
        bookmark.previous_page = Some(u32::from_str_radix(previous, 16).ok()?);
    }
    Some(bookmark)
}
