//! Typed, guarded MCP tools for Memos.
