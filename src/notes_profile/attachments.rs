//! Files.

use memos_mcp_tools::{Context, Error, Hints, NameClash, ToolInfo, Tools, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DELETED, Deleted, pages::Page};
use crate::{
    api::{self, *},
    client::{self, MAX_PAGE_SIZE, quote},
    guards,
    tasks::given,
};

pub(super) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    let info = |name, title, hints, description| ToolInfo {
        name,
        title,
        description,
        toolset: "attachments",
        hints,
    };
    tools
        .add(
            info(
                "list_attachments",
                "List Attachments",
                Hints::READ,
                "List your own files, newest first.",
            ),
            list,
        )?
        .add(
            info(
                "get_attachment",
                "Get Attachment",
                Hints::READ,
                "Get a file's name, type, size and memo. read_attachment gives its content.",
            ),
            get,
        )?
        .add(
            info(
                "delete_attachment",
                "Delete Attachment",
                Hints::REPLACE,
                "Delete one of your files. The history, if on, keeps a copy.",
            ),
            delete,
        )?
        .add(
            info(
                "link_attachment_to_memo",
                "Link Attachment To Memo",
                Hints::ENSURE,
                "Add an uploaded file that no memo has to a memo, \
                keeping its others. For a new file, use attach_file.",
            ),
            link,
        )?;
    Ok(())
}

#[derive(Serialize, JsonSchema)]
struct File {
    name: String,
    /// Only on the caller's own files: Memos does not say whose the others are.
    #[serde(skip_serializing_if = "Option::is_none")]
    creator: Option<String>,
    create_time: i64,
    filename: String,
    r#type: String,
    size: u64,
    #[serde(skip_serializing_if = "is_unset")]
    external_link: String,
    #[serde(skip_serializing_if = "is_unset")]
    memo: String,
}

impl File {
    fn new(file: Attachment, creator: Option<String>) -> Self {
        Self {
            name: file.name,
            creator,
            create_time: client::seconds(&file.create_time),
            filename: file.filename,
            r#type: file.r#type,
            size: file.size.parse().unwrap_or(0),
            external_link: file.external_link,
            memo: file.memo,
        }
    }
}

/// The caller's files that pass a filter, until there are `enough`.
async fn own(
    cx: &Context,
    filter: Option<String>,
    enough: usize,
) -> Result<Vec<Attachment>, Error> {
    let page_size = Some(enough.try_into().unwrap_or(MAX_PAGE_SIZE));
    let page = |page_token| async {
        let input =
            AttachmentListAttachmentsInput { page_size, filter: filter.clone(), page_token };
        let page = api::attachment_list_attachments(cx, input).await?;
        Ok((page.attachments, page.next_page_token))
    };
    client::at_least(enough, page).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListInput {
    /// Default 20, at most 100.
    page_size: Option<i32>,
    /// From 0.
    page: Option<i32>,
    /// Only those of this memo: memos/ID
    memo: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Files {
    attachments: Vec<File>,
    has_more: bool,
}

async fn list(cx: Context, input: ListInput) -> Result<Files, Error> {
    let page = Page::new(input.page_size, input.page);
    let me = client::me(&cx).await?;
    let files = match given(input.memo) {
        Some(memo) => {
            let memo = guards::read_memo(&cx, &memo).await?;
            // Memos does not say whose a file is, but it lists only the caller's own.
            let earliest =
                memo.attachments.iter().map(|file| client::seconds(&file.create_time)).min();
            let since = client::release(&cx).await?.dialect().time(earliest.unwrap_or(0));
            let count = if earliest.is_some() { usize::MAX } else { 1 };
            let mut files = own(&cx, Some(format!("create_time >= {since}")), count).await?;
            files.retain(|file| file.memo == memo.name);
            files
        }
        None => own(&cx, None, page.start.saturating_add(page.size + 1)).await?,
    };
    let files =
        files.into_iter().skip(page.start).map(|file| File::new(file, Some(me.name.clone())));
    let mut attachments = files.take(page.size + 1).collect();
    let has_more = page.end(&cx, "/attachments", &mut attachments);
    Ok(Files { attachments, has_more })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FileName {
    /// attachments/ID
    name: String,
}

async fn get(cx: Context, input: FileName) -> Result<File, Error> {
    let file = api::attachment_get_attachment(
        &cx,
        AttachmentGetAttachmentInput { attachment: input.name },
    )
    .await?;
    if cx.credentials().is_empty() {
        return Ok(File::new(file, None));
    }
    let namesakes =
        own(&cx, Some(format!("filename.contains({})", quote(&file.filename))), usize::MAX).await?;
    let is_own = namesakes.iter().any(|own| own.name == file.name);
    let creator = if is_own { Some(client::me(&cx).await?.name.clone()) } else { None };
    Ok(File::new(file, creator))
}

async fn delete(cx: Context, input: FileName) -> Result<Deleted, Error> {
    api::attachment_delete_attachment(
        &cx,
        AttachmentDeleteAttachmentInput { attachment: input.name },
    )
    .await?;
    Ok(DELETED)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LinkInput {
    /// attachments/ID
    name: String,
    /// memos/ID
    memo: String,
}

async fn link(cx: Context, input: LinkInput) -> Result<File, Error> {
    let mut file = get(cx.clone(), FileName { name: input.name }).await?;
    if file.creator.is_none() {
        client::me(&cx).await?;
        return Err(Error::refused(format!(
            "{} is another person's file, so it was not linked.",
            file.name
        )));
    }
    let (cx, memo) = guards::read_for_change(&cx, &input.memo).await?;
    if memo.attachments.iter().all(|present| present.name != file.name) {
        let names =
            memo.attachments.into_iter().map(|present| present.name).chain([file.name.clone()]);
        api::memo_set_memo_attachments(&cx, guards::set_files_request(&memo.name, names.collect()))
            .await?;
    }
    file.memo = memo.name;
    Ok(file)
}
