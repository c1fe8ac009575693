//! The protocol, on a small server that has one of everything.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]
#![expect(deprecated, reason = "revisions before 2026-07-28 have logging and `subscribe`")]

mod bounds;
mod client;
mod fixture;
mod gate;
mod lines;
mod narrowing;
#[cfg(feature = "oauth")]
mod oauth;
mod sessions;
mod stateless;
mod tool_search;
mod web;

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is missing from:\n{text}");
}
