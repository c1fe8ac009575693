//! `search_memos`: the lines that answer a question, not the notes that hold them.

mod dates;
pub(super) mod hit;
pub(super) mod input;
pub(super) mod notice;
pub(super) mod page;

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Hints, ToolInfo};

use self::{
    input::Input,
    page::{Output, View},
};
use crate::{
    client,
    guards::{self, Field},
    search::{Search, Token},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "search_memos",
    title: "Search Memos",
    description: "Find memos by their text, comments, files and places. `memos` have all the words, in \
        any form; `total` counts them. `near` are the best of the rest. It knows no synonyms: add them \
        with OR (car OR vehicle). Hits have only their matching lines, verbatim for edit_memo. All \
        arguments are optional and combine.",
    toolset: "memos",
    hints: Hints::READ,
};

pub(super) async fn search_memos(cx: Context, input: Input) -> Result<Output, Error> {
    let mut view = View::new(&cx, &input)?;
    let token = input.page_token.as_deref().filter(|token| !token.is_empty());
    let token = token.map(Token::parse).transpose()?;
    let criteria = input.into_criteria(&cx, &view.zone).await?;
    let search = Search::begin(&cx, &criteria).await?;
    let mut has_looked_further = token.is_some();
    loop {
        let page =
            search.results(token.as_ref(), |results| view.page(&search, results, token.is_none()));
        if page.is_empty && !has_looked_further {
            has_looked_further = true;
            check_creator(&cx, criteria.creator.as_deref()).await?;
            if criteria.archived == [false] {
                let changes_before = page.changes;
                view.has_unread_archive = search.glance_at_archive().await?;
                if view.has_unread_archive || search.changes() != changes_before {
                    continue;
                }
            }
        }
        if search.confirm(page.sources, page.changes).await? {
            if let Some(next) = &page.next {
                search.remember_page(next, page.output.names());
            }
            for memo in page.output.whole_texts() {
                guards::note_shown(&cx, &memo, &[Field::Content]);
            }
            return Ok(page.output);
        }
    }
}

/// A filter takes any name, but a user's counts exist only if the user does.
async fn check_creator(cx: &Context, creator: Option<&str>) -> Result<(), Error> {
    let Some(creator) = creator else { return Ok(()) };
    if client::me(cx).await.is_ok_and(|me| me.name == creator) {
        return Ok(());
    }
    match client::tag_counts(cx, Some(creator)).await {
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => {
            Err(error.advise("`creator` is `me` or an exact username."))
        }
        _ => Ok(()),
    }
}
