//! Turns schemas into Rust types.
//!
//! A schema that no edit touches becomes one shared type for each side. Shared types are filled
//! in from a queue, so neither a cycle nor a long chain of references deepens the stack.

use std::{
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use serde_json::{Map, Value};

use super::{
    Definition, Field, Kind, Presence, Side, Type, TypeId,
    edits::{PendingEdit, among},
    parts::SpecialPart,
    prose,
    schema_entries::SchemaEntries,
    union_forms::FORMS,
};
use crate::{
    api::{Api, Numeric, OTHER_PARTS, Object, Others, Schema, SchemaId, Shape, Text},
    curation::{Change, Curation},
    names::{self, Namespace},
    report::Report,
};

/// Lists and maps nested deeper than this hold untyped values.
const MAX_CONTAINERS: usize = 16;

pub struct Lowering<'a, 'd> {
    pub api: &'a mut Api<'d>,
    pub curation: &'a Curation,
    pub entries: SchemaEntries<'a, 'd>,
    pub report: &'a mut Report,
    pub definitions: Vec<Definition>,
    type_names: Namespace,
    shared: HashMap<(SchemaId, Role), TypeId>,
    queue: VecDeque<(TypeId, Rc<Schema<'d>>, Site<'a>)>,
}

/// What a schema is lowered as. One schema can be a union and that union's object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Enum,
    Struct(Side),
    /// A request's struct in a merge patch.
    Patch,
    Union(Side),
}

/// Where a schema is used.
#[derive(Clone)]
pub struct Site<'c> {
    pub side: Side,
    /// The words that name a shared type that has none in the document.
    pub stem: String,
    /// The words that name a type that edits make one tool's own.
    pub own: String,
    pub edits: Vec<PendingEdit<'c>>,
    /// These make the type one tool's own.
    pub parts: Vec<SpecialPart>,
    /// Whether it is in a merge patch, where null removes a field.
    pub is_patch: bool,
    /// The lists and maps that have been entered since the last struct.
    containers: Vec<SchemaId>,
}

impl Site<'_> {
    pub fn new(side: Side, stem: String, own: String) -> Self {
        let (edits, parts, containers) = (Vec::new(), Vec::new(), Vec::new());
        Self { side, stem, own, edits, parts, is_patch: false, containers }
    }

    pub fn part(&self, name: &str) -> Option<&SpecialPart> {
        self.parts.iter().find(|part| part.name == name)
    }
}

/// A type, and what its schema says that the type does not.
pub struct Lowered {
    pub ty: Type,
    pub keywords: Map<String, Value>,
}

impl From<Type> for Lowered {
    fn from(ty: Type) -> Self {
        Self { ty, keywords: Map::new() }
    }
}

impl<'a, 'd> Lowering<'a, 'd> {
    pub fn new(api: &'a mut Api<'d>, curation: &'a Curation, report: &'a mut Report) -> Self {
        Self {
            entries: SchemaEntries::check(api, curation, report),
            api,
            curation,
            report,
            definitions: Vec::new(),
            type_names: Namespace::of_types(),
            shared: HashMap::new(),
            queue: VecDeque::new(),
        }
    }

    /// Starts a struct under a free name made from these words.
    pub fn define(&mut self, words: &str, side: Side, doc: String) -> TypeId {
        let name = self.type_names.claim(&names::pascal(words, "Type"), "");
        let (kind, keywords) = (Kind::Struct(Vec::new()), Map::new());
        self.definitions.push(Definition {
            name,
            component: None,
            doc,
            side,
            kind,
            keywords,
            not_kept: Vec::new(),
        });
        TypeId(self.definitions.len() - 1)
    }

    /// Fills in every shared type that has been named so far.
    pub fn drain(&mut self) {
        while let Some((id, schema, site)) = self.queue.pop_front() {
            self.fill(id, &schema, &site);
        }
    }

    pub fn lower(&mut self, id: SchemaId, mut site: Site<'a>) -> Lowered {
        let schema = self.api.schemas.get(id);
        if let Some(name) = schema.name {
            name.clone_into(&mut site.stem);
        }
        let forms = match &schema.shape {
            Shape::Flawed(flaw) => return Type::Flawed(flaw.clone()).into(),
            Shape::Any => return self.leaf(Type::Value.into(), &site),
            Shape::Of(forms) => forms,
        };
        if forms.count() > 1 {
            site.is_patch = false;
            return self.named(&schema, Role::Union(site.side), site).into();
        }
        let is_endless = site.containers.contains(&id) || site.containers.len() > MAX_CONTAINERS;
        site.containers.push(id);
        let only = if is_endless { None } else { self.forms(&schema, &site).pop() };
        only.map_or_else(|| self.leaf(Type::Value.into(), &site), |(_, lowered)| lowered)
    }

    /// A type for each kind of value that a schema allows. Edits go to the last.
    fn forms(&mut self, schema: &Rc<Schema<'d>>, site: &Site<'a>) -> Vec<(&'static str, Lowered)> {
        let mut lowered = Vec::new();
        let Some(forms) = schema.forms() else { return lowered };
        let site_of = |earlier: usize, kind: &str| {
            let mut inner = site.clone();
            if forms.count() > 1 {
                (inner.stem, inner.own) =
                    (names::nested(&site.stem, kind), names::nested(&site.own, kind));
                inner.edits.retain(|_| earlier + 1 == forms.count());
            }
            inner
        };
        if let Some(keywords) = &forms.boolean {
            let boolean = Lowered { ty: Type::Bool, keywords: keywords.to_map() };
            lowered.push(("Boolean", self.leaf(boolean, &site_of(0, "Boolean"))));
        }
        if let Some(numeric) = &forms.number {
            let site = site_of(lowered.len(), "Number");
            lowered.push(("Number", self.leaf(number(numeric, site.side), &site)));
        }
        if let Some(text) = &forms.text {
            lowered.push(("Text", self.text(schema, text, site_of(lowered.len(), "Text"))));
        }
        if let Some(list) = &forms.list {
            // A patch replaces a list whole.
            let site = Site { is_patch: false, ..site_of(lowered.len(), "Item") };
            let items = self.element(list.items, site, "items");
            let mut keywords = list.keywords.to_map();
            keywords.extend(items.keywords);
            lowered.push(("List", Lowered { ty: Type::List(Box::new(items.ty)), keywords }));
        }
        if let Some(object) = &forms.object {
            lowered.push(("Object", self.object(schema, object, site_of(lowered.len(), "Object"))));
        }
        lowered
    }

    /// An item of a list or a value of a map, with its keywords under the container's `key`.
    fn element(&mut self, id: SchemaId, site: Site<'a>, key: &str) -> Lowered {
        let (side, is_patch) = (site.side, site.is_patch);
        let Lowered { ty, keywords } = self.lower(id, site);
        let ty = match side {
            _ if matches!(ty, Type::Value) => ty,
            _ if !is_patch && !self.api.schemas.get(id).notes.nullable => ty,
            Side::Request => Type::Nullable(Box::new(ty)),
            Side::Reply => Type::Option(Box::new(ty)),
        };
        let nested = (!keywords.is_empty()).then(|| (key.to_owned(), keywords.into()));
        Lowered { ty, keywords: nested.into_iter().collect() }
    }

    /// A type with nothing below it for an edit to name.
    pub fn leaf(&mut self, lowered: Lowered, site: &Site) -> Lowered {
        for pending in &site.edits {
            let (parent, step) = (pending.parent(), pending.step());
            let error = pending.error(format!("`{parent}` has no field `{step}`"));
            self.report
                .push(error.help(format!("it has no fields, so end the path at `{parent}`")));
        }
        lowered
    }

    fn text(&mut self, schema: &Rc<Schema<'d>>, text: &Text<'d>, site: Site<'a>) -> Lowered {
        if !text.closed {
            return self
                .leaf(Lowered { ty: Type::String, keywords: text.keywords.to_map() }, &site);
        }
        let mut offered = self.entries.offered(schema, text);
        let mut keywords = Map::new();
        for pending in &site.edits {
            let (parent, value) = (pending.parent(), pending.rest);
            if !text.values.contains(value) {
                let error = pending.error(format!("`{parent}` has no value `{value}`"));
                self.report.push(among(error, value, text.values.iter().copied()));
            } else if !matches!(pending.edit.change, Change::Hide) {
                let error = pending.error(format!("`{value}` is a value of an enum, not a field"));
                self.report.push(error.help("only `hide` can name a value"));
            } else if offered == [value] {
                let error = pending.error(format!("every value of `{parent}` is hidden"));
                self.report.push(error.help(format!("hide `{parent}` itself")));
            } else {
                offered.retain(|offered| *offered != value);
                keywords.insert("enum".into(), offered.clone().into());
            }
        }
        Lowered { ty: self.named(schema, Role::Enum, site), keywords }
    }

    fn object(&mut self, schema: &Rc<Schema<'d>>, object: &Object<'d>, site: Site<'a>) -> Lowered {
        let has_fields = !object.properties.is_empty() || !object.required.is_empty();
        let values = match object.others {
            Others::Allowed(values) if !has_fields => values,
            Others::Unstated if !has_fields => SchemaId::ANY,
            _ if site.is_patch => return self.named(schema, Role::Patch, site).into(),
            _ => return self.named(schema, Role::Struct(site.side), site).into(),
        };
        self.map(values, site)
    }

    /// The map that holds an object's further values.
    pub fn map(&mut self, values: SchemaId, mut site: Site<'a>) -> Lowered {
        let schema = self.api.schemas.get(values);
        let fixed = site.part(OTHER_PARTS).and_then(|part| part.fixed(&schema));
        site.parts.clear();
        let Lowered { ty, keywords } = match fixed {
            Some(ty) => self.leaf(ty.into(), &site),
            None => self.element(values, site, "additionalProperties"),
        };
        Lowered { ty: Type::Map(Box::new(ty)), keywords }
    }

    fn named(&mut self, schema: &Rc<Schema<'d>>, role: Role, mut site: Site<'a>) -> Type {
        let is_own = role != Role::Enum && !(site.edits.is_empty() && site.parts.is_empty());
        let key = (schema.identity, role);
        if !is_own && let Some(id) = self.shared.get(&key) {
            return Type::Named(*id);
        }
        let is_of_one_tool = site.stem == site.own;
        let name = match role {
            _ if is_own => site.own.clone(),
            Role::Struct(Side::Request) | Role::Union(Side::Request) if !is_of_one_tool => {
                format!("{} Input", site.stem)
            }
            Role::Patch if !is_of_one_tool => format!("{} Patch", site.stem),
            _ => site.stem.clone(),
        };
        let words = schema.name.and(self.api.schemas.get(schema.identity).notes.description);
        let id = self.define(&name, site.side, prose::tidy(words.unwrap_or_default()));
        self.definitions[id.0].kind = match role {
            Role::Enum => Kind::Enum(self.variants(schema)),
            Role::Struct(_) | Role::Patch => Kind::Struct(Vec::new()),
            Role::Union(_) => Kind::Union(Vec::new()),
        };
        if is_own {
            self.fill(id, schema, &site);
        } else {
            site.containers.clear();
            self.shared.insert(key, id);
            self.queue.push_back((id, schema.clone(), site));
        }
        Type::Named(id)
    }

    fn variants(&self, schema: &Schema<'d>) -> Vec<(String, String)> {
        let mut namespace = Namespace::without(["Other", "Self"]);
        let text = schema.forms().and_then(|forms| forms.text.as_ref());
        let values = text.map(|text| self.entries.offered(schema, text)).unwrap_or_default();
        let variant = |value: &str| {
            let name =
                if value.is_empty() { "Empty".into() } else { names::pascal(value, "Value") };
            (namespace.claim(&name, ""), value.to_owned())
        };
        values.into_iter().map(variant).collect()
    }

    fn fill(&mut self, id: TypeId, schema: &Rc<Schema<'d>>, site: &Site<'a>) {
        let variant = |(name, Lowered { ty, keywords })| Field {
            keywords,
            ..Field::new(name, ty, Presence::Required)
        };
        self.definitions[id.0].kind =
            match (&self.definitions[id.0].kind, schema.object(), site.side) {
                (Kind::Union(_), ..) => {
                    Kind::Union(self.forms(schema, site).into_iter().map(variant).collect())
                }
                (Kind::Struct(_), Some(object), Side::Request) => {
                    let fields = self.request_fields(id, schema, object, site);
                    let forms = self.union_forms(schema, object, &fields, site);
                    self.definitions[id.0].keywords.extend(forms.map(|it| (FORMS.to_owned(), it)));
                    Kind::structure(fields)
                }
                (Kind::Struct(_), Some(object), Side::Reply) => {
                    Kind::structure(self.reply_fields(id, schema, object, site))
                }
                _ => return,
            };
    }
}

fn number(numeric: &Numeric, side: Side) -> Lowered {
    let mut keywords = numeric.keywords.to_map();
    let format = numeric.keywords.format().unwrap_or_default();
    let ty = match (numeric.integer, format) {
        (true, "uint64" | "uint") => Type::U64,
        // A reply may hold more than its document says.
        (true, "int32") if side == Side::Request => Type::I32,
        (true, _) => Type::I64,
        (false, "float" | "double") => Type::Float,
        (false, _) => Type::Number,
    };
    if format.starts_with("uint") {
        keywords.entry("minimum").or_insert(0.into());
    }
    keywords.shift_remove("format");
    Lowered { ty, keywords }
}
