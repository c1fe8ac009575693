//! The words of a search.

#![no_main]

use memos_mcp_fuzz::{PROFILES, call};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|query: &str| {
    if let Err(error) = call(&PROFILES[0], "search_memos", json!({"query": query})) {
        assert!(query.len() > 1000, "only its length can be wrong with a query: {error}");
    }
});
