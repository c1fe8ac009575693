//! `attach_file`: adding a file to a memo, without making a model spell out its bytes.

use std::path::Path;

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use memos_mcp_tools::{Context, Error, Hints, ToolInfo, read_beneath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::{
    Options,
    api::{self, Attachment},
    client,
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "attach_file",
    title: "Attach File",
    description: "Add a file to a memo, keeping its others. Give one of `text`, `base64` and `path`.",
    toolset: "attachments",
    hints: Hints::ADD,
};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// memos/ID
    pub memo: String,
    /// With its extension. Optional with `path`.
    pub filename: Option<String>,
    pub text: Option<String>,
    base64: Option<String>,
    /// A local file in the server's --files folder.
    pub path: Option<String>,
}

pub(super) async fn attach_file(cx: Context, input: Input) -> Result<Attachment, Error> {
    let memo = client::memo_name(&input.memo)?;
    let mut filename = given(input.filename);
    let bytes = match (given(input.text), given(input.base64), given(input.path)) {
        (Some(text), None, None) => text.into_bytes(),
        (None, Some(encoded), None) => decode(encoded)?,
        (None, None, Some(path)) => {
            let own_name = Path::new(&path).file_name().map(|name| name.to_string_lossy().into());
            filename = filename.or(own_name);
            crate::guards::uploads_own_files(&cx);
            read(&cx, path).await?
        }
        _ => {
            return Err(Error::arguments(
                "Give exactly one of `text`, `base64` and `path`, not empty.",
            ));
        }
    };
    let filename =
        filename.ok_or_else(|| Error::arguments("Give a `filename`, such as notes.txt."))?;
    let mut upload = client::upload_request(&filename, "", &bytes);
    drop(bytes);
    upload.body.memo = Some(memo);
    api::attachment_create_attachment(&cx, upload).await
}

/// The `base64` command wraps its lines.
fn decode(mut encoded: String) -> Result<Vec<u8>, Error> {
    encoded.retain(|c| !c.is_ascii_whitespace());
    STANDARD_PAD_INDIFFERENT.decode(encoded).map_err(|error| {
        Error::arguments(format!("`base64` is not base64: {error}"))
            .advise("Give it with no `data:` prefix.")
    })
}

async fn read(cx: &Context, path: String) -> Result<Vec<u8>, Error> {
    if !cx.is_local() {
        return Err(Error::refused("`path` does not work over HTTP. Give `text` or `base64`."));
    }
    let Some(folder) = Options::of(cx).files.clone() else {
        return Err(Error::refused(
            "`path` works only if the server was started with --files DIR. Give `text` or `base64`.",
        ));
    };
    let read = tokio::task::spawn_blocking(move || {
        read_beneath(&folder, &path).map_err(|error| {
            let folder = folder.display();
            Error::refused(format!("Cannot attach {path}: {error}. Files are read from {folder}."))
        })
    });
    read.await.map_err(|error| Error::other(error.to_string()))?
}
