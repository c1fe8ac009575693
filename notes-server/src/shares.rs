//! Share links, which show a memo to anyone who has their token.

use serde_json::{Value, json};

use super::Release::{Dev, V0_31};
use super::memos;
use super::store::{Share, Store};
use super::wire::{Call, Fault, Reply, now, read_time, write_time};

fn show(share: &Share) -> Value {
    let name = format!("memos/{}/shares/{}", share.memo, share.token);
    let mut shown = json!({"name": name, "createTime": write_time(share.created)});
    if let Some(expires) = share.expires {
        shown["expireTime"] = write_time(expires).into();
    }
    shown
}

/// Those that have expired too.
pub fn list(store: &Store, call: &Call, id: &str) -> Reply {
    store.writable(id, call)?;
    let shares = store.shares.iter().filter(|share| share.memo == id);
    Ok(json!({"memoShares": shares.map(show).collect::<Value>()}))
}

/// The server chooses the token.
pub fn create(store: &mut Store, call: &Call, id: &str) -> Reply {
    let memo = store.writable(id, call)?;
    let is_barred_comment = (Dev..V0_31).contains(&store.release) && memo.parent.is_some();
    if is_barred_comment || (store.release >= Dev && memo.archived) || memo.visibility == "SPACE" {
        return Err(Fault::invalid("this memo cannot be shared"));
    }
    let expires = read_time(&call.body["expireTime"])?;
    if expires.is_some_and(|expires| expires <= now()) {
        return Err(Fault::invalid("expire_time must be in the future"));
    }
    let token = std::iter::repeat_with(fastrand::alphanumeric).take(22).collect();
    let share = Share { token, memo: memo.id, created: now(), expires };
    let shown = show(&share);
    store.shares.push(share);
    Ok(shown)
}

pub fn delete(store: &mut Store, call: &Call, id: &str, token: &str) -> Reply {
    store.writable(id, call)?;
    let index = store.shares.iter().position(|share| share.memo == id && share.token == token);
    store.shares.remove(index.ok_or_else(|| Fault::missing("memo share"))?);
    Ok(json!({}))
}

/// The memo as it is now, for anyone.
pub fn open(store: &Store, call: &Call, token: &str) -> Reply {
    let is_live = |share: &&Share| share.expires.is_none_or(|expires| expires >= now());
    let share = store.shares.iter().filter(is_live).find(|share| share.token == token);
    let memo = share.and_then(|share| store.memo(&share.memo).ok()).filter(|memo| !memo.archived);
    Ok(memos::show(store, memo.ok_or_else(|| Fault::missing("memo"))?, call))
}
