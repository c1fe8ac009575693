//! The arguments of a search, and their checks.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;
use memos_mcp_search::Query;
use memos_mcp_tools::{Context, Error};
use schemars::JsonSchema;
use serde::Deserialize;

use super::dates;
use crate::{
    api::{self, Memo, MemoGetMemoInput, Visibility},
    client,
    markdown::tags,
    search::{By, Criteria, Has, Link},
    tasks::{creator_name, given},
};

/// The query travels in a URL, which proxies limit.
const MAX_QUERY_BYTES: usize = 1000;
/// Each word is one more pass over the vocabulary.
const MAX_ALSO_BYTES: usize = 2000;
/// Each may take a request.
const MAX_NAMES: usize = 100;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Words or a whole question, in any language. "Quoted text" is literal, also inside longer words. Also OR, and -word.
    pub query: Option<String>,
    /// Other phrasings, synonyms and translations. They rank `near`.
    pub also: Option<Vec<String>>,
    /// Only these memos. With `detail` full, this reads several at once.
    pub names: Option<Vec<String>>,
    pub visibility: Option<Vec<Visibility>>,
    /// Gives the groups of memos that are nearly the same.
    pub duplicates: Option<bool>,
    /// One tag, with its children.
    pub tag: Option<String>,
    /// Inclusive. A date (2026-03-01) in this server's time zone, or RFC 3339.
    pub after: Option<String>,
    /// Exclusive.
    pub before: Option<String>,
    /// The time to filter and sort by. Default created.
    pub by: Option<By>,
    /// `me` or a username. Default: all that you can read.
    pub creator: Option<String>,
    /// Only memos with unticked boxes; `lines` are those tasks.
    pub open_tasks: Option<bool>,
    pub has: Option<Vec<Has>>,
    /// A memo: those most like it go in `near`.
    pub like: Option<String>,
    /// A memo: only those that refer to it.
    pub links_to: Option<String>,
    /// Default NORMAL.
    pub state: Option<States>,
    /// Default best.
    pub sort: Option<Sort>,
    /// Default lines. full: whole texts and comments. none: only counts.
    pub detail: Option<Detail>,
    /// Adds counts in `groups`.
    pub group_by: Option<GroupBy>,
    /// Default 50.
    pub page_size: Option<i32>,
    pub page_token: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum States {
    Normal,
    Archived,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Best,
    Newest,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    Lines,
    Full,
    None,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GroupBy {
    Month,
    Tag,
}

impl Input {
    pub(super) async fn into_criteria(
        self,
        cx: &Context,
        zone: &TimeZone,
    ) -> Result<Criteria, Error> {
        let query = self.query.unwrap_or_default();
        let tag = self.tag.as_deref().map(tags::bare).filter(|tag| !tag.is_empty());
        if query.len() + tag.map_or(0, str::len) > MAX_QUERY_BYTES {
            let message = format!("`query` and `tag` are limited to {MAX_QUERY_BYTES} bytes.");
            return Err(Error::arguments(message).advise("A few distinctive words are enough."));
        }
        if tag.is_some_and(|tag| tag.contains([',', '#']) || tag.contains(char::is_whitespace)) {
            return Err(Error::arguments(
                "`tag` is one tag, with no spaces. Put others in `query`, as #word.",
            ));
        }
        let date = |argument: &str, text: Option<String>| {
            let instant = given(text).map(|text| dates::parse(&text, zone)).transpose();
            instant.map_err(|problem| Error::arguments(format!("`{argument}`: {problem}.")))
        };
        let (after, before) = (date("after", self.after)?, date("before", self.before)?);
        if after.zip(before).is_some_and(|(after, before)| after >= before) {
            return Err(Error::arguments(
                "`before` must be later than `after`. For one day, give the next day as `before`.",
            ));
        }
        let duplicates = self.duplicates == Some(true);
        if duplicates && self.like.as_ref().is_some_and(|like| !like.is_empty()) {
            return Err(Error::arguments(
                "Give `like` for one memo's duplicates, or `duplicates` for all.",
            ));
        }
        let query = Query::parse(&query);
        let names = full_names(cx, self.names.unwrap_or_default()).await?;
        // Whoever names a memo wants it, archived or not.
        let usual_state = if names.is_empty() { States::Normal } else { States::All };
        Ok(Criteria {
            best_first: query.has_terms() && self.sort != Some(Sort::Newest),
            with_also: with_also(&query, &self.also.unwrap_or_default())?,
            query,
            names,
            visibility: self.visibility.unwrap_or_default(),
            duplicates,
            archived: match self.state.unwrap_or(usual_state) {
                States::Normal => &[false],
                States::Archived => &[true],
                States::All => &[false, true],
            },
            tag: tag.map(str::to_owned),
            after,
            before,
            by: self.by.unwrap_or(By::Created),
            creator: creator_name(cx, self.creator).await?,
            open_tasks: self.open_tasks == Some(true),
            has: self.has.unwrap_or_default(),
            like: named_memo(cx, self.like).await?,
            links_to: named_memo(cx, self.links_to).await?.as_ref().map(Link::to),
        })
    }
}

fn with_also(query: &Query, also: &[String]) -> Result<Option<Query>, Error> {
    if also.iter().all(|phrasing| phrasing.trim().is_empty()) {
        return Ok(None);
    }
    if !query.has_terms() {
        return Err(Error::arguments("`also` needs a `query`. Put the likeliest phrasing there."));
    }
    if also.iter().map(|phrasing| phrasing.len() + 1).sum::<usize>() > MAX_ALSO_BYTES {
        return Err(Error::arguments(format!("`also` is limited to {MAX_ALSO_BYTES} bytes.")));
    }
    let mut all = query.clone();
    also.iter().for_each(|phrasing| all.add_terms_of(Query::parse(phrasing)));
    Ok(Some(all))
}

async fn full_names(cx: &Context, given: Vec<String>) -> Result<BTreeSet<String>, Error> {
    if given.len() > MAX_NAMES {
        return Err(Error::arguments(format!("`names` takes {MAX_NAMES} memos at a time.")));
    }
    let mut names = BTreeSet::new();
    for name in given {
        names.insert(client::memo_name(&client::name_at(cx, &name).await?.unwrap_or(name))?);
    }
    Ok(names)
}

async fn named_memo(cx: &Context, name: Option<String>) -> Result<Option<Memo>, Error> {
    let Some(memo) = given(name) else { return Ok(None) };
    api::memo_get_memo(cx, MemoGetMemoInput { memo }).await.map(Some)
}
