//! This server's own addresses.

use http::{HeaderMap, StatusCode, Uri, uri::Authority};
use percent_encoding::percent_decode_str;

use super::wire::Failure;
use crate::{
    PublicUrl, Server,
    endpoint::Refusal,
    narrowing::{Narrowing, Route},
};

pub struct Site(PublicUrl);

impl Site {
    /// Without a public URL, the request's `host` is used. It has been checked to be loopback.
    pub fn new(public_url: Option<&PublicUrl>, host: &Authority) -> Result<Self, Refusal> {
        let url = public_url.cloned().or_else(|| format!("http://{host}").parse().ok());
        url.map(Self).ok_or_else(|| Refusal::new(StatusCode::BAD_REQUEST, "The Host is not valid."))
    }

    pub fn is_https(&self) -> bool {
        self.0.is_https()
    }

    /// Such as `https://example.com`.
    pub fn origin(&self) -> String {
        self.0.origin()
    }

    /// What comes before `/mcp`, such as `/notes`. It may be empty.
    pub fn subpath(&self) -> &str {
        self.0.subpath()
    }

    pub fn issuer(&self) -> String {
        self.origin() + self.subpath()
    }

    /// The URL of what is at `path` below `/mcp`.
    pub fn url(&self, path: &str) -> String {
        format!("{}/mcp{path}", self.issuer())
    }

    pub fn page_path(&self) -> String {
        format!("{}/mcp/oauth/authorize", self.subpath())
    }

    /// The part below `/mcp` of a path on this server's origin.
    pub fn below_mcp<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.strip_prefix(self.subpath())?.strip_prefix("/mcp")
    }

    /// The one route that the `resource` parameters name. There is none if they name only this
    /// server as a whole. A query is ignored, as it is by the endpoint.
    pub fn route(&self, server: &Server, urls: &[String]) -> Result<Option<Resource>, Failure> {
        let unknown =
            || Failure::new("invalid_target", format!("The resource is {}.", self.url("")));
        let mut route: Option<Resource> = None;
        for url in urls {
            let uri = self.own_uri(url).ok_or_else(unknown)?;
            if ["", self.subpath()].contains(&uri.path().trim_end_matches('/')) {
                continue;
            }
            let named = self.below_mcp(uri.path()).and_then(|path| Resource::at(server, path));
            let named = named.ok_or_else(unknown)?;
            if route.is_some_and(|other| other.path != named.path) {
                return Err(Failure::new("invalid_target", "A sign-in is for one resource."));
            }
            route = Some(named);
        }
        Ok(route)
    }

    fn own_uri(&self, url: &str) -> Option<Uri> {
        let is_own = !url.contains('#') && url.parse::<PublicUrl>().ok()?.origin() == self.origin();
        url.parse().ok().filter(|_| is_own)
    }
}

/// One MCP route, such as `/mcp/readonly`. A token is good for one.
pub struct Resource {
    /// The part below `/mcp`, decoded and with no slash at its end.
    pub path: String,
    /// Whether the route has a tool that changes something.
    pub has_writes: bool,
}

impl Resource {
    /// The scopes that mean something on this route.
    pub fn scopes(&self) -> &'static [&'static str] {
        if self.has_writes { &["read", "write"] } else { &["read"] }
    }

    /// The route at `path` below `/mcp`, if there is one.
    pub fn at(server: &Server, path: &str) -> Option<Self> {
        let route = Route::parse(&format!("/mcp{path}"))?;
        let narrowing = Narrowing::of_request(server, &route, &HeaderMap::new()).ok()?;
        Some(Self {
            path: normal_path(path),
            has_writes: server.tools_for(&narrowing).iter().any(|it| !it.info().hints.read_only),
        })
    }
}

pub fn normal_path(path: &str) -> String {
    percent_decode_str(path.trim_end_matches('/')).decode_utf8_lossy().into_owned()
}
