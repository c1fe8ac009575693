//! Asks schemars for a type's schema. Its own `schema_for!` is compiled anew for each type.

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};

/// The schema of the JSON that a `T` is read from.
pub(crate) fn when_read<T: JsonSchema>() -> Schema {
    root(false, T::json_schema)
}

/// The schema of the JSON that a `T` is written as.
pub(crate) fn when_written<T: JsonSchema>() -> Schema {
    root(true, T::json_schema)
}

fn root(is_written: bool, derived: fn(&mut SchemaGenerator) -> Schema) -> Schema {
    let settings = SchemaSettings::draft2020_12();
    let mut generator =
        if is_written { settings.for_serialize() } else { settings }.into_generator();
    let mut schema = derived(&mut generator);
    let root = schema.ensure_object();
    // The title tells a struct with no fields from a map.
    root.entry("title").or_insert("Root".into());
    root.insert("$defs".to_owned(), generator.take_definitions(true).into());
    schema
}
