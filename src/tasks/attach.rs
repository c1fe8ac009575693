//! `attach_file`: adding a file to a memo, without making a model spell out its bytes.

use std::path::Path;

use base64::{Engine, engine::general_purpose::STANDARD};
use memos_mcp_tools::{Context, Error, File, Hints, ToolInfo, read_upload};
use schemars::JsonSchema;
use serde::Deserialize;

use super::given;
use crate::{
    Options,
    api::{self, Attachment},
    client,
    options::EXPORT_LEDGER,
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
    let content = match (given(input.text), given(input.base64), given(input.path)) {
        (text, base64, None) if text.is_some() != base64.is_some() => {
            let mut file = File { text, base64, ..File::default() };
            STANDARD.encode(file.take_bytes().map_err(Error::arguments)?)
        }
        (None, None, Some(path)) => {
            crate::guards::uploads_own_files(&cx);
            let (own_name, content) = read(&cx, path).await?;
            filename.get_or_insert(own_name);
            content
        }
        _ => {
            return Err(Error::arguments(
                "Give exactly one of `text`, `base64` and `path`, not empty.",
            ));
        }
    };
    let filename =
        filename.ok_or_else(|| Error::arguments("Give a `filename`, such as notes.txt."))?;
    let mut upload = client::upload_request(&filename, "", &[]);
    (upload.body.memo, upload.body.content) = (Some(memo), content);
    api::attachment_create_attachment(&cx, upload).await
}

async fn read(cx: &Context, path: String) -> Result<(String, String), Error> {
    if !cx.is_local() {
        return Err(Error::refused("`path` does not work over HTTP. Give `text` or `base64`."));
    }
    let Some(folder) = Options::of(cx).files.clone() else {
        return Err(Error::refused(
            "`path` works only if the server was started with --files DIR. Give `text` or `base64`.",
        ));
    };
    let is_export = |above: &Path| above.join(EXPORT_LEDGER).exists();
    if !client::HiddenTags::of(cx).is_empty()
        && folder.join(&path).canonicalize().is_ok_and(|file| file.ancestors().any(is_export))
    {
        return Err(Error::refused(
            "That is part of an export, which may hold hidden memos. The person can attach it in \
             Memos.",
        ));
    }
    let advice = format!("Files are read from {}.", folder.display());
    let read = tokio::task::spawn_blocking(move || read_upload(&folder, &path)).await;
    read.map_err(|error| Error::other(error.to_string()))?.map_err(|error| error.advise(advice))
}
