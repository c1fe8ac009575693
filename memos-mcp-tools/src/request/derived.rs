//! Arguments that a curation has us work out: a flat body, defaults, a field mask, and copies of
//! the path.

use serde_json::Value;

use super::{Arguments, path};
use crate::{Error, endpoint::Endpoint, error::excerpt};

/// Puts the arguments that are fields of a flat body into that body.
pub(super) fn gather_body(endpoint: &Endpoint, arguments: &mut Arguments) {
    let Some(body) = endpoint.body.filter(|body| !body.flat.is_empty()) else { return };
    let given = body
        .flat
        .iter()
        .filter_map(|(argument, field)| Some(((*field).to_owned(), arguments.remove(*argument)?)));
    let fields: Arguments = given.collect();
    arguments.insert(body.argument.to_owned(), fields.into());
}

pub(super) fn add_defaults(endpoint: &Endpoint, arguments: &mut Arguments) -> Result<(), Error> {
    for (path, json) in endpoint.defaults {
        let default: Value = serde_json::from_str(json).map_err(|error| {
            Error::other(format!("The default of `{path}` is not JSON: {error}"))
        })?;
        visit(arguments, path, true, &mut |parent, key| {
            parent.entry(key).or_insert_with(|| default.clone());
            Ok(())
        })?;
    }
    Ok(())
}

pub(super) fn add_fills(endpoint: &Endpoint, arguments: &mut Arguments) -> Result<(), Error> {
    for (path, template) in endpoint.fills {
        let name = path::name(endpoint, arguments, template)?;
        let id = name.rsplit('/').next().unwrap_or_default();
        visit(arguments, path, true, &mut |parent, key| match parent.get(key) {
            Some(Value::String(given)) if !["", id, &name].contains(&given.as_str()) => {
                Err(Error::arguments(format!(
                    "`{path}` is {:?}, but the call is for {name}. Leave `{path}` out.",
                    excerpt(given, 80)
                )))
            }
            _ => {
                parent.insert(key.to_owned(), name.clone().into());
                Ok(())
            }
        })?;
    }
    Ok(())
}

/// Calls `leaf` with each object that holds the path's last key. Only a missing argument is
/// made: an object further down that the caller left out stays out.
fn visit(
    object: &mut Arguments,
    path: &str,
    is_root: bool,
    leaf: &mut impl FnMut(&mut Arguments, &str) -> Result<(), Error>,
) -> Result<(), Error> {
    // A field's own name may hold a dot.
    let Some((key, rest)) = path.split_once('.').filter(|_| !object.contains_key(path)) else {
        return leaf(object, path);
    };
    if is_root && !rest.contains('.') {
        object.entry(key).or_insert_with(|| Arguments::new().into());
    }
    match object.get_mut(key) {
        Some(Value::Object(child)) => visit(child, rest, false, leaf),
        Some(Value::Array(items)) => items
            .iter_mut()
            .filter_map(Value::as_object_mut)
            .try_for_each(|item| visit(item, rest, false, leaf)),
        _ => Ok(()),
    }
}

/// Sets the mask to the fields that the body has, so that the API cannot blank any other.
pub(super) fn add_mask(endpoint: &Endpoint, arguments: &mut Arguments) -> Result<(), Error> {
    let (Some(mask), Some(body)) = (endpoint.mask, endpoint.body) else { return Ok(()) };
    let given = arguments.remove(mask.argument);
    let given: Vec<String> = (given.as_ref().and_then(Value::as_str).unwrap_or_default())
        .split(',')
        .map(|path| snake_case(path.trim()))
        .filter(|path| !path.is_empty())
        .collect();
    let is_filled = |key: &str| {
        endpoint.fills.iter().any(|(path, _)| path.split_once('.') == Some((body.argument, key)))
    };
    let mut no_fields = Arguments::new();
    let fields = arguments.get_mut(body.argument).and_then(Value::as_object_mut);
    let fields = fields.unwrap_or(&mut no_fields);
    if !given.is_empty() {
        fields.retain(|key, _| is_filled(key) || given.contains(&snake_case(key)));
    }
    let mut paths: Vec<String> =
        fields.keys().filter(|key| !is_filled(key)).map(|key| snake_case(key)).collect();
    for (field, implied) in mask.implies {
        if fields.contains_key(*field) && !paths.iter().any(|path| path == implied) {
            paths.push((*implied).to_owned());
        }
    }
    // A field that the mask names and the body lacks is cleared, on every gateway.
    fields.retain(|_, value| !value.is_null());
    if let Some(absent) = given.iter().find(|path| !paths.contains(path)) {
        return Err(Error::arguments(format!(
            "`{0}` names `{1}`, which `{2}` does not have, so it would be blanked. Give it a \
             value, or leave `{0}` out.",
            mask.argument,
            excerpt(absent, 80),
            body.argument,
        )));
    }
    if paths.is_empty() {
        let message = format!("`{}` has no field to change. Give at least one.", body.argument);
        return Err(Error::arguments(message));
    }
    arguments.insert(mask.argument.to_owned(), paths.join(",").into());
    Ok(())
}

/// The protobuf name of a JSON field: the reverse of protobuf's own camel casing.
fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 2);
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
