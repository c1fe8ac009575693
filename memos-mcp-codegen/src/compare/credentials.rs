//! Compares how an operation authenticates.

use serde_json::Value;

use super::Kind;
use crate::api::{Api, Place, Scheme};

/// The alternative sets of schemes that an operation takes. An empty set means no credentials.
pub(super) struct Ways(Vec<Vec<Scheme>>);

impl Ways {
    pub fn of(api: &Api, operation: &Value, mut sets: Vec<Vec<Scheme>>) -> Self {
        let stated = operation.get("security").unwrap_or(&api.document.root()["security"]);
        let mut stated = stated.as_array().into_iter().flatten();
        if sets.is_empty() || stated.any(|set| set.as_object().is_some_and(|set| set.is_empty())) {
            sets.push(Vec::new());
        }
        Self(sets)
    }

    /// Whether every set of secrets that `old` took is still enough.
    fn accepts(&self, old: &Self, is_same: fn(&Scheme, &Scheme) -> bool) -> bool {
        let is_enough = |held: &[Scheme], needed: &[Scheme]| {
            needed.iter().all(|needed| held.iter().any(|held| is_same(held, needed)))
        };
        old.0.iter().all(|held| self.0.iter().any(|needed| is_enough(held, needed)))
    }

    fn in_words(&self) -> String {
        let set = |set: &Vec<Scheme>| {
            if set.is_empty() {
                return "none".to_owned();
            }
            set.iter().map(scheme_in_words).collect::<Vec<_>>().join(" with ")
        };
        self.0.iter().map(set).collect::<Vec<_>>().join(" or ")
    }

    pub fn change_to(&self, new: &Self) -> Option<Kind> {
        let same_place = |old: &Scheme, new: &Scheme| old.place == new.place;
        let same_variable =
            |old: &Scheme, new: &Scheme| old.place == new.place && old.name == new.name;
        if self.0 == new.0 {
            None
        } else if !new.accepts(self, same_place) {
            Some(Kind::Replaced(self.in_words(), new.in_words()))
        } else if !new.accepts(self, same_variable) {
            Some(Kind::Renamed(new.in_words()))
        } else if !self.accepts(new, same_variable) {
            Some(Kind::Compatible(self.in_words(), new.in_words()))
        } else {
            None
        }
    }
}

fn scheme_in_words(scheme: &Scheme) -> String {
    let place = match &scheme.place {
        Place::Basic => "basic".to_owned(),
        Place::Header(name) => format!("header {name}"),
        Place::Query(name) => format!("query {name}"),
        Place::Cookie(name) => format!("cookie {name}"),
        _ => "bearer".to_owned(),
    };
    format!("{} ({place})", scheme.name)
}
