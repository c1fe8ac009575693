//! Updating a memo: nothing but what was asked for changes, and all of that does.

use memos_mcp_tools::{Context, Error, Nullable};

use super::{
    Audience, Field,
    claim::{Claim, claim},
    comments::not_its_own,
    gate::{self, SHOWS_NOTHING},
    note_shown,
    patch::{self, applied, has_mask, mask_names, updated},
    record, refuse_if_stale,
    results::{self, add_notice},
    threads,
};
use crate::{
    api::*,
    client::{self, CommentVisibility, Thread, some_of},
    markdown::tag_edits,
};

pub(super) async fn update(cx: Context, mut input: MemoUpdateMemoInput) -> Result<Memo, Error> {
    let may_blank = may_blank_by_accident(&input);
    let ignored = drop_blanks(&cx, &mut input).await?;
    let Claim { cx, memo: before, is_fresh } = claim(&cx, &input.memo).await?;
    if may_blank && before.as_ref().is_none_or(|memo| !memo.content.is_empty()) {
        return Err(Error::refused(
            "Nothing was changed: the empty `content` would erase the memo's text. Leave it out, \
             or send it alone if that is what you mean.",
        ));
    }
    let Some(before) = before else {
        let private = MemoUpdateMemoBody {
            visibility: Some(Visibility::Private),
            name: input.body.name.clone(),
            ..Default::default()
        };
        let passed = match input.body == private {
            true => SHOWS_NOTHING,
            false => record::check_unreadable(&cx, &input.memo, &input.body)?,
        };
        let memo = record::write(&cx, passed, Vec::new(), client::send(&cx, &input)).await?;
        let memo = client::tidy(&cx, memo).await?;
        return Ok(results::written(&cx, memo).await);
    };
    if let Some(content) = &mut input.body.content {
        gate::make_bookmarks_plain(&cx, &before.content, content);
    }
    keep_what_is_not_given(&mut input, &before);
    let body = applied(&input);
    let wanted = updated(&before, body.clone());
    if !is_fresh {
        refuse_if_stale(&cx, &before, &wanted)?;
    }

    let sets_audience = body.visibility.is_some() || Audience::of(&wanted) != Audience::of(&before);
    let mut thread = None;
    if sets_audience {
        check_comment_stays_within_its_memo(&cx, &before, &wanted, &body).await?;
        if input.force != Some(true) {
            check_no_comment_is_widened(&cx, &before, &wanted).await?;
        }
        // Another person's memo may be unreadable afterwards.
        if before.creator != client::me(&cx).await?.name {
            thread = Some(read_thread(&cx, &before, &wanted).await?);
        }
    }
    let mut memo = patch::send(&cx, &before, &input).await?;
    note_shown(&cx, &memo, known_to_caller(&body, is_fresh));
    if sets_audience {
        check_visibility_was_taken(&memo, &wanted)?;
        narrow_thread(&cx, &before, &mut memo, thread).await?;
        // The memo is hidden by now, so not knowing is no failure.
        let is_hidden_now = !Audience::of(&before).is_within(&Audience::of(&memo));
        if is_hidden_now && gate::has_link(&cx, &memo).await.unwrap_or(false) {
            let notice = "Its share link still shows it. The person can end the link in Memos.";
            add_notice(&mut memo.extra, notice);
        }
    }

    if body.content.is_some() {
        memo.previous_content = before.content;
    }
    if body.state == Some(State::Archived) {
        say_what_archiving_leaves(&mut memo);
    }
    if let Some(ignored) = ignored {
        add_notice(&mut memo.extra, ignored);
    }
    Ok(results::written(&cx, memo).await)
}

/// Fails where this update of `before` would, as far as that can be known without sending it.
pub async fn check_update(
    cx: &Context,
    before: &Memo,
    input: &MemoUpdateMemoInput,
) -> Result<(), Error> {
    let wanted = updated(before, input.body.clone());
    refuse_if_stale(cx, before, &wanted)?;
    let Some(visibility) = &input.body.visibility else { return Ok(()) };
    if *visibility == Visibility::Space {
        client::require_spaces(cx).await?;
        if wanted.space.is_empty() {
            return Err(Error::refused("It is in no Space. Set `space` with memo_update_memo."));
        }
    }
    check_comment_stays_within_its_memo(cx, before, &wanted, &input.body).await?;
    if input.force != Some(true) {
        check_no_comment_is_widened(cx, before, &wanted).await?;
    }
    if !before.parent.is_empty()
        && client::release(cx).await?.comment_visibility() != CommentVisibility::Own
        && let Ok(parent) = client::memo(cx, &before.parent).await
        && parent.visibility != wanted.visibility
    {
        return Err(Error::refused(format!(
            "This Memos gives a comment the visibility of its memo, which is {}.",
            Audience::of(&parent).visibility
        )));
    }
    Ok(())
}

/// Some models write "" for every field that they do not use.
fn may_blank_by_accident(input: &MemoUpdateMemoInput) -> bool {
    let alone = MemoUpdateMemoBody {
        content: Some(String::new()),
        name: input.body.name.clone(),
        ..Default::default()
    };
    input.body.content == alone.content && input.body != alone && !has_mask(input)
}

/// Drops the values that Memos would read as "clear this". Returns what to say about that.
async fn drop_blanks(
    cx: &Context,
    input: &mut MemoUpdateMemoInput,
) -> Result<Option<&'static str>, Error> {
    let is_literal = mask_names(input, "location");
    let body = &mut input.body;
    if body.space.value().is_some_and(String::is_empty) {
        body.space = Nullable::Absent;
    }
    if body.space.value().is_some() || body.visibility == Some(Visibility::Space) {
        client::require_spaces(cx).await?;
    } else if body.space == Nullable::Null && client::require_spaces(cx).await.is_err() {
        // The memo is in no Space already, and this version would refuse the key.
        body.space = Nullable::Absent;
    }
    let mut notice = None;
    if let Nullable::Value(given) = &mut body.location
        && !is_literal
    {
        let zero = Some(Default::default());
        if given.latitude == zero && given.longitude == zero {
            (given.latitude, given.longitude) = (None, None);
            given.placeholder.take_if(|name| name.is_empty());
            notice = Some("The zeros in `location` were ignored. To clear it, send null alone.");
        }
    }
    Ok(notice)
}

fn keep_what_is_not_given(input: &mut MemoUpdateMemoInput, before: &Memo) {
    // Memos replaces a location whole.
    if let Nullable::Value(given) = &mut input.body.location {
        match &before.location {
            Some(old) => {
                given.placeholder.get_or_insert_with(|| old.placeholder.clone());
                given.latitude.get_or_insert(old.latitude);
                given.longitude.get_or_insert(old.longitude);
            }
            None if *given == LocationInput::default() => input.body.location = Nullable::Null,
            None => {}
        }
    }
    // Tidying tags should not make a memo look recently written.
    let body = applied(input);
    if body.update_time.is_none()
        && !mask_names(input, "updateTime")
        && body.content.is_some_and(|new| tag_edits::is_only_change(&before.content, &new))
    {
        input.body.update_time = Some(before.update_time.clone());
        if has_mask(input) {
            input.update_mask = input.update_mask.take().map(|mask| mask + ",update_time");
        }
    }
}

/// The fields whose new value the caller knows without being shown it. A text that was worked out
/// from a fresh read is not one of them.
fn known_to_caller(body: &MemoUpdateMemoBody, is_fresh: bool) -> Vec<Field> {
    let fields = [
        (Field::Content, body.content.is_some() && !is_fresh),
        (Field::Visibility, body.visibility.is_some()),
        (Field::State, body.state.is_some()),
        (Field::Pinned, body.pinned.is_some()),
        (Field::CreateTime, body.create_time.is_some()),
        (Field::Space, !body.space.is_absent()),
        (Field::Location, !body.location.is_absent()),
    ];
    fields.into_iter().filter(|(_, is_set)| *is_set).map(|(field, _)| field).collect()
}

async fn check_comment_stays_within_its_memo(
    cx: &Context,
    comment: &Memo,
    wanted: &Memo,
    body: &MemoUpdateMemoBody,
) -> Result<(), Error> {
    let (old, new) = (Audience::of(comment), Audience::of(wanted));
    let is_copied = body.visibility.is_some()
        && client::release(cx).await?.comment_visibility() != CommentVisibility::Own;
    if new.is_within(&old) && !is_copied {
        return Ok(());
    }
    let (_, ancestors) = threads::ancestors(cx, comment).await?;
    let (Some((_, allowed)), Some(parent)) = (threads::narrowest(&ancestors), ancestors.last())
    else {
        return Ok(());
    };
    if !new.is_within(&old) && !new.is_within(&allowed) {
        return Err(not_its_own(&allowed));
    }
    let parents = Audience::of(parent);
    if is_copied && !parents.is_within(&new) && !parents.is_within(&old) {
        return Err(Error::refused(format!(
            "Nothing was changed: this Memos would give the comment the visibility of its memo, \
             which is {}. Leave `visibility` out.",
            parents.visibility
        )));
    }
    Ok(())
}

async fn check_no_comment_is_widened(
    cx: &Context,
    memo: &Memo,
    wanted: &Memo,
) -> Result<(), Error> {
    let new = Audience::of(wanted);
    let may_widen = !new.is_within(&Audience::of(memo)) || !memo.parent.is_empty();
    if !may_widen
        || client::release(cx).await?.comment_visibility() != CommentVisibility::HandedDown
    {
        return Ok(());
    }
    // On these versions all direct comments have one audience, so one page is enough. The memo's
    // relations name the other comments.
    let Thread { comments, .. } = client::thread(cx, memo, 1).await?;
    let is_widened = match comments.first() {
        Some(comment) => !new.is_within(&Audience::of(comment)),
        None => memo.comment_count > 0 && !new.is_within(&Audience::of(memo)),
    };
    if !is_widened {
        return Ok(());
    }
    let mut names: Vec<String> = client::comment_links(memo).map(str::to_owned).collect();
    names.extend(comments.into_iter().map(|comment| comment.name));
    names.sort();
    names.dedup();
    Err(Error::refused(format!(
        "Nothing was changed: this Memos would make the comments on {} {} with it, and their files \
         too: {}. Ask the user, and pass force: true to do so.",
        memo.name,
        new.visibility,
        some_of(&names)
    )))
}

fn check_visibility_was_taken(memo: &Memo, wanted: &Memo) -> Result<(), Error> {
    if memo.visibility == wanted.visibility {
        return Ok(());
    }
    Err(Error::refused(format!(
        "The visibility is still {}: this Memos gives a comment that of its memo. Any other field \
         was changed.",
        Audience::of(memo).visibility
    )))
}

async fn read_thread(cx: &Context, before: &Memo, after: &Memo) -> Result<Thread, Error> {
    if after.visibility == Some(Visibility::Public)
        || (after.comment_count == 0 && !client::may_have_comments(cx, before).await?)
    {
        return Ok(Thread::default());
    }
    client::thread(cx, before, usize::MAX).await
}

/// Runs whether or not the memo's own audience changed, so that a repeat finishes the job.
async fn narrow_thread(
    cx: &Context,
    before: &Memo,
    memo: &mut Memo,
    thread: Option<Thread>,
) -> Result<(), Error> {
    let audience = Audience::of(memo);
    let narrowing = async {
        let thread = match thread {
            Some(thread) => thread,
            None => read_thread(cx, before, memo).await?,
        };
        let still_wider = threads::narrow(cx, &thread.comments, &audience).await?;
        // A comment with replies has shown its stored audience through them.
        for comment in thread.comments.into_iter().filter(|it| it.comment_count == 0) {
            if !still_wider.contains(&comment.name) {
                let comment = Memo { visibility: memo.visibility.clone(), ..comment };
                threads::store_reported_audience(cx, &comment).await?;
            }
        }
        Ok::<_, Error>(still_wider)
    };
    let still_wider = narrowing.await.map_err(|error| {
        error.advise(format!(
            "{} is now {}, but some of its comments and their files may not be. Repeat the call \
             to finish.",
            before.name, audience.visibility
        ))
    })?;
    if !still_wider.is_empty() {
        let notice = format!(
            "These comments could not be changed with it, and may keep their audience: {}.",
            some_of(&still_wider)
        );
        add_notice(&mut memo.extra, &notice);
    }
    Ok(())
}

pub(super) fn say_what_archiving_leaves(memo: &mut Memo) {
    let has_more = !memo.attachments.is_empty() || memo.comment_count > 0;
    if has_more && Audience::of(memo).visibility != Visibility::Private {
        add_notice(
            &mut memo.extra,
            "Archiving may leave its files and comments readable by others. To hide them, set its \
             visibility to PRIVATE.",
        );
    }
}
