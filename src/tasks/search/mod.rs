//! `search_memos`: the lines that answer a question, not the notes that hold them.

mod dates;
pub(super) mod hit;
pub(super) mod input;
pub(super) mod notice;
pub(super) mod output;
pub(super) mod parts;

use http::StatusCode;
use memos_mcp_tools::{Context, Error, Hints, ToolInfo, Tools};

use self::{
    input::Input,
    output::{Output, View},
};
use crate::{
    client,
    search::{Search, Token},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "search_memos",
    title: "Search Memos",
    description: "Find memos by their text, comments, files and places. `memos` have all the words, in \
        any form; `total` counts them. `near` are the best of the rest. It knows no synonyms: list \
        them in `also`. Hits have only their matching lines, verbatim for edit_memo; to read the \
        memos, give `detail` full. Arguments combine.",
    toolset: "memos",
    hints: Hints::READ,
};

pub(super) fn prepare(tools: &mut Tools) {
    crate::search::add(tools);
    tools.on_delivery(output::note_delivered);
}

pub(super) async fn search_memos(cx: Context, input: Input) -> Result<Output, Error> {
    let mut view = View::new(&cx, &input)?;
    let token = input.page_token.as_deref().filter(|token| !token.is_empty());
    let token = token.map(Token::parse).transpose()?;
    let criteria = input.into_criteria(&cx, &view.zone).await?;
    let search = Search::begin(&cx, &criteria).await?;
    let mut has_looked_again = token.is_some();
    loop {
        let page =
            search.results(token.as_ref(), |results| view.page(&search, results, token.is_none()));
        if !has_looked_again && (page.is_empty || view.is_count()) {
            has_looked_again = true;
            search.look_again().await?;
            if page.is_empty {
                check_creator(&cx, criteria.creator.as_deref()).await?;
                view.has_unread_archive =
                    criteria.archived == [false] && search.glance_at_archive().await?;
            }
        } else if page.unconfirmed.is_empty() {
            let output = page.deliver(&cx, &search);
            search.end().await;
            return Ok(output);
        } else {
            search.confirm(page.unconfirmed).await?;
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
