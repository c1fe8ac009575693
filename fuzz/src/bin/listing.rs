//! A page token, an `orderBy` and a `filter`, one to a line.

#![no_main]

use memos_mcp_fuzz::{PROFILES, call};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let names = ["pageToken", "orderBy", "filter"].into_iter();
    let mut arguments: Value = names.zip(text.splitn(3, '\n')).collect();
    arguments["pageSize"] = json!(1);
    let list = |arguments: &Value| call(&PROFILES[0], "memo_list_memos", arguments.clone());
    if let Ok(page) = list(&arguments) {
        arguments["pageToken"] = page["nextPageToken"].clone();
        list(&arguments).expect("a token that we gave out is accepted");
    }
});
