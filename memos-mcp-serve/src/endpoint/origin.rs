//! The `Host` and `Origin` checks, which keep other sites' pages from using this server.

use std::{net::IpAddr, str::FromStr};

use http::{StatusCode, Uri, header, request::Parts, uri::Authority};
use memos_mcp_tools::Error;

use super::Refusal;

/// The `http` or `https` address at which clients reach a server. It may have a subpath, and
/// may end in `/mcp`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PublicUrl {
    secure: bool,
    host: String,
    port: u16,
    /// What comes before `/mcp`.
    subpath: String,
}

impl FromStr for PublicUrl {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self, Error> {
        let parse = || {
            let uri: Uri = url.trim().parse().ok()?;
            let (secure, port) = match uri.scheme_str()? {
                "http" => (false, 80),
                "https" => (true, 443),
                _ => return None,
            };
            let host = uri.host()?.to_ascii_lowercase();
            let path = format!("{}/", uri.path().trim_end_matches('/'));
            let subpath = path[..path.rfind("/mcp/").unwrap_or(path.len() - 1)].to_owned();
            Some(Self { secure, host, port: uri.port_u16().unwrap_or(port), subpath })
        };
        parse().ok_or_else(|| Error::other("expected a URL such as https://example.com/mcp"))
    }
}

impl PublicUrl {
    /// Such as `https://example.com`, with a port only if it is not the usual one.
    pub(crate) fn origin(&self) -> String {
        let (scheme, usual_port) = if self.secure { ("https", 443) } else { ("http", 80) };
        if self.port == usual_port {
            return format!("{scheme}://{}", self.host);
        }
        format!("{scheme}://{}:{}", self.host, self.port)
    }
}

#[cfg(feature = "oauth")]
impl PublicUrl {
    pub(crate) fn subpath(&self) -> &str {
        &self.subpath
    }

    pub(crate) fn is_https(&self) -> bool {
        self.secure
    }

    pub(crate) fn is_loopback(&self) -> bool {
        is_loopback(&self.host)
    }
}

/// Returns the request's host, if that and its origin are allowed.
pub fn check_origin(head: &Parts, public: Option<&PublicUrl>) -> Result<Authority, Refusal> {
    let host = match head.headers.get(header::HOST) {
        Some(host) => Authority::try_from(host.as_bytes()).ok(),
        None => head.uri.authority().cloned(),
    };
    let host = host
        .ok_or_else(|| Refusal::new(StatusCode::BAD_REQUEST, "The request has no valid Host."))?;
    // A proxy may drop or change the port, so only the name is compared.
    let name = host.host();
    if !is_loopback(name) && !public.is_some_and(|url| url.host.eq_ignore_ascii_case(name)) {
        return Err(forbidden("host", host.as_str()));
    }

    let Some(origin) = head.headers.get(header::ORIGIN) else { return Ok(host) };
    let origin = String::from_utf8_lossy(origin.as_bytes());
    let is_own = origin.split_once("://").is_some_and(|(_, authority)| host == *authority);
    let is_public = |origin: PublicUrl| public.is_some_and(|url| url.origin() == origin.origin());
    if is_own || origin.parse().is_ok_and(is_public) {
        return Ok(host);
    }
    Err(forbidden("origin", &origin))
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn forbidden(kind: &str, value: &str) -> Refusal {
    let advice = "If that is this server's address, give it as --public-url.";
    Refusal::new(StatusCode::FORBIDDEN, format!("The {kind} {value:.200} is not allowed. {advice}"))
}
