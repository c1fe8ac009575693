//! Gives a test a Memos, bare REST to it as two users, and the tools as an MCP client sees them.
//!
//! | Variable | Effect |
//! |---|---|
//! | `MEMOS_TEST=0.31,26.10` | play these releases, and no others |
//! | `MEMOS_TEST=live` | start the real Memos in `MEMOS_BIN`, as `cargo xtask live` does |

#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this module")]
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

mod client;
mod http_transport;
pub mod instance;
mod memos;
mod notebook;
mod program;
mod tap;

pub use client::Client;
pub use http_transport::http_transport;
pub use instance::rest::Rest;
pub use memos::{Memos, chosen_releases, is_live, is_on, listen, on_each_memos};
pub use notes_server::{self, Release};
pub use program::{Output, Served, program};
use serde_json::Value;
pub use tap::{Direct, Fate, reply};

/// The string at `pointer`, such as `/name`, in each item of a list. An absent list is empty.
pub fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a str> {
    let text = |item: &'a Value| {
        item.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_else(|| panic!("no {pointer} in {item}"))
    };
    list.as_array().into_iter().flatten().map(text).collect()
}

/// Asserts that `text` has each of `parts`, in any case.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(
            text.to_lowercase().contains(&part.to_lowercase()),
            "{part:?} is missing from:\n{text}"
        );
    }
}
