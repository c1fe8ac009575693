//! What `update_memos` does to each memo's text.

use memos_mcp_tools::{Error, support::is_unset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::Memo,
    markdown::{self, passages::around, tag_edits, tags, whole_lines},
};

const MAX_TAGS: usize = 100;
const LINES_SHOWN: usize = 5;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replace {
    pub old: String,
    pub new: String,
}

pub(super) struct TextChange {
    add: Vec<String>,
    remove: Vec<String>,
    replace: Option<Replace>,
}

impl TextChange {
    pub fn new(
        add: Option<Vec<String>>,
        remove: Option<Vec<String>>,
        mut replace: Option<Replace>,
    ) -> Result<Self, Error> {
        let bare = |typed: Option<Vec<String>>| -> Vec<String> {
            let tags = typed.iter().flatten().map(|tag| tags::bare(tag));
            tags.filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
        };
        let (add, remove) = (bare(add), bare(remove));
        if add.len() + remove.len() > MAX_TAGS {
            return Err(Error::arguments(format!("One call takes up to {MAX_TAGS} tags.")));
        }
        for tag in &add {
            tags::check(tag)
                .map_err(|problem| Error::arguments(format!("`add_tags`: {problem}.")))?;
            if remove.contains(tag) {
                return Err(Error::arguments(format!("#{tag} is to be both added and removed.")));
            }
        }
        // Models fill an argument that they do not use with blanks.
        replace.take_if(|replace| replace.old.is_empty() && replace.new.is_empty());
        if replace.as_ref().is_some_and(|replace| replace.old.trim().is_empty()) {
            return Err(Error::arguments("`replace.old` is empty. Give the words to replace."));
        }
        Ok(Self { add, remove, replace })
    }

    pub fn is_empty(&self) -> bool {
        self.add.is_empty() && self.remove.is_empty() && self.replace.is_none()
    }

    pub fn apply(&self, memo: &Memo) -> Result<NewText, Error> {
        let mut new = NewText { content: memo.content.clone(), ..NewText::default() };
        if let Some(Replace { old, new: words }) = &self.replace {
            let replaced = markdown::replace(&memo.content, old, words);
            (new.content, new.left) = (replaced.text, Left::of(memo, &replaced.left));
        }
        new.keeps_time = new.content == memo.content;
        for tag in &self.remove {
            new.took_words |= tag_edits::removal_takes_words(&new.content, &memo.tags, tag);
            new.content = tag_edits::remove(&new.content, &memo.tags, tag);
        }
        for tag in &self.add {
            new.content = tag_edits::add(&new.content, &memo.tags, tag).ok_or_else(|| {
                Error::refused("Its text ends inside code or HTML, where a tag does not count.")
            })?;
        }
        if new.content.is_empty() && !memo.content.is_empty() {
            return Err(Error::refused(
                "It would have no text left. Archive or delete it instead.",
            ));
        }
        Ok(new)
    }
}

#[derive(Default)]
pub(super) struct NewText {
    pub content: String,
    /// Only its tags have changed.
    pub keeps_time: bool,
    /// A tag was removed that may have been a word of its sentence.
    pub took_words: bool,
    pub left: Option<Left>,
}

/// The places in a memo that `replace` left, though they may be meant.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Left {
    pub name: String,
    pub places: usize,
    /// The first few.
    pub lines: Vec<String>,
}

impl Left {
    fn of(memo: &Memo, places: &[usize]) -> Option<Self> {
        let show = |&at: &usize| {
            let line = whole_lines(&memo.content, at..at);
            around(&memo.content[line.clone()], at - line.start).to_owned()
        };
        let mut lines: Vec<String> = places.iter().take(LINES_SHOWN).map(show).collect();
        lines.dedup();
        (!places.is_empty()).then(|| Self { name: memo.name.clone(), places: places.len(), lines })
    }
}

/// Some of the lines that a change takes from a memo, and of those that it gives it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Lines {
    pub name: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub old: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub new: Vec<String>,
    /// How many more lines change.
    #[serde(skip_serializing_if = "is_unset")]
    pub more_lines: usize,
}

impl Lines {
    pub(super) fn between(memo: &Memo, content: &str) -> Option<Self> {
        let old = markdown::lines_only_in(&memo.content, content);
        let new = markdown::lines_only_in(content, &memo.content);
        let shown = |lines: &[&str], others: &[&str]| {
            let first_difference = |index: usize, line: &str| {
                let other = others.get(index).map_or("", |other| other).chars();
                let same = line.chars().zip(other).take_while(|(a, b)| a == b);
                same.map(|(letter, _)| letter.len_utf8()).sum()
            };
            let lines = lines.iter().take(LINES_SHOWN).enumerate();
            lines
                .map(|(index, line)| around(line, first_difference(index, line)).to_owned())
                .collect()
        };
        (content != memo.content).then(|| Self {
            name: memo.name.clone(),
            old: shown(&old, &new),
            new: shown(&new, &old),
            more_lines: old.len().max(new.len()).saturating_sub(LINES_SHOWN),
        })
    }
}
