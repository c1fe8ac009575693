//! Where a browser may be sent with a code.

use http::Uri;
use memos_mcp_tools::Error;

use super::known;
use crate::endpoint::is_loopback;

const MAX_URL_BYTES: usize = 512;

/// An http or https URL that a browser reads as we do: it has no user name, backslash or fragment.
pub struct PlainUrl {
    uri: Uri,
    /// In lower case, with the port unless that is 443 for https.
    pub host: String,
}

impl PlainUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\\#\"<>".contains(&byte);
        if text.len() > MAX_URL_BYTES || !text.bytes().all(is_plain) {
            return None;
        }
        let uri: Uri = text.parse().ok()?;
        let (name, authority) = (uri.host()?, uri.authority()?.as_str());
        let with_port = uri.port_u16().map_or(name.to_owned(), |port| format!("{name}:{port}"));
        let host = match uri.scheme_str()? {
            _ if name.is_empty() || authority != with_port => return None,
            "https" => authority.strip_suffix(":443").unwrap_or(authority),
            "http" => authority,
            _ => return None,
        };
        Some(Self { host: host.to_ascii_lowercase(), uri })
    }

    pub fn is_https(&self) -> bool {
        self.uri.scheme_str() == Some("https")
    }

    pub fn is_loopback(&self) -> bool {
        self.uri.host().is_some_and(is_loopback)
    }

    pub fn path_and_query(&self) -> &str {
        self.uri.path_and_query().map_or("/", |path| path.as_str())
    }
}

/// The hosts that the operator has added.
pub struct Hosts(Vec<String>);

impl Hosts {
    pub fn new(listed: &[String]) -> Result<Self, Error> {
        let mut hosts = Vec::new();
        for text in listed.iter().map(|text| text.trim()).filter(|text| !text.is_empty()) {
            let name = text.strip_prefix("https://").unwrap_or(text);
            match PlainUrl::parse(&format!("https://{name}")) {
                Some(url) if url.path_and_query() == "/" && !name.contains('*') => {
                    hosts.push(url.host);
                }
                _ => {
                    return Err(Error::other(format!(
                        "`{text:.80}` is not a host. Give --oauth-hosts whole names, such as \
                         vscode.dev,example.com:8443."
                    )));
                }
            }
        }
        Ok(Self(hosts))
    }

    pub fn lists(&self, url: &PlainUrl) -> bool {
        url.is_https() && self.0.contains(&url.host)
    }

    pub fn allow_redirect(&self, url: &str) -> bool {
        known::has_redirect(url)
            || PlainUrl::parse(url).is_some_and(|url| url.is_loopback() || self.lists(&url))
    }
}

/// Whether a client that registered one URL may ask for the other. They must be equal, except that
/// a program on the person's own device may use any port (RFC 8252).
pub fn matches(registered: &str, asked: &str) -> bool {
    known::fits(&without_loopback_port(registered), &without_loopback_port(asked))
}

fn without_loopback_port(text: &str) -> String {
    match PlainUrl::parse(text).filter(|url| url.is_loopback() && !url.is_https()) {
        Some(url) => {
            format!("http://{}{}", url.uri.host().unwrap_or_default(), url.path_and_query())
        }
        None => text.to_owned(),
    }
}
