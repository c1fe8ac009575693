//! The `memos-mcp` command.

fn main() {}
