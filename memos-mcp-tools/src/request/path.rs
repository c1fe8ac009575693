//! Path parameters. Each stays one segment unless the path has it as `{+name}`, and no value may
//! choose another route.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::{Arguments, other_paths, style};
use crate::{
    Error,
    endpoint::{Endpoint, Location, Parameter},
    error::excerpt,
};

const NOT_IN_A_URI: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}');

/// The id in `given`, which is bare or a full name of the form `template`.
///
/// ```
/// use memos_mcp_tools::resource_id;
///
/// assert_eq!(resource_id("books/{book}", "books/emma"), Ok("emma"));
/// assert_eq!(resource_id("books/{book}", "emma"), Ok("emma"));
/// assert!(resource_id("books/{book}", "emma/pages").is_err());
/// ```
pub fn resource_id<'a>(template: &str, given: &'a str) -> Result<&'a str, Error> {
    let is_id = |id: &str| is_segment(id) && !id.contains(['/', '\\', '%']);
    let is_full_name = given.split('/').count() == template.split('/').count()
        && template.split('/').zip(given.split('/')).all(|(pattern, segment)| {
            if placeholder(pattern).is_some() { is_id(segment) } else { pattern == segment }
        });
    match given.rsplit('/').next() {
        Some(id) if is_full_name || is_id(given) => Ok(id),
        _ => Err(Error::arguments(format!(
            "{:?} is not an id. Give one path segment, or a name of the form {template}.",
            excerpt(given, 80)
        ))),
    }
}

fn is_segment(text: &str) -> bool {
    !matches!(text, "" | "." | "..")
}

fn placeholder(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

/// The endpoint's path with its parameters in place. Full names become bare ids in `arguments`.
pub(super) fn fill(endpoint: &Endpoint, arguments: &mut Arguments) -> Result<String, Error> {
    for parameter in parameters(endpoint) {
        let named = |error: Error| Error::arguments(format!("`{}`: {error}", parameter.argument));
        if let Some(id) = bare_id(endpoint, parameter, arguments).map_err(named)? {
            arguments.insert(parameter.argument.to_owned(), id.into());
        }
    }
    let literal = |text: &str| utf8_percent_encode(text, NOT_IN_A_URI).to_string();
    // A fragment in a path only tells two operations of a document apart.
    let template = endpoint.path.split('#').next().unwrap_or_default();
    let path = expand(template, literal, |name| {
        if let Some(name) = name.strip_prefix('+')
            && let Ok((parameter, value)) = lookup(endpoint, arguments, name)
        {
            return segments(parameter, &style::text(value));
        }
        let (parameter, value) = lookup(endpoint, arguments, name)?;
        let plain = style::joined(parameter, value, str::to_owned);
        let stays_in_place = match parameter.slashes {
            true => plain.split(['/', '\\']).all(|part| part.is_empty() || is_segment(part)),
            false => !plain.contains(['/', '\\']),
        };
        if !is_segment(&plain) || !stays_in_place {
            return Err(not_a_segment(parameter, &plain));
        }
        Ok(style::joined(parameter, value, style::escape))
    })?;
    other_paths::check(endpoint, &path)?;
    Ok(path)
}

fn not_a_segment(parameter: &Parameter, value: &str) -> Error {
    let (argument, quoted) = (parameter.argument, excerpt(value, 80));
    let error = match parameter.slashes {
        true => format!("`{argument}`: {quoted:?} is empty, or has a part that is `.` or `..`."),
        false => format!(
            "`{argument}`: {quoted:?} is not one path segment. It cannot be empty, `.` or `..`, \
             or hold a slash."
        ),
    };
    let error = Error::arguments(error);
    if parameter.slashes || !value.contains('/') || !value.split('/').all(is_segment) {
        return error;
    }
    error.advise(format!(
        "If the API takes slashes here, the operator can give the tool `slashes = [\"{}\"]`.",
        parameter.name
    ))
}

/// The value of a `{+name}` placeholder, whose slashes stay slashes.
fn segments(parameter: &Parameter, text: &str) -> Result<String, Error> {
    if text.contains('\\') || !text.split('/').all(is_segment) {
        return Err(Error::arguments(format!(
            "`{}`: {:?} has a backslash, or a segment that is empty, `.` or `..`.",
            parameter.argument,
            excerpt(text, 80)
        )));
    }
    Ok(text.split('/').map(style::escape).collect::<Vec<_>>().join("/"))
}

/// A resource name's template with the path's ids in place.
pub(super) fn name(
    endpoint: &Endpoint,
    arguments: &Arguments,
    template: &str,
) -> Result<String, Error> {
    expand(template, str::to_owned, |name| {
        Ok(style::text(lookup(endpoint, arguments, name)?.1).into_owned())
    })
}

fn parameters(endpoint: &Endpoint) -> impl Iterator<Item = &Parameter> {
    endpoint.parameters.iter().filter(|parameter| parameter.location == Location::Path)
}

fn lookup<'a>(
    endpoint: &'a Endpoint,
    arguments: &'a Arguments,
    name: &str,
) -> Result<(&'a Parameter, &'a Value), Error> {
    parameters(endpoint)
        .find(|parameter| parameter.name == name)
        .and_then(|parameter| Some((parameter, arguments.get(parameter.argument)?)))
        .filter(|(_, value)| !value.is_null())
        .ok_or_else(|| Error::arguments(format!("`{name}` is required.")))
}

/// The id in a full name, once the name's other ids are seen to agree with their arguments.
fn bare_id(
    endpoint: &Endpoint,
    parameter: &Parameter,
    arguments: &Arguments,
) -> Result<Option<String>, Error> {
    let (Some(template), Some(Value::String(given))) =
        (parameter.resource, arguments.get(parameter.argument))
    else {
        return Ok(None);
    };
    let id = resource_id(template, given)?;
    if id == given {
        return Ok(None);
    }
    for (pattern, segment) in template.split('/').zip(given.split('/')) {
        if let Some(other) = placeholder(pattern).filter(|other| *other != parameter.name)
            && let Ok((_, value)) = lookup(endpoint, arguments, other)
            && style::text(value).rsplit('/').next() != Some(segment)
        {
            let message = format!("{given:?} does not belong to the `{other}` given.");
            return Err(Error::arguments(message));
        }
    }
    Ok(Some(id.to_owned()))
}

pub(super) fn expand(
    template: &str,
    literal: impl Fn(&str) -> String,
    value: impl Fn(&str) -> Result<String, Error>,
) -> Result<String, Error> {
    let mut expanded = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        expanded.push_str(&literal(before));
        expanded.push_str(&value(name)?);
        rest = after;
    }
    Ok(expanded + &literal(rest))
}
