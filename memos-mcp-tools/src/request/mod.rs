//! From an operation's arguments to an HTTP request, by its endpoint's tables.

mod body;
mod derived;
pub(crate) mod files;
mod folder;
mod other_paths;
mod path;
mod style;

use bytes::Bytes;
use http::{Request, header};
use serde_json::{Map, Value};

pub(crate) use self::folder::Folder;
use self::style::Lists;
pub use self::{body::json_bytes, files::read_upload, path::resource_id};
use crate::{
    Error,
    endpoint::{Endpoint, Location},
};

type Arguments = Map<String, Value>;

/// Headers that frame or route a request are ours to set, whatever a document declares.
const RESERVED_HEADERS: [&str; 4] = ["host", "content-length", "transfer-encoding", "connection"];

pub(crate) fn build(endpoint: &Endpoint, arguments: Value) -> Result<Request<Bytes>, Error> {
    let mut arguments = match arguments {
        Value::Object(arguments) => arguments,
        _ => Arguments::new(),
    };
    derived::gather_body(endpoint, &mut arguments);
    derived::add_defaults(endpoint, &mut arguments)?;
    let mut uri = path::fill(endpoint, &mut arguments)?;
    derived::add_mask(endpoint, &mut arguments)?;
    derived::add_fills(endpoint, &mut arguments)?;

    let mut request = Request::builder().method(endpoint.method);
    request = request.header(header::ACCEPT, endpoint.accept);
    let (mut query, mut cookies) = (Vec::new(), Vec::new());
    for parameter in endpoint.parameters {
        let Some(value) = arguments.get(parameter.argument).filter(|value| !value.is_null()) else {
            continue;
        };
        match parameter.location {
            Location::Path => {}
            Location::Query => style::pairs(parameter, value, Lists::Repeated, &mut query),
            Location::Cookie => style::pairs(parameter, value, Lists::Repeated, &mut cookies),
            Location::Header => {
                let text = style::joined(parameter, value, str::to_owned);
                if text.contains(|letter| !matches!(letter, ' '..='~' | '\t')) {
                    let argument = parameter.argument;
                    return Err(Error::arguments(format!(
                        "`{argument}` goes in a header, so it must be one line of ASCII."
                    )));
                }
                if !RESERVED_HEADERS.iter().any(|name| name.eq_ignore_ascii_case(parameter.name)) {
                    request = request.header(parameter.name, text);
                }
            }
        }
    }
    if !query.is_empty() {
        uri.push(if uri.contains('?') { '&' } else { '?' });
        uri.push_str(&query.join("&"));
    }
    if !cookies.is_empty() {
        request = request.header(header::COOKIE, cookies.join("; "));
    }
    let mut bytes = Bytes::new();
    if let Some(body) = &endpoint.body
        && let Some(value) = arguments.remove(body.argument)
    {
        let (media_type, encoded) = body::encode(body, value)?;
        request = request.header(header::CONTENT_TYPE, media_type);
        bytes = encoded.into();
    } else if let Some(body) = endpoint.body.filter(|body| body.required) {
        let message = format!("`{}` is required, since some of its fields are.", body.argument);
        return Err(Error::arguments(message));
    } else if matches!(endpoint.method, "POST" | "PUT" | "PATCH") {
        // Some servers answer 411 to a write that states no length.
        request = request.header(header::CONTENT_LENGTH, 0);
    }
    request.uri(uri).body(bytes).map_err(|error| {
        Error::arguments(format!("The arguments do not make a valid request: {error}."))
    })
}
