//! Finding the operator's credentials that no request would carry.

use std::collections::BTreeSet;

use super::{Credentials, GENERAL, general_variables};
use crate::{
    Tool, Tools,
    endpoint::{Place, Scheme},
};

impl Credentials {
    /// The variables that [`from_env`](Self::from_env) reads.
    pub fn variables(prefix: &str, schemes: &[Scheme]) -> Vec<String> {
        let general = general_variables(schemes).iter();
        let mut variables: Vec<_> = general.map(|(name, _)| format!("{prefix}_{name}")).collect();
        for Scheme { name, place } in schemes {
            let endings = match place {
                Place::OAuth { .. } => {
                    &["", "_CLIENT_ID", "_CLIENT_SECRET", "_SCOPE", "_TOKEN_URL"][..]
                }
                _ => &[""],
            };
            variables.extend(endings.iter().map(|ending| format!("{prefix}_{name}{ending}")));
        }
        variables
    }

    /// A sentence for each variable that is set and that no tool would send. `prefix` is the one
    /// that was given to [`from_env`](Self::from_env).
    pub fn unsent(&self, prefix: &str, tools: &Tools) -> Vec<String> {
        let ways: Vec<_> = tools.iter().filter_map(Tool::endpoint).map(|it| it.security).collect();
        let mut sent = BTreeSet::new();
        for security in &ways {
            let chosen = self.chosen(security);
            sent.extend(chosen.iter().map(|scheme| scheme.name));
            let mut own = chosen.iter().filter(|scheme| self.has_own(scheme));
            if !own.any(|scheme| scheme.place.is_authorization()) {
                sent.insert(GENERAL);
            }
        }
        let held = self.secrets.iter().map(|secret| secret.scheme.unwrap_or(GENERAL));
        let held: BTreeSet<_> = held.chain(self.clients.iter().map(|it| it.scheme)).collect();
        let variables = |names: &mut dyn Iterator<Item = &str>| {
            names.map(|name| format!("{prefix}_{name}")).collect::<Vec<_>>().join(" and ")
        };
        let explain = |name: &&'static str| {
            let mut sets = ways.iter().copied().flatten();
            let set = sets.find(|set| set.iter().any(|scheme| scheme.name == *name));
            let missing = set.into_iter().copied().flatten().filter(|it| !self.holds(it));
            let why = match variables(&mut missing.map(|scheme| scheme.name)) {
                missing if !missing.is_empty() => format!("it goes only with {missing}"),
                _ => format!(
                    "a request carries one of the API's alternatives, and that is {}. Unset one. \
                     {prefix}_TOKEN, a bearer token, can go beside a key",
                    variables(&mut sent.intersection(&held).copied())
                ),
            };
            format!("{prefix}_{name} is set but will never be sent: {why}.")
        };
        held.difference(&sent).filter(|_| !ways.is_empty()).map(explain).collect()
    }
}
