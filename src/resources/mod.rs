//! Memos as resources: `memo://memos/{uid}`.

mod document;
mod events;
mod watch;

use memos_mcp_serve::{BoxFuture, Resources};
use memos_mcp_tools::{
    Context, Error, resource_id,
    rmcp::model::{ListResourcesResult, Resource, ResourceContents, ResourceTemplate},
};

pub(crate) use self::watch::MemoWatcher;
use crate::{
    api::{self, ListMemosResponse, Memo, MemoListMemosInput},
    guards,
    markdown::{self, passages::fold},
    tasks::given,
};

const SCHEME: &str = "memo://";
const TEMPLATE: &str = "memo://memos/{uid}";
const MEDIA_TYPE: &str = "text/markdown";
const PAGE_SIZE: usize = 100;
/// Clients fetch every page, and again after each change of the list.
const PAGES: usize = 10;
/// How many of the newest memos a completion looks through, on each keystroke.
const COMPLETION_SIZE: usize = 200;

pub(crate) struct MemoResources;

impl Resources for MemoResources {
    fn templates(&self) -> Vec<ResourceTemplate> {
        let template = ResourceTemplate::new(TEMPLATE, "Memo");
        vec![
            template
                .with_description("One memo's Markdown, under YAML front matter.")
                .with_mime_type(MEDIA_TYPE),
        ]
    }

    fn are_offered(&self, tools: &memos_mcp_tools::Tools) -> bool {
        tools.iter().any(|tool| tool.info().toolset == "memos")
    }

    fn list(
        &self,
        cx: Context,
        cursor: Option<String>,
    ) -> BoxFuture<'_, Result<ListResourcesResult, Error>> {
        Box::pin(async move {
            let (number, token) = cursor.as_deref().map_or(Ok((1, None)), page_in)?;
            let page = newest(&cx, PAGE_SIZE, token).await?;
            let mut result =
                ListResourcesResult::with_all_items(page.memos.iter().map(entry).collect());
            let next = given(Some(page.next_page_token)).filter(|_| number < PAGES);
            result.next_cursor = next.map(|token| format!("{}:{token}", number + 1));
            Ok(result)
        })
    }

    fn read(
        &self,
        cx: Context,
        uri: String,
    ) -> BoxFuture<'_, Result<Vec<ResourceContents>, Error>> {
        Box::pin(async move {
            let memo = guards::read_memo(&cx, name_in(&uri)?).await?;
            guards::note_shown(&cx, &memo, document::FIELDS);
            let text = document::of(&memo)?;
            Ok(vec![ResourceContents::text(text, uri).with_mime_type(MEDIA_TYPE)])
        })
    }

    /// Nobody remembers an id, so what is typed may also be part of a title.
    fn complete(
        &self,
        cx: Context,
        template: String,
        argument: String,
        typed: String,
    ) -> BoxFuture<'_, Result<Vec<String>, Error>> {
        Box::pin(async move {
            if template != TEMPLATE || argument != "uid" {
                return Ok(Vec::new());
            }
            let memos = newest(&cx, COMPLETION_SIZE, None).await?.memos;
            let id = |memo: &Memo| memo.name.trim_start_matches("memos/").to_owned();
            let (by_id, others): (Vec<_>, Vec<_>) =
                memos.iter().partition(|memo| id(memo).starts_with(&typed));
            let words = fold(&typed);
            let by_title = others
                .into_iter()
                .filter(|memo| fold(&markdown::title(&memo.content)).contains(&words));
            Ok(if by_id.is_empty() {
                by_title.map(id).collect()
            } else {
                by_id.into_iter().map(id).collect()
            })
        })
    }
}

async fn newest(
    cx: &Context,
    count: usize,
    page_token: Option<String>,
) -> Result<ListMemosResponse, Error> {
    let page_size = i32::try_from(count).ok();
    api::memo_list_memos(cx, MemoListMemosInput { page_size, page_token, ..Default::default() })
        .await
}

/// A cursor is a page's number and its token.
fn page_in(cursor: &str) -> Result<(usize, Option<String>), Error> {
    let page = cursor
        .split_once(':')
        .and_then(|(number, token)| Some((number.parse().ok()?, Some(token.to_owned()))));
    page.ok_or_else(|| Error::arguments("The cursor is not from this listing."))
}

fn entry(memo: &Memo) -> Resource {
    let mut entry = Resource::new(uri_of(&memo.name), &memo.name).with_mime_type(MEDIA_TYPE);
    entry.title = given(Some(markdown::title(&memo.content)));
    entry
}

fn uri_of(name: &str) -> String {
    [SCHEME, name].concat()
}

/// The memo's full name. Each memo has one URI, so that a notification names what was subscribed to.
fn name_in(uri: &str) -> Result<&str, Error> {
    let is_name =
        |name: &&str| name.starts_with("memos/") && resource_id("memos/{uid}", name).is_ok();
    let name = uri.strip_prefix(SCHEME).filter(is_name);
    name.ok_or_else(|| {
        Error::from_status(http::StatusCode::NOT_FOUND, &format!("a memo's URI is {TEMPLATE}"))
    })
}
