//! What is risky for Memos: showing someone else what they could not read before, loading
//! something remote, and a delete that nothing records.
//!
//! A write is described as a memo before and after it. [`record::write`](super::record::write)
//! takes a [`Passed`], so no write is sent without having been here.

mod gains;
mod question;
mod readers;

use std::{
    collections::HashSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use memos_mcp_tools::{Context, Error, Risk, Risky};

pub use self::readers::Readers;
pub(super) use self::readers::has_link;
use self::{gains::Gains, question::Question};
use super::{Call, record::is_recording, threads};
use crate::{
    Options, Trusted,
    api::Memo,
    client::{self, CommentVisibility, unpoisoned},
    markdown::{self, Document},
};

const MOST_IN_A_CALL: usize = 2000;
const MOST_UNDER_A_RATE_LIMIT: usize = 100;

/// Proof that a write has passed the gate.
#[derive(Clone, Copy)]
pub(super) struct Passed(());

/// For a write that only hides, removes or reorders, and that the history records.
pub(super) const SHOWS_NOTHING: Passed = Passed(());

/// One memo or comment, as it is and as it will be, with its files, references and reactions.
#[derive(Default)]
pub struct Write<'a> {
    /// `None` for a new one.
    pub before: Option<&'a Memo>,
    pub after: Memo,
    /// The memos that a comment is under, where they are known without a request.
    pub ancestors: &'a [Memo],
    /// Ids and texts of files that the model chose, and that the memo's readers will see.
    pub chosen: Vec<String>,
}

impl<'a> Write<'a> {
    fn parent(&self) -> Option<&'a Memo> {
        self.ancestors.iter().find(|memo| memo.name == self.after.parent)
    }

    pub fn of(before: &'a Memo, after: Memo) -> Self {
        Self { before: Some(before), after, ..Self::default() }
    }

    pub fn new_memo(after: Memo) -> Self {
        Self { after, ..Self::default() }
    }
}

/// Where the text that some writes add comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Model,
    /// Other memos or the person's files. It is written exactly as it is.
    Notebook,
    /// An undo, which does the same.
    History,
}

/// What the gate has learnt in one call.
#[derive(Default)]
pub(super) struct Learnt {
    /// The remote addresses that loaded before the call, or that its plan accounts for.
    loading: Mutex<HashSet<String>>,
    links: readers::Links,
    /// The ids and the files that it writes are not the model's own.
    is_from_notebook: AtomicBool,
}

/// Says that the files which this call uploads are the person's, and not text from the model.
pub fn uploads_own_files(cx: &Context) {
    if let Some(call) = Call::of(cx) {
        call.gate.is_from_notebook.store(true, Ordering::Relaxed);
    }
}

/// Says that the person already has this text, so that its bookmarks are written as they are.
pub fn keep_bookmarks_of(cx: &Context, text: &str) {
    if let Some(call) = Call::of(cx) {
        let links = Document::parse(text).lone_links();
        unpoisoned(&call.gate.loading).extend(links.into_iter().map(|(_, url)| url));
    }
}

/// Asks once for all the writes of a tool. Call it before the first of them.
pub async fn check_plan(cx: &Context, writes: &[Write<'_>], source: Source) -> Result<(), Error> {
    if cx.risky() == Risky::Allow {
        return Ok(());
    }
    if let Some(call) = Call::of(cx).filter(|_| source != Source::Model) {
        uploads_own_files(cx);
        // Moving a picture or a bookmark from one memo to another loads nothing new.
        for before in writes.iter().filter_map(|write| write.before) {
            unpoisoned(&call.gate.loading).extend(Document::parse(&before.content).remote_embeds());
            keep_bookmarks_of(cx, &before.content);
        }
    }
    let mut question = Question::new(source);
    for write in writes {
        add(cx, write, &mut question).await?;
    }
    cx.gate(question.finish())
}

/// Like [`check_plan`], for writes that do not depend on each other. Returns how many of the first
/// it has passed: checking each takes a request, so a call that checked all might never write any.
pub async fn check_first(cx: &Context, writes: &[Write<'_>]) -> Result<usize, Error> {
    let mut count = writes.len();
    if cx.risky() != Risky::Allow && cx.time_left().is_some() {
        let has_rate_limit = client::release(cx).await?.has_rate_limit();
        count = count.min(if has_rate_limit { MOST_UNDER_A_RATE_LIMIT } else { MOST_IN_A_CALL });
    }
    check_plan(cx, &writes[..count], Source::Model).await.map(|()| count)
}

/// Passes one write.
pub(super) async fn check(cx: &Context, mut write: Write<'_>) -> Result<Passed, Error> {
    if Call::of(cx).is_some_and(|call| call.gate.is_from_notebook.load(Ordering::Relaxed)) {
        write.chosen.clear();
    }
    Box::pin(check_plan(cx, std::slice::from_ref(&write), Source::Model)).await?;
    if let Some(comment) = write.before.filter(|it| !it.parent.is_empty())
        && !Gains::between(write.before, &write.after, &write.chosen).is_empty()
    {
        Box::pin(threads::store_reported_audience(cx, comment)).await?;
    }
    Ok(Passed(()))
}

/// Passes a write that is no change of a memo, such as an invitation. `words` are the question, and
/// `text` is what the model wrote for others to read.
pub(super) fn check_other(
    cx: &Context,
    words: String,
    text: &str,
    url: &str,
) -> Result<Passed, Error> {
    let mut risk = Risk::default();
    risk.covers(format!("{words}{text}")).say(words).otherwise(question::in_memos(url));
    if !text.is_empty() {
        risk.quote(text);
    }
    cx.gate(risk).map(|()| Passed(()))
}

/// Passes the delete of a memo or a file, which is risky if no history records it.
pub(super) async fn check_delete(
    cx: &Context,
    memo: Option<&Memo>,
    what: &str,
) -> Result<Passed, Error> {
    if is_recording(cx) || cx.risky() == Risky::Allow {
        return Ok(Passed(()));
    }
    let mut risk = Risk::default();
    let mut url = String::new();
    match memo {
        Some(memo) => {
            url = client::memo_url(cx, &memo.name).await;
            let label = question::label(memo, &url);
            question::rest_on(&mut risk, memo);
            risk.say(format!("Delete {what}{label} for good. Nothing keeps a copy."))
        }
        None => risk.say(format!("Delete {what} for good. Nothing keeps a copy.")),
    };
    risk.covers(format!("delete {what}{}", memo.map_or("", |memo| &memo.name)));
    risk.otherwise(question::in_memos(&url))
        .otherwise("With --history, a delete can be undone and is not risky.");
    cx.gate(risk).map(|()| Passed(()))
}

/// Passes a new share link, which shows a memo to whoever has it.
pub(super) async fn check_link(cx: &Context, memo: &Memo, until: &str) -> Result<Passed, Error> {
    let url = client::memo_url(cx, &memo.name).await;
    let mut risk = Risk::default();
    let label = question::label(memo, &url);
    risk.say(format!("Show the memo {label} to anyone who has a new link, {until}."));
    question::rest_on(&mut risk, memo);
    risk.covers(format!("link to {}", memo.name)).otherwise(question::in_memos(&url));
    cx.gate(risk).map(|()| Passed(()))
}

async fn add(cx: &Context, write: &Write<'_>, question: &mut Question) -> Result<(), Error> {
    let before = write.before;
    let content =
        with_plain_bookmarks(cx, before.map_or("", |it| &it.content), &write.after.content);
    let after = &Memo {
        content: content.unwrap_or_else(|| write.after.content.clone()),
        ..write.after.clone()
    };
    let gains = Gains::between(before, after, &write.chosen);
    let mut embeds = new_embeds(cx, before.map_or("", |it| &it.content), &after.content);
    if !embeds.is_empty()
        && let Some(root) = client::web_root(cx).await
    {
        let own_files = format!("{root}/file/attachments/");
        embeds.retain(|it| {
            !it.starts_with(&own_files) || it.contains(['?', ' ', '\n']) || it.contains("..")
        });
    }
    let url = || async {
        let shown = before.or(write.parent());
        match shown {
            Some(memo) => client::memo_url(cx, &memo.name).await,
            None => String::new(),
        }
    };
    if !embeds.is_empty() {
        question.loads(after, &url().await, embeds);
    }

    let may_widen = before.is_some_and(|before| readers::may_widen(before, after));
    if gains.is_empty() && !may_widen {
        return Ok(());
    }
    let will = readers::of(cx, after, write.ancestors, before.is_some()).await?;
    if let Some(before) = before.filter(|_| may_widen) {
        let were = readers::of(cx, before, write.ancestors, true).await?.of_all(before);
        if !will.are_among(&were) {
            let comments = comments_shown_with(cx, before).await?;
            question.widens(write, &url().await, &will, gains, &comments);
            return Ok(());
        }
    }
    // A deleted memo comes back private, and is then widened.
    let is_restored = before.is_none() && question.source == Source::History;
    let trusted = if is_restored { Trusted::Private } else { Options::of(cx).trusted };
    if !gains.is_empty() && !will.are_trusted(trusted) {
        question.shows(write, &url().await, &will, gains);
    }
    Ok(())
}

/// The comments that get a memo's new readers too.
async fn comments_shown_with(cx: &Context, memo: &Memo) -> Result<Vec<Memo>, Error> {
    let is_handed_down =
        client::release(cx).await?.comment_visibility() == CommentVisibility::HandedDown;
    if !is_handed_down || memo.comment_count == 0 {
        return Ok(Vec::new());
    }
    Ok(client::thread(cx, memo, usize::MAX).await?.comments)
}

fn new_embeds(cx: &Context, before: &str, after: &str) -> Vec<String> {
    if before == after {
        return Vec::new();
    }
    let known = Document::parse(before).remote_embeds();
    let mut embeds = Document::parse(after).remote_embeds();
    embeds.retain(|address| !known.contains(address) && !was_loading(cx, address));
    embeds.into_iter().collect()
}

fn was_loading(cx: &Context, address: &str) -> bool {
    Call::of(cx).is_some_and(|call| unpoisoned(&call.gate.loading).contains(address))
}

/// A link alone in a paragraph loads a preview. Saving a bookmark must not ask, so each new one is
/// written as `[host](url)`. `None` if the text has none.
fn with_plain_bookmarks(cx: &Context, before: &str, after: &str) -> Option<String> {
    if cx.risky() == Risky::Allow || before == after {
        return None;
    }
    let mut links = Document::parse(after).lone_links();
    if !links.is_empty() {
        let known: HashSet<_> =
            Document::parse(before).lone_links().into_iter().map(|it| it.1).collect();
        links.retain(|(_, url)| !known.contains(url) && !was_loading(cx, url));
    }
    let plain = |url: &str| {
        let host = url.split_once("//").map_or(url, |(_, rest)| rest).split(['/', '?', '#']).next();
        let host = host.unwrap_or_default().replace(['[', ']', '\\', '<', '`'], "");
        let target =
            url.replace('(', "%28").replace(')', "%29").replace(' ', "%20").replace('\\', "%5C");
        format!("[{host}]({target})")
    };
    let edits: Vec<_> = links.into_iter().map(|(range, url)| (range, plain(&url))).collect();
    (!edits.is_empty()).then(|| markdown::spliced(after, edits))
}

/// Rewrites the new bookmarks in a text that is about to be written, and says so.
pub(super) fn make_bookmarks_plain(cx: &Context, before: &str, text: &mut String) {
    if let Some(plain) = with_plain_bookmarks(cx, before, text) {
        *text = plain;
        cx.notice(
            "A link alone in a paragraph would load a preview, so it is written as [host](url).",
        );
    }
}
