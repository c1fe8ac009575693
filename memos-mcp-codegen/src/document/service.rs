//! What a document says of the whole service: its name, addresses, tags and credentials.

use serde_json::{Value, json};

use super::Object;
use super::keywords::{copy_texts, text};
use super::node::Node;
use super::normalise::Normaliser;

impl<'a> Normaliser<'a> {
    /// The root of the normal form, without paths and components.
    pub fn service(&mut self, root: &Node<'a>) -> Object {
        let mut info = Object::from_iter(["title", "version"].map(|key| (key.into(), "".into())));
        if let Some(node) = root.get("info").and_then(|node| self.files.follow(&node).ok()) {
            copy_texts(&node, &["title", "version", "description"], &mut info);
        }
        let tags = root.items("tags").into_iter().filter_map(|node| {
            let mut tag = Object::new();
            copy_texts(&node, &["name", "description"], &mut tag);
            tag.contains_key("name").then_some(tag)
        });
        let mut service = Object::new();
        service.insert("openapi".into(), "3.0.3".into());
        service.insert("info".into(), info.into());
        service.insert("tags".into(), tags.collect());
        service.extend(servers(root).or_else(|| host(root)).map(|it| ("servers".into(), it)));
        service.extend(security(root).map(|it| ("security".into(), it)));
        service
    }

    pub fn security_schemes(&mut self, root: &Node<'a>) -> Object {
        let mut declared = self.entries(root, "securityDefinitions");
        if let Some(components) = root.get("components").and_then(|it| self.files.follow(&it).ok())
        {
            declared.extend(self.entries(&components, "securitySchemes"));
        }
        let mut schemes = Object::new();
        for (name, node) in declared {
            match self.files.follow(&node).map(|node| security_scheme(&node)) {
                Ok(Some(scheme)) => drop(schemes.insert(name.into(), scheme)),
                Ok(None) => self.depart(
                    node.flaw(format!("no credential is sent for the security scheme `{name}`"))
                        .help("the kinds that work are http, apiKey, oauth2 and openIdConnect"),
                ),
                Err(flaw) => self.depart(flaw),
            }
        }
        schemes
    }
}

fn security_scheme(node: &Node) -> Option<Value> {
    let lower = |key| node.str(key).map(str::to_ascii_lowercase);
    let mut scheme = match lower("type")?.as_str() {
        kind @ ("basic" | "bearer") => json!({ "type": "http", "scheme": kind }),
        "http" => json!({ "type": "http", "scheme": lower("scheme")? }),
        "apikey" => {
            let place = lower("in").filter(|it| matches!(&**it, "header" | "query" | "cookie"))?;
            json!({ "type": "apiKey", "in": place, "name": node.str("name")? })
        }
        // Of the ways to get a token, only this one needs no person and no browser.
        "oauth2" => match client_credentials_url(node) {
            Some(url) => {
                let flow = json!({ "tokenUrl": url, "scopes": {} });
                json!({ "type": "oauth2", "flows": { "clientCredentials": flow } })
            }
            None => json!({ "type": "oauth2", "flows": {} }),
        },
        "openidconnect" => {
            let url = node.str("openIdConnectUrl").unwrap_or_default();
            json!({ "type": "openIdConnect", "openIdConnectUrl": url })
        }
        _ => return None,
    };
    copy_texts(node, &["description"], scheme.as_object_mut()?);
    Some(scheme)
}

fn client_credentials_url<'a>(scheme: &Node<'a>) -> Option<&'a str> {
    let in_swagger = scheme.str("tokenUrl").filter(|_| scheme.str("flow") == Some("application"));
    in_swagger.or(scheme.value["flows"]["clientCredentials"]["tokenUrl"].as_str())
}

/// The `security` of the root or of an operation. An empty list is kept: it means none is needed.
pub(super) fn security(node: &Node) -> Option<Value> {
    node.get("security")?;
    let requirement = |requirement: Node| -> Value {
        let names = requirement.own_entries().into_iter().map(|(name, _)| name);
        let scopes = |name| requirement.items(name).into_iter().filter_map(|it| text(it.value));
        let names = names.chain(requirement.value.as_str());
        names.map(|name| (name, scopes(name).collect::<Value>())).collect()
    };
    Some(node.items("security").into_iter().map(requirement).collect())
}

/// The `servers` of the root, a path or an operation.
pub(super) fn servers(node: &Node) -> Option<Value> {
    let server = |server: Node| {
        let variables = server.entries("variables").into_iter().filter_map(|(name, variable)| {
            let default = variable.get("default").or_else(|| variable.items("enum").pop())?;
            Some((name, json!({ "default": text(default.value)? })))
        });
        let url = server.str("url").or(server.value.as_str())?;
        Some(json!({ "url": url, "variables": variables.collect::<Value>() }))
    };
    let servers: Vec<_> = node.items("servers").into_iter().filter_map(server).collect();
    (!servers.is_empty()).then(|| servers.into())
}

/// Swagger's `schemes`, `host` and `basePath` as a list of one server.
fn host(root: &Node) -> Option<Value> {
    let base = root.str("basePath").map(|base| format!("/{}", base.trim_start_matches('/')));
    let schemes = root.items("schemes");
    let offers = |wanted| schemes.iter().any(|scheme| scheme.value == wanted);
    let scheme = if offers("http") && !offers("https") { "http" } else { "https" };
    let url = match root.str("host").filter(|host| !host.is_empty()) {
        Some(host) if host.contains("://") => format!("{host}{}", base.unwrap_or_default()),
        Some(host) => format!("{scheme}://{host}{}", base.unwrap_or_default()),
        None => base?,
    };
    Some(json!([{ "url": url }]))
}
