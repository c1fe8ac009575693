//! Taking a change back, through the same handlers and guards as any other write.
//!
//! An undo first makes a [`Plan`] of all its writes, and then carries it out. Each write compares
//! what is there now with what the change left and what it found. So an undo that was interrupted,
//! or a change that was, needs nothing special.

mod deleted;
mod fields;
mod files;
mod gate;
mod links;
mod memos;
mod plan;
mod report;
mod since;

use std::{
    collections::{HashMap, HashSet},
    future::Future,
};

use http::StatusCode;
use memos_mcp_tools::{Context, Error, ErrorKind};

use self::{plan::Plan, report::Report, since::Known};
use super::{Change, History, effect::Effect, store::Store};
use crate::{
    api::Memo,
    client,
    guards::{self, Call, Step},
};

/// Hides the time that requests spend on the network.
const MEMOS_AT_ONCE: usize = 4;

/// One try to undo a change.
struct Undo<'a> {
    cx: &'a Context,
    history: &'a History,
    change: &'a Change,
    effect: Effect<'a>,
    known: Known<'a>,
    /// The caller's full name.
    me: String,
    /// What earlier tries did to each memo, oldest first.
    earlier: HashMap<&'a str, Vec<&'a Step>>,
    /// The last step of the last try, which may never have been sent.
    last_step: Option<&'a Step>,
    /// The memos and files that earlier tries are done with.
    settled: HashSet<String>,
    /// The changes to each memo that came after this one and still hold, newest first.
    later: HashMap<&'a str, Vec<(&'a str, &'a Step)>>,
    report: Report,
}

/// Takes a change back. Returns a sentence for each thing that could not be.
pub async fn undo(cx: &Context, change: &Change) -> Result<Vec<String>, Error> {
    let (history, id) = (History::of(cx)?, change.id.clone());
    let read =
        move |store: &Store| Ok((store.undos_of(&id)?, store.after(&id)?, store.settled(&id)?));
    let (earlier_tries, later_changes, settled) = history.run(read).await?;
    let mut undo = Undo {
        cx,
        history,
        change,
        effect: Effect::of(&change.steps),
        known: Known::of(&change.steps),
        me: client::me(cx).await?.name.clone(),
        earlier: HashMap::new(),
        last_step: earlier_tries.last().and_then(|undo| undo.steps.last()),
        settled,
        later: HashMap::new(),
        report: Report::default(),
    };
    for (name, _, step) in memo_steps(&earlier_tries) {
        undo.earlier.entry(name).or_default().push(step);
    }
    for (name, id, step) in memo_steps(&later_changes) {
        undo.later.entry(name).or_default().push((id, step));
    }

    let plan = Box::pin(undo.plan()).await?;
    Box::pin(undo.pass_the_gate(&plan)).await?;
    let outcome = Box::pin(undo.carry_out(&plan)).await;
    undo.close(outcome).await
}

/// Each step that concerns a memo's own fields, with the memo's name and the change's id.
fn memo_steps(changes: &[Change]) -> impl Iterator<Item = (&str, &str, &Step)> {
    changes.iter().flat_map(|change| {
        change.steps.iter().filter_map(|step| match step {
            Step::Memo { name, .. } => Some((&**name, &*change.id, step)),
            _ => None,
        })
    })
}

impl Undo<'_> {
    async fn carry_out(&self, plan: &Plan<'_>) -> Result<(), Error> {
        Call::of(self.cx).map(|call| call.undoes.get_or_init(|| self.change.id.clone()));
        // Files come before the text that may show them, and go after it. Times are set last, since
        // setting files and references moves them.
        self.recreate_memos(plan).await?;
        self.restore_files(plan).await?;
        self.restore_links(plan).await?;
        self.restore_fields(plan).await?;
        self.remove_memos(plan).await?;
        self.remove_files(plan).await?;
        match plan.postponed {
            0 => Ok(()),
            left => Err(Error::other(format!("{left} memos are more than this call can do."))),
        }
    }

    /// Notes in the history how far this try came.
    async fn close(self, outcome: Result<(), Error>) -> Result<Vec<String>, Error> {
        let undone_by = Call::of(self.cx).and_then(|call| call.recorded()).map(str::to_owned);
        let (id, findings) = (self.change.id.clone(), self.report.into_findings());
        if let Some(undone_by) = undone_by.clone()
            && outcome.is_ok()
            && findings.is_complete()
        {
            self.history.run(move |store| store.mark_undone(&id, &undone_by)).await?;
            return Ok(findings.into_sentences());
        }
        // The change stays open, so that a repeat can do the rest.
        let settled = findings.settled();
        self.history.run(move |store| store.settle(&id, &settled)).await?;
        outcome.map_err(|error| error.advise("The undo is not finished. Repeat it to go on."))?;
        match undone_by {
            None if findings.has_a_clash => Err(findings.into_refusal()),
            _ => Ok(findings.into_sentences()),
        }
    }

    /// Does one thing, and returns whether it was done. If Memos or a guard refuses it, it is
    /// named and the undo goes on.
    async fn attempt<T>(
        &self,
        name: &str,
        write: impl Future<Output = Result<T, Error>>,
    ) -> Result<bool, Error> {
        client::pace(self.cx).await?;
        let Err(error) = Box::pin(write).await else { return Ok(true) };
        let is_refusal = match error.kind() {
            ErrorKind::Status(StatusCode::UNAUTHORIZED | StatusCode::TOO_MANY_REQUESTS) => false,
            ErrorKind::Status(status) => status.is_client_error(),
            kind => matches!(kind, ErrorKind::Refused | ErrorKind::Arguments),
        };
        if !is_refusal {
            return Err(error);
        }
        // A memo that could not be restored is named once, and not again for each later 404.
        if !(self.report.names(name) && client::is_hidden(&error)) {
            self.report.leave(name, error);
        }
        Ok(false)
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
