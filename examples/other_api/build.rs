//! Generates the tools.

fn main() {
    memos_mcp_codegen::build("api.yaml", "tools.toml");
}
