//! A page token that names the first item not yet returned.
//!
//! Memos' own tokens are offsets, so removing an earlier item makes them skip a later one.

use std::fmt;

use memos_mcp_tools::Error;

use super::order::Order;
use crate::guards::names::id_of;

/// Where an item stands in a listing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::guards) struct Cursor {
    pub order: Order,
    /// Whether it is among the pinned memos that come first.
    pub is_ahead: bool,
    pub seconds: i64,
    id: String,
    /// Whether the item named was returned already, as the only one of its second.
    is_past: bool,
}

impl Cursor {
    pub fn new(order: Order, name: &str, time: &str, pinned: bool) -> Self {
        let is_ahead = order.pinned_first && pinned;
        let (seconds, id) = (super::seconds(time), id_of(name).to_owned());
        Self { order, is_ahead, seconds, id, is_past: false }
    }

    /// The place just past this item, which follows `before`. If they share a second there is
    /// none, since losing this item would then bring back the other.
    pub fn past(self, before: &Self) -> Option<Self> {
        (before.rank() < self.rank()).then_some(Self { is_past: true, ..self })
    }

    /// Reads the caller's token, if there is one.
    pub fn parse(token: Option<&str>, order: Order) -> Result<Option<Self>, Error> {
        let Some(token) = token.filter(|token| !token.is_empty()) else { return Ok(None) };
        let read = || {
            let (rest, id) = token.strip_prefix(order.letter())?.split_once('.')?;
            let (is_ahead, seconds) =
                rest.strip_prefix('p').map_or((false, rest), |rest| (true, rest));
            let (is_past, seconds) =
                seconds.strip_suffix('x').map_or((false, seconds), |seconds| (true, seconds));
            Some(Self { order, is_ahead, seconds: seconds.parse().ok()?, id: id.into(), is_past })
        };
        read().map(Some).ok_or_else(|| {
            Error::arguments(
                "The page token is not from this listing. Give the one from the last page with \
                 the same other arguments, or leave it out to start again.",
            )
        })
    }

    /// Where to resume among `places`, which are in the listing's order.
    ///
    /// Items can share a second. If the one named is gone, all of its second are returned.
    /// `None` means that the answer lies beyond these places.
    pub fn resume_at(&self, places: impl Iterator<Item = Self>) -> Option<usize> {
        let mut first_of_second = None;
        for (index, place) in places.enumerate() {
            match place.rank().cmp(&self.rank()) {
                std::cmp::Ordering::Less => {}
                std::cmp::Ordering::Equal if place.id == self.id => {
                    return Some(index + usize::from(self.is_past));
                }
                std::cmp::Ordering::Equal => drop(first_of_second.get_or_insert(index)),
                std::cmp::Ordering::Greater => return Some(first_of_second.unwrap_or(index)),
            }
        }
        None
    }

    /// Like [`resume_at`](Self::resume_at), when `places` reach the listing's end.
    pub fn resume_in_whole(&self, places: impl Iterator<Item = Self> + Clone) -> usize {
        self.resume_at(places.clone())
            .unwrap_or_else(|| places.take_while(|place| place.rank() < self.rank()).count())
    }

    pub fn rank(&self) -> (bool, i128) {
        let seconds = i128::from(self.seconds);
        (!self.is_ahead, if self.order.ascending { seconds } else { -seconds })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ahead = if self.is_ahead { "p" } else { "" };
        let past = if self.is_past { "x" } else { "" };
        write!(formatter, "{}{ahead}{}{past}.{}", self.order.letter(), self.seconds, self.id)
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
            let [pinned_first, by_update, ascending, is_ahead, is_past] =
                std::array::from_fn(|_| random.bool());
            let order = Order { pinned_first, by_update, ascending };
            let any = random.i64(..);
            let seconds = random.choice([any, 0, i64::MIN, i64::MAX]).unwrap();
            let id = (0..3).filter_map(|_| random.choice(pieces)).collect();
            let cursor = Cursor { order, is_ahead, seconds, id, is_past };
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

    #[test]
    fn a_cursors_bound_joins_any_whole_filter_and_no_broken_one() {
        let mut random = fastrand::Rng::with_seed(19);
        let terms = ["a", "f(é)", r#"")""#, r#""\"(""#, r#"r"\""#, "'''it's)'''", "b // )'\n"];
        for _ in 0..2000 {
            let mut filter = "pinned".to_owned();
            for _ in 0..4 {
                let (open, close) = if random.bool() { ("(", ")") } else { ("", "") };
                filter = format!("{open}{filter} || {}{close}", random.choice(terms).unwrap());
            }
            let joined = crate::versions::all_of("bound", Some(&filter));
            assert!(joined.starts_with(&format!("({filter}")) && joined.ends_with(") && bound"));
            for broken in [format!("{filter}) || ({filter}"), format!("({filter}")] {
                assert_eq!(crate::versions::all_of("bound", Some(&broken)), broken);
            }
        }
    }
}
