//! Writing the one question for all the writes of a call.

use memos_mcp_tools::Risk;

use super::{Readers, Source, Write, gains::Gains};
use crate::{api::Memo, client, markdown};

/// Past this, the memos that gain one text are counted and not named.
const MAX_NAMED: usize = 25;

pub(super) struct Question {
    pub source: Source,
    risk: Risk,
    parts: Vec<Part>,
}

/// One change, made to one or more memos.
struct Part {
    words: String,
    text: String,
    memos: Vec<String>,
    /// The model chose these memos to be shown, so any one could be the diary.
    names_all: bool,
}

impl Question {
    pub fn new(source: Source) -> Self {
        Self { source, risk: Risk::default(), parts: Vec::new() }
    }

    /// An existing memo gets more readers, who see all of it.
    pub fn widens(
        &mut self,
        write: &Write<'_>,
        url: &str,
        to: &Readers,
        gains: Gains,
        comments: &[Memo],
    ) {
        let before = write.before.unwrap_or(&write.after);
        for key in Gains::between(None, &write.after, &[]).keys().chain(gains.keys()) {
            self.risk.covers(key);
        }
        for memo in comments.iter().chain([before]) {
            rest_on(&mut self.risk, memo);
        }
        let and = if comments.is_empty() { "" } else { ", comments included" };
        let with = if gains.is_empty() { "" } else { ", with what is added below" };
        let words = format!("Show to {to}{and}{with}");
        let names_all = self.source == Source::Model;
        self.add(words, text_of(&gains), label(before, url), url).names_all = names_all;
    }

    /// A memo that others can read gains something.
    pub fn shows(&mut self, write: &Write<'_>, url: &str, to: &Readers, gains: Gains) {
        for key in gains.keys() {
            self.risk.covers(key);
        }
        let place = match (write.before, write.parent()) {
            (Some(memo), _) => format!("in {}", label(memo, url)),
            (None, Some(parent)) => format!("as a comment on {}", label(parent, url)),
            (None, None) if self.source != Source::Model => {
                let words = format!("Show to {to}");
                self.risk.rests_on(&write.after.content);
                self.add(words, String::new(), label(&write.after, url), url);
                return;
            }
            (None, None) => "in a new memo".to_owned(),
        };
        self.add(format!("Add what is below where {to} can read it"), text_of(&gains), place, url);
    }

    pub fn loads(&mut self, memo: &Memo, url: &str, addresses: Vec<String>) {
        for address in &addresses {
            self.risk.covers(format!("load {address}"));
        }
        let words = "Load what is below from another server, which sees the whole address";
        self.add(words.to_owned(), addresses.join("\n"), format!("in {}", label(memo, url)), url);
    }

    fn add(&mut self, words: String, text: String, memo: String, url: &str) -> &mut Part {
        self.risk.otherwise(in_memos(url));
        if self.source == Source::Model && text.chars().count() > 1000 {
            self.risk
                .otherwise("Save a long text in a private memo first, and then share that memo.");
        }
        let known = self.parts.iter().position(|part| part.words == words && part.text == text);
        let at = known.unwrap_or(self.parts.len());
        if known.is_none() {
            self.parts.push(Part { words, text, memos: Vec::new(), names_all: false });
        }
        self.parts[at].memos.push(memo);
        &mut self.parts[at]
    }

    pub fn finish(mut self) -> Risk {
        for Part { words, text, memos, names_all } in self.parts {
            let named = if names_all { memos.len() } else { MAX_NAMED };
            match &memos[..] {
                [only] => self.risk.say(format!("{words}: {only}")),
                all => self.risk.say(format!("{words}, for {} memos:", all.len())),
            };
            for memo in memos.iter().take(named).filter(|_| memos.len() > 1) {
                self.risk.say(format!("- {memo}"));
            }
            if memos.len() > named {
                self.risk.say(format!("- and {} more", memos.len() - named));
            }
            match self.source {
                _ if text.is_empty() => {}
                Source::Model => drop(self.risk.quote(&text)),
                Source::Notebook | Source::History => drop(self.risk.show(&text)),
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
    let Memo { name, location, content, .. } = memo;
    risk.rests_on(format!("{name} {files:?} {comments:?} {location:?} {content}"));
}

pub(super) fn in_memos(url: &str) -> String {
    match url {
        "" => "The person can do it themselves in Memos.".to_owned(),
        url => format!("The person can do it themselves at {url}."),
    }
}
