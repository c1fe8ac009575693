//! `search_memos`: the lines that answer a question, not the notes that hold them.

mod criteria;
mod dates;
mod query;

use std::cmp::Reverse;

use http::StatusCode;
use jiff::tz::TimeZone;
use memos_mcp_tools::{CUT_NOTICE, Context, Error, Hints, ToolInfo, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::criteria::Criteria;
use super::{given, walk::Walk};
use crate::{
    api::{Memo, MemoListMemosInput, State},
    client::{self, Dialect},
    markdown,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "search_memos",
    title: "Search Memos",
    description: "Find memos, newest first. Returns each one's name, date, title and only its matching \
        lines, verbatim for edit_memo. All arguments are optional and combine. Comments are not searched.",
    toolset: "memos",
    hints: Hints::READ,
};

/// Joins the tokens of the two listings that the state ALL merges. An empty one has ended.
const TOKEN_SEPARATOR: &str = "~";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Input {
    /// Words that must all occur, in any order and case, also inside longer words; accents count. "Quote a phrase". No operators.
    query: Option<String>,
    /// One tag, with its children.
    tag: Option<String>,
    /// Inclusive. A date (2026-03-01) in this server's time zone, or RFC 3339.
    after: Option<String>,
    /// Exclusive.
    before: Option<String>,
    /// The time to filter and sort by. Default created.
    by: Option<By>,
    /// `me` or a username. Default: all that you can read.
    creator: Option<String>,
    /// Only memos with unticked boxes; `lines` are those tasks.
    open_tasks: Option<bool>,
    /// Default NORMAL.
    state: Option<States>,
    /// Default 50.
    page_size: Option<i32>,
    page_token: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum By {
    Created,
    Updated,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum States {
    Normal,
    Archived,
    All,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    memos: Vec<Hit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    name: String,
    date: String,
    title: String,
    #[serde(skip_serializing_if = "is_unset")]
    lines: Vec<String>,
    /// How many more lines match, or tasks are open.
    #[serde(skip_serializing_if = "is_unset")]
    more_lines: usize,
    /// Only on other people's memos.
    #[serde(skip_serializing_if = "Option::is_none")]
    creator: Option<String>,
    /// Only when the state is ALL.
    #[serde(skip_serializing_if = "is_unset")]
    archived: bool,
}

struct Search<'a> {
    cx: &'a Context,
    criteria: Criteria,
    zone: TimeZone,
    states: &'a [State],
    token: Option<String>,
    size: usize,
}

pub(super) async fn search_memos(cx: Context, mut input: Input) -> Result<Output, Error> {
    let states: &[State] = match input.state.unwrap_or(States::Normal) {
        States::Normal => &[State::Normal],
        States::Archived => &[State::Archived],
        States::All => &[State::Normal, State::Archived],
    };
    let (token, size) = (given(input.page_token.take()), client::page_size(input.page_size));
    let zone = crate::zone::time_zone()?;
    let criteria = Criteria::new(&cx, input, &zone).await?;
    let search = Search { cx: &cx, criteria, zone, states, token, size };
    client::with_dialect(&cx, |dialect| search.page(dialect)).await
}

impl Search<'_> {
    async fn page(&self, dialect: Dialect) -> Result<Output, Error> {
        let matches = self.matches(dialect).await?;
        let is_anonymous = matches.is_empty() || self.cx.credentials().is_empty();
        let me = if is_anonymous { String::new() } else { client::me(self.cx).await?.name.clone() };
        let mut memos: Vec<Hit> =
            matches.iter().take(self.size).map(|(_, memo)| self.hit(memo, &me)).collect();
        let shown = self.cx.fit(&memos, &[]);
        let notice = match shown {
            0 if self.token.is_none() => Some(self.why_nothing().await?),
            _ => (shown < memos.len()).then(|| CUT_NOTICE.to_owned()),
        };
        memos.truncate(shown);

        let rest = &matches[shown..];
        let resume = |listing| match rest.iter().find(|(source, _)| *source == listing) {
            Some((_, memo)) => client::token_at(dialect, self.order_by(), memo),
            None => Ok(String::new()),
        };
        let tokens = (0..self.states.len()).map(resume).collect::<Result<Vec<_>, _>>()?;
        let next_page_token = (!rest.is_empty()).then(|| tokens.join(TOKEN_SEPARATOR));
        Ok(Output { memos, next_page_token, notice })
    }

    /// A page and one more from each state's listing, merged, each with its listing's number.
    async fn matches(&self, dialect: Dialect) -> Result<Vec<(usize, Memo)>, Error> {
        let tokens: Vec<Option<&str>> = match &self.token {
            Some(token) => token.split(TOKEN_SEPARATOR).map(Some).collect(),
            None => vec![None; self.states.len()],
        };
        if tokens.len() != self.states.len() {
            return Err(Error::arguments("The page token is from a search with another `state`."));
        }
        let mut matches = Vec::new();
        for (number, (state, token)) in self.states.iter().zip(tokens).enumerate() {
            if token == Some("") {
                continue;
            }
            let listing = MemoListMemosInput {
                state: Some(state.clone()),
                filter: self.criteria.filter(dialect),
                order_by: self.order_by().map(str::to_owned),
                page_token: token.map(str::to_owned),
                ..Default::default()
            };
            let mut walk = Walk::new(self.cx, listing, self.size + 1);
            let found = walk.take(self.size + 1, |memo| self.criteria.matches(memo)).await?;
            matches.extend(found.into_iter().map(|memo| (number, memo)));
        }
        let by = if dialect.sorts_by_update_time() { By::Updated } else { self.criteria.by };
        matches.sort_by_cached_key(|(_, memo)| Reverse(client::seconds(by.time(memo))));
        Ok(matches)
    }

    /// So that finding nothing is not taken for there being nothing.
    async fn why_nothing(&self) -> Result<String, Error> {
        // A filter takes any name, but a user's counts exist only if the user does.
        if let Some(creator) = &self.criteria.creator
            && let Err(error) = client::tag_counts(self.cx, Some(creator)).await
            && error.status() == Some(StatusCode::NOT_FOUND)
        {
            return Err(error.advise("`creator` is `me` or an exact username."));
        }
        let archived = if self.states.contains(&State::Archived) {
            ""
        } else {
            " Archived memos need `state` ALL."
        };
        let words = if self.criteria.query.terms().len() > 1 {
            "Every word must occur: try fewer. "
        } else {
            ""
        };
        Ok(format!("{words}Comments and files were not searched.{archived}"))
    }

    fn order_by(&self) -> Option<&'static str> {
        (self.criteria.by == By::Updated).then_some("update_time desc")
    }

    fn hit(&self, memo: &Memo, me: &str) -> Hit {
        // A photo is often posted with no words.
        let title = given(Some(markdown::title(&memo.content)));
        let title =
            title.or_else(|| Some(memo.attachments.first()?.filename.clone())).unwrap_or_default();
        let (lines, more_lines) = self.criteria.lines(&memo.content, &title);
        Hit {
            name: memo.name.clone(),
            date: dates::day(self.criteria.by.time(memo), &self.zone),
            title,
            lines: lines.into_iter().map(str::to_owned).collect(),
            more_lines,
            creator: (memo.creator != me).then(|| memo.creator.clone()),
            archived: self.states.len() > 1 && memo.state == Some(State::Archived),
        }
    }
}

impl By {
    fn time(self, memo: &Memo) -> &str {
        match self {
            Self::Created => &memo.create_time,
            Self::Updated => &memo.update_time,
        }
    }
}
