//! Authorization codes, each of which works once and briefly.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use tokio::time::Instant;

use super::{
    seal::{hash, random},
    token::AccessToken,
    wire::Failure,
};
use crate::lock;

const LIFETIME: Duration = Duration::from_secs(60);
const MAX_CODES: usize = 1024;
/// So that one user cannot fill the table.
const MAX_CODES_PER_TOKEN: usize = 32;

/// What a code stands for, and what its client must show to redeem it.
pub struct Approval {
    pub token: AccessToken,
    pub issuer: String,
    pub client_id: String,
    pub redirect_uri: String,
    pub code_challenge: String,
}

/// By the hash of the code.
#[derive(Default)]
pub struct Codes(Mutex<HashMap<String, (Approval, Instant)>>);

impl Codes {
    pub fn issue(&self, approval: Approval) -> Result<String, Failure> {
        let (code, mut codes) = (random()?, lock(&self.0));
        codes.retain(|_, (_, issued)| issued.elapsed() < LIFETIME);
        let credential = &approval.token.credential;
        let own = codes.values().filter(|(other, _)| other.token.credential == *credential).count();
        if own >= MAX_CODES_PER_TOKEN || codes.len() >= MAX_CODES {
            let problem = "Too many sign-ins are under way. Try again in a minute.";
            return Err(Failure::new("temporarily_unavailable", problem));
        }
        codes.insert(hash(&code), (approval, Instant::now()));
        Ok(code)
    }

    /// The code is used up, even if the rest of the request turns out to be wrong.
    pub fn redeem(&self, code: &str) -> Option<Approval> {
        let (approval, issued) = lock(&self.0).remove(&hash(code))?;
        (issued.elapsed() < LIFETIME).then_some(approval)
    }
}
