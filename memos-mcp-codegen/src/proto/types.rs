//! Messages and enums as schemas, by protobuf's JSON mapping.

use std::collections::{HashMap, HashSet, VecDeque};

use prost_reflect::{EnumDescriptor, FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Value, json};

use super::Builder;
use super::compile::FIELD_BEHAVIOR;
use crate::document::{Object, SCHEMAS, child};

/// The values of `google.api.field_behavior` that bear on a schema.
#[derive(Clone, Copy)]
pub(super) enum Behavior {
    Required = 2,
    OutputOnly = 3,
    InputOnly = 4,
}

impl Behavior {
    pub fn is_on(self, field: &FieldDescriptor) -> bool {
        let Some(option) = field.parent_pool().get_extension_by_name(FIELD_BEHAVIOR) else {
            return false;
        };
        let options = field.options();
        let listed = options.get_extension(&option);
        listed.as_list().into_iter().flatten().any(|it| it.as_enum_number() == Some(self as i32))
    }
}

/// The types that operations reach.
#[derive(Default)]
pub(super) struct Types {
    /// Each one's schema name, by its full name.
    names: HashMap<String, String>,
    taken: HashSet<String>,
    pending: VecDeque<(String, Kind)>,
    /// The full names of fields that a path sets although their message is the body.
    pub set_by_path: HashSet<String>,
}

/// The JSON form of a message that is not written as an object of its fields.
pub(super) fn well_known(message: &MessageDescriptor) -> Option<Value> {
    let open = json!({ "type": "object", "additionalProperties": true });
    Some(match message.full_name().strip_prefix("google.protobuf.")? {
        "Timestamp" => json!({ "type": "string", "format": "date-time" }),
        "Duration" => json!({ "type": "string", "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$" }),
        "FieldMask" => json!({ "type": "string", "format": "field-mask" }),
        "Struct" => open,
        "Any" => json!({
            "type": "object",
            "properties": { "@type": { "type": "string" } },
            "additionalProperties": true,
        }),
        "Empty" => json!({ "type": "object", "additionalProperties": false }),
        "Value" => json!({}),
        "ListValue" => json!({ "type": "array", "items": {} }),
        name if name.ends_with("Value") => scalar(&message.get_field_by_name("value")?.kind())?,
        _ => return None,
    })
}

fn scalar(kind: &Kind) -> Option<Value> {
    let (kind, format) = match kind {
        Kind::Bool => return Some(json!({ "type": "boolean" })),
        Kind::String => return Some(json!({ "type": "string" })),
        Kind::Bytes => ("string", "byte"),
        Kind::Double => ("number", "double"),
        Kind::Float => ("number", "float"),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => ("integer", "int32"),
        Kind::Uint32 | Kind::Fixed32 => ("integer", "uint32"),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => ("string", "int64"),
        Kind::Uint64 | Kind::Fixed64 => ("string", "uint64"),
        Kind::Message(_) | Kind::Enum(_) => return None,
    };
    Some(json!({ "type": kind, "format": format }))
}

impl Builder {
    /// The schema of a field's value.
    pub fn field_schema(&mut self, field: &FieldDescriptor) -> Value {
        match field.kind() {
            Kind::Message(entry) if field.is_map() => {
                let values = self.schema(entry.map_entry_value_field().kind());
                json!({ "type": "object", "additionalProperties": values })
            }
            kind if field.is_list() => json!({ "type": "array", "items": self.schema(kind) }),
            kind => self.schema(kind),
        }
    }

    pub fn schema(&mut self, kind: Kind) -> Value {
        let (full_name, package) = match &kind {
            Kind::Message(message) => match well_known(message) {
                Some(schema) => return schema,
                None => (message.full_name(), message.package_name()),
            },
            Kind::Enum(it) if it.full_name() == "google.protobuf.NullValue" => {
                return json!({ "nullable": true, "enum": [null] });
            }
            Kind::Enum(it) => (it.full_name(), it.package_name()),
            other => return scalar(other).unwrap_or_default(),
        };
        let types = &mut self.types;
        let name = types.names.entry(full_name.to_owned()).or_insert_with(|| {
            let short = full_name[package.len()..].trim_start_matches('.').replace('.', "_");
            let is_free = types.taken.insert(short.clone());
            let name = if is_free { short } else { full_name.to_owned() };
            types.pending.push_back((name.clone(), kind.clone()));
            name
        });
        json!({ "$ref": format!("{SCHEMAS}{name}") })
    }

    /// Every type that has been referred to, and those that they refer to.
    pub fn schemas(&mut self) -> Object {
        let mut schemas = Object::new();
        while let Some((name, kind)) = self.types.pending.pop_front() {
            let pointer = child("/components/schemas", &name);
            let (mut schema, file, path) = match &kind {
                Kind::Message(it) => (self.message(it, &pointer), it.parent_file(), it.path()),
                Kind::Enum(it) => (enumeration(it), it.parent_file(), it.path()),
                _ => continue,
            };
            if let Some(comment) = self.places.comment(&file, path) {
                schema["description"] = comment.into();
            }
            self.origins.insert(pointer, self.places.origin(&file, path));
            schemas.insert(name, schema);
        }
        schemas
    }

    fn message(&mut self, message: &MessageDescriptor, pointer: &str) -> Value {
        let mut schema = json!({ "type": "object", "properties": {} });
        let mut required = Vec::new();
        for field in message.fields() {
            let name = field.json_name();
            let mut own = Object::new();
            if self.types.set_by_path.contains(field.full_name()) {
                own.insert("description".into(), "The path sets this, so leave it out.".into());
            } else {
                own.extend(self.describe(&field).map(|text| ("description".into(), text.into())));
                let is_required = Behavior::Required.is_on(&field) || field.is_required();
                // Only one member of a oneof may be given, whatever each says of itself.
                required
                    .extend((is_required && rivals(&field).is_empty()).then(|| name.to_owned()));
            }
            let options = field.field_descriptor_proto().options.as_ref();
            let flags = [
                ("readOnly", Behavior::OutputOnly.is_on(&field)),
                ("writeOnly", Behavior::InputOnly.is_on(&field)),
                ("deprecated", options.is_some_and(|options| options.deprecated())),
            ];
            own.extend(flags.iter().filter(|it| it.1).map(|it| (it.0.to_owned(), true.into())));
            let mut property = self.field_schema(&field);
            if property.get("$ref").is_some() && !own.is_empty() {
                property = json!({ "allOf": [property] });
            }
            own.into_iter().for_each(|(key, value)| property[key] = value);
            schema["properties"][name] = property;
            let origin = self.places.origin(&field.parent_file(), field.path());
            self.origins.insert(child(&child(pointer, "properties"), name), origin);
        }
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        schema
    }

    /// A field's comment, and the fields that it excludes.
    pub fn describe(&self, field: &FieldDescriptor) -> Option<String> {
        let comment = self.places.comment(&field.parent_file(), field.path());
        let rivals = rivals(field);
        let rule =
            (!rivals.is_empty()).then(|| format!("Not together with {}.", rivals.join(", ")));
        comment.into_iter().chain(rule).reduce(|comment, rule| format!("{comment}\n{rule}"))
    }
}

/// The other members of a field's oneof.
pub(super) fn rivals(field: &FieldDescriptor) -> Vec<String> {
    let Some(oneof) = field.containing_oneof() else { return Vec::new() };
    oneof
        .fields()
        .filter(|other| other != field)
        .map(|it| format!("`{}`", it.json_name()))
        .collect()
}

fn enumeration(enumeration: &EnumDescriptor) -> Value {
    let values = &enumeration.enum_descriptor_proto().value;
    json!({ "type": "string", "enum": values.iter().map(|it| it.name()).collect::<Value>() })
}
