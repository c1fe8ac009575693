//! The server's data, and who may read or change it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::text::Facts;
use super::wire::{Call, Fault, Reply};
use super::{ANA_TOKEN, BEN_TOKEN, Recorded, Release};

pub const USERS: [&str; 2] = ["ana", "ben"];
pub const ADMIN: &str = "ana";
pub const EVENT_BACKLOG: usize = 32;
pub const CONTENT_BYTES: usize = 8192;

#[derive(Clone, Default)]
pub struct Memo {
    pub id: String,
    pub creator: &'static str,
    pub content: String,
    pub facts: Facts,
    pub visibility: &'static str,
    pub pinned: bool,
    pub archived: bool,
    pub created: i64,
    pub updated: i64,
    pub location: Option<Value>,
    pub space: Option<String>,
    pub parent: Option<String>,
    pub references: Vec<String>,
}

impl Memo {
    pub fn name(&self) -> String {
        format!("memos/{}", self.id)
    }
}

#[derive(Clone, Default)]
pub struct File {
    pub id: String,
    pub creator: &'static str,
    pub filename: String,
    pub media_type: String,
    pub bytes: bytes::Bytes,
    pub motion: Value,
    pub metadata: Value,
    pub memo: Option<String>,
    pub created: i64,
}

pub struct Reaction {
    pub id: usize,
    pub memo: String,
    pub creator: &'static str,
    pub kind: String,
    pub created: i64,
}

pub struct Share {
    pub token: String,
    pub memo: String,
    pub created: i64,
    pub expires: Option<i64>,
}

#[derive(Default)]
pub struct Space {
    pub fields: serde_json::Map<String, Value>,
    /// Roles by username.
    pub members: BTreeMap<String, String>,
    pub invitations: BTreeMap<String, String>,
}

#[derive(Clone)]
pub struct Event {
    pub data: Value,
    pub only_for: Option<&'static str>,
}

pub struct Store {
    pub release: Release,
    pub version: String,
    pub private: bool,
    /// A setting of 0.27, under which even `create_time` sorts by the update time.
    pub always_by_update_time: bool,
    pub tokens: Vec<(&'static str, &'static str)>,
    /// How many requests to refuse, and the wait to ask for.
    pub throttle: (usize, u64),
    pub requests: Vec<Recorded>,
    pub events: broadcast::Sender<Event>,
    /// In the order of their creation, which breaks ties in time.
    pub memos: Vec<Memo>,
    /// The one touched last comes first.
    pub files: Vec<File>,
    pub reactions: Vec<Reaction>,
    pub reactions_made: usize,
    pub shares: Vec<Share>,
    pub spaces: BTreeMap<String, Space>,
    pub views: Vec<(&'static str, Value)>,
}

impl Store {
    pub fn new(release: Release) -> Self {
        Self {
            release,
            version: release.version().into(),
            private: false,
            always_by_update_time: false,
            tokens: [ANA_TOKEN, BEN_TOKEN].into_iter().zip(USERS).collect(),
            throttle: (0, 0),
            requests: Vec::new(),
            events: broadcast::Sender::new(EVENT_BACKLOG),
            memos: Vec::new(),
            files: Vec::new(),
            reactions: Vec::new(),
            reactions_made: 0,
            shares: Vec::new(),
            spaces: BTreeMap::new(),
            views: Vec::new(),
        }
    }

    pub fn memo(&self, id: &str) -> Reply<&Memo> {
        self.memos.iter().find(|memo| memo.id == id).ok_or_else(|| Fault::missing("memo"))
    }

    pub fn is_member(&self, space: &str, user: Option<&str>) -> bool {
        self.spaces
            .get(space)
            .zip(user)
            .is_some_and(|(space, user)| space.members.contains_key(user))
    }

    /// The memo whose visibility counts. In one release that is a comment's parent.
    pub fn decider<'a>(&'a self, memo: &'a Memo) -> &'a Memo {
        let parent = memo.parent.as_ref().filter(|_| self.release == Release::Dev);
        parent.and_then(|id| self.memo(id).ok()).unwrap_or(memo)
    }

    /// Whether a listing shows the memo to this user.
    pub fn in_audience(&self, memo: &Memo, user: Option<&str>) -> bool {
        let memo = self.decider(memo);
        match memo.visibility {
            "PUBLIC" => true,
            "PROTECTED" => user.is_some(),
            "SPACE" => memo.space.as_ref().is_some_and(|space| self.is_member(space, user)),
            _ => user == Some(memo.creator),
        }
    }

    pub fn readable(&self, id: &str, user: Option<&str>) -> Reply<&Memo> {
        let memo = self.memo(id)?;
        if user == Some(ADMIN) && self.release >= Release::V0_31 {
            Ok(memo)
        } else if memo.archived && user != Some(memo.creator) {
            Err(Fault::missing("memo"))
        } else if self.in_audience(memo, user) {
            Ok(memo)
        } else {
            Err(if user.is_some() { Fault::denied() } else { Fault::unauthenticated() })
        }
    }

    /// A copy to change and [`save`](Self::save). An administrator may change anyone's memo.
    pub fn writable(&self, id: &str, call: &Call) -> Reply<Memo> {
        let user = call.signed_in()?;
        let memo = self.memo(id)?;
        if user == memo.creator || user == ADMIN { Ok(memo.clone()) } else { Err(Fault::denied()) }
    }

    pub fn save(&mut self, memo: &Memo) {
        match self.memos.iter_mut().find(|old| old.id == memo.id) {
            Some(old) => old.clone_from(memo),
            None => self.memos.push(memo.clone()),
        }
    }

    /// Removes memos with their files, reactions, share links and the references to them.
    pub fn remove_memos(&mut self, ids: &[String]) {
        self.memos.retain(|memo| !ids.contains(&memo.id));
        self.files.retain(|file| file.memo.as_ref().is_none_or(|memo| !ids.contains(memo)));
        self.reactions.retain(|reaction| !ids.contains(&reaction.memo));
        self.shares.retain(|share| !ids.contains(&share.memo));
        for memo in &mut self.memos {
            memo.references.retain(|target| !ids.contains(target));
            memo.parent.take_if(|parent| ids.contains(parent));
        }
    }

    /// Runs a write. Up to 0.30 a failed one keeps whatever it had already done.
    pub fn write(&mut self, change: impl FnOnce(&mut Self) -> Reply) -> Reply {
        let before =
            (self.release >= Release::Dev).then(|| (self.memos.clone(), self.files.clone()));
        let reply = change(self);
        if let (Err(_), Some(before)) = (&reply, before) {
            (self.memos, self.files) = before;
        }
        reply
    }

    pub fn announce(&self, kind: &str, memo: &Memo) {
        let event = if self.release >= Release::V0_31 {
            Event { data: json!({"type": "memo.changed"}), only_for: None }
        } else {
            let only_for = (memo.visibility == "PRIVATE").then_some(memo.creator);
            Event { data: json!({"type": kind, "name": memo.name()}), only_for }
        };
        // Sending fails only when nobody listens.
        self.events.send(event).ok();
    }
}
