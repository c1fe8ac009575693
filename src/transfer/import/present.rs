//! What Memos already has of the notes.

use std::collections::HashMap;

use memos_mcp_tools::{Context, Error};

use crate::{
    api::{Memo, Visibility},
    client::{self, seconds, stable_hash},
    transfer::own_memos,
};

/// A memo that takes several requests has this date until the last of them. That tells one which a
/// stopped run left from one whose owner has since removed a file or a pin.
pub(super) const UNFINISHED: &str = "1970-01-01T00:00:03Z";
/// For up to this many notes, asking for each is quicker than listing a notebook.
const FEW: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub text_hash: u64,
    pub created: i64,
    pub is_private: bool,
}

impl Found {
    fn of(memo: &Memo) -> Self {
        Self {
            text_hash: stable_hash(&memo.content),
            created: seconds(&memo.create_time),
            is_private: memo.visibility == Some(Visibility::Private),
        }
    }
}

/// The caller's memos, if they were listed.
pub(super) struct Present(Option<HashMap<String, Found>>);

impl Present {
    pub async fn read(cx: &Context, notes: usize) -> Result<Self, Error> {
        if notes <= FEW {
            return Ok(Self(None));
        }
        let mut listed = HashMap::new();
        for mut listing in own_memos(cx).await? {
            while let Some(memo) = listing.next().await? {
                listed.insert(memo.name.clone(), Found::of(&memo));
            }
        }
        Ok(Self(Some(listed)))
    }

    /// Another person's memo counts as missing. Creating it then says that its id is taken.
    pub async fn find(
        &self,
        cx: &Context,
        name: &str,
        is_comment: bool,
    ) -> Result<Option<Found>, Error> {
        if let Some(listed) = self.0.as_ref().filter(|_| !is_comment) {
            return Ok(listed.get(name).copied());
        }
        let me = client::me(cx).await?;
        Ok(memo(cx, name).await?.filter(|memo| memo.creator == me.name).map(|it| Found::of(&it)))
    }
}

pub(super) async fn memo(cx: &Context, name: &str) -> Result<Option<Memo>, Error> {
    client::pace(cx).await?;
    match client::memo(cx, name).await {
        Err(error) if client::is_hidden(&error) => Ok(None),
        read => read.map(Some),
    }
}
