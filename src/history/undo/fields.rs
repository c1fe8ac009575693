//! Which of a memo's fields go back to what they were, given what has happened to it since.

use memos_mcp_tools::Nullable;

use super::since::Since;
use crate::{
    api::{LocationInput, Memo, MemoUpdateMemoBody, MemoUpdateMemoInput, State, Visibility},
    client::{self, quote, seconds},
    guards::SavedMemo,
    history::{merge, words::surplus},
};

const CLASH_CHARS: usize = 1500;
pub(super) const MORE_PUBLIC: &str = "The memo is more public now, or has a new share link. Make \
    it as private as it was, and repeat.";

/// What a memo should be after the undo.
pub(super) struct Reverted {
    pub memo: SavedMemo,
    /// Why parts of it stay as they are.
    pub withheld: Vec<String>,
    pub is_text_withheld: bool,
}

/// The error says what clashes.
pub(super) fn revert(
    now: &Memo,
    before: &SavedMemo,
    after: &SavedMemo,
    since: &Since,
) -> Result<Reverted, String> {
    let now = *SavedMemo::of(now);
    let mut memo = now.clone();
    let mut withheld = Vec::new();
    memo.archived = pick("state", [before, after, &now], |it| it.archived)?.archived;
    memo.pinned = pick("pin", [before, after, &now], |it| it.pinned)?.pinned;
    memo.location =
        pick("location", [before, after, &now], |it| it.location.clone())?.location.clone();
    memo.create_time =
        pick("date", [before, after, &now], |it| seconds(&it.create_time))?.create_time.clone();

    let was_changed = before.audience != after.audience && now.audience != before.audience;
    let is_narrowed = now.audience != after.audience && now.audience.is_within(&after.audience);
    if was_changed && is_narrowed {
        withheld.push("it was made less public since, so its visibility stays.".to_owned());
    } else if let Some(reason) = since.stays_hidden
        && was_changed
        && !before.audience.is_within(&now.audience)
    {
        withheld.push(reason.to_owned());
    } else {
        memo.audience =
            pick("visibility", [before, after, &now], |it| it.audience.clone())?.audience.clone();
    }

    let text =
        merge::take_back(&before.content, &after.content, &now.content).map_err(|clash| {
            let [before, after, now] = [clash.before, clash.after, clash.now].map(|lines| {
                quote(&lines.trim_end().chars().take(CLASH_CHARS).collect::<String>())
            });
            format!("The change turned {before} into {after}, and that is now {now}.")
        })?;
    let is_more_public = !memo.audience.is_within(&before.audience) || since.has_a_new_link;
    let is_text_withheld = is_more_public && !surplus(&text, &now.content).is_empty();
    if is_text_withheld {
        withheld.push(format!("its former text is withheld. {MORE_PUBLIC}"));
    } else {
        memo.content = text;
    }

    if let Some(gain) = gain(&memo, before).or(since.has_new_comments.then_some("new comments")) {
        let shown = memo.clone();
        if !memo.audience.is_within(&now.audience) {
            memo.audience = now.audience.clone();
        }
        // The archive hides a memo from others, and from its share links.
        memo.archived |=
            now.archived && (memo.audience.visibility != Visibility::Private || since.has_a_link);
        if memo != shown {
            withheld.push(format!(
                "it has {gain}, so it stays hidden. If others may see that too, set its \
                 visibility or state directly."
            ));
        }
    }

    // An edit since then has a time of its own, which stays.
    let is_unedited =
        memo.content == before.content && [&before.content, &after.content].contains(&&now.content);
    let is_our_time =
        after.update_time.is_empty() || seconds(&after.update_time) == seconds(&now.update_time);
    if is_unedited && is_our_time {
        memo.update_time.clone_from(&before.update_time);
    }
    Ok(Reverted { memo, withheld, is_text_withheld })
}

/// What a memo has that its readers could not see before the change.
fn gain(memo: &SavedMemo, before: &SavedMemo) -> Option<&'static str> {
    let has_more = |now: &[String], had: &[String]| now.iter().any(|name| !had.contains(name));
    // A record of format 1 has no count, and lists no files.
    let had_comments = before.comment_count.max(before.comments.len().try_into().unwrap_or(0));
    if !surplus(&memo.content, &before.content).is_empty() {
        Some("new text")
    } else if has_more(&memo.files, &before.files) {
        Some("files that were not recorded with it")
    } else if has_more(&memo.comments, &before.comments) || memo.comment_count > had_comments {
        Some("new comments")
    } else if memo.location.is_some() && memo.location != before.location {
        Some("a new place")
    } else {
        None
    }
}

/// The state whose value of one field should hold.
fn pick<'a, T: PartialEq>(
    field: &str,
    [before, after, now]: [&'a SavedMemo; 3],
    value: impl Fn(&SavedMemo) -> T,
) -> Result<&'a SavedMemo, String> {
    if value(before) == value(after) || value(now) == value(before) {
        Ok(now)
    } else if value(now) == value(after) {
        Ok(before)
    } else {
        Err(format!("Its {field} has been changed again since."))
    }
}

/// The update that turns `now` into `wanted`, and sets the visibility in any case if asked to.
/// `None` if there is nothing to send.
pub(super) fn update(
    now: &Memo,
    wanted: &SavedMemo,
    sets_visibility: bool,
) -> Option<MemoUpdateMemoInput> {
    let has = SavedMemo::of(now);
    let mut body = MemoUpdateMemoBody::default();
    let mut mask = Vec::new();
    let mut differs = |field: &'static str, differs: bool| {
        mask.extend(differs.then_some(field));
        differs
    };
    if differs("content", has.content != wanted.content) {
        body.content = Some(wanted.content.clone());
    }
    if differs("visibility", sets_visibility || has.audience != wanted.audience) {
        body.visibility = Some(wanted.audience.visibility.clone());
    }
    if differs("space", has.audience.space != wanted.audience.space) {
        let space = Some(wanted.audience.space.clone()).filter(|space| !space.is_empty());
        body.space = space.map_or(Nullable::Null, Nullable::Value);
    }
    if differs("state", has.archived != wanted.archived) {
        body.state = Some(if wanted.archived { State::Archived } else { State::Normal });
    }
    if differs("pinned", has.pinned != wanted.pinned) {
        body.pinned = Some(wanted.pinned);
    }
    if differs("location", has.location != wanted.location) {
        body.location = wanted.location.clone().map_or(Nullable::Null, |(name, north, east)| {
            LocationInput { placeholder: Some(name), latitude: Some(north), longitude: Some(east) }
                .into()
        });
    }
    if differs("create_time", seconds(&has.create_time) != seconds(&wanted.create_time)) {
        body.create_time = Some(wanted.create_time.clone());
    }
    if differs(
        "update_time",
        body.content.is_some() || seconds(&has.update_time) != seconds(&wanted.update_time),
    ) {
        body.update_time = Some(wanted.update_time.clone());
    }
    // The comments that it had then were as public as it will be. Later ones were not.
    let force =
        client::comment_links(now).all(|name| wanted.comments.iter().any(|had| had == name));
    let (memo, update_mask) = (now.name.clone(), Some(mask.join(",")));
    (!mask.is_empty()).then_some(MemoUpdateMemoInput {
        memo,
        update_mask,
        body,
        force: Some(force),
    })
}
