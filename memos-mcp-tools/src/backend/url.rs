//! The address of an API, as people type it.

use std::{fmt, str::FromStr};

use http::{
    Uri,
    uri::{Authority, Scheme},
};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use crate::{Error, secrets::bare};

/// An `http` or `https` address with an optional path. It prints without a trailing slash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BaseUrl {
    scheme: Scheme,
    authority: Authority,
    path: String,
}

impl BaseUrl {
    pub(crate) fn is_https(&self) -> bool {
        self.scheme == Scheme::HTTPS
    }

    pub(super) fn authority(&self) -> &Authority {
        &self.authority
    }

    /// The whole URL, unless `Url` would resolve the path to another one.
    pub(super) fn join(&self, relative: &Uri) -> Result<Url, Error> {
        let is_dots = |part| matches!(&*percent_decode_str(part).decode_utf8_lossy(), "." | "..");
        if relative.path().contains('\\') || relative.path().split('/').any(is_dots) {
            return Err(Error::arguments(
                "Nothing was sent: the path has a backslash, or a segment that is `.` or `..`.",
            ));
        }
        let relative = relative.path_and_query().map_or("/", |path| path.as_str());
        // Without a slash between them, a path would continue the host's name.
        let relative = relative.strip_prefix('/').unwrap_or(relative);
        let (scheme, host) = (self.scheme.as_str(), self.authority.as_str());
        let whole = [scheme, "://", host, &self.path, "/", relative];
        Url::parse(&whole.concat()).map_err(|error| {
            Error::arguments(format!("The URL and the arguments make no valid address: {error}"))
        })
    }
}

impl FromStr for BaseUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // The text is never quoted, since a wrong one may hold a password or a token.
        let wrong = |why: &str| Error::arguments(format!("The URL {why}."));
        let text = bare(text, "");
        let no_scheme = || wrong("must start with http:// or https:// and name a host");
        let parts = text.parse::<Uri>().map_err(|_| no_scheme())?.into_parts();
        let (Some(scheme), Some(authority), Some(path)) =
            (parts.scheme, parts.authority, parts.path_and_query)
        else {
            return Err(no_scheme());
        };
        if (scheme != Scheme::HTTP && scheme != Scheme::HTTPS) || authority.host().is_empty() {
            return Err(no_scheme());
        }
        if authority.as_str().contains('@') {
            return Err(wrong("has a user name in it; give credentials in the environment"));
        }
        if authority.port().is_none() && authority.as_str().len() > authority.host().len() {
            return Err(wrong("has a port that is not a number from 0 to 65535"));
        }
        if path.query().is_some() {
            return Err(wrong("has a query; remove the `?` and what follows it"));
        }
        Ok(Self { scheme, authority, path: path.path().trim_end_matches('/').to_owned() })
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}://{}{}", self.scheme, self.authority, self.path)
    }
}
