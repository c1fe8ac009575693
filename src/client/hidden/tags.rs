//! Which tags are hidden from a caller.

use std::collections::BTreeMap;

use memos_mcp_serve::SignIn;
use memos_mcp_tools::{Context, Error};

use super::requests::only_in_memos;
use crate::{
    Options,
    client::may_have_tag,
    markdown::{
        Document,
        passages::fold,
        tags::{bare, is_invisible, is_tag_character, under},
    },
};

/// The operator's tags and those of the caller's sign-in: each in folded case, and as typed.
#[derive(Debug)]
pub struct HiddenTags(BTreeMap<String, String>);

fn ends_a_tag(letter: char) -> bool {
    !is_tag_character(letter) && !is_invisible(letter)
}

impl HiddenTags {
    /// The sign-in page's field.
    pub const FIELD: &str = "hide_tags";

    pub fn of(cx: &Context) -> Self {
        let own = cx.caller().extensions.get::<SignIn>().and_then(|it| it.field(Self::FIELD));
        let lists = Options::of(cx).hide_tags.iter().map(String::as_str).chain(own);
        // Any separator will do, since a list that is misread would hide nothing.
        let tags = lists.flat_map(|list| list.split(ends_a_tag)).map(bare);
        Self(tags.filter(|tag| !tag.is_empty()).map(|tag| (fold(tag), tag.to_owned())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `text` starts with one of them or a child of one. Some versions read on, as in
    /// `#diary's`, and that counts.
    pub fn cover(&self, text: &str) -> bool {
        let tag = fold(text.split(ends_a_tag).next().unwrap_or_default());
        self.0.keys().any(|hidden| under(&tag, hidden).is_some())
    }

    /// Whether a memo with this text has one of them.
    pub fn are_in(&self, text: &str) -> bool {
        self.mentions(text) > 0
            && Document::parse(text).tags().iter().any(|tag| self.cover(&text[tag.start + 1..]))
    }

    /// Refuses a new text that would hide its memo on any version.
    pub fn check_none_is_added(&self, before: &str, after: &str) -> Result<(), Error> {
        if !self.is_empty() && (self.are_in(after) || self.mentions(after) > self.mentions(before))
        {
            return Err(only_in_memos("add a hidden tag to an existing memo, even in a link"));
        }
        Ok(())
    }

    /// How often the text spells one, also in a link or formula, where only some versions read it.
    pub(super) fn mentions(&self, text: &str) -> usize {
        text.split('#').skip(1).filter(|rest| self.cover(rest)).count()
    }

    /// Lets through every memo that has one.
    pub(super) fn filter(&self) -> String {
        self.0.values().map(|tag| may_have_tag(tag)).collect::<Vec<_>>().join(" || ")
    }
}
