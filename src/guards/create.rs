//! Creating a memo: every field takes effect, and stopping after any request exposes nothing.
//!
//! The id is chosen first. So a lost reply can be looked up, and a repeat with the same id
//! finishes the job.

use http::StatusCode;
use memos_mcp_tools::{Context, Error};

use super::{
    Audience, Step, attachments,
    gate::{self, Write},
    ids::{made_earlier, settle},
    locks::lock_memo,
    patch, record, relations, results,
    update::say_what_archiving_leaves,
};
use crate::{
    api::*,
    client::{self, attachment_name, memo_name, new_id, seconds},
};

pub(super) async fn create(cx: Context, mut input: MemoCreateMemoInput) -> Result<Memo, Error> {
    let may_be_a_repeat = input.memo_id.as_ref().is_some_and(|id| !id.is_empty());
    let id = new_id(input.memo_id.as_deref())?;
    let name = memo_name(&id)?;
    input.memo_id = Some(id.clone());
    let (files, targets) = tidy_body(&cx, &name, &mut input.body).await?;
    gate::make_bookmarks_plain(&cx, "", &mut input.body.content);
    let wanted = input.body.clone();
    // Memos ignores `state` here, and the memo must not be live and shared even for a moment.
    if wanted.state == Some(State::Archived) {
        input.body.visibility = None;
    }

    let cx = lock_memo(&cx, &name).await?;
    let is_this = |memo: &Memo| {
        let visibility = Some(Audience::of(memo).visibility);
        let as_sent = input.body.visibility.clone().or(Some(Visibility::Private));
        memo.content == wanted.content
            && memo.parent.is_empty()
            && (visibility == wanted.visibility || visibility == as_sent)
    };
    let earlier =
        if may_be_a_repeat { made_earlier(&cx, "memoId", &id, is_this).await? } else { None };
    let memo = match earlier {
        Some(memo) => add_missing_links(&cx, memo, &files, &targets).await?,
        None => {
            let planned = Planned {
                id: &id,
                is_id_chosen: may_be_a_repeat,
                wanted: &wanted,
                files: &files,
                targets: &targets,
            };
            insert(&cx, &input, planned, is_this).await?
        }
    };

    let has_links = !files.is_empty() || !targets.is_empty();
    let mut memo = set_the_rest(&cx, memo, wanted, has_links).await.map_err(|error| {
        error.advise(format!(
            "{name} was created, but `pinned`, `state`, the visibility and the times may not be \
             set. To finish, repeat the call with `memoId` \"{id}\"."
        ))
    })?;
    if memo.state == Some(State::Archived) {
        say_what_archiving_leaves(&mut memo);
    }
    Ok(results::written(&cx, memo).await)
}

/// Drops blanks and completes names. Returns the full names of the files and of the references.
async fn tidy_body(
    cx: &Context,
    name: &str,
    body: &mut MemoCreateMemoBody,
) -> Result<(Vec<String>, Vec<String>), Error> {
    body.space.take_if(|space| space.is_empty());
    body.location.take_if(|given| patch::location(given) == Location::default());
    if body.space.is_some() || body.visibility == Some(Visibility::Space) {
        client::require_spaces(cx).await?;
    }
    let (mut files, mut targets) = (Vec::new(), Vec::new());
    for file in body.attachments.iter_mut().flatten() {
        file.name = attachment_name(&file.name)?;
        files.push(file.name.clone());
    }
    for relation in body.relations.iter_mut().flatten() {
        relation.related_memo.name = memo_name(&relation.related_memo.name)?;
        relation.memo = Some(MemoRefInput { name: name.to_owned() });
        relation.r#type = Some(RelationType::Reference);
        targets.push(relation.related_memo.name.clone());
    }
    Ok((files, targets))
}

/// A new memo, as it is to be after its last request.
struct Planned<'a> {
    id: &'a str,
    is_id_chosen: bool,
    wanted: &'a MemoCreateMemoBody,
    files: &'a [String],
    targets: &'a [String],
}

async fn insert(
    cx: &Context,
    input: &MemoCreateMemoInput,
    Planned { id, is_id_chosen, wanted, files, targets }: Planned<'_>,
    is_this: impl Fn(&Memo) -> bool,
) -> Result<Memo, Error> {
    // Older versions store the memo before they look at its links.
    relations::check_targets(cx, targets).await?;
    let (cx, loose) = attachments::claim_loose(cx, files).await?;
    let (name, body) = (memo_name(id)?, &input.body);
    let planned = Memo {
        name: name.clone(),
        content: body.content.clone(),
        visibility: body.visibility.clone(),
        space: body.space.clone().unwrap_or_default(),
        location: body.location.as_ref().map(patch::location),
        ..Default::default()
    };
    let mut steps = vec![Step::create(&planned)];
    steps.extend(loose.iter().map(|file| Step::link(file, &planned)));
    for to in targets {
        steps.push(Step::Reference { from: name.clone(), to: to.clone(), existed: false });
    }
    let (visibility, state) = (wanted.visibility.clone(), wanted.state.clone());
    let finished = Memo {
        visibility,
        state,
        attachments: loose,
        ..relations::referring_to(&planned, targets)
    };
    let mut chosen = Vec::from_iter(is_id_chosen.then(|| format!("the id {id}")));
    chosen.extend(finished.attachments.iter().map(attachments::uploaded_earlier));
    let passed = gate::check(&cx, Write { chosen, ..Write::new_memo(finished) }).await?;
    let error = match record::write(&cx, passed, steps, client::send(&cx, input)).await {
        Ok(memo) => return client::tidy(&cx, memo).await,
        Err(error) => error,
    };
    let stored = async { Ok(Some(client::memo(&cx, id).await?).filter(is_this)) };
    let has_links = !files.is_empty() || !targets.is_empty();
    if !has_links || error.status() == Some(StatusCode::CONFLICT) {
        return settle(error, "memoId", id, stored).await;
    }
    match stored.await {
        Ok(Some(_)) => Err(error.advise(format!(
            "{name} was created, but may lack its files or references. To finish, repeat the \
             call with `memoId` \"{id}\"."
        ))),
        absent => settle(error, "memoId", id, async { absent }).await,
    }
}

async fn add_missing_links(
    cx: &Context,
    memo: Memo,
    files: &[String],
    targets: &[String],
) -> Result<Memo, Error> {
    let with = |present: Vec<String>, wanted: &[String]| {
        let missing: Vec<String> =
            wanted.iter().filter(|it| !present.contains(it)).cloned().collect();
        (!missing.is_empty()).then(|| [present, missing].concat())
    };
    let files = with(memo.attachments.iter().map(|file| file.name.clone()).collect(), files);
    let targets = with(client::references(&memo), targets);
    if files.is_none() && targets.is_none() {
        return Ok(memo);
    }
    if let Some(files) = files {
        attachments::set(cx.clone(), attachments::request(&memo.name, files)).await?;
    }
    if let Some(targets) = targets {
        relations::set(cx.clone(), relations::request(&memo.name, &targets)).await?;
    }
    client::memo(cx, &memo.name).await
}

/// Sets what Memos ignores when it creates a memo, in one request.
async fn set_the_rest(
    cx: &Context,
    memo: Memo,
    wanted: MemoCreateMemoBody,
    has_links: bool,
) -> Result<Memo, Error> {
    // A memo that is already archived was finished before, and its owner has hidden it since.
    let is_unfinished = memo.state != Some(State::Archived);
    let body = MemoUpdateMemoBody {
        pinned: wanted.pinned.filter(|pinned| *pinned != memo.pinned),
        state: wanted.state.filter(|state| Some(state) != memo.state.as_ref()),
        visibility: wanted
            .visibility
            .filter(|it| is_unfinished && Some(it) != memo.visibility.as_ref()),
        create_time: wanted.create_time.filter(|time| seconds(time) != seconds(&memo.create_time)),
        // Adding files or references moves the update time after Memos has built its reply.
        update_time: wanted
            .update_time
            .filter(|time| has_links || seconds(time) != seconds(&memo.update_time)),
        ..Default::default()
    };
    if body == MemoUpdateMemoBody::default() {
        return Ok(memo);
    }
    let input = MemoUpdateMemoInput { memo: memo.name.clone(), body, ..Default::default() };
    patch::send(cx, &memo, &input).await
}
