//! The generator, from a document to the bytes that its tools send.
//!
//! Each document in `cases/` has its generated module beside it. `snapshots` holds that to what
//! the generator writes now, and the other tests compile and call it.

mod bodies;
mod builder;
mod care;
mod changes;
mod command;
mod credentials;
mod curation;
mod destroying;
mod endings;
mod files;
mod harness;
mod inference;
mod manual;
mod names;
mod operator;
mod paging;
#[path = "cases/project_test.rs"]
#[rustfmt::skip]
mod project_test;
mod property;
mod queries;
mod replies;
mod requests;
mod results;
mod shaping;
mod snapshots;
mod stand_in;
mod strictness;
mod token;
mod tool_search;
mod types;
mod update;
mod usage;
mod writes;

// What the test of a new project calls.
use self::writes as api;
