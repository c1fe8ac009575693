//! The clients that need no setting, as their makers publish them.
//!
//! Their documents are never fetched, since some data centres are refused. Each address is listed
//! whole: other pages on the same hosts may be run by anyone.

/// Stands for one path segment that a client makes up. No URL that we take can have it.
const ID: &str = "<id>";

pub struct Known {
    id: &'static str,
    pub name: &'static str,
    pub redirects: &'static [&'static str],
}

const CODEX_REDIRECTS: &[&str] = &[
    "http://127.0.0.1/callback",
    "http://localhost/callback",
    "http://127.0.0.1/callback/<id>",
    "http://localhost/callback/<id>",
];

const CLIENTS: [Known; 10] = [
    Known {
        id: "https://claude.ai/oauth/mcp-oauth-client-metadata",
        name: "Claude",
        redirects: &["https://claude.ai/api/mcp/auth_callback"],
    },
    Known {
        id: "https://claude.ai/oauth/claude-code-client-metadata",
        name: "Claude Code",
        redirects: &["http://localhost/callback", "http://127.0.0.1/callback"],
    },
    Known {
        id: "https://chatgpt.com/oauth/client.json",
        name: "ChatGPT",
        redirects: &["https://chatgpt.com/connector_platform_oauth_redirect"],
    },
    Known {
        id: "https://chatgpt.com/oauth/codex/client.json",
        name: "Codex",
        redirects: CODEX_REDIRECTS,
    },
    Known {
        id: "https://chatgpt.com/oauth/codex/<id>/client.json",
        name: "Codex",
        redirects: CODEX_REDIRECTS,
    },
    Known {
        id: "https://vscode.dev/oauth/client-metadata.json",
        name: "Visual Studio Code",
        redirects: &["http://127.0.0.1/", "https://vscode.dev/redirect"],
    },
    Known {
        id: "https://github.com/copilot/cli/client-metadata.json",
        name: "GitHub Copilot CLI",
        redirects: &["http://127.0.0.1/"],
    },
    Known {
        id: "https://opencode.ai/oauth/opencode/client.json",
        name: "opencode",
        redirects: &[
            "http://127.0.0.1/callback",
            "http://localhost/callback",
            "http://127.0.0.1/mcp/oauth/callback",
        ],
    },
    Known {
        id: "https://cursor.com/oauth/mcp-client.json",
        name: "Cursor",
        redirects: &[
            "http://127.0.0.1/callback",
            "http://localhost/callback",
            "https://www.cursor.com/agents/mcp/oauth/callback",
        ],
    },
    Known {
        id: "https://zed.dev/oauth/client-metadata.json",
        name: "Zed",
        redirects: &["http://127.0.0.1/callback"],
    },
];

/// Where some of them return when they register.
const OTHER_REDIRECTS: [&str; 3] = [
    "https://claude.com/api/mcp/auth_callback",
    "https://chatgpt.com/connector/oauth/<id>",
    "cursor://anysphere.cursor-mcp/oauth/callback",
];

pub fn client(id: &str) -> Option<&'static Known> {
    CLIENTS.iter().find(|client| fits(client.id, id))
}

pub fn has_redirect(url: &str) -> bool {
    let published = CLIENTS.iter().flat_map(|client| client.redirects);
    published.chain(&OTHER_REDIRECTS).any(|pattern| fits(pattern, url))
}

/// Whether `url` is `pattern`, with an id in the place of [`ID`].
pub fn fits(pattern: &str, url: &str) -> bool {
    let Some((before, after)) = pattern.split_once(ID) else { return pattern == url };
    let id = url.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    id.is_some_and(|id| (1..=128).contains(&id.len()) && id.bytes().all(is_plain))
}
