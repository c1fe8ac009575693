//! Generates the tools from `openapi/`, following a checkout's API if one is named.

fn main() {
    memos_mcp_codegen::Builder::new("openapi/memos.yaml", "openapi/tools.toml")
        .overlay_from_env("MEMOS_OPENAPI")
        .overlay_from_env("MEMOS_PROTO")
        .build();
}
