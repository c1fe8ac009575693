//! The Memos tools, tested as a user meets them, with every effect checked through bare REST.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

mod budget;
mod catalogue;
mod comments;
mod creating;
mod deleting;
mod doctor;
mod every_tool;
mod faults;
mod filters;
mod ids;
mod interruptions;
mod line;
mod links;
mod losses;
mod ownership;
mod paging;
mod proxy;
mod rate_limits;
mod scene;
mod shares;
mod spaces;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod tokens;
mod updating;
mod versions;
mod wire;
