//! Security schemes, and which of them an operation takes.

use indexmap::IndexMap;
use openapiv3::{APIKeyLocation, SecurityScheme};
use serde_json::Value;

use super::{Api, Forms, Location, Others, Parameter, SchemaId, Shape, convert, elements, members};
use crate::names::{self, Namespace};

/// The variables of a server's flags. A secret in one would be parsed as the flag, and printed.
const FLAG_VARIABLES: &str = "URL TOOLSETS READ_ONLY MAX_RESULT_BYTES TIMEOUT LOG_LEVEL JSON \
    LISTEN PUBLIC_URL SESSIONS MAX_REQUEST_BYTES HELP VERSION FILES HEADERS PROXY TOOL_SEARCH OAUTH \
    OAUTH_DAYS OAUTH_HOSTS OAUTH_KEY RISKY AUDIT DRY_RUN";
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

/// Whether a parameter or a field holds the caller's credential, though no scheme says so. Outside
/// a header a token may be data, such as an invitation's, so the document's words must agree.
fn is_credential(name: &str, is_header: bool, description: Option<&str>) -> bool {
    const NAMES: [&str; 7] =
        ["api_key", "apikey", "token", "access_token", "api_token", "auth_token", "private_token"];
    let name = names::snake(name, "");
    let name = name.trim_start_matches("x_");
    let words = description.unwrap_or_default().to_lowercase();
    let says_so = words.starts_with("auth") || words.starts_with("your ");
    NAMES.contains(&name) && (is_header || says_so)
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
        &Parameter { location, name, description, .. }: &Parameter,
        security: &mut Vec<Vec<Scheme>>,
    ) -> bool {
        let is_here = |scheme: &&Scheme| scheme.place.is_at(location, name);
        if security.iter().flatten().any(|scheme| is_here(&scheme)) {
            return true;
        }
        let variable = format!("{}_{}", names::snake(name, ""), location.as_str()).to_uppercase();
        let undeclared = match location {
            Location::Header if is_authorization(name) => {
                Some(Scheme::new("AUTHORIZATION".into(), Place::Header(name.into())))
            }
            _ if !is_credential(name, location == Location::Header, description) => None,
            Location::Header => Some(Scheme::new(variable, Place::Header(name.into()))),
            Location::Query => Some(Scheme::new(variable, Place::Query(name.into()))),
            Location::Cookie => Some(Scheme::new(variable, Place::Cookie(name.into()))),
            Location::Path => None,
        };
        let Some(scheme) = self.schemes.values().find(is_here).cloned().or(undeclared) else {
            return false;
        };
        let with_it = security.iter().map(|set| [set, std::slice::from_ref(&scheme)].concat());
        *security = with_it.chain(security.clone()).chain([vec![scheme.clone()]]).collect();
        true
    }

    /// A body's schema without the field that repeats the credential of a scheme.
    pub(super) fn without_credential(&mut self, body: SchemaId) -> SchemaId {
        let schema = self.schemas.get(body);
        let Some(mut object) = schema.object().cloned() else { return body };
        let found = object.properties.iter().find(|(name, id)| {
            is_credential(name, false, self.schemas.get(**id).notes.description)
        });
        // In a named schema it is data, such as the token that a new connection will use.
        let Some((&name, _)) = found.filter(|_| schema.name.is_none()) else { return body };
        object.properties.shift_remove(name);
        object.required.shift_remove(name);
        object.others =
            if object.others == Others::Unstated { Others::Refused } else { object.others };
        let forms = Forms { object: Some(object), ..Forms::default() };
        self.schemas.make(Shape::Of(forms.into()), schema.notes)
    }
}
