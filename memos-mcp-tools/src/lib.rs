//! The runtime behind generated MCP tools.
