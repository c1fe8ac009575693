//! The tables that say where an operation's arguments go on the wire.
//!
//! Generated code fills them in as constants. They hold no behaviour.

mod paging;
mod related;
mod security;

pub use self::{
    paging::{By, Paging},
    related::{Lookup, ReadWith},
    security::{Place, Scheme},
};

/// How one operation is called.
///
/// ```
/// use memos_mcp_tools::endpoint::{Endpoint, Parameter};
///
/// const GET_BOOK: Endpoint = Endpoint {
///     parameters: &[Parameter::path("book").resource("books/{book}"), Parameter::query("view")],
///     ..Endpoint::new("GET", "/books/{book}")
/// };
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Endpoint {
    /// The HTTP method, in capitals.
    pub method: &'static str,
    /// The path below the API's root, with `{name}` for each path parameter.
    /// `{+name}` keeps the slashes of its value.
    pub path: &'static str,
    /// The arguments that are sent outside the body. An argument that no table names is not sent.
    pub parameters: &'static [Parameter],
    /// The request body, if there is one.
    pub body: Option<Body>,
    /// The `Accept` header.
    pub accept: &'static str,
    /// The ways to authenticate. The first whose schemes the caller all holds is used.
    pub security: &'static [&'static [Scheme]],
    /// Pairs of a dotted argument path and the JSON to send when the caller leaves it out.
    pub defaults: &'static [(&'static str, &'static str)],
    /// Pairs of a dotted argument path and a template over the path parameters that fills it.
    pub fills: &'static [(&'static str, &'static str)],
    /// The field mask that is derived from the body.
    pub mask: Option<Mask>,
    /// Where a listing keeps its items and tokens.
    pub paging: Option<Paging>,
    /// The argument, a list of strings, that selects the fields of the result.
    pub selection: Option<&'static str>,
    /// The fields that are selected when the caller names none. None means all.
    pub default_fields: &'static [&'static str],
    /// The reply's headers that reach the result, beside `Location` and `Link`.
    pub headers: &'static [&'static str],
    /// The 3xx statuses that are an outcome, and no failure.
    pub redirects: &'static [u16],
    /// The paths of other operations that a value could turn this one's into.
    pub other_paths: &'static [&'static str],
    /// Whether its tool takes `all_pages`, `where`, `count_by` and `fields`.
    pub queries: bool,
    /// Whether it is a risky write, which waits for the person.
    pub confirm: bool,
    /// The read that shows what this write changes.
    pub read_with: Option<ReadWith>,
    /// The dotted paths of the arguments that no record may hold. A path passes through lists,
    /// and `*` is any key of a map.
    pub secrets: &'static [&'static str],
    /// Where a caller finds the ids that it takes.
    pub lookups: &'static [Lookup],
    /// The words of its body's fields, by which it is found without deriving its schema.
    pub keywords: &'static str,
}

impl Endpoint {
    /// An endpoint with no arguments that replies with JSON.
    pub const fn new(method: &'static str, path: &'static str) -> Self {
        Self {
            method,
            path,
            parameters: &[],
            body: None,
            accept: "application/json",
            security: &[],
            defaults: &[],
            fills: &[],
            mask: None,
            paging: None,
            selection: None,
            default_fields: &[],
            headers: &[],
            redirects: &[],
            other_paths: &[],
            queries: false,
            confirm: false,
            read_with: None,
            secrets: &[],
            lookups: &[],
            keywords: "",
        }
    }

    /// The argument that ends its path, and so names one thing of many.
    pub(crate) fn last_path_argument(&self) -> Option<&'static str> {
        let name = self.path.trim_end_matches('/').strip_suffix('}')?.rsplit(['{', '+']).next()?;
        let mut in_path = self.parameters.iter().filter(|it| it.location == Location::Path);
        Some(in_path.find(|it| it.name == name)?.argument)
    }
}

/// One argument that goes in the path, the query, a header or a cookie.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) argument: &'static str,
    pub(crate) location: Location,
    pub(crate) style: Style,
    pub(crate) explode: bool,
    pub(crate) resource: Option<&'static str>,
    pub(crate) slashes: bool,
    pub(crate) keeps_reserved: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    Path,
    Query,
    Header,
    Cookie,
}

/// How a list or an object is spelled in a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `a,b`
    Simple,
    /// `.a.b`
    Label,
    /// `;name=a;name=b`
    Matrix,
    /// `name=a&name=b`
    Form,
    /// `name=a%20b`
    SpaceDelimited,
    /// `name=a|b`
    PipeDelimited,
    /// `name=a%09b`
    TabDelimited,
    /// `name[key]=value`, to any depth
    DeepObject,
    /// The value as JSON text.
    Json,
}

impl Parameter {
    const fn new(name: &'static str, location: Location, style: Style, explode: bool) -> Self {
        Self {
            name,
            argument: name,
            location,
            style,
            explode,
            resource: None,
            slashes: false,
            keeps_reserved: false,
        }
    }

    /// A path parameter, in the simple style.
    pub const fn path(name: &'static str) -> Self {
        Self::new(name, Location::Path, Style::Simple, false)
    }

    /// A query parameter or a field of a form, in the exploded form style.
    pub const fn query(name: &'static str) -> Self {
        Self::new(name, Location::Query, Style::Form, true)
    }

    /// A header, in the simple style.
    pub const fn header(name: &'static str) -> Self {
        Self::new(name, Location::Header, Style::Simple, false)
    }

    /// A cookie, in the exploded form style.
    pub const fn cookie(name: &'static str) -> Self {
        Self::new(name, Location::Cookie, Style::Form, true)
    }

    /// Names the tool's argument, where it differs from the name on the wire.
    pub const fn argument(self, argument: &'static str) -> Self {
        Self { argument, ..self }
    }

    /// Sets the style, and whether each item gets a pair of its own.
    pub const fn style(self, style: Style, explode: bool) -> Self {
        Self { style, explode, ..self }
    }

    /// Lets a path parameter also be given as a full resource name, such as `books/{book}`.
    pub const fn resource(self, template: &'static str) -> Self {
        Self { resource: Some(template), ..self }
    }

    /// Lets a path parameter hold `/`, which is then percent-encoded.
    pub const fn slashes(self) -> Self {
        Self { slashes: true, ..self }
    }

    /// Leaves `/`, `:` and the like unescaped in a query's value, but none that could end it.
    pub const fn keeps_reserved(self) -> Self {
        Self { keeps_reserved: true, ..self }
    }
}

/// The argument that becomes the request body.
#[derive(Debug, Clone, Copy)]
pub struct Body {
    /// The argument's name: `body`, unless a parameter has that name.
    pub argument: &'static str,
    /// The `Content-Type`.
    pub media_type: &'static str,
    /// How the argument becomes bytes.
    pub encoding: Encoding,
    /// If the body's fields are arguments of their own: pairs of an argument and its field.
    pub flat: &'static [(&'static str, &'static str)],
    /// Whether a call must have a body although its input's type lets it be left out.
    pub required: bool,
}

impl Body {
    /// The argument `body`, sent as `application/json`.
    pub const JSON: Self = Self::new("application/json", Encoding::Json);

    /// The argument `body`.
    pub const fn new(media_type: &'static str, encoding: Encoding) -> Self {
        Self { argument: "body", media_type, encoding, flat: &[], required: false }
    }
}

/// How a body becomes bytes.
#[derive(Debug, Clone, Copy)]
pub enum Encoding {
    /// Any value, as JSON.
    Json,
    /// An object, URL-encoded. A field that is not listed repeats its key if it is a list of
    /// scalars, and gets bracketed keys if it is nested.
    Form(&'static [Parameter]),
    /// An object, a part for each field. A field that is not listed is text, or JSON if nested.
    Multipart(&'static [Part]),
    /// A string, as it is.
    Text,
    /// The bytes of a [`File`](crate::support::File).
    Binary,
}

/// A field of a multipart body. The name `*` stands for every field that is not listed.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub(crate) name: &'static str,
    pub(crate) content: Content,
    pub(crate) media_type: Option<&'static str>,
    pub(crate) delimiter: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Value,
    File,
    FileOrValue,
}

impl Part {
    /// Text, or JSON if it is nested.
    pub const fn value(name: &'static str) -> Self {
        Self { name, content: Content::Value, media_type: None, delimiter: None }
    }

    /// A [`File`](crate::support::File) or a list of them.
    pub const fn file(name: &'static str) -> Self {
        Self { content: Content::File, ..Self::value(name) }
    }

    /// A file if it has the fields of one, and otherwise a value.
    pub const fn file_or_value(name: &'static str) -> Self {
        Self { content: Content::FileOrValue, ..Self::value(name) }
    }

    /// Sets the part's `Content-Type`.
    pub const fn media_type(self, media_type: &'static str) -> Self {
        Self { media_type: Some(media_type), ..self }
    }

    /// Sends a list of scalars as one part, with this between its items.
    pub const fn joined(self, delimiter: &'static str) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }
}

/// A field mask that names the body's fields, in snake case.
#[derive(Debug, Clone, Copy)]
pub struct Mask {
    /// The argument that carries it. A caller's own value can only narrow the derived one.
    pub argument: &'static str,
    /// Pairs of a body field and a further path that changing it adds to the mask.
    pub implies: &'static [(&'static str, &'static str)],
}
