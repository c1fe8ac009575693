//! Taking a change back, through the same handlers and guards as any other write.
//!
//! Each step compares what is there now with what the change left and what it found. So an undo
//! that was interrupted, or a change that was, needs nothing special.

mod fields;
mod links;
mod memos;
mod plan;

use std::{collections::HashSet, future::Future, sync::Mutex};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, ErrorKind};

use super::{Change, History, effect::Effect};
use crate::{
    api::Memo,
    client::{self, unpoisoned},
    guards::{self, Call, Step},
};

/// One try to undo a change.
struct Undo<'a> {
    cx: &'a Context,
    history: &'a History,
    change: &'a Change,
    effect: Effect<'a>,
    /// The caller's full name.
    me: String,
    /// What earlier tries did, oldest first.
    earlier_steps: &'a [Step],
    /// The memos that an earlier try began to bring back.
    begun: HashSet<String>,
    /// A sentence for each thing that stays as it is.
    not_restored: Mutex<Vec<String>>,
}

/// Takes a change back. Returns a sentence for each thing that could not be.
pub async fn undo(cx: &Context, change: &Change) -> Result<Vec<String>, Error> {
    let history = History::of(cx)?;
    let id = change.id.clone();
    let earlier_tries = history.run(move |store| store.undos_of(&id)).await?;
    let earlier_steps: Vec<Step> = earlier_tries.into_iter().flat_map(|undo| undo.steps).collect();
    let created = |step: &Step| match step {
        Step::Memo { name, before: None, .. } => Some(name.clone()),
        _ => None,
    };
    let undo = Undo {
        cx,
        history,
        change,
        effect: Effect::of(&change.steps),
        me: client::me(cx).await?.name.clone(),
        earlier_steps: &earlier_steps,
        begun: earlier_steps.iter().filter_map(created).collect(),
        not_restored: Mutex::default(),
    };
    let plan = undo.plan().await?;
    let call = Call::of(cx);
    call.map(|call| call.undoes.get_or_init(|| change.id.clone()));

    // Files come before the text that may show them, and go after it. Times are set last, since
    // setting files and references moves them.
    let steps = async {
        undo.recreate_memos(&plan).await?;
        undo.restore_files(&plan).await?;
        undo.restore_links(&plan).await?;
        undo.restore_fields(&plan).await?;
        undo.remove_additions(&plan).await
    };
    Box::pin(steps)
        .await
        .map_err(|error| error.advise("The undo is not finished. Repeat it to go on."))?;

    let not_restored = std::mem::take(&mut *unpoisoned(&undo.not_restored));
    // Otherwise it stays open, so that a repeat can bring back what was withheld.
    if let Some(undone_by) =
        call.and_then(|call| call.recorded()).filter(|_| not_restored.is_empty())
    {
        let (change, undone_by) = (change.clone(), undone_by.to_owned());
        history.run(move |store| store.mark_undone(&change, &undone_by)).await?;
    }
    Ok(not_restored)
}

impl Undo<'_> {
    fn leave(&self, name: &str, reason: impl std::fmt::Display) {
        let sentence = format!("{name}: {reason}");
        let mut not_restored = unpoisoned(&self.not_restored);
        if !not_restored.contains(&sentence) {
            not_restored.push(sentence);
        }
    }

    /// Does one thing. If Memos or a guard refuses it, it is named and the undo goes on.
    async fn attempt<T>(
        &self,
        name: &str,
        write: impl Future<Output = Result<T, Error>>,
    ) -> Result<Option<T>, Error> {
        client::pace(self.cx).await?;
        let error = match Box::pin(write).await {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        let is_refusal = match error.kind() {
            ErrorKind::Status(StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS) => false,
            ErrorKind::Status(status) => status.is_client_error(),
            kind => matches!(kind, ErrorKind::Refused | ErrorKind::Arguments),
        };
        if !is_refusal {
            return Err(error);
        }
        // A memo that could not be restored is named once, and not again for each later 404.
        let is_named =
            unpoisoned(&self.not_restored).iter().any(|it| it.starts_with(&format!("{name}:")));
        if !(is_named && client::is_hidden(&error)) {
            self.leave(name, error);
        }
        Ok(None)
    }

    /// The memo as it is now, if the caller can find it.
    async fn find(&self, name: &str) -> Result<Option<Memo>, Error> {
        client::pace(self.cx).await?;
        found(guards::read_memo(self.cx, name).await)
    }
}

fn found<T>(read: Result<T, Error>) -> Result<Option<T>, Error> {
    match read {
        Err(error) if client::is_hidden(&error) => Ok(None),
        read => read.map(Some),
    }
}
