//! What an update makes of a memo, and sending it.

use memos_mcp_tools::{Context, Error, Nullable};

use super::{
    SavedMemo, Step,
    gate::{self, Write},
    record,
};
use crate::{
    api::{Location, LocationInput, Memo, MemoUpdateMemoBody, MemoUpdateMemoInput},
    client::{self, seconds},
};

/// Whether the update has a mask, and that names this field in either spelling.
pub(super) fn mask_names(input: &MemoUpdateMemoInput, field: &str) -> bool {
    let mut paths = input.update_mask.as_deref().unwrap_or_default().split(',');
    paths.any(|path| path.trim().replace('_', "").eq_ignore_ascii_case(field))
}

pub(super) fn has_mask(input: &MemoUpdateMemoInput) -> bool {
    input.update_mask.as_ref().is_some_and(|mask| !mask.trim_matches([' ', ',']).is_empty())
}

/// The fields of the body that Memos will apply.
pub(super) fn applied(input: &MemoUpdateMemoInput) -> MemoUpdateMemoBody {
    let is_out = |field| has_mask(input) && !mask_names(input, field);
    let mut body = input.body.clone();
    body.content.take_if(|_| is_out("content"));
    body.visibility.take_if(|_| is_out("visibility"));
    body.state.take_if(|_| is_out("state"));
    body.pinned.take_if(|_| is_out("pinned"));
    body.create_time.take_if(|_| is_out("createTime"));
    body.update_time.take_if(|_| is_out("updateTime"));
    if is_out("space") {
        body.space = Nullable::Absent;
    }
    if is_out("location") {
        body.location = Nullable::Absent;
    }
    body
}

/// The memo as it would be after an update. The update time is empty if Memos will choose it.
pub fn updated(memo: &Memo, body: MemoUpdateMemoBody) -> Memo {
    let mut memo = memo.clone();
    if let Some(content) = body.content {
        memo.content = content;
        memo.update_time.clear();
    }
    memo.visibility = body.visibility.or(memo.visibility);
    memo.state = body.state.or(memo.state);
    memo.pinned = body.pinned.unwrap_or(memo.pinned);
    memo.create_time = body.create_time.unwrap_or(memo.create_time);
    memo.update_time = body.update_time.unwrap_or(memo.update_time);
    if !body.space.is_absent() {
        memo.space = body.space.value().cloned().unwrap_or_default();
    }
    if !body.location.is_absent() {
        memo.location = body.location.value().map(location);
    }
    memo
}

pub(super) fn location(given: &LocationInput) -> Location {
    Location {
        placeholder: given.placeholder.clone().unwrap_or_default(),
        latitude: given.latitude.unwrap_or_default(),
        longitude: given.longitude.unwrap_or_default(),
        ..Default::default()
    }
}

/// Passes, records and sends an update of a memo whose lock is held.
pub(super) async fn send(
    cx: &Context,
    before: &Memo,
    input: &MemoUpdateMemoInput,
) -> Result<Memo, Error> {
    let wanted = updated(before, applied(input));
    let changes = SavedMemo::of(before) != SavedMemo::of(&wanted);
    let steps = if changes { vec![Step::update(before, &wanted)] } else { Vec::new() };
    let passed = gate::check(cx, Write::of(before, wanted.clone())).await?;
    match record::write(cx, passed, steps, client::send(cx, input)).await {
        // The change is made, so failing to complete its reply must not fail the call.
        Ok(memo) if !memo.name.is_empty() => {
            Ok(client::tidy(cx, memo.clone()).await.unwrap_or(memo))
        }
        Ok(_) => client::memo(cx, &before.name).await,
        // The text that was replaced may exist only here, so it is worth finding out.
        Err(error) if error.is_outcome_unknown() => {
            client::memo(cx, &before.name).await.ok().filter(|now| is_as(now, &wanted)).ok_or(error)
        }
        Err(error) => Err(error),
    }
}

fn is_as(now: &Memo, wanted: &Memo) -> bool {
    let is_time = |now: &str, wanted: &str| wanted.is_empty() || seconds(now) == seconds(wanted);
    let without_times = |memo| SavedMemo {
        create_time: String::new(),
        update_time: String::new(),
        ..*SavedMemo::of(memo)
    };
    without_times(now) == without_times(wanted)
        && is_time(&now.create_time, &wanted.create_time)
        && is_time(&now.update_time, &wanted.update_time)
}
