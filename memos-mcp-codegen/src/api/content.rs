//! Chooses among the media types of a request body and of the successful replies.

use indexmap::IndexSet;
use mime::Mime;
use serde_json::Value;

use super::{Api, Content, Location, Part, SchemaId, Shape, Spelling, members};

pub const JSON: &str = "application/json";
pub(super) const JSON_OR_ANY: &str = "application/json, */*;q=0.5";
const FORM: &str = "application/x-www-form-urlencoded";
const JSON_PATCH: &str = "application/json-patch+json";
/// The subtypes and suffixes that are text although their type is not `text`.
const TEXT_FORMATS: [&str; 7] = ["xml", "yaml", "ndjson", "jsonl", "sdp", "graphql", "sql"];
/// Reply headers that frame the message or carry a credential, and so reach no result.
const WITHHELD_HEADERS: &str = "authorization connection content-encoding content-length \
    content-type set-cookie transfer-encoding";

pub struct Body<'d> {
    pub required: bool,
    pub description: Option<&'d str>,
    pub example: Option<&'d Value>,
    pub media_type: &'d str,
    pub encoding: Encoding<'d>,
    pub schema: SchemaId,
}

#[derive(Debug, Clone)]
pub enum Encoding<'d> {
    Json,
    /// With the fields whose spelling the document states.
    Form(Vec<(&'d str, Spelling)>),
    /// With the parts that are more than plain text.
    Multipart(Vec<Part<'d>>),
    Text,
    Binary,
}

impl Encoding<'_> {
    /// Whether the body is given as the fields of its schema.
    pub fn has_fields(&self) -> bool {
        matches!(self, Self::Json | Self::Form(_) | Self::Multipart(_))
    }
}

impl Body<'_> {
    /// Whether null in it removes a field.
    pub fn is_merge_patch(&self) -> bool {
        essence(self.media_type).ends_with("merge-patch+json")
    }
}

/// What a successful call gives back.
#[derive(Debug, Clone, Copy)]
pub enum Reply {
    Nothing,
    Json {
        schema: SchemaId,
        may_be_empty: bool,
    },
    /// Text or bytes, at least sometimes.
    Media,
    /// Something that the document does not describe.
    Undescribed,
}

fn parse(media_type: &str) -> Option<Mime> {
    media_type.trim().parse().ok()
}

/// A media type without its parameters, in lower case. It is empty for text that is none.
pub(super) fn essence(media_type: &str) -> String {
    parse(media_type).map(|parsed| parsed.essence_str().to_owned()).unwrap_or_default()
}

/// The format that a media type is written in: `json` for `application/problem+json`.
fn format(media_type: &Mime) -> &str {
    let name = media_type.suffix().unwrap_or(media_type.subtype()).as_str();
    name.strip_prefix("x-").unwrap_or(name)
}

pub fn is_json(media_type: &str) -> bool {
    parse(media_type).is_some_and(|parsed| format(&parsed) == "json")
}

pub(super) fn is_textual(media_type: &str) -> bool {
    parse(media_type)
        .is_some_and(|it| it.type_() == mime::TEXT || TEXT_FORMATS.contains(&format(&it)))
}

/// Whether a media type can be sent as a header.
pub(super) fn is_sendable(media_type: &str) -> bool {
    media_type.contains('/') && media_type.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

/// The 2xx responses, or else the default one.
pub(super) fn successes(responses: &Value) -> Vec<&Value> {
    let found: Vec<_> = members(responses)
        .filter(|(status, _)| status.len() == 3 && status.starts_with('2'))
        .map(|(_, response)| response)
        .collect();
    let is_redirected = members(responses).any(|(status, _)| status.starts_with(['1', '3']));
    match responses.get("default") {
        Some(default) if found.is_empty() && !is_redirected => vec![default],
        _ => found,
    }
}

pub(super) fn is_header_name(name: &str) -> bool {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !name.is_empty() && name.chars().all(is_token)
}

/// The headers of the 2xx and 3xx responses, in lower case.
pub(super) fn reply_headers(responses: &Value) -> Vec<String> {
    let redirects = members(responses).filter(|(status, _)| status.starts_with('3'));
    let outcomes = successes(responses).into_iter().chain(redirects.map(|(_, response)| response));
    let names = outcomes.flat_map(|response| members(&response["headers"]));
    let mut names: IndexSet<_> = names.map(|(name, _)| name.to_ascii_lowercase()).collect();
    names.retain(|name| is_header_name(name) && WITHHELD_HEADERS.split(' ').all(|it| it != name));
    names.into_iter().collect()
}

pub(super) fn redirects(responses: &Value) -> Vec<u16> {
    let statuses = members(responses).flat_map(|(status, _)| match status {
        "3XX" => vec![300, 301, 302, 303, 304, 307, 308],
        _ => status.parse().into_iter().filter(|code| (300..400).contains(code)).collect(),
    });
    statuses.collect::<IndexSet<_>>().into_iter().collect()
}

impl<'d> Api<'d> {
    pub(super) fn body(
        &mut self,
        node: &'d Value,
        chosen: Option<&str>,
    ) -> Result<Option<Body<'d>>, String> {
        let mut stated: Vec<_> = members(&node["content"]).collect();
        stated.retain(|(media_type, _)| chosen.is_none_or(|chosen| chosen == *media_type));
        let mut offers = Vec::new();
        for (media_type, media) in &stated {
            offers.extend(self.offer(node, media_type, media));
        }
        match (offers.into_iter().min_by_key(|(rank, _)| *rank), stated.first()) {
            (Some((_, body)), _) => Ok(Some(body)),
            (None, None) => Ok(None),
            (None, Some((media_type, _))) => {
                Err(format!("its request body cannot be written as `{media_type}`"))
            }
        }
    }

    /// One way to send a body, with its rank: the lowest is used.
    fn offer(
        &mut self,
        body: &'d Value,
        stated: &'d str,
        media: &'d Value,
    ) -> Option<(u8, Body<'d>)> {
        let mut id = self.schemas.node(&media["schema"]);
        let schema = self.schemas.get(id);
        let is_structured = schema.object().is_some() || schema.items().is_some();
        let has_fields = schema.object().is_some() || !matches!(schema.shape, Shape::Of(_));
        let essence = essence(stated);
        let is_range = essence.contains('*');
        let (rank, media_type, encoding) = if !is_sendable(stated) {
            return None;
        } else if is_json(stated) && !schema.is_binary() {
            // A JSON Patch is a list and a merge patch is an object, whatever a document says.
            let is_misfit = match essence == JSON_PATCH {
                true => schema.items().is_none(),
                false => essence.ends_with("merge-patch+json") && schema.items().is_some(),
            };
            if is_misfit && essence == JSON_PATCH {
                id = SchemaId::ANY;
            }
            let rank = if essence == JSON { 1 } else { 2 + u8::from(is_range || is_misfit) };
            (rank, if is_range { JSON } else { stated }, Encoding::Json)
        } else if essence == FORM && has_fields {
            (4, stated, Encoding::Form(form_fields(&media["encoding"])))
        } else if essence.starts_with("multipart/") && has_fields {
            let parts = self.parts(id, &media["encoding"]);
            // Only this encoding can carry the files.
            let rank = if parts.iter().any(|part| part.content == Content::File) { 0 } else { 5 };
            (
                rank,
                if is_range { "multipart/form-data" } else { stated },
                Encoding::Multipart(parts),
            )
        } else if essence == FORM && schema.is_text() {
            (7, stated, Encoding::Text)
        } else if essence == FORM || essence.starts_with("multipart/") {
            return None;
        } else if matches!(&*essence, "*/*" | "application/*") && is_structured {
            (6, JSON, Encoding::Json)
        } else if !schema.is_binary() && (is_textual(&essence) || is_range && schema.is_text()) {
            (7, if is_range { "text/plain" } else { stated }, Encoding::Text)
        } else {
            (8, if is_range { "application/octet-stream" } else { stated }, Encoding::Binary)
        };
        let description = body["description"].as_str().filter(|text| !text.is_empty());
        let required = body["required"] == true;
        Some((
            rank,
            Body {
                example: media.get("example"),
                required,
                description,
                media_type,
                encoding,
                schema: id,
            },
        ))
    }

    /// The reply and the `Accept` header that asks for it.
    pub(super) fn reply(&mut self, responses: &[&'d Value]) -> Result<(Reply, String), String> {
        let mut schemas = Vec::new();
        let mut accepted = IndexSet::new();
        let (mut may_be_empty, mut has_media, mut has_stream) = (false, false, false);
        for response in responses {
            let (streams, offers): (Vec<_>, Vec<_>) = members(&response["content"])
                .filter(|(media_type, _)| is_sendable(media_type))
                .partition(|(media_type, _)| essence(media_type) == "text/event-stream");
            has_stream |= !streams.is_empty();
            may_be_empty |= offers.is_empty();
            let json = offers.iter().filter_map(|offer| self.as_json(*offer)).collect::<Vec<_>>();
            if let Some((media_type, schema)) = json.iter().min_by_key(|(kind, _)| *kind != JSON) {
                accepted.insert(*media_type);
                schemas.push(*schema);
            } else {
                has_media |= !offers.is_empty();
                accepted.extend(offers.iter().map(|(media_type, _)| *media_type));
            }
        }
        let accept = accepted.into_iter().collect::<Vec<_>>().join(", ");
        if has_media {
            Ok((Reply::Media, accept))
        } else if schemas.iter().any(|id| matches!(self.schemas.get(*id).shape, Shape::Any)) {
            // Frameworks write JSON of any shape for a handler whose reply they cannot see.
            Ok((Reply::Undescribed, JSON_OR_ANY.into()))
        } else if !schemas.is_empty() {
            Ok((Reply::Json { schema: self.schemas.either(&schemas), may_be_empty }, accept))
        } else if has_stream {
            Err("its reply is an event stream (`text/event-stream`), which need never end".into())
        } else {
            Ok((Reply::Nothing, JSON.into()))
        }
    }

    fn as_json(
        &mut self,
        (media_type, media): (&'d str, &'d Value),
    ) -> Option<(&'d str, SchemaId)> {
        let id = self.schemas.node(&media["schema"]);
        let schema = self.schemas.get(id);
        if is_json(media_type) {
            let asked = if media_type.contains('*') { JSON } else { media_type };
            return (!schema.is_binary()).then_some((asked, id));
        }
        let is_data = !schema.is_text() && !matches!(schema.shape, Shape::Any);
        (essence(media_type) == "*/*" && is_data).then_some((JSON_OR_ANY, id))
    }
}

fn form_fields(encodings: &Value) -> Vec<(&str, Spelling)> {
    members(encodings)
        .filter_map(|(name, encoding)| {
            if encoding.get("style").or(encoding.get("explode")).is_some() {
                Some((name, Spelling::stated(Location::Query, encoding)))
            } else {
                encoding["contentType"]
                    .as_str()
                    .is_some_and(is_json)
                    .then_some((name, Spelling::JSON))
            }
        })
        .collect()
}
