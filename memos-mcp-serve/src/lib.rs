//! Serves a set of MCP tools.
