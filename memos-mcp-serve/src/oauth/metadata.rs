//! The documents that tell a client how to sign in: RFC 9728 for each route, and RFC 8414.

use http::StatusCode;
use serde_json::{Value, json};

use super::{
    site::{Resource, Site},
    wire::json_reply,
};
use crate::{Server, endpoint::Reply};

const OF_RESOURCE: &str = "/.well-known/oauth-protected-resource";
const OF_SERVER: &str = "/.well-known/oauth-authorization-server";

/// Where the document for the route at `path` below `/mcp` is.
pub fn url_for(site: &Site, path: &str) -> String {
    format!("{}{OF_RESOURCE}{}/mcp{path}", site.origin(), site.subpath())
}

pub fn document(server: &Server, site: &Site, path: &str) -> Reply {
    let document = match (path.strip_prefix(OF_RESOURCE), path.strip_prefix(OF_SERVER)) {
        (Some(rest), _) => of_resource(server, site, rest),
        (_, Some(rest)) if rest.is_empty() || rest == site.subpath() => Some(of_server(site)),
        _ => None,
    };
    match document {
        Some(document) => json_reply(StatusCode::OK, &document),
        None => json_reply(StatusCode::NOT_FOUND, &json!({"error": "not_found"})),
    }
}

fn of_resource(server: &Server, site: &Site, path: &str) -> Option<Value> {
    let path = if path.is_empty() { "" } else { site.below_mcp(path)? };
    Some(json!({
        // Clients compare this with the URL as it was typed, so the path stays as it came.
        "resource": site.url(path),
        "resource_name": server.identity.name,
        "authorization_servers": [site.issuer()],
        "scopes_supported": Resource::at(server, path)?.scopes(),
        "bearer_methods_supported": ["header"],
    }))
}

fn of_server(site: &Site) -> Value {
    json!({
        "issuer": site.issuer(),
        "authorization_endpoint": site.url("/oauth/authorize"),
        "token_endpoint": site.url("/oauth/token"),
        "registration_endpoint": site.url("/oauth/register"),
        "scopes_supported": ["read", "write"],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code"],
        "token_endpoint_auth_methods_supported": ["none"],
        "code_challenge_methods_supported": ["S256"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    })
}
