//! Security schemes, and which of them an operation takes.

use indexmap::IndexMap;
use openapiv3::{APIKeyLocation, SecurityScheme};
use serde_json::Value;

use super::{Api, Location, convert, elements, members};
use crate::names::{self, Namespace};

/// The variables of a server's flags. A secret in one would be parsed as the flag, and printed.
const FLAG_VARIABLES: &str = "URL TOOLSETS READ_ONLY MAX_RESULT_BYTES TIMEOUT LOG_LEVEL JSON \
    LISTEN PUBLIC_URL SESSIONS MAX_REQUEST_BYTES HELP VERSION FILES HEADERS PROXY TOOL_SEARCH OAUTH \
    OAUTH_DAYS OAUTH_HOSTS OAUTH_KEY";
/// The variable of the bearer token that goes with every request.
const TOKEN: &str = "TOKEN";

/// One way to authenticate.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Scheme {
    /// The end of the name of the environment variable that holds its secret.
    pub name: String,
    /// Where its secret goes.
    pub place: Place,
    /// What the document says of it.
    pub description: String,
    /// Where an OAuth client gets a token, if it can with only its own id and secret.
    pub token_url: Option<String>,
    /// The OAuth scopes that an operation needs, with spaces between.
    pub scopes: String,
}

impl Scheme {
    fn new(name: String, place: Place) -> Self {
        Self { name, place, description: String::new(), token_url: None, scopes: String::new() }
    }
}

/// Where a secret goes in a request.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Place {
    /// `Authorization: Bearer`.
    Bearer,
    /// `Authorization: Basic`.
    Basic,
    /// The header of this name.
    Header(String),
    /// The query parameter of this name.
    Query(String),
    /// The cookie of this name.
    Cookie(String),
}

impl Place {
    fn is_at(&self, location: Location, name: &str) -> bool {
        match (self, location) {
            (Self::Bearer | Self::Basic, Location::Header) => is_authorization(name),
            (Self::Header(ours), Location::Header) => ours.eq_ignore_ascii_case(name),
            (Self::Query(ours), Location::Query) | (Self::Cookie(ours), Location::Cookie) => {
                ours == name
            }
            _ => false,
        }
    }
}

fn is_authorization(header: &str) -> bool {
    header.eq_ignore_ascii_case("authorization")
}

/// The schemes by their names in the document.
pub(super) fn schemes(root: &Value) -> IndexMap<&str, Scheme> {
    let mut variables = Namespace::without(FLAG_VARIABLES.split_whitespace());
    let mut schemes = IndexMap::new();
    for (key, node) in members(&root["components"]["securitySchemes"]) {
        let Some(place) = place(node) else { continue };
        let wanted = names::snake(key, "scheme").to_ascii_uppercase();
        // A scheme that took this variable could put the token in a URL, and so in a log.
        if wanted == TOKEN && place != Place::Bearer {
            variables.take(TOKEN);
        }
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let scheme = Scheme {
            description: text(&node["description"]).unwrap_or_default(),
            token_url: text(&node["flows"]["clientCredentials"]["tokenUrl"]),
            ..Scheme::new(variables.claim(&wanted, "_"), place)
        };
        schemes.insert(key, scheme);
    }
    schemes
}

fn place(node: &Value) -> Option<Place> {
    if node["type"] == "oauth2" || node["type"] == "openIdConnect" {
        return Some(Place::Bearer);
    }
    Some(match convert(node, &["type", "scheme", "in", "name"]).ok()? {
        SecurityScheme::APIKey { location, name, .. } => match location {
            APIKeyLocation::Header => Place::Header(name),
            APIKeyLocation::Query => Place::Query(name),
            APIKeyLocation::Cookie => Place::Cookie(name),
        },
        SecurityScheme::HTTP { scheme, .. } if scheme.eq_ignore_ascii_case("basic") => Place::Basic,
        SecurityScheme::HTTP { scheme, .. } if !scheme.eq_ignore_ascii_case("bearer") => {
            Place::Header("Authorization".into())
        }
        _ => Place::Bearer,
    })
}

impl Api<'_> {
    /// The alternative sets of schemes that an operation takes.
    pub(super) fn security(&self, operation: &Value) -> Vec<Vec<Scheme>> {
        let Some(stated) = operation.get("security").or(self.document.root().get("security"))
        else {
            // Many documents declare a scheme and never say where it applies.
            return self.schemes.values().map(|scheme| vec![scheme.clone()]).collect();
        };
        let named = |(name, scopes): (&str, &Value)| {
            let mut scheme = self.schemes.get(name)?.clone();
            if scheme.token_url.is_some() {
                scheme.scopes =
                    elements(scopes).filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
            }
            Some(scheme)
        };
        elements(stated)
            .map(|set| members(set).filter_map(named).collect::<Vec<_>>())
            .filter(|set| !set.is_empty())
            .collect()
    }

    /// If a parameter carries a secret, makes it part of `security` and returns true.
    pub(super) fn take_as_credential(
        &self,
        location: Location,
        name: &str,
        security: &mut Vec<Vec<Scheme>>,
    ) -> bool {
        let is_here = |scheme: &&Scheme| scheme.place.is_at(location, name);
        if security.iter().flatten().any(|scheme| is_here(&scheme)) {
            return true;
        }
        let undeclared = (location == Location::Header && is_authorization(name))
            .then(|| Scheme::new("AUTHORIZATION".into(), Place::Header(name.into())));
        let Some(scheme) = self.schemes.values().find(is_here).cloned().or(undeclared) else {
            return false;
        };
        let with_it = security.iter().map(|set| [set, std::slice::from_ref(&scheme)].concat());
        *security = with_it.chain(security.clone()).chain([vec![scheme.clone()]]).collect();
        true
    }
}
