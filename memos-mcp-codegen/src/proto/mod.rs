//! Reads a folder of `.proto` files as a document, by their `google.api.http` rules.
//!
//! The result is in the same normal form as any other document, with protobuf's JSON mapping for
//! its types, so no later stage knows where it came from.

mod compile;
mod folder;
mod method;
mod places;
mod template;
mod types;

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::document::{Document, Flaw, Object, Origin};
use crate::report::Diagnostic;
use places::Places;

/// The document while it is being made.
struct Builder {
    places: Places,
    paths: Object,
    types: types::Types,
    origins: HashMap<String, Origin>,
    flaws: Vec<Flaw>,
    departures: Vec<Flaw>,
}

pub(crate) fn load(path: &Path) -> Result<Document, Diagnostic> {
    let folder = folder::Folder::read(path)?;
    let (pool, services) = compile::compile(&folder)?;
    let mut builder = Builder {
        places: Places::new(&pool, &folder),
        paths: Object::new(),
        types: types::Types::default(),
        origins: HashMap::new(),
        flaws: Vec::new(),
        departures: Vec::new(),
    };
    let mut tags = Vec::new();
    for service in &services {
        let about = builder.places.comment(&service.parent_file(), service.path());
        tags.push(json!({ "name": service.name(), "description": about.unwrap_or_default() }));
        for method in service.methods() {
            builder.method(&method);
        }
    }
    let title = services.first().map_or("", |service| service.package_name());
    let schemas = builder.schemas();
    let mut root = json!({ "openapi": "3.0.3", "info": { "title": title, "version": "" } });
    root["tags"] = Value::from(tags);
    root["paths"] = builder.paths.into();
    root["components"]["schemas"] = schemas.into();
    Ok(Document {
        is_overlaid: false,
        path: path.to_owned(),
        root,
        files: folder.watched(),
        origins: builder.origins,
        flaws: builder.flaws,
        departures: builder.departures,
    })
}
