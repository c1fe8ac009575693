//! Memos and their comments.

use memos_mcp_tools::{Context, Error, Hints, NameClash, ToolInfo, Tools, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    DELETED, Deleted, MemoName,
    pages::{Page, Rest},
};
use crate::{
    api::{self, *},
    guards::{self, seconds},
    tasks::{given, keep_what_fits, notice_of, walk::Walk},
};

pub(super) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    let info = |name, title, hints, description| ToolInfo {
        name,
        title,
        description,
        toolset: "memos",
        hints,
    };
    tools
        .add(
            info("list_memos", "List Memos", Hints::READ, "List whole memos, newest first: yours and those that others share, without \
                comments. Changing memos between pages shifts the pages. search_memos finds notes in fewer words."),
            list,
        )?
        .add(info("get_memo", "Get Memo", Hints::READ, "Read one memo or comment whole. Times are seconds since 1970."), get)?
        .add(info("create_memo", "Create Memo", Hints::ADD, "Create a memo. Tags are #words in its Markdown."), create)?
        .add(
            info("update_memo", "Update Memo", Hints::REPLACE, "Change the fields given and no others. `content` replaces the whole text, \
                and Memos keeps no history: prefer edit_memo. State ARCHIVED hides a memo reversibly."),
            update,
        )?
        .add(
            info("delete_memo", "Delete Memo", Hints::REPLACE, "Delete a memo for good. This cannot be undone; archiving with update_memo can."),
            delete,
        )?
        .add(info("list_memo_comments", "List Memo Comments", Hints::READ, "List a memo's comments, newest first."), list_comments)?
        .add(
            info("create_memo_comment", "Create Memo Comment", Hints::ADD, "Comment on a memo. The comment has the memo's audience, \
                and is itself a memo to update or delete."),
            comment,
        )?;
    Ok(())
}

#[derive(Serialize, JsonSchema)]
struct Note {
    name: String,
    creator: String,
    create_time: i64,
    update_time: i64,
    #[serde(skip_serializing_if = "is_unset")]
    content: String,
    visibility: Option<Visibility>,
    tags: Vec<String>,
    pinned: bool,
    state: Option<State>,
    #[serde(skip_serializing_if = "is_unset")]
    property: Property,
    #[serde(skip_serializing_if = "is_unset")]
    parent: String,
    /// The text that an update replaced.
    #[serde(skip_serializing_if = "is_unset")]
    previous_content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

#[derive(Default, PartialEq, Serialize, JsonSchema)]
struct Property {
    has_link: bool,
    has_task_list: bool,
    has_code: bool,
    has_incomplete_tasks: bool,
}

impl From<Memo> for Note {
    fn from(memo: Memo) -> Self {
        let notice = notice_of(&memo.extra);
        let MemoProperty { has_link, has_task_list, has_code, has_incomplete_tasks, .. } =
            memo.property.unwrap_or_default();
        Self {
            name: memo.name,
            creator: memo.creator,
            create_time: seconds(&memo.create_time),
            update_time: seconds(&memo.update_time),
            content: memo.content,
            visibility: memo.visibility,
            tags: memo.tags,
            pinned: memo.pinned,
            state: memo.state,
            property: Property { has_link, has_task_list, has_code, has_incomplete_tasks },
            parent: memo.parent,
            previous_content: memo.previous_content,
            notice,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListInput {
    /// Default 20, at most 100.
    page_size: Option<i32>,
    /// From 0.
    page: Option<i32>,
    /// Default NORMAL.
    state: Option<State>,
    /// Pinned memos first.
    order_by_pinned: Option<bool>,
    /// CEL; join with && || !. Examples: `content.contains("tea")`, `tag in ["work"]`, `size(tags) == 0`, `pinned`.
    filter: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Notes {
    memos: Vec<Note>,
    #[serde(flatten)]
    rest: Rest,
}

async fn list(cx: Context, input: ListInput) -> Result<Notes, Error> {
    let page = Page::new(input.page_size, input.page);
    let order_by =
        (input.order_by_pinned == Some(true)).then(|| "pinned desc, create_time desc".to_owned());
    let listing = MemoListMemosInput {
        state: input.state,
        filter: given(input.filter),
        order_by,
        ..Default::default()
    };
    let mut passed = 0;
    let is_reached = |_: &Memo| {
        passed += 1;
        passed > page.start
    };
    let mut walk = Walk::new(&cx, listing, page.start.saturating_add(page.size + 1));
    let mut memos: Vec<Note> =
        walk.take(page.size + 1, is_reached).await?.into_iter().map(Note::from).collect();
    let rest = page.cut(&cx, &mut memos);
    Ok(Notes { memos, rest })
}

async fn get(cx: Context, input: MemoName) -> Result<Note, Error> {
    guards::read_memo(&cx, &input.name).await.map(Note::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CreateInput {
    #[schemars(length(min = 1))]
    content: String,
    /// Default PRIVATE. PROTECTED: signed-in users.
    visibility: Option<Visibility>,
}

async fn create(
    cx: Context,
    CreateInput { content, visibility }: CreateInput,
) -> Result<Note, Error> {
    let body = MemoCreateMemoBody { content, visibility, ..Default::default() };
    api::memo_create_memo(&cx, MemoCreateMemoInput { body, ..Default::default() })
        .await
        .map(Note::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct UpdateInput {
    /// memos/ID
    name: String,
    content: Option<String>,
    visibility: Option<Visibility>,
    pinned: Option<bool>,
    state: Option<State>,
}

async fn update(cx: Context, input: UpdateInput) -> Result<Note, Error> {
    let UpdateInput { name, content, visibility, pinned, state } = input;
    let body = MemoUpdateMemoBody {
        content: given(content),
        visibility,
        pinned,
        state,
        ..Default::default()
    };
    if body == MemoUpdateMemoBody::default() {
        return Err(Error::arguments("Give `content`, `visibility`, `pinned` or `state`."));
    }
    api::memo_update_memo(&cx, MemoUpdateMemoInput { memo: name, body, ..Default::default() })
        .await
        .map(Note::from)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DeleteInput {
    /// memos/ID
    name: String,
    /// Needed if it has files or comments, which are lost with it.
    force: Option<bool>,
}

async fn delete(cx: Context, DeleteInput { name, force }: DeleteInput) -> Result<Deleted, Error> {
    let deleted = api::memo_delete_memo(&cx, MemoDeleteMemoInput { memo: name, force }).await?;
    Ok(Deleted { content: Some(deleted.content), notice: notice_of(&deleted.extra), ..DELETED })
}

#[derive(Serialize, JsonSchema)]
struct Comments {
    comments: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
}

async fn list_comments(cx: Context, input: MemoName) -> Result<Comments, Error> {
    let mut comments: Vec<Note> =
        guards::all_comments(&cx, &input.name).await?.into_iter().map(Note::from).collect();
    let notice = keep_what_fits(
        &cx,
        &mut comments,
        "They are the oldest; list_memo_relations names them, for get_memo.",
    );
    Ok(Comments { comments, notice })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CommentInput {
    /// The memo to comment on: memos/ID
    name: String,
    #[schemars(length(min = 1))]
    content: String,
}

async fn comment(cx: Context, CommentInput { name, content }: CommentInput) -> Result<Note, Error> {
    let body = MemoCreateMemoCommentBody { content, ..Default::default() };
    let input = MemoCreateMemoCommentInput { memo: name, body, ..Default::default() };
    api::memo_create_memo_comment(&cx, input).await.map(Note::from)
}
