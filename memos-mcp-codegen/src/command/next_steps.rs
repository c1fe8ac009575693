//! What `new` tells the user when it is done.

use std::path::Path;

use memos_mcp_codegen::{Checked, document::Document};

use super::{summary, tags};

/// Above this many tools, a server lists four tools for searching instead.
const MAX_LISTED: usize = 80;

pub fn after_new(
    dir: &Path,
    prefix: &str,
    url: &str,
    document: &Document,
    checked: &Checked,
) -> String {
    let dir = dir.display();
    let mut lines = vec![format!("Wrote {dir}: {}", summary(checked).trim_end())];
    let is_large = checked.tools() > MAX_LISTED;
    if is_large {
        lines.push(format!(
            "That is more than {MAX_LISTED}, so a client will see four tools that find, describe and call them."
        ));
        let tags = tags::in_words(document, checked.listings());
        if !tags.is_empty() {
            lines.push(format!(
                "For a smaller server that builds faster, give `new --tags` some of: {tags}."
            ));
        }
    }
    let call = if is_large { r#"find_tools '{"query": "A TASK"}'"# } else { "TOOL '{}'" };
    lines.extend([
        "\nNext:".to_owned(),
        format!("  cd {dir}"),
        "  cargo run -- tools".to_owned(),
        format!("  export {prefix}_URL={url}"),
        format!("  cargo run -- call {call}"),
        "\nIts README.md names the variables for credentials, and says how to add it to a client."
            .to_owned(),
        "Its tools.toml chooses the tools.\n".to_owned(),
    ]);
    lines.join("\n")
}
