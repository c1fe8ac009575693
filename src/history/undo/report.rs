//! What an undo has left as it is, and what it is done with.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::Display,
    sync::Mutex,
};

use memos_mcp_tools::Error;

use crate::client::unpoisoned;

const CLASHES_IN_AN_ERROR: usize = 3;

#[derive(Default)]
pub(super) struct Report(Mutex<Findings>);

#[derive(Default)]
pub(super) struct Findings {
    /// By the name of a memo or a file, why a part of it stays. A repeat tries these again.
    reasons: BTreeMap<String, BTreeSet<String>>,
    /// What no repeat can bring back.
    losses: Vec<String>,
    /// The memos whose text stays, and so their files and links too.
    held: HashSet<String>,
    done: Vec<String>,
    pub has_a_clash: bool,
}

impl Report {
    pub fn leave(&self, name: &str, reason: impl Display) {
        unpoisoned(&self.0).reasons.entry(name.to_owned()).or_default().insert(reason.to_string());
    }

    pub fn hold(&self, name: &str) {
        unpoisoned(&self.0).held.insert(name.to_owned());
    }

    pub fn clash(&self, name: &str, reason: impl Display) {
        self.leave(name, reason);
        self.hold(name);
        unpoisoned(&self.0).has_a_clash = true;
    }

    pub fn lose(&self, name: &str, loss: impl Display) {
        unpoisoned(&self.0).losses.push(format!("{name}: {loss}"));
    }

    pub fn finish(&self, name: &str) {
        unpoisoned(&self.0).done.push(name.to_owned());
    }

    pub fn names(&self, name: &str) -> bool {
        unpoisoned(&self.0).reasons.contains_key(name)
    }

    pub fn holds(&self, name: &str) -> bool {
        unpoisoned(&self.0).held.contains(name)
    }

    pub fn into_findings(self) -> Findings {
        std::mem::take(&mut unpoisoned(&self.0))
    }
}

impl Findings {
    pub fn is_complete(&self) -> bool {
        self.reasons.is_empty()
    }

    /// What a repeat need not look at.
    pub fn settled(&self) -> Vec<String> {
        self.done.iter().filter(|name| !self.reasons.contains_key(*name)).cloned().collect()
    }

    pub fn into_sentences(self) -> Vec<String> {
        let sentence = |(name, reasons)| format!("{name}: {}", Vec::from_iter(reasons).join(" "));
        self.reasons.into_iter().map(sentence).chain(self.losses).collect()
    }

    pub fn into_refusal(self) -> Error {
        let mut sentences = self.into_sentences();
        if sentences.len() > CLASHES_IN_AN_ERROR {
            let more = sentences.drain(CLASHES_IN_AN_ERROR..).count();
            sentences.push(format!("{more} more stay too."));
        }
        Error::refused(format!(
            "Nothing was changed: undoing this clashes with what was done since. {} Undo the later \
             change first, or put it right by hand.",
            sentences.join(" ")
        ))
    }
}
