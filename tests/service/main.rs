//! The built program as a command and as a service: flags, signals, logs and replicas.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "this is test code")]

mod certificate;
mod command;
mod connecting;
mod ordering;
#[cfg(unix)]
mod replicas;
#[cfg(unix)]
mod running;
mod sharing;
#[cfg(feature = "oauth")]
mod sign_in;
#[path = "../support/mod.rs"]
mod support;

/// Asks a process that the test started to stop.
#[cfg(unix)]
fn terminate(process: &tokio::process::Child) {
    let command = format!("kill -TERM {}", process.id().unwrap());
    assert!(std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success());
}
