//! The address of a forward proxy, as people type it.

use std::{fmt, str::FromStr};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::BaseUrl;
use crate::{Error, secrets::bare};

/// A forward proxy: `http://` or `socks5://`, then an optional `user:password@`, a host and a
/// port. Printing it shows no password.
#[derive(Clone)]
pub struct Proxy {
    address: String,
    pub(super) route: reqwest::Proxy,
}

impl FromStr for Proxy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let text = bare(text, "");
            let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
            let (scheme, default_port) = match &*scheme.to_ascii_lowercase() {
                "http" => ("http", 80),
                // With the `h`, the proxy looks up the host's name, which only it may know.
                "socks5" | "socks5h" => ("socks5h", 1080),
                _ => return None,
            };
            let (login, host) = rest.rsplit_once('@').unwrap_or(("", rest));
            let host = format!("http://{host}").parse::<BaseUrl>().ok()?;
            let host = host.authority();
            let address = format!("{}:{}", host.host(), host.port_u16().unwrap_or(default_port));
            let mut route = reqwest::Proxy::all(format!("{scheme}://{address}")).ok()?;
            if !login.is_empty() {
                let (user, password) = login.split_once(':').unwrap_or((login, ""));
                route = route.basic_auth(&escaped(user), &escaped(password));
            }
            Some(Self { address, route })
        };
        // The text is never quoted, since it may hold a password.
        parse().ok_or_else(|| {
            Error::arguments("The proxy must be http://HOST:PORT or socks5://HOST:PORT.")
        })
    }
}

/// A name or password as a URL has it, whether or not it was typed that way.
fn escaped(typed: &str) -> String {
    let plain: Vec<u8> = percent_decode_str(typed).collect();
    percent_encode(&plain, NON_ALPHANUMERIC).to_string()
}

impl fmt::Display for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.address)
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Proxy({self})")
    }
}
