//! What `new` tells the user when it is done.

use std::path::Path;

use memos_mcp_codegen::{Checked, document::Document};

use super::{crates::Crates, summary, tags};

/// Above this many tools, a smaller server is worth a mention.
const MANY_TOOLS: usize = 50;

pub fn after_new(
    dir: &Path,
    prefix: &str,
    url: &str,
    crates: &Crates,
    document: &Document,
    checked: &Checked,
) -> String {
    let dir = dir.display();
    let mut text = format!("Wrote {dir}: {}", summary(checked));
    let tags = tags::in_words(document, checked.listings());
    if checked.tools() > MANY_TOOLS && !tags.is_empty() {
        text += &format!(
            "For a smaller server that builds faster, give `new --tags` some of: {tags}.\n"
        );
    }
    if let Crates::Checkout(_) = crates {
        text += "Its Cargo.toml has paths of this machine. For others to build it, put `git = \"URL\"` \
                 in their place, as `new --crates URL` does.\n";
    }
    text += &format!(
        "\nNext:\n  cd {dir}\n  cargo run -- tools\n  export {prefix}_URL={url}\n  \
         cargo run -- call TOOL '{{}}'\n\n\
         Its README.md names the variables for credentials, and says how to add it to a client.\n\
         Its tools.toml chooses the tools.\n"
    );
    text + &checked.advice().to_string()
}
