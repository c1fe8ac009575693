//! Memos' address, as people copy it.

use memos_mcp_tools::{Backend, BaseUrl, Error};

/// What people copy from the API's documentation, or from another MCP server's settings.
const ENDINGS: [&str; 3] = ["/api/v1", "/api", "/mcp"];

/// The Memos at `url`: the address of its home page, with or without `/api/v1` or `/mcp`.
pub fn connect(url: &str) -> Result<Backend, Error> {
    Backend::http(&home_page(url)?)
}

pub(crate) fn home_page(url: &str) -> Result<String, Error> {
    let url = url.parse::<BaseUrl>()?.to_string();
    // A host can be called `api` too, and then nothing is left without it.
    let home = ENDINGS.iter().find_map(|ending| url.strip_suffix(ending));
    Ok(home.filter(|home| !home.ends_with('/')).unwrap_or(&url).to_owned())
}

#[cfg(test)]
mod tests {
    use super::home_page;

    #[test]
    fn only_a_known_ending_of_the_path_is_dropped() {
        for (typed, home) in [
            (" http://memos:5230/api/v1/ ", "http://memos:5230"),
            ("https://example.com/notes/mcp", "https://example.com/notes"),
            ("https://example.com/rapi", "https://example.com/rapi"),
            ("http://api", "http://api"),
        ] {
            assert_eq!(home_page(typed).unwrap(), home);
        }
    }
}
