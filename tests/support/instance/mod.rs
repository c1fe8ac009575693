//! A real Memos on loopback and bare REST to it. It needs nothing else from the tests, so the
//! chores include it too.

#![allow(dead_code, reason = "each program that includes this module uses a part of it")]
#![allow(clippy::expect_used, clippy::panic, reason = "a failed set-up ends the run")]

pub mod process;
pub mod real;
pub mod rest;
