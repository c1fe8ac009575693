//! Memos and their comments.

use memos_mcp_tools::{
    Context, Cut, Delivered, Error, Hints, NameClash, ToolInfo, Tools, support::is_unset,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DELETED, Deleted, MemoName, pages::Page};
use crate::{
    api::{self, *},
    client::{self, MAX_PAGE_SIZE, seconds},
    guards::{self, Field, notice_of},
    tasks::{given, walk::Walk},
};

pub(super) fn add(tools: &mut Tools) -> Result<(), NameClash> {
    let info = |name, title, hints, description| ToolInfo {
        name,
        title,
        description,
        toolset: "memos",
        hints,
    };
    let about = "List whole memos, newest first: yours and those that others share, without \
        comments. Changing memos between pages shifts the pages. search_memos finds notes in fewer \
        words.";
    tools.add(info("list_memos", "List Memos", Hints::READ, about), list)?;
    let about = "Read one memo or comment whole. Times are seconds since 1970.";
    tools.add(info("get_memo", "Get Memo", Hints::READ, about), get)?;
    let about = "Create a memo. Tags are #words in its Markdown.";
    tools.add(info("create_memo", "Create Memo", Hints::ADD, about), create)?;
    let about = "Change the fields given and no others. `content` replaces the whole text: prefer \
        edit_memo. State ARCHIVED takes a memo out of listings.";
    tools.add(info("update_memo", "Update Memo", Hints::REPLACE, about), update)?;
    let about = "Delete a memo. Memos has no bin, so prefer archiving. The history, if on, keeps a \
        copy until it expires or the person runs `memos-mcp history --erase`.";
    tools.add(info("delete_memo", "Delete Memo", Hints::REPLACE, about), delete)?;
    let about = "List a memo's comments, newest first.";
    tools
        .add(info("list_memo_comments", "List Memo Comments", Hints::READ, about), list_comments)?;
    let about = "Comment on a memo. The comment has the memo's audience, and is itself a memo to \
        update or delete.";
    tools.add(info("create_memo_comment", "Create Memo Comment", Hints::CHANGE, about), comment)?;

    tools.on_delivery(|cx, note: &Note, delivered| note.was_delivered(cx, delivered, None));
    tools.on_delivery(|cx, page: &Notes, it| were_delivered(cx, it, "memos", &page.memos));
    tools.on_delivery(|cx, all: &Comments, it| were_delivered(cx, it, "comments", &all.comments));
    Ok(())
}

impl Note {
    fn was_delivered(&self, cx: &Context, delivered: &Delivered, item: Option<(&str, usize)>) {
        let memo = Memo {
            name: self.name.clone(),
            content: self.content.clone(),
            visibility: self.visibility.clone(),
            state: self.state.clone(),
            pinned: self.pinned,
            ..Memo::default()
        };
        let fields = [Field::Content, Field::Visibility, Field::State, Field::Pinned];
        guards::note_delivered(cx, delivered, item, &memo, &fields);
    }
}

fn were_delivered(cx: &Context, delivered: &Delivered, list: &str, notes: &[Note]) {
    for (index, note) in notes.iter().enumerate() {
        note.was_delivered(cx, delivered, Some((list, index)));
    }
}

/// The reply to a write.
fn reply(cx: &Context, memo: Memo) -> Note {
    guards::may_lose_texts(cx, Some("/content"), "/previous_content");
    Note::from(memo)
}

pub(super) async fn all_comments(cx: &Context, memo: &str) -> Result<Vec<Memo>, Error> {
    client::every(|page_token| async move {
        let page_size = Some(MAX_PAGE_SIZE);
        let input = MemoListMemoCommentsInput { memo: memo.to_owned(), page_size, page_token };
        api::memo_list_memo_comments(cx, input).await.map(|page| (page.memos, page.next_page_token))
    })
    .await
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
    has_more: bool,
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
    let mut memos = walk.take(page.size + 1, is_reached).await?;
    let has_more = page.end(&cx, "/memos", &mut memos);
    Ok(Notes { memos: memos.into_iter().map(Note::from).collect(), has_more })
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
        .map(|memo| reply(&cx, memo))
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
    /// Share its comments too, where Memos would.
    force: Option<bool>,
}

async fn update(cx: Context, input: UpdateInput) -> Result<Note, Error> {
    let UpdateInput { name, content, visibility, pinned, state, force } = input;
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
    api::memo_update_memo(
        &cx,
        MemoUpdateMemoInput { memo: name, body, force, ..Default::default() },
    )
    .await
    .map(|memo| reply(&cx, memo))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DeleteInput {
    /// memos/ID
    name: String,
    /// Needed if it has files, comments or references to it, which go with it.
    force: Option<bool>,
}

async fn delete(cx: Context, DeleteInput { name, force }: DeleteInput) -> Result<Deleted, Error> {
    let deleted = api::memo_delete_memo(&cx, MemoDeleteMemoInput { memo: name, force }).await?;
    Ok(Deleted { content: Some(deleted.content), notice: notice_of(&deleted.extra), ..DELETED })
}

#[derive(Serialize, JsonSchema)]
struct Comments {
    comments: Vec<Note>,
}

async fn list_comments(cx: Context, input: MemoName) -> Result<Comments, Error> {
    let advice = "They are the oldest; list_memo_relations names them, for get_memo.";
    let comments = all_comments(&cx, &input.name).await?;
    cx.may_cut(Cut::list("/comments", advice));
    Ok(Comments { comments: comments.into_iter().map(Note::from).collect() })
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
    api::memo_create_memo_comment(&cx, input).await.map(|memo| reply(&cx, memo))
}
