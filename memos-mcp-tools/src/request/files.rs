//! Uploading from, and saving to, the one folder that the operator opened.

use std::{io, path::Path};

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::Folder;
use crate::{
    Error,
    endpoint::{Body, Content, Encoding},
    error::excerpt,
};

/// The argument that names the file which a reply is saved to.
pub(crate) const SAVE_TO: &str = "save_to";
/// The field of a file to upload that names it in the folder.
pub(crate) const PATH: &str = "path";

impl Folder {
    /// Fails unless a reply could be saved as `path`.
    pub fn check_can_save(&self, path: &str) -> Result<(), Error> {
        self.check_free(path).map_err(|error| failure(SAVE_TO, path, &error))
    }

    pub fn save(&self, path: &str, media_type: &str, bytes: &[u8]) -> Result<Value, Error> {
        let saved = self.create(path, bytes).map_err(|error| failure(SAVE_TO, path, &error))?;
        Ok(json!({"saved": saved, "bytes": bytes.len(), "media_type": media_type}))
    }

    /// Turns a file that is given by its path into one that is given by its bytes.
    pub fn load(&self, file: &mut JsonObject) -> Result<(), Error> {
        let Some(Value::String(path)) = file.remove(PATH) else { return Ok(()) };
        if ["text", "base64"].iter().any(|key| file.get(*key).is_some_and(|given| given != "")) {
            return Err(Error::arguments("Give only one of a file's `path`, `text` and `base64`."));
        }
        let (name, base64) = self.upload(&path)?;
        if file.get("filename").is_none_or(|given| given == "") {
            file.insert("filename".to_owned(), name.into());
        }
        // An empty file has no base64, and is the empty text.
        file.insert("text".to_owned(), "".into());
        file.insert("base64".to_owned(), base64.into());
        Ok(())
    }

    fn upload(&self, path: &str) -> Result<(String, String), Error> {
        let base64 = self.read_base64(path).map_err(|error| failure(PATH, path, &error))?;
        Ok((Path::new(path).file_name().unwrap_or_default().to_string_lossy().into(), base64))
    }
}

/// The name and the base64 of the file at `path` in `folder`. It blocks.
pub fn read_upload(folder: &Path, path: &str) -> Result<(String, String), Error> {
    Folder::open(folder)?.upload(path)
}

/// The files among a call's arguments that name a path.
pub(crate) fn uploads<'v>(body: &Body, arguments: &'v mut JsonObject) -> Vec<&'v mut JsonObject> {
    let is_file = |field: &str| {
        let Encoding::Multipart(parts) = body.encoding else { return false };
        let listed = |name: &str| parts.iter().find(|part| part.name == name);
        listed(field).or_else(|| listed("*")).is_some_and(|part| part.content == Content::File)
    };
    let mut values = Vec::new();
    for (argument, value) in arguments {
        match (body.flat.iter().find(|(name, _)| name == argument), body.encoding) {
            (Some((_, field)), _) if is_file(field) => values.push(value),
            (None, Encoding::Binary) if argument == body.argument => values.push(value),
            (None, _) if argument == body.argument => {
                let fields = value.as_object_mut().into_iter().flatten();
                values.extend(fields.filter(|(field, _)| is_file(field)).map(|(_, value)| value));
            }
            _ => {}
        }
    }
    let each = values.into_iter().flat_map(|value| match value {
        Value::Array(items) => items.iter_mut().collect(),
        one => vec![one],
    });
    let mut files: Vec<_> = each.filter_map(Value::as_object_mut).collect();
    for file in files.iter_mut().filter(|file| file.get(PATH).is_some_and(|path| path == "")) {
        file.remove(PATH);
    }
    files.retain(|file| file.contains_key(PATH));
    files
}

fn failure(argument: &str, path: &str, error: &io::Error) -> Error {
    let why = match error.kind() {
        io::ErrorKind::AlreadyExists => {
            "exists, and no file is overwritten. Choose another name".to_owned()
        }
        io::ErrorKind::NotFound => "is not in the --files folder".to_owned(),
        io::ErrorKind::PermissionDenied => {
            "is outside the --files folder, or may not be opened".to_owned()
        }
        _ => format!("cannot be used: {error}"),
    };
    Error::arguments(format!("`{argument}`: {:?} {why}.", excerpt(path, 200)))
}
