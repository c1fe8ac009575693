//! What a search asks for: a filter that narrows it on Memos, and the test that decides it here.

use jiff::tz::TimeZone;
use memos_mcp_tools::{Context, Error};

use super::{
    By, Input, dates,
    query::{self, Query},
};
use crate::{
    api::Memo,
    client::{Dialect, quote},
    markdown::{
        self,
        passages::{self, fold},
        tags,
    },
    tasks::{creator_name, given, may_have_tag},
};

pub(super) struct Criteria {
    pub(super) query: Query,
    tag: Option<String>,
    after: Option<i64>,
    before: Option<i64>,
    pub(super) by: By,
    pub(super) creator: Option<String>,
    open_tasks: bool,
}

impl Criteria {
    pub(super) async fn new(cx: &Context, input: Input, zone: &TimeZone) -> Result<Self, Error> {
        let query = input.query.unwrap_or_default();
        let tag = input.tag.as_deref().map(tags::bare).filter(|tag| !tag.is_empty());
        if query.len() + tag.map_or(0, str::len) > query::MAX_BYTES {
            let message = format!("`query` and `tag` are limited to {} bytes.", query::MAX_BYTES);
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
        let (after, before) = (date("after", input.after)?, date("before", input.before)?);
        if after.zip(before).is_some_and(|(after, before)| after >= before) {
            return Err(Error::arguments(
                "`before` must be later than `after`. For one day, give the next day as `before`.",
            ));
        }
        Ok(Self {
            query: Query::parse(&query),
            tag: tag.map(str::to_owned),
            after,
            before,
            by: input.by.unwrap_or(By::Created),
            creator: creator_name(cx, input.creator).await?,
            open_tasks: input.open_tasks == Some(true),
        })
    }

    /// Lets every match through.
    pub(super) fn filter(&self, dialect: Dialect) -> Option<String> {
        let field = if self.by == By::Updated { "updated_ts" } else { "created_ts" };
        let time =
            |test, bound: Option<i64>| Some(format!("{field} {test} {}", dialect.time(bound?)));
        let contains = |text: &str| format!("content.contains({})", quote(text));
        let tests = [
            self.creator.as_ref().map(|creator| format!("creator == {}", quote(creator))),
            time(">=", self.after),
            time("<", self.before),
            self.open_tasks.then(|| "has_incomplete_tasks".to_owned()),
            self.tag.as_deref().map(may_have_tag),
        ];
        let tests: Vec<String> = tests
            .into_iter()
            .flatten()
            .chain(self.query.narrowing().into_iter().map(contains))
            .collect();
        given(Some(tests.join(" && ")))
    }

    pub(super) fn matches(&self, memo: &Memo) -> bool {
        let has_tag =
            |wanted: String| memo.tags.iter().any(|tag| tags::under(&fold(tag), &wanted).is_some());
        self.tag.as_deref().map(fold).is_none_or(has_tag)
            && self.query.matches(&memo.content)
            && !(self.open_tasks && markdown::open_tasks(&memo.content).is_empty())
    }

    /// The lines to show of a match, and how many more it has.
    pub(super) fn lines<'a>(&self, content: &'a str, title: &str) -> (Vec<&'a str>, usize) {
        if !self.open_tasks {
            return passages::matching(content, self.query.terms());
        }
        // Words of the title chose the note. Any others may be choosing among its tasks.
        let title = fold(title);
        let words: Vec<&String> =
            self.query.terms().iter().filter(|term| !title.contains(*term)).collect();
        let all = markdown::open_tasks(content);
        let mut chosen = all.clone();
        chosen.retain(|task| words.iter().all(|word| fold(task).contains(*word)));
        let more = all.len() - chosen.len();
        if chosen.is_empty() { (all, 0) } else { (chosen, more) }
    }
}
