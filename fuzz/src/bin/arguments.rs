//! Any arguments for any tool. Two bytes choose the tool, and each line after them is one
//! argument: a byte that chooses its name, then JSON or plain text.

#![no_main]

use memos_mcp_fuzz::{PROFILES, call};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [profile, tool, lines @ ..] = input else { return };
    let tools = &PROFILES[usize::from(profile % 2)];
    let tool = tools.iter().cycle().nth(usize::from(*tool)).unwrap();
    let properties = tool.definition().input_schema.get("properties").and_then(Value::as_object);
    let names = properties.into_iter().flat_map(|properties| properties.keys());
    let arguments = lines.split(|byte| *byte == b'\n').filter_map(|line| {
        let (name, text) = line.split_first()?;
        let plain = |_| Value::from(String::from_utf8_lossy(text));
        let name = names.clone().cycle().nth(usize::from(*name))?;
        Some((name, serde_json::from_slice(text).unwrap_or_else(plain)))
    });
    call(tools, tool.info().name, arguments.collect()).ok();
});
