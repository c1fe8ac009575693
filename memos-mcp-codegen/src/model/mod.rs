//! The tool model: the API joined to its curation.
//!
//! Every name that the curation's author wrote is looked up here, and every Rust name and type
//! is settled, so the emitter has nothing to reject.

mod advice;
mod allow_list;
mod arguments;
mod conventions;
mod edits;
mod keywords;
mod layout;
mod lookups;
mod lower;
mod paging;
mod parts;
pub mod prose;
mod queries;
mod reads;
mod reply_fields;
mod request_fields;
mod reshape;
mod rules;
mod sample;
mod schema_entries;
mod secrets;
mod select;
mod token;
mod tool;
mod tool_names;
mod types;
mod union_forms;
mod writes;

use std::collections::{BTreeSet, HashSet};

pub use self::{
    advice::Advice,
    lookups::Lookup,
    paging::{By, Paging, Steps},
    sample::Sample,
    select::{Listing, build},
    tool_names::preferred as preferred_name,
    types::{Definition, Field, Kind, Presence, Side, Type, TypeId},
    writes::ReadWith,
};
use crate::{
    api::{Encoding, Location, Scheme, Spelling},
    report::Report,
};

/// All that a generated module holds.
pub struct Model<'d> {
    pub tools: Vec<Tool<'d>>,
    /// Indexed by [`TypeId`]. Some are reached by no tool.
    pub definitions: Vec<Definition>,
    /// The definitions that the tools reach, in the order of first use.
    pub reached: Vec<TypeId>,
    /// One entry for each operation that was asked for.
    pub listings: Vec<Listing>,
    pub server_url: Option<String>,
    pub instructions: Option<String>,
    pub token: Option<token::TokenCheck>,
    /// Whether the tools reach beyond a closed set of things, if the curation says.
    pub open_world: Option<bool>,
    pub warnings: Report,
}

pub struct Tool<'d> {
    pub name: String,
    /// The name of its Rust function.
    pub handler: String,
    pub title: String,
    pub description: String,
    pub toolset: String,
    pub hints: Hints,
    /// Whether it stays in the list beside the tools for searching.
    pub is_pinned: bool,
    pub input: TypeId,
    pub output: Type,
    pub endpoint: Endpoint<'d>,
    /// What its curation's author should look at, each with the line to add.
    pub advice: Vec<(advice::Concern, String)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub open_world: Option<bool>,
}

/// Where a tool's arguments go on the wire.
#[derive(Default)]
pub struct Endpoint<'d> {
    pub method: String,
    /// With `{+name}` for a parameter that takes several segments.
    pub path: String,
    pub parameters: Vec<Parameter<'d>>,
    pub body: Option<Body<'d>>,
    pub accept: String,
    pub security: Vec<Vec<Scheme>>,
    /// Dotted argument paths, each with the JSON to send in its absence.
    pub defaults: Vec<(String, String)>,
    /// Dotted argument paths, each with a template over the path parameters.
    pub fills: Vec<(String, String)>,
    pub mask: Option<Mask>,
    pub paging: Option<Paging>,
    pub selection: Option<String>,
    pub default_fields: Vec<String>,
    pub headers: Vec<String>,
    pub redirects: Vec<u16>,
    /// The paths of other operations that a value could turn this one's into.
    pub other_paths: Vec<String>,
    pub queries: bool,
    pub confirm: bool,
    pub read_with: Option<ReadWith>,
    /// The dotted paths of the arguments that no record may hold.
    pub secrets: Vec<String>,
}

pub struct Parameter<'d> {
    pub name: &'d str,
    pub argument: String,
    pub location: Location,
    pub spelling: Spelling,
    pub resource: Option<String>,
    pub slashes: bool,
    pub keeps_reserved: bool,
}

pub struct Body<'d> {
    pub argument: String,
    pub media_type: &'d str,
    pub encoding: Encoding<'d>,
    /// If its fields are arguments of their own: pairs of an argument and its field.
    pub flat: Vec<(String, String)>,
    /// The struct that those fields were taken from.
    pub flat_type: Option<Type>,
    /// Whether it must be given although the document does not mark it as required.
    pub required: bool,
}

pub struct Mask {
    pub argument: String,
    pub implies: Vec<(String, String)>,
}

impl Model<'_> {
    /// The keys that a type, or any type inside it, keeps out of results.
    pub fn dropped_below<'m>(&'m self, definition: &'m Definition) -> Vec<&'m str> {
        let (mut seen, mut dropped) = (HashSet::new(), BTreeSet::new());
        let mut stack = vec![definition];
        while let Some(definition) = stack.pop() {
            dropped.extend(definition.not_kept.iter().map(String::as_str));
            for field in definition.fields() {
                match field.ty.leaf() {
                    Type::Omitted if field.presence == Presence::NeverWritten => {
                        dropped.insert(&*field.key);
                    }
                    Type::Named(id) | Type::Boxed(id) if seen.insert(id) => {
                        stack.push(&self.definitions[id.0]);
                    }
                    _ => {}
                }
            }
        }
        dropped.into_iter().collect()
    }

    /// How many fields, items and replies hold an untyped JSON value.
    pub fn untyped_places(&self) -> usize {
        let fields = self.reached.iter().flat_map(|id| self.definitions[id.0].fields());
        let types = fields.map(|field| &field.ty).chain(self.tools.iter().map(|tool| &tool.output));
        types.filter(|ty| matches!(ty.leaf(), Type::Value | Type::Undescribed)).count()
    }
}
