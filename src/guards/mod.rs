//! What keeps a plausible call from losing or exposing a note, a file or a link.
//!
//! Each operation has one function here, which checks, locks, writes through the client and puts
//! right what Memos leaves undone. It is the operation's innermost wrapper, so it holds for every
//! tool and every typed caller. No guard calls another through the wrappers.

mod attachments;
mod audience;
mod call;
mod claim;
mod comments;
mod create;
mod delete;
mod fields;
mod gate;
mod ids;
mod listings;
mod locks;
mod patch;
mod reactions;
mod reads;
mod record;
mod relations;
mod results;
mod shares;
mod shown;
mod spaces;
mod steps;
mod threads;
mod update;

use std::future::Future;

use memos_mcp_tools::{Context, Error, Next, Operation, Tools};

#[cfg(any(feature = "history", feature = "transfer"))]
pub use self::gate::keep_bookmarks_of;
#[cfg(feature = "history")]
pub use self::record::Recorder;
pub use self::{
    attachments::request as set_files_request,
    audience::Audience,
    call::{Call, begin_call, in_a_call},
    claim::{check_may_change, edit, read_for_change, read_memo},
    fields::Field,
    gate::{Readers, Source, Write, check_first, check_plan, uploads_own_files},
    locks::lock_memos,
    patch::updated,
    relations::{change_references, referring_to},
    results::{may_lose_texts, notice_of},
    shown::{note_delivered, note_shown, refuse_if_stale},
    steps::{SavedFile, SavedMemo, Step},
    update::check_update,
};
#[cfg(feature = "transfer")]
pub use self::{
    locks::lock_imports,
    relations::{KnownTargets, request as set_references_request},
    shown::forget_shown,
};
use crate::{api::*, client};

pub fn add(tools: &mut Tools) {
    client::add(tools);
    tools.provide(locks::Locks::default());
    shown::add(tools);

    guard(tools, reads::memo);
    guard(tools, reads::attachment);
    guard(tools, reads::views);
    guard(tools, listings::memos);
    guard(tools, listings::comments);
    guard(tools, listings::files);
    guard(tools, listings::files_of_memo);
    guard(tools, listings::relations);
    guard(tools, listings::reactions);

    guard(tools, create::create);
    guard(tools, update::update);
    guard(tools, delete::delete);
    guard(tools, comments::create);
    guard(tools, attachments::create);
    guard(tools, attachments::set);
    guard(tools, attachments::delete);
    guard(tools, relations::set);
    guard(tools, reactions::react);
    guard(tools, reactions::delete);

    guard(tools, spaces::list);
    guard(tools, spaces::members);
    guard(tools, spaces::invitations);
    guard(tools, spaces::own_invitations);
    guard(tools, spaces::delete);
    guard(tools, spaces::invite);
    guard(tools, spaces::update);
    guard(tools, shares::delete);
    guard(tools, shares::create);

    // These show nobody any words or files.
    guard(tools, unguarded::<AuthGetCurrentUserInput>);
    guard(tools, unguarded::<MemoListMemoSharesInput>);
    guard(tools, unguarded::<SpaceCreateSpaceInput>);
    guard(tools, unguarded::<SpaceGetSpaceInput>);
    guard(tools, unguarded::<SpaceGetSpaceMemberInput>);
    guard(tools, unguarded::<SpaceUpdateSpaceMemberInput>);
    guard(tools, unguarded::<SpaceDeleteSpaceMemberInput>);
    guard(tools, unguarded::<SpaceGetSpaceInvitationInput>);
    guard(tools, unguarded::<SpaceDeleteSpaceInvitationInput>);
    guard(tools, unguarded::<SpaceAcceptSpaceInvitationInput>);
    guard(tools, unguarded::<SpaceDeclineSpaceInvitationInput>);
}

fn guard<I: Operation, F>(tools: &mut Tools, function: fn(Context, I) -> F)
where
    F: Future<Output = Result<I::Output, Error>> + Send + 'static,
{
    tools.wrap(move |cx: Context, input: I, _: Next<I>| function(in_a_call(cx), input));
}

async fn unguarded<I: Operation>(cx: Context, input: I) -> Result<I::Output, Error> {
    client::send(&cx, &input).await
}
