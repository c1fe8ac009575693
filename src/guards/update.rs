//! Updating a memo: nothing but what was asked for changes, and all of that does.

use memos_mcp_tools::{Context, Error, NOTICE_KEY, Next, Nullable, Tools};

use super::{
    comments::not_its_own,
    memos::{alone, claim},
    names::some_of,
    read_memo,
    threads::{self, Audience},
};
use crate::{api::*, versions};

pub(super) fn add(tools: &mut Tools) {
    tools.wrap(update);
}

async fn update(
    cx: Context,
    mut input: MemoUpdateMemoInput,
    next: Next<MemoUpdateMemoInput>,
) -> Result<Memo, Error> {
    let (cx, before) = claim(&cx, &input.memo).await?;
    if may_blank_by_accident(&input) && before.as_ref().is_none_or(|memo| !memo.content.is_empty())
    {
        return Err(Error::refused(
            "Nothing was changed: the empty `content` would erase the memo's text. Leave it out, \
             or send it alone if that is what you mean.",
        ));
    }
    keep_what_is_not_given(&mut input.body, before.as_ref());
    let Some(before) = before else { return Ok(alone(&cx, next.run(&cx, input).await?).await) };

    let (old, new) = (Audience::of(&before), Audience::after(&before, &input.body));
    if !before.parent.is_empty() && !new.is_within(&old) {
        let allowed = Audience::of_thread(&cx, &read_memo(&cx, &before.parent).await?).await?;
        if !new.is_within(&allowed) {
            return Err(not_its_own(&allowed));
        }
    }
    if !before.parent.is_empty() && input.body.visibility.is_some() {
        check_it_is_not_widened(&cx, &before, &new).await?;
    }
    // Read first, since Memos may hide some of them afterwards.
    let thread =
        if old.is_within(&new) { Vec::new() } else { threads::thread(&cx, &before.name).await? };

    let content = input.body.content.clone();
    let is_masked_out = input
        .update_mask
        .as_ref()
        .is_some_and(|mask| !mask.trim().is_empty() && !mask.contains("visibility"));
    let mut memo = match next.run(&cx, input).await {
        // The text that was replaced exists only here, so it is worth finding out.
        Err(error) if error.is_outcome_unknown() && content.is_some() => {
            let now = read_memo(&cx, &before.name).await.ok();
            let took_effect = |memo: &Memo| {
                Some(&memo.content) == content.as_ref() && memo.content != before.content
            };
            now.filter(took_effect).ok_or(error)?
        }
        result => result?,
    };
    let audience = Audience::of(&memo);
    if new != old && !is_masked_out && audience.visibility != new.visibility {
        return Err(Error::refused(format!(
            "The visibility is still {}: this Memos gives a comment that of its memo. Any other \
             field was changed.",
            audience.visibility
        )));
    }
    let still_wider = threads::narrow(&cx, &thread, &audience).await;
    if !still_wider.is_empty() {
        let notice = format!(
            "These comments could not be changed with it, and may keep their audience: {}.",
            some_of(&still_wider)
        );
        memo.extra.insert(NOTICE_KEY.to_owned(), notice.into());
    }
    if Some(&memo.content) == content.as_ref() {
        memo.previous_content = before.content;
    }
    Ok(alone(&cx, memo).await)
}

/// A comment that is narrower than its parent can be widened by asking to keep it narrow.
async fn check_it_is_not_widened(
    cx: &Context,
    comment: &Memo,
    wanted: &Audience,
) -> Result<(), Error> {
    if !versions::may_copy_parents_visibility(cx).await? {
        return Ok(());
    }
    let parents = Audience::of(&read_memo(cx, &comment.parent).await?);
    if parents.is_within(wanted) || parents.is_within(&Audience::of(comment)) {
        return Ok(());
    }
    Err(Error::refused(format!(
        "Nothing was changed: this Memos may give a comment the visibility of its memo, which \
         is {}. Leave `visibility` out.",
        parents.visibility
    )))
}

/// Some models write "" for every field that they do not use.
fn may_blank_by_accident(input: &MemoUpdateMemoInput) -> bool {
    let alone = MemoUpdateMemoBody {
        content: Some(String::new()),
        name: input.body.name.clone(),
        ..Default::default()
    };
    input.body.content == alone.content
        && input.body != alone
        && input.update_mask.as_deref().is_none_or(|mask| mask.trim_matches([' ', ',']).is_empty())
}

/// Memos reads an empty Space as none, and replaces a location whole. Only null clears them.
fn keep_what_is_not_given(body: &mut MemoUpdateMemoBody, before: Option<&Memo>) {
    if body.space.value().is_some_and(String::is_empty) {
        body.space = Nullable::Absent;
    }
    if let Nullable::Value(location) = &mut body.location
        && let Some(old) = before.and_then(|memo| memo.location.as_ref())
    {
        location.placeholder.get_or_insert_with(|| old.placeholder.clone());
        location.latitude.get_or_insert(old.latitude);
        location.longitude.get_or_insert(old.longitude);
    }
}
