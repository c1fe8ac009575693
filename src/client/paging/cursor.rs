//! A page token, which names the first item not yet returned.

use std::{cmp::Ordering, fmt};

use memos_mcp_tools::Error;

use super::order::Order;
use crate::client::names::id_of;

/// Where an item stands in a listing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::client) struct Cursor {
    pub order: Order,
    /// Whether it is among the pinned memos, in an order that puts them first.
    pub is_pinned_first: bool,
    pub seconds: i64,
    pub id: String,
    /// Whether the listing goes on after this item, and not with it.
    pub is_after: bool,
    /// Memos' own token for the page on which the item was found.
    pub page: Option<String>,
}

impl Cursor {
    pub fn new(order: Order, name: &str, time: &str, pinned: bool) -> Self {
        let is_pinned_first = order.pinned_first && pinned;
        let (seconds, id) = (super::seconds(time), id_of(name).to_owned());
        Self { order, is_pinned_first, seconds, id, is_after: false, page: None }
    }

    /// Reads the caller's token, if there is one.
    pub fn parse(token: Option<&str>, order: Order) -> Result<Option<Self>, Error> {
        let Some(token) = token.filter(|token| !token.is_empty()) else { return Ok(None) };
        let read = || {
            let (time, rest) = token.strip_prefix(order.letter())?.split_once('.')?;
            let (id, page) = match rest.split_once('~') {
                Some((id, page)) => (id, Some(page.to_owned())),
                None => (rest, None),
            };
            let is_after = time.ends_with('x');
            let time = time.strip_suffix('x').unwrap_or(time);
            let seconds = time.strip_prefix('p').unwrap_or(time).parse().ok()?;
            let is_pinned_first = time.starts_with('p');
            Some(Self { order, is_pinned_first, seconds, id: id.to_owned(), is_after, page })
        };
        read().map(Some).ok_or_else(|| {
            Error::arguments(
                "The page token is not from this listing. Give the one from the last page with \
                 the same other arguments, or leave it out to start again.",
            )
        })
    }

    /// Where to resume among `items`, which are in the listing's order. `None` means that the
    /// answer lies beyond them, unless they `reach_the_end`.
    ///
    /// Items can share a second. If the one named is gone, all of its second are returned.
    pub fn position(
        &self,
        items: impl Iterator<Item = Self>,
        reach_the_end: bool,
    ) -> Option<usize> {
        let mut earlier = 0;
        for (index, item) in items.enumerate() {
            match item.rank().cmp(&self.rank()) {
                Ordering::Less => earlier = index + 1,
                Ordering::Equal if item.id == self.id => {
                    return Some(index + usize::from(self.is_after));
                }
                Ordering::Equal => {}
                Ordering::Greater => return Some(earlier),
            }
        }
        reach_the_end.then_some(earlier)
    }

    /// Sorts in the listing's order.
    pub fn rank(&self) -> (bool, i128) {
        let seconds = i128::from(self.seconds);
        (!self.is_pinned_first, if self.order.ascending { seconds } else { -seconds })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pinned = if self.is_pinned_first { "p" } else { "" };
        let after = if self.is_after { "x" } else { "" };
        write!(formatter, "{}{pinned}{}{after}.{}", self.order.letter(), self.seconds, self.id)?;
        self.page.iter().try_for_each(|page| write!(formatter, "~{page}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_reads_back_only_in_its_own_order_and_damage_is_refused_or_read() {
        let mut random = fastrand::Rng::with_seed(17);
        let pieces = ["", ".", "p", "x", "-", "+", "9", "99999999999999999999", "é", "\0", " "];
        for _ in 0..5000 {
            let [pinned_first, by_update, ascending, is_pinned_first, is_after, has_page] =
                std::array::from_fn(|_| random.bool());
            let order = Order { pinned_first, by_update, ascending };
            let any = random.i64(..);
            let seconds = random.choice([any, 0, i64::MIN, i64::MAX]).unwrap();
            let id = (0..3).filter_map(|_| random.choice(pieces)).collect();
            let page = has_page.then(|| "CGQ~=".to_owned());
            let cursor = Cursor { order, is_pinned_first, seconds, id, is_after, page };
            let mut token = cursor.to_string();
            assert_eq!(Cursor::parse(Some(&token), order).unwrap().as_ref(), Some(&cursor));
            assert!(Cursor::parse(Some(&token), Order { ascending: !ascending, ..order }).is_err());

            let at = random.usize(..=token.find('.').unwrap());
            token.insert_str(at, random.choice(pieces).unwrap());
            match Cursor::parse(Some(&token), order) {
                Ok(read) => {
                    let written = read.as_ref().unwrap().to_string();
                    assert_eq!(Cursor::parse(Some(&written), order).unwrap(), read, "{token:?}");
                }
                Err(error) => assert!(error.to_string().contains("not from this listing")),
            }
        }
    }
}
