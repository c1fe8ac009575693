//! Writing the one question for all the writes of a call.

use memos_mcp_tools::Risk;

use super::{Readers, Source, Write, gains::Gains};
use crate::{api::Memo, client, markdown};

/// Past this, the memos of one kind of change are counted and not named.
const MAX_NAMED: usize = 25;

pub(super) struct Question {
    source: Source,
    risk: Risk,
    parts: Vec<Part>,
}

/// One change, made to one or more memos.
struct Part {
    words: String,
    text: String,
    memos: Vec<String>,
}

impl Question {
    pub fn new(source: Source) -> Self {
        Self { source, risk: Risk::default(), parts: Vec::new() }
    }

    /// An existing memo gets more readers, who see all of it.
    pub fn widens(&mut self, before: &Memo, after: &Memo, url: &str, to: &Readers, gains: Gains) {
        for key in Gains::between(None, after, &[]).keys().chain(gains.keys()) {
            self.risk.covers(key);
        }
        rest_on(&mut self.risk, before);
        let with = if gains.is_empty() { "" } else { ", with what is added below" };
        self.add(format!("Show to {to}{with}"), text_of(&gains), label(before, url), url);
    }

    /// A memo that others can read gains something.
    pub fn shows(&mut self, write: &Write<'_>, url: &str, to: &Readers, gains: Gains) {
        for key in gains.keys() {
            self.risk.covers(key);
        }
        let place = match (write.before, write.parent()) {
            (Some(memo), _) => format!("in {}", label(memo, url)),
            (None, Some(parent)) => format!("as a comment on {}", label(parent, url)),
            (None, None) if self.source == Source::Notebook => {
                let words = format!("Show to {to}");
                self.risk.rests_on(&write.after.content);
                return self.add(words, String::new(), label(&write.after, url), url);
            }
            (None, None) => "in a new memo".to_owned(),
        };
        self.add(format!("Show what is below to {to}"), text_of(&gains), place, url);
    }

    pub fn loads(&mut self, memo: &Memo, url: &str, addresses: Vec<String>) {
        for address in &addresses {
            self.risk.covers(format!("load {address}"));
        }
        let words = "Load what is below from another server, which sees the whole address";
        self.add(words.to_owned(), addresses.join("\n"), format!("in {}", label(memo, url)), url);
    }

    fn add(&mut self, words: String, text: String, memo: String, url: &str) {
        self.risk.otherwise(in_memos(url));
        if self.source == Source::Model && text.chars().count() > 1000 {
            self.risk
                .otherwise("Save a long text in a private memo first, and then share that memo.");
        }
        match self.parts.iter_mut().find(|part| part.words == words && part.text == text) {
            Some(part) => part.memos.push(memo),
            None => self.parts.push(Part { words, text, memos: vec![memo] }),
        }
    }

    pub fn finish(mut self) -> Risk {
        for Part { words, text, memos } in self.parts {
            match &memos[..] {
                [only] => self.risk.say(format!("{words}: {only}")),
                all => self.risk.say(format!("{words}, for {} memos:", all.len())),
            };
            for memo in memos.iter().take(MAX_NAMED).filter(|_| memos.len() > 1) {
                self.risk.say(format!("- {memo}"));
            }
            if memos.len() > MAX_NAMED {
                self.risk.say(format!("- and {} more", memos.len() - MAX_NAMED));
            }
            match self.source {
                _ if text.is_empty() => {}
                Source::Model => drop(self.risk.quote(&text)),
                Source::Notebook => drop(self.risk.show(&text)),
            }
        }
        self.risk
    }
}

fn text_of(gains: &Gains) -> String {
    let lines = gains.lines.iter().map(|(_, shown)| shown.clone());
    let things = gains.things.iter().map(|(kind, words)| format!("[{kind}] {words}"));
    lines.chain(things).collect::<Vec<_>>().join("\n")
}

/// A memo by its title, size and web address.
pub(super) fn label(memo: &Memo, url: &str) -> String {
    let mut facts = Vec::new();
    let counts = [
        (memo.content.chars().count(), "character"),
        (memo.attachments.len(), "file"),
        (memo.comment_count.try_into().unwrap_or(0), "comment"),
    ];
    for (count, noun) in counts.into_iter().filter(|(count, _)| *count > 0) {
        facts.push(format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
    }
    facts.extend((!url.is_empty()).then(|| url.to_owned()));
    format!("{} ({})", Risk::name(&markdown::title(&memo.content)), facts.join(", "))
}

/// A yes is to the memo as it was when the person was asked.
pub(super) fn rest_on(risk: &mut Risk, memo: &Memo) {
    let files: Vec<&str> = memo.attachments.iter().map(|file| &*file.name).collect();
    let comments: Vec<&str> = client::comment_links(memo).collect();
    risk.rests_on(format!("{} {files:?} {comments:?} {}", memo.name, memo.content));
}

pub(super) fn in_memos(url: &str) -> String {
    match url {
        "" => "The person can do it themselves in Memos.".to_owned(),
        url => format!("The person can do it themselves at {url}."),
    }
}
