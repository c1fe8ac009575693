//! Operations and their parameters.

use openapiv3::{PathStyle, QueryStyle};
use serde::Deserialize;
use serde_json::Value;

use super::{Api, Body, Reply, SchemaId, Scheme, content, elements, flaw, members, routes};
use crate::{
    document::{EXCLUSION, METHODS, child},
    report::Diagnostic,
};

/// Headers that describe the message, which the runtime writes itself.
const MANAGED_HEADERS: [&str; 7] = [
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "host",
    "transfer-encoding",
];

pub fn is_managed_header(name: &str) -> bool {
    MANAGED_HEADERS.iter().any(|managed| managed.eq_ignore_ascii_case(name))
}

/// What identifies an operation, known without reading the rest of it.
#[derive(Debug, Clone, Copy)]
pub struct Heading<'d> {
    pub id: Option<&'d str>,
    /// In lower case.
    pub method: &'d str,
    pub path: &'d str,
    pub(super) node: &'d Value,
}

impl<'d> Heading<'d> {
    pub(super) fn all(root: &'d Value) -> Vec<Self> {
        let of_path = |(path, item): (&'d str, &'d Value)| {
            members(item).filter(|(method, _)| METHODS.contains(method)).map(
                move |(method, node)| {
                    let id = node["operationId"].as_str().filter(|id| !id.trim().is_empty());
                    Self { id, method, path, node }
                },
            )
        };
        members(&root["paths"])
            .filter(|(path, _)| path.starts_with('/'))
            .flat_map(of_path)
            .collect()
    }

    /// `GET /books/{book}`
    pub fn route(&self) -> String {
        format!("{} {}", self.method.to_ascii_uppercase(), self.path)
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.id == Some(name) || name.ends_with(self.path) && self.route() == name
    }

    pub fn pointer(&self) -> String {
        child(&child("/paths", self.path), self.method)
    }

    pub fn summary(&self) -> Option<&'d str> {
        self.node["summary"].as_str()
    }

    pub fn description(&self) -> Option<&'d str> {
        self.node["description"].as_str()
    }

    pub fn tag(&self) -> Option<&'d str> {
        self.node["tags"][0].as_str()
    }

    /// The media types that its request body may have.
    pub fn body_types(&self) -> impl Iterator<Item = &'d str> + use<'d> {
        members(&self.node["requestBody"]["content"]).map(|(media_type, _)| media_type)
    }

    /// Whether its method is one that changes nothing.
    pub fn is_safe(&self) -> bool {
        matches!(self.method, "get" | "head" | "options" | "trace")
    }

    pub fn declares(&self, status: &str) -> bool {
        self.node["responses"].get(status).is_some()
    }

    /// The extension by which the document keeps it from tools.
    pub fn exclusion(&self) -> Option<&'d str> {
        self.node[EXCLUSION].as_str()
    }

    pub fn is_deprecated(&self) -> bool {
        self.node["deprecated"] == true
    }
}

/// Everything that goes on the wire for one operation.
pub struct Operation<'d> {
    pub parameters: Vec<Parameter<'d>>,
    pub body: Option<Body<'d>>,
    pub reply: Reply,
    pub accept: String,
    pub security: Vec<Vec<Scheme>>,
    /// The headers that its successes declare, in lower case, but for `Location` and `Link`.
    pub headers: Vec<String>,
    pub has_link_header: bool,
    /// The 3xx statuses that it declares.
    pub redirects: Vec<u16>,
}

pub struct Parameter<'d> {
    pub name: &'d str,
    pub location: Location,
    pub spelling: Spelling,
    /// Whether it is a path parameter that takes several segments.
    pub spans_segments: bool,
    /// Whether it is a path parameter whose name or description says that it may hold a slash.
    pub suggests_slashes: bool,
    /// Whether it is a query parameter that keeps characters such as `/` as they are.
    pub keeps_reserved: bool,
    pub required: bool,
    pub deprecated: bool,
    pub description: Option<&'d str>,
    pub example: Option<&'d Value>,
    pub schema: SchemaId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Path,
    Query,
    Header,
    Cookie,
}

impl Location {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
        }
    }
}

/// How a list or an object is written in a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Spelling {
    pub style: Style,
    pub explode: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    Json,
}

impl Spelling {
    /// What joins the items of a list, if they do not go one by one.
    pub(super) fn delimiter(self) -> Option<&'static str> {
        match self.style {
            _ if self.explode => None,
            Style::SpaceDelimited => Some(" "),
            Style::PipeDelimited => Some("|"),
            Style::TabDelimited => Some("\t"),
            _ => Some(","),
        }
    }

    pub(super) const JSON: Self = Self { style: Style::Json, explode: false };

    pub fn usual(location: Location) -> Self {
        Self::stated(location, &Value::Null)
    }

    /// From the `style` and `explode` of a parameter or of a form's field.
    pub(super) fn stated(location: Location, node: &Value) -> Self {
        let stated = &node["style"];
        let style = match location {
            _ if node["x-style"] == "spaceDelimited" => Style::SpaceDelimited,
            _ if node["x-style"] == "pipeDelimited" => Style::PipeDelimited,
            _ if node["x-style"] == "tabDelimited" => Style::TabDelimited,
            Location::Header => Style::Simple,
            Location::Cookie => Style::Form,
            Location::Path => match PathStyle::deserialize(stated).unwrap_or_default() {
                PathStyle::Simple => Style::Simple,
                PathStyle::Label => Style::Label,
                PathStyle::Matrix => Style::Matrix,
            },
            Location::Query => match QueryStyle::deserialize(stated).unwrap_or_default() {
                QueryStyle::Form => Style::Form,
                QueryStyle::SpaceDelimited => Style::SpaceDelimited,
                QueryStyle::PipeDelimited => Style::PipeDelimited,
                QueryStyle::DeepObject => Style::DeepObject,
            },
        };
        Self { style, explode: node["explode"].as_bool().unwrap_or(style == Style::Form) }
    }
}

impl<'d> Api<'d> {
    /// Reads an operation, or says why it cannot be a tool. `media_type` chooses among its bodies.
    pub fn operation(
        &mut self,
        heading: &Heading<'d>,
        media_type: Option<&str>,
    ) -> Result<Operation<'d>, Box<Diagnostic>> {
        if let Some(flaw) = flaw(self.document, heading.node) {
            return Err(Box::new(flaw));
        }
        let document = self.document;
        let unsupported = |reason: String| {
            Box::new(Diagnostic::error(reason).at(document.locate(&heading.pointer())))
        };
        self.check_server(heading).map_err(unsupported)?;
        let mut security = self.security(heading.node);
        let mut parameters = Vec::new();
        for node in elements(&heading.node["parameters"]) {
            let Some(parameter) = self.parameter(node).map_err(unsupported)? else {
                continue;
            };
            if !self.take_as_credential(&parameter, &mut security) {
                parameters.push(parameter);
            }
        }
        let responses = content::successes(&heading.node["responses"]);
        if let Some(flaw) = responses.iter().find_map(|response| flaw(document, response)) {
            return Err(Box::new(flaw));
        }
        if responses.is_empty() && heading.node["responses"].get("101").is_some() {
            return Err(unsupported("it switches to another protocol, such as WebSocket".into()));
        }
        let mut body = self.body(&heading.node["requestBody"], media_type).map_err(unsupported)?;
        if let Some(body) = body.as_mut().filter(|_| !security.is_empty()) {
            body.schema = self.without_credential(body.schema);
        }
        let (reply, accept) = self.reply(&responses).map_err(unsupported)?;
        let (reply, accept) = match (heading.method, reply) {
            ("head", _) => (Reply::Nothing, accept),
            // A read has a result, whether or not the document describes it.
            ("get", Reply::Nothing) => (Reply::Undescribed, content::JSON_OR_ANY.into()),
            _ => (reply, accept),
        };
        let mut headers = content::reply_headers(&heading.node["responses"]);
        let has_link_header = headers.iter().any(|name| name == "link");
        headers.retain(|name| name != "link" && name != "location");
        let redirects = content::redirects(&heading.node["responses"]);
        Ok(Operation {
            parameters,
            body,
            reply,
            accept,
            security,
            headers,
            has_link_header,
            redirects,
        })
    }

    /// `None` for a parameter that is not the caller's to give.
    fn parameter(&mut self, node: &'d Value) -> Result<Option<Parameter<'d>>, String> {
        let (Some(name), Ok(location)) =
            (node["name"].as_str(), Location::deserialize(&node["in"]))
        else {
            return Err("a parameter has no name or location".into());
        };
        if location == Location::Header {
            if is_managed_header(name) {
                return Ok(None);
            }
            if !content::is_header_name(name) {
                return Err(format!("`{name}` cannot be the name of a header"));
            }
        }
        let (schema, spelling) = match members(&node["content"]).next() {
            Some((media_type, media)) if content::is_json(media_type) => {
                (&media["schema"], Spelling::JSON)
            }
            Some((_, media)) => (&media["schema"], Spelling::usual(location)),
            None => (&node["schema"], Spelling::stated(location, node)),
        };
        let schema = self.schemas.node(schema);
        let spans_segments = location == Location::Path
            && (node["allowReserved"] == true || self.schemas.get(schema).expects_slash());
        Ok(Some(Parameter {
            name,
            location,
            spelling,
            required: node["required"] == true,
            deprecated: node["deprecated"] == true,
            description: node["description"].as_str().filter(|text| !text.is_empty()),
            example: node.get("example"),
            spans_segments,
            suggests_slashes: routes::suggests_slashes(node),
            keeps_reserved: location == Location::Query && node["allowReserved"] == true,
            schema,
        }))
    }
}
