//! Links to a next page. Only a link's query is used, on the operation's own address, so no link
//! can send a request or a credential anywhere else.

use std::sync::LazyLock;

use http::{HeaderMap, header};
use regex_lite::Regex;

use super::{Bookmark, Cursor, Fetched};
use crate::{
    endpoint::{By, Endpoint, Location, Place},
    pointer,
};

const UNDECLARED: &str = "The API links to a next page that this tool's arguments cannot ask \
    for. The operator can give the tool `paging = { link = true }`.";
const NOT_IN_THE_QUERY: &str =
    "The API links to a next page at another path, and this tool sends only to its own.";

const NEXT_PAGE_HEADERS: [&str; 2] = ["next-page", "x-next-page"];

/// A link's URL and its relations.
static LINK: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?i)<([^>]*)>[^<]*?;\s*rel\s*=\s*(?:"([^"]*)"|(\w+))"#).ok());

/// What a reply's headers say about pages.
pub(super) struct Header<'a> {
    pub next: Option<&'a str>,
    pub names_other_pages: bool,
}

impl<'a> Header<'a> {
    pub fn read(headers: &'a HeaderMap) -> Self {
        // Some APIs give the URL a header of its own.
        let mut own = NEXT_PAGE_HEADERS.iter().filter_map(|name| headers.get(*name)?.to_str().ok());
        let mut found = Self { next: own.find(|text| is_url(text)), names_other_pages: false };
        let values = headers.get_all(header::LINK).iter().filter_map(|value| value.to_str().ok());
        for link in values.flat_map(|value| LINK.iter().flat_map(|it| it.captures_iter(value))) {
            let relations = link.get(2).or(link.get(3)).map_or("", |it| it.as_str());
            for relation in relations.to_ascii_lowercase().split_whitespace() {
                match relation {
                    "next" => found.next = link.get(1).map(|url| url.as_str()),
                    "first" | "prev" | "previous" | "last" => found.names_other_pages = true,
                    _ => {}
                }
            }
        }
        found
    }
}

pub(super) fn is_url(text: &str) -> bool {
    text.contains('?') && ["http://", "https://", "/"].iter().any(|start| text.starts_with(start))
}

impl Fetched<'_> {
    /// This call, changed as the query of `url` says.
    pub(super) fn follow(&self, url: &str) -> Result<Cursor, &'static str> {
        let without_fragment = url.split('#').next().unwrap_or_default();
        let (path, query) = without_fragment.split_once('?').ok_or(NOT_IN_THE_QUERY)?;
        // A search by POST often links to a GET of its own, whose query it would ignore.
        let last = |path: &str| path.trim_end_matches('/').rsplit('/').next().map(str::to_owned);
        if self.endpoint.method != "GET"
            && !path.is_empty()
            && last(path) != last(self.endpoint.path)
        {
            return Err(NOT_IN_THE_QUERY);
        }
        let mut arguments = self.cursor.arguments.clone();
        for (name, text) in form_urlencoded::parse(query.as_bytes()) {
            let mut parameters = self.endpoint.parameters.iter();
            let declared = parameters.find(|it| it.location == Location::Query && it.name == name);
            if let Some(argument) = declared.map(|it| pointer::join(&[it.argument]))
                && let Some(value) = self.scalar(&argument, &text)
            {
                pointer::set(&mut arguments, &argument, value);
            }
        }
        let query = undeclared(self.endpoint, query);
        if arguments == self.cursor.arguments && query == self.cursor.bookmark.query {
            let is_followed = matches!(self.paging.by, By::Link { .. });
            return Err(if is_followed { NOT_IN_THE_QUERY } else { UNDECLARED });
        }
        Ok(Cursor { arguments, bookmark: Bookmark { query, ..Bookmark::default() } })
    }
}

/// The pairs of a query that are neither a parameter of the operation nor a credential. Only a
/// listing that pages by links has any.
pub(crate) fn undeclared(endpoint: &Endpoint, query: &str) -> String {
    let Some(By::Link { hidden, .. }) = endpoint.paging.map(|paging| paging.by) else {
        return String::new();
    };
    let parameters = endpoint.parameters.iter().map(|parameter| parameter.name);
    let secrets = endpoint.security.iter().copied().flatten().filter_map(|it| match it.place {
        Place::Query(name) => Some(name),
        _ => None,
    });
    let taken: Vec<&str> = parameters.chain(secrets).chain(hidden.iter().copied()).collect();
    let is_taken = |name: &str| {
        // `ids[]` and `filter[state]` are spellings of `ids` and `filter`.
        let stem = name.split('[').next().unwrap_or_default();
        taken.iter().any(|it| it.eq_ignore_ascii_case(name) || it.eq_ignore_ascii_case(stem))
    };
    let pairs = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| !is_taken(name));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
