//! The application's check of credentials, and a short memory of those that passed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::future::BoxFuture;
use http::StatusCode;
use memos_mcp_tools::{Caller, Context, Error, Tools};
use tokio::time::Instant;

use crate::{identity::Identity, lock};

const REMEMBERED_FOR: Duration = Duration::from_secs(30);
const MAX_REMEMBERED: usize = 1024;

/// Gives the person's name, if it learns that.
type Check = dyn Fn(Context) -> BoxFuture<'static, Result<Option<String>, Error>> + Send + Sync;

pub struct Checks {
    check: Box<Check>,
    passes: Mutex<Passes>,
}

impl Checks {
    pub fn new(check: Box<Check>) -> Self {
        Self { check, passes: Mutex::default() }
    }

    pub async fn verify(&self, tools: &Tools, caller: &Caller) -> Result<(), Error> {
        let (identity, now) = (Identity::of(caller), Instant::now());
        if identity.credentials.is_empty() || lock(&self.passes).has(&identity, now) {
            return Ok(());
        }
        let name = (self.check)(tools.context(caller.clone())).await?;
        lock(&self.passes).insert(identity, now, name.map(Arc::from));
        Ok(())
    }

    /// The name that the caller's last pass gave.
    pub fn name(&self, identity: &Identity) -> Option<Arc<str>> {
        lock(&self.passes).0.get(identity)?.1.clone()
    }

    /// Runs the check now, whatever is remembered.
    #[cfg(feature = "oauth")]
    pub async fn ask(&self, tools: &Tools, caller: &Caller) -> Result<(), Error> {
        (self.check)(tools.context(caller.clone())).await.map(drop)
    }
}

/// Whether a check found the credentials wrong, as opposed to getting no answer.
pub fn is_rejection(error: &Error) -> bool {
    error.status() == Some(StatusCode::UNAUTHORIZED)
}

/// When each pass runs out, and whose it is.
#[derive(Default)]
struct Passes(HashMap<Identity, (Instant, Option<Arc<str>>)>);

impl Passes {
    fn has(&self, identity: &Identity, now: Instant) -> bool {
        self.0.get(identity).is_some_and(|(end, _)| now < *end)
    }

    fn insert(&mut self, identity: Identity, now: Instant, name: Option<Arc<str>>) {
        self.0.retain(|_, (end, _)| now < *end);
        if self.0.len() < MAX_REMEMBERED {
            self.0.insert(identity, (now + REMEMBERED_FOR, name));
        }
    }
}

#[cfg(test)]
mod tests {
    use memos_mcp_tools::Credentials;

    use super::*;

    #[test]
    fn passes_are_bounded_and_run_out() {
        let token = |number: usize| Identity {
            credentials: Credentials::bearer(&format!("t{number}")).unwrap(),
            user: None,
        };
        let (mut passes, start) = (Passes::default(), Instant::now());
        (0..=MAX_REMEMBERED).for_each(|number| passes.insert(token(number), start, None));
        assert!(passes.has(&token(0), start + REMEMBERED_FOR / 2));
        assert!(!passes.has(&token(MAX_REMEMBERED), start));

        let later = start + REMEMBERED_FOR;
        assert!(!passes.has(&token(0), later));
        passes.insert(token(MAX_REMEMBERED), later, None);
        assert_eq!(passes.0.len(), 1);
    }
}
