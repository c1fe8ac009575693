//! Whether the memo, comment or file of a name is hidden. Nothing is kept beyond the call.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use memos_mcp_tools::{Context, Error};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::HiddenTags;
use crate::{
    api::{Memo, MemoListMemosInput, State},
    client::{
        call::{CallMemory, call_memory},
        comment_links, is_anonymous, list_memos, pace,
        send::read_json,
        unpoisoned,
    },
};

/// Up to this many names are asked for one by one. For more, a listing is cheaper.
const FEW: usize = 10;
const AT_ONCE: usize = 4;
/// Far deeper than people reply, and an end to a thread that loops.
const MAX_DEPTH: usize = 100;

#[derive(Clone, PartialEq)]
pub(super) enum Fact {
    /// It has a hidden tag, or Memos does not let the caller see whether it has.
    Hidden,
    /// It has none, and is as hidden as the memo that it is a comment or file of, if any.
    Under(String),
    /// This call made it with a hidden tag, and may finish it.
    New,
    Missing,
}

/// What one call has found out.
#[derive(Default)]
pub struct Findings {
    facts: Mutex<HashMap<String, Fact>>,
    hidden_memos: OnceCell<Vec<Memo>>,
    newest_are_noted: OnceCell<()>,
}

/// Marks the contexts whose requests go to Memos as they are. None leaves the client.
#[derive(Clone)]
struct Unfiltered;

pub fn unfiltered(cx: &Context) -> Context {
    cx.with(Unfiltered)
}

pub fn is_filtered(cx: &Context) -> bool {
    cx.get::<Unfiltered>().is_none() && !HiddenTags::of(cx).is_empty()
}

/// Those of these memos, comments and files that are hidden.
#[cfg(any(feature = "history", feature = "transfer"))]
pub async fn hidden_among(cx: &Context, names: HashSet<String>) -> Result<HashSet<String>, Error> {
    Lookup::new(cx).among(names).await
}

/// Whether [`hidden_among`] has found that this memo or file does not exist.
#[cfg(feature = "history")]
pub fn is_missing(cx: &Context, name: &str) -> bool {
    Lookup::new(cx).fact(name) == Some(Fact::Missing)
}

/// All hidden memos, archived ones too, without their texts. They are for counting.
pub async fn hidden_memos(cx: &Context) -> Result<Vec<Memo>, Error> {
    Ok(Lookup::new(cx).all().await?.to_vec())
}

/// The names that this call has found to be hidden, for whoever kept a copy from before.
pub fn found_hidden(cx: &Context) -> Vec<String> {
    let call = call_memory(cx);
    let facts = unpoisoned(&call.hidden.facts);
    facts.iter().filter(|(_, fact)| **fact == Fact::Hidden).map(|(name, _)| name.clone()).collect()
}

/// In Memos' own words, so that a hidden thing cannot be told from a missing one.
pub(super) fn not_found(name: &str) -> Error {
    let kind = if name.starts_with("memos/") { "memo" } else { "attachment" };
    Error::from_status(StatusCode::NOT_FOUND, &format!("{kind} not found"))
}

pub(super) struct Lookup {
    /// It sees everything.
    pub cx: Context,
    pub tags: HiddenTags,
    call: Arc<CallMemory>,
}

impl Lookup {
    pub fn new(cx: &Context) -> Self {
        Self { cx: unfiltered(cx), tags: HiddenTags::of(cx), call: call_memory(cx) }
    }

    pub fn fact(&self, name: &str) -> Option<Fact> {
        unpoisoned(&self.call.hidden.facts).get(name).cloned()
    }

    fn set(&self, name: &str, fact: Fact) {
        if self.fact(name) != Some(Fact::New) {
            unpoisoned(&self.call.hidden.facts).insert(name.to_owned(), fact);
        }
    }

    fn note_parts<'a>(
        &self,
        name: &str,
        mut tags: impl Iterator<Item = &'a str>,
        text: &str,
        above: &str,
    ) {
        let is_tagged = tags.any(|tag| self.tags.cover(tag)) || self.tags.are_in(text);
        self.set(name, if is_tagged { Fact::Hidden } else { Fact::Under(above.to_owned()) });
    }

    /// Notes a memo, comment or file as Memos gave it.
    pub fn note(&self, name: &str, item: &Value) {
        let tags = item["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let above = item["parent"].as_str().or(item["memo"].as_str()).unwrap_or_default();
        self.note_parts(name, tags, item["content"].as_str().unwrap_or_default(), above);
    }

    /// Returns whether it has a hidden tag itself.
    pub fn note_memo(&self, memo: &Memo) -> bool {
        let tags = memo.tags.iter().map(String::as_str);
        self.note_parts(&memo.name, tags, &memo.content, &memo.parent);
        self.fact(&memo.name) == Some(Fact::Hidden)
    }

    pub fn note_as_new(&self, name: &str) {
        if self.fact(name) == Some(Fact::Hidden) {
            self.set(name, Fact::New);
            self.cx
                .notice("It has a hidden tag, so from now on no tool can see, change or undo it.");
        }
    }

    /// Whether it is hidden, or else the name that must be asked for to tell.
    fn verdict(&self, name: &str) -> Result<bool, String> {
        let mut name = name.to_owned();
        for _ in 0..MAX_DEPTH {
            match self.fact(&name) {
                _ if name.is_empty() => return Ok(false),
                None => return Err(name),
                Some(Fact::Under(above)) => name = above,
                Some(fact) => return Ok(fact == Fact::Hidden),
            }
        }
        Ok(true)
    }

    fn unknown(&self, names: &HashSet<String>) -> HashSet<String> {
        names.iter().filter_map(|name| self.verdict(name).err()).collect()
    }

    async fn ask(&self, name: String, is_bulk: bool) -> Result<(), Error> {
        if is_bulk {
            pace(&self.cx).await?;
        }
        match read_json(&self.cx, &format!("/{name}")).await {
            Ok(item) => self.note(&name, &item),
            Err(error) => match error.status() {
                Some(StatusCode::NOT_FOUND) => self.set(&name, Fact::Missing),
                Some(StatusCode::FORBIDDEN) => self.set(&name, Fact::Hidden),
                _ => return Err(error),
            },
        }
        Ok(())
    }

    pub async fn hides(&self, name: &str) -> Result<bool, Error> {
        Ok(!self.among(HashSet::from([name.to_owned()])).await?.is_empty())
    }

    pub async fn among(&self, mut names: HashSet<String>) -> Result<HashSet<String>, Error> {
        let count = self.unknown(&names).len();
        if count > FEW {
            // They are mostly recent.
            let newest = || async { self.list(None, count * FEW).await.map(drop) };
            self.call.hidden.newest_are_noted.get_or_try_init(newest).await?;
        }
        while let Some(unknown) = Some(self.unknown(&names)).filter(|it| !it.is_empty()) {
            let ask = |name| self.ask(name, count > FEW);
            stream::iter(unknown).map(Ok).try_for_each_concurrent(AT_ONCE, ask).await?;
        }
        names.retain(|name| self.verdict(name) == Ok(true));
        Ok(names)
    }

    /// For the ends of links, of which a listing has thousands. With many, it finds the hidden
    /// memos and their direct comments, and may miss another comment. A link shows only a name.
    pub async fn among_links(&self, mut names: HashSet<String>) -> Result<HashSet<String>, Error> {
        if self.unknown(&names).len() <= FEW {
            return self.among(names).await;
        }
        let comments = self.all().await?.iter().flat_map(comment_links);
        comments.for_each(|comment| self.set(comment, Fact::Hidden));
        names.retain(|name| self.verdict(name) == Ok(true));
        Ok(names)
    }

    async fn all(&self) -> Result<&[Memo], Error> {
        if self.tags.is_empty() {
            return Ok(&[]);
        }
        let read = || self.list(Some(self.tags.filter()), usize::MAX);
        Ok(self.call.hidden.hidden_memos.get_or_try_init(read).await?)
    }

    /// Notes the newest `count` memos that pass the filter, and as many archived ones. Returns
    /// those that are hidden.
    async fn list(&self, filter: Option<String>, count: usize) -> Result<Vec<Memo>, Error> {
        let archived = (!is_anonymous(&self.cx).await).then_some(State::Archived);
        let mut hidden = Vec::new();
        for state in [Some(State::Normal), archived].into_iter().filter(Option::is_some) {
            let input = MemoListMemosInput { state, filter: filter.clone(), ..Default::default() };
            for memo in list_memos(&self.cx, &input, count).await?.items {
                if self.note_memo(&memo) {
                    hidden.push(Memo { content: String::new(), property: None, ..memo });
                }
            }
        }
        Ok(hidden)
    }
}
