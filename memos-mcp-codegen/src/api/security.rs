//! Security schemes, and which of them an operation takes.

use openapiv3::{APIKeyLocation, SecurityScheme};
use serde_json::Value;

use super::{Api, Location, convert, elements, members};

/// One way to authenticate.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Scheme {
    pub name: String,
    pub place: Place,
}

/// Where a secret goes in a request.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Bearer,
    Basic,
    Header(String),
    Query(String),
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

pub(super) fn schemes(root: &Value) -> Vec<Scheme> {
    members(&root["components"]["securitySchemes"])
        .filter_map(|(name, node)| Some(Scheme { name: name.to_owned(), place: place(node)? }))
        .collect()
}

fn place(node: &Value) -> Option<Place> {
    // The flows are not read: a token is obtained elsewhere, and sent as a bearer's.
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
            return self.schemes.iter().map(|scheme| vec![scheme.clone()]).collect();
        };
        let named = |name: &str| self.schemes.iter().find(|scheme| scheme.name == name).cloned();
        elements(stated)
            .map(|set| members(set).filter_map(|(name, _)| named(name)).collect::<Vec<_>>())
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
            .then(|| Scheme { name: "authorization".into(), place: Place::Header(name.into()) });
        let Some(scheme) = self.schemes.iter().find(is_here).cloned().or(undeclared) else {
            return false;
        };
        let with_it = security.iter().map(|set| [set, std::slice::from_ref(&scheme)].concat());
        *security = with_it.chain(security.clone()).chain([vec![scheme.clone()]]).collect();
        true
    }
}
