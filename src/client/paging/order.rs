//! The order of a listing of memos, read the same way for every version.

use memos_mcp_tools::Error;

use super::cursor::Cursor;
use crate::{api::Memo, client::Dialect};

/// The default is newest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::client) struct Order {
    pub pinned_first: bool,
    pub by_update: bool,
    pub ascending: bool,
}

impl Order {
    /// Reads `orderBy`. As in Memos, only its first time counts.
    pub fn parse(order_by: Option<&str>, dialect: Dialect) -> Result<Self, Error> {
        let mut order = Self::default();
        let mut has_time = false;
        for term in order_by.unwrap_or_default().split(',') {
            let words: Vec<&str> = term.split_whitespace().collect();
            let (field, direction) = match words[..] {
                [] => continue,
                [field] => (field, "desc".to_owned()),
                [field, direction] => (field, direction.to_ascii_lowercase()),
                _ => return Err(unknown(term)),
            };
            let by_update = match field {
                _ if direction != "asc" && direction != "desc" => return Err(unknown(term)),
                "pinned" => {
                    order.pinned_first = true;
                    continue;
                }
                "create_time" | "createTime" | "name" => false,
                "update_time" | "updateTime" => true,
                _ => return Err(unknown(term)),
            };
            if !std::mem::replace(&mut has_time, true) {
                (order.by_update, order.ascending) = (by_update, direction == "asc");
            }
        }
        order.by_update |= dialect.sorts_by_update_time();
        Ok(order)
    }

    /// The `orderBy` to send, unless this is Memos' default.
    pub fn to_argument(self) -> Option<String> {
        let pinned = if self.pinned_first { "pinned desc, " } else { "" };
        let time = if self.by_update { "update_time" } else { "create_time" };
        let direction = if self.ascending { "asc" } else { "desc" };
        (self != Self::default()).then(|| format!("{pinned}{time} {direction}"))
    }

    /// Marks a token with the order that it belongs to.
    pub fn letter(self) -> char {
        let bits = [self.pinned_first, self.by_update, self.ascending].map(u8::from);
        char::from(b'a' + bits[0] * 4 + bits[1] * 2 + bits[2])
    }

    pub fn cursor_at(self, memo: &Memo) -> Cursor {
        let time = if self.by_update { &memo.update_time } else { &memo.create_time };
        Cursor::new(self, &memo.name, time, memo.pinned)
    }
}

fn unknown(term: &str) -> Error {
    Error::arguments(format!(
        "`orderBy` cannot have {:.80}. It is a comma-separated list of `pinned`, `create_time` \
         and `update_time`, each with an optional `asc` or `desc`.",
        format!("{:?}", term.trim())
    ))
}
