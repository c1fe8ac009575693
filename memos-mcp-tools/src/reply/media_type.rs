//! What a reply's headers say of its body: its media type, its charset and its compression.

use std::io::{self, Read};

use bytes::Bytes;
use encoding_rs::Encoding;
use http::{HeaderMap, header};
use mime::Mime;

use crate::{Error, ErrorKind, error::excerpt};

/// Real replies have one encoding. Each further one is another pass over the body.
const MAX_ENCODINGS: usize = 2;

pub(crate) fn of(headers: &HeaderMap) -> Option<Mime> {
    headers.get(header::CONTENT_TYPE)?.to_str().ok()?.trim().parse().ok()
}

/// The format that a media type is written in: `json` for `application/problem+json`.
pub(crate) fn format(media_type: &Mime) -> &str {
    let name = media_type.suffix().unwrap_or(media_type.subtype()).as_str();
    name.strip_prefix("x-").unwrap_or(name)
}

pub(crate) fn is_json(media_type: &Mime) -> bool {
    format(media_type) == "json"
}

/// The charset that a reply declares, or else UTF-8.
pub(crate) fn charset(headers: &HeaderMap) -> &'static Encoding {
    let declared =
        || Encoding::for_label(of(headers)?.get_param(mime::CHARSET)?.as_str().as_bytes());
    declared().unwrap_or(encoding_rs::UTF_8)
}

/// Undoes the `Content-Encoding` of a body. The result is held to `max_bytes` too.
pub(crate) fn decompress(
    headers: &mut HeaderMap,
    mut body: Bytes,
    max_bytes: usize,
) -> Result<Bytes, Error> {
    let Some(stated) = headers.remove(header::CONTENT_ENCODING).filter(|_| !body.is_empty()) else {
        return Ok(body);
    };
    headers.remove(header::CONTENT_LENGTH);
    let stated = String::from_utf8_lossy(stated.as_bytes()).to_ascii_lowercase();
    let unreadable = |why: &dyn std::fmt::Display| {
        let message = format!(
            "The API accepted the request, but its reply, encoded as `{}`, cannot be read: {why}. \
             Do not repeat a change.",
            excerpt(&stated, 40)
        );
        Error::new(ErrorKind::Undecodable, message)
    };
    let names: Vec<&str> = stated.rsplit(',').map(str::trim).collect();
    if names.len() > MAX_ENCODINGS {
        return Err(unreadable(&"it has too many encodings"));
    }
    for name in names {
        let mut plain = Vec::new();
        let limit = (max_bytes as u64).saturating_add(1);
        decoder(name, &body)
            .and_then(|decoder| decoder.take(limit).read_to_end(&mut plain))
            .map_err(|error| unreadable(&error))?;
        if plain.len() > max_bytes {
            return Err(crate::call::too_large(max_bytes));
        }
        body = plain.into();
    }
    Ok(body)
}

fn decoder<'a>(name: &str, body: &'a [u8]) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match name {
        "gzip" | "x-gzip" => Box::new(flate2::read::MultiGzDecoder::new(body)),
        "deflate" => Box::new(flate2::read::ZlibDecoder::new(body)),
        "br" => Box::new(brotli_decompressor::Decompressor::new(body, 8 << 10)),
        "zstd" => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(body).map_err(io::Error::other)?)
        }
        // Some servers put a charset in this header.
        "identity" | "" | "utf-8" => Box::new(body),
        _ => return Err(io::Error::other("only gzip, deflate, br and zstd are known")),
    })
}
