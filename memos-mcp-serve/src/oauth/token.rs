//! What a client holds after a sign-in. Every release opens the formats of those before it.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use memos_mcp_tools::endpoint::Place;
use serde::{Deserialize, Serialize};

use super::{
    OAuth,
    seal::{Sealed, Timestamp},
    site::Site,
};

/// Format 2. It is sealed as another kind than format 1, so that a release which would ignore the
/// person's limits cannot open it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccessToken {
    /// The value of the header that passed the API's check, such as `Bearer abc`.
    pub credential: String,
    pub choices: Choices,
    /// The path below `/mcp`. It is absent if the client named no route, as those from before
    /// MCP 2025-06-18 do not. The token is then good for every route of this server.
    pub route: Option<String>,
    pub expires: Timestamp,
}

impl Sealed for AccessToken {
    const KIND: &'static str = "access 2";
}

/// What the person chose on the page.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    pub access: Access,
    /// What was typed into the server's own fields, by their names. An empty one is left out.
    pub fields: BTreeMap<String, String>,
}

/// From the narrowest to the widest. The operator's settings hold beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    /// Writing, with risky writes refused.
    Refuse,
    /// Writing, with a question before a risky write.
    Ask,
    Write,
}

impl AccessToken {
    pub fn open(oauth: &OAuth, site: &Site, sealed: &str) -> Option<Self> {
        let of_format_1 = || oauth.key.open::<Format1>(site, sealed);
        let token = oauth.key.open(site, sealed);
        token.or_else(|| Some(of_format_1()?.migrate(oauth.server.page.token_place)))
    }

    pub fn is_for(&self, route: &str) -> bool {
        self.route.as_deref().is_none_or(|own| own == route)
    }
}

#[derive(Serialize, Deserialize)]
struct Format1 {
    api_token: String,
    may_write: bool,
    route: Option<String>,
    expires: Timestamp,
}

impl Sealed for Format1 {
    const KIND: &'static str = "access";
}

impl Format1 {
    fn migrate(self, place: Place) -> AccessToken {
        let Self { api_token, may_write, route, expires } = self;
        let credential = match place {
            Place::Header(_) | Place::Query(_) => api_token,
            Place::Cookie(name) => format!("{name}={api_token}"),
            Place::Basic => format!("Basic {}", STANDARD.encode(api_token)),
            _ => format!("Bearer {api_token}"),
        };
        let access = if may_write { Access::Write } else { Access::Read };
        AccessToken {
            credential,
            choices: Choices { access, fields: BTreeMap::new() },
            route,
            expires,
        }
    }
}
