//! From a body argument to its media type and bytes.

use serde::Deserialize;
use serde_json::Value;

use super::style::{self, Lists};
use crate::{
    Error, File,
    endpoint::{Body, Content, Encoding, Parameter, Part},
    results::size,
};

const BYTES: &str = "application/octet-stream";

pub(super) fn encode(body: &Body, value: Value) -> Result<(String, Vec<u8>), Error> {
    let declared = body.media_type.to_owned();
    match body.encoding {
        Encoding::Json => Ok((declared, json_bytes(&value))),
        Encoding::Text => Ok((declared, style::text(&value).into_owned().into_bytes())),
        Encoding::Form(styles) => Ok((declared, form(styles, &value).into_bytes())),
        Encoding::Multipart(parts) => multipart(body, parts, value),
        Encoding::Binary => {
            let (file, bytes) = file(body.argument, value)?;
            let exact = Some(declared).filter(|media_type| !media_type.contains('*'));
            Ok((file.media_type.or(exact).unwrap_or_else(|| BYTES.to_owned()), bytes))
        }
    }
}

/// A value as JSON, in a buffer of its exact size. One that grows would hold a large value twice.
pub fn json_bytes(value: &Value) -> Vec<u8> {
    let mut json = Vec::with_capacity(size(value));
    // Neither a `Value` nor a `Vec` can make this fail.
    serde_json::to_writer(&mut json, value).ok();
    json
}

fn form(styles: &[Parameter], value: &Value) -> String {
    let mut pairs = Vec::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        match styles.iter().find(|parameter| parameter.argument == key) {
            Some(parameter) => style::pairs(parameter, field, Lists::Indexed, &mut pairs),
            None => style::exploded(key, field, Lists::Indexed, style::escape, &mut pairs),
        }
    }
    pairs.join("&")
}

fn file(path: &str, value: Value) -> Result<(File, Vec<u8>), Error> {
    let wrong = |why: String| Error::arguments(format!("`{path}`: {why}."));
    let mut file = File::deserialize(value).map_err(|error| wrong(error.to_string()))?;
    file.media_type = file.media_type.filter(|media_type| !media_type.is_empty());
    if file.media_type.as_ref().is_some_and(|media_type| media_type.contains(char::is_control)) {
        return Err(wrong("`media_type` must be one line".to_owned()));
    }
    let bytes = file.take_bytes().map_err(wrong)?;
    Ok((file, bytes))
}

fn multipart(body: &Body, parts: &[Part], value: Value) -> Result<(String, Vec<u8>), Error> {
    let mut sections: Vec<(String, Vec<u8>)> = Vec::new();
    let Value::Object(fields) = value else {
        return Err(Error::arguments(format!("`{}` must be an object.", body.argument)));
    };
    for (name, field) in fields.into_iter().filter(|(_, field)| !field.is_null()) {
        let listed = |name: &str| parts.iter().find(|part| part.name == name).copied();
        let part = listed(&name).or_else(|| listed("*")).unwrap_or(Part::value(""));
        let fixed = part.media_type;
        let is_file = match part.content {
            Content::Value => false,
            Content::File => true,
            Content::FileOrValue => holds_files(&field),
        };
        let is_json = !is_file && fixed.map_or(style::is_nested(&field), is_json);
        let values = match (field, part.delimiter) {
            (Value::Array(items), Some(delimiter)) if !(is_json || is_file || items.is_empty()) => {
                vec![items.iter().map(style::text).collect::<Vec<_>>().join(delimiter).into()]
            }
            (Value::Array(items), _) if !is_json => items,
            (whole, _) => vec![whole],
        };
        for value in values {
            let mut head = format!("Content-Disposition: form-data; name=\"{}\"", quoted(&name));
            let (media_type, bytes) = if is_file && value.is_object() {
                let (file, bytes) = file(&format!("{}.{name}", body.argument), value)?;
                let filename = file.filename.as_deref().filter(|given| !given.is_empty());
                head += &format!("; filename=\"{}\"", quoted(filename.unwrap_or(&name)));
                (file.media_type.or_else(|| Some(fixed.unwrap_or(BYTES).to_owned())), bytes)
            } else if is_json {
                (
                    Some(fixed.unwrap_or("application/json").to_owned()),
                    value.to_string().into_bytes(),
                )
            } else {
                (fixed.map(str::to_owned), style::text(&value).into_owned().into_bytes())
            };
            if let Some(media_type) = media_type {
                head += &format!("\r\nContent-Type: {media_type}");
            }
            sections.push((head, bytes));
        }
    }
    // Chosen after the content is fixed, and too long to occur in it by chance.
    let boundary = format!("{:032x}", fastrand::u128(..));
    let mut encoded = Vec::new();
    for (head, bytes) in sections {
        encoded.extend_from_slice(format!("--{boundary}\r\n{head}\r\n\r\n").as_bytes());
        encoded.extend_from_slice(&bytes);
        encoded.extend_from_slice(b"\r\n");
    }
    encoded.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    Ok((format!("{}; boundary={boundary}", body.media_type), encoded))
}

fn is_json(media_type: &str) -> bool {
    media_type.parse().is_ok_and(|media_type| crate::reply::media_type::is_json(&media_type))
}

/// Whether a value that could be anything is a [`File`], or a list of them.
fn holds_files(value: &Value) -> bool {
    let is_file = |value: &Value| {
        File::deserialize(value).is_ok_and(|file| file.text.is_some() || file.base64.is_some())
    };
    value.as_array().map_or_else(|| is_file(value), |items| items.iter().all(is_file))
}

/// A name as browsers write it between quotes in a part's header.
fn quoted(name: &str) -> String {
    name.replace('"', "%22").replace('\\', "%5C").replace('\r', "%0D").replace('\n', "%0A")
}
