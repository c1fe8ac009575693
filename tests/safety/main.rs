//! Nothing is lost or exposed: under interruptions, rival writers and faulty proxies, or by an undo.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod asking;
mod chores;
mod delivery;
mod every_call;
mod hidden;
mod history_file;
mod leaks;
mod markers;
mod pairs;
mod requests;
mod risky;
mod rivals;
mod selecting;
mod stale;
mod stopping;
mod threads;
mod undo;
mod undo_audiences;
mod undo_edits;
mod undo_many;
mod undo_sequences;

use support::{Memos, Release};

/// Runs on the real Memos, or on one release for each way of treating comments.
async fn on_each_kind(scenario: impl AsyncFn(&Memos)) {
    if support::is_live() {
        return scenario(&Memos::start().await).await;
    }
    let kinds = [Release::V0_27, Release::V0_30, Release::Dev, Release::V0_31, Release::V26_11_2];
    for release in support::chosen_releases().unwrap_or(kinds.into()) {
        println!("on {}", release.version());
        scenario(&Memos::playing(release).await).await;
    }
}

/// PostgreSQL rounds a comment's time up, which would date it after a change that follows at once.
async fn let_comments_age() {
    if support::is_on("postgres") {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    }
}

/// A folder for one test's history.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn flags(&self) -> [&str; 2] {
        ["--history", self.0.path().to_str().unwrap()]
    }
}
