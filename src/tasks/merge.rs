//! `merge_memos`: one memo gets all that some others have, and those are archived.
//!
//! It only adds until its last steps, and skips what is there, so a repeat finishes it.

use memos_mcp_tools::{Context, Error, Hints, ToolInfo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{edit::store, given};
use crate::{
    api::{self, *},
    client::{self, Part, id_of, memo_name, some_of},
    guards::{self, Audience},
};

pub(super) const INFO: ToolInfo = ToolInfo {
    name: "merge_memos",
    title: "Merge Memos",
    description: "Add the text, files and references of the memos `from` to the memo `name`, and archive them.",
    toolset: "memos",
    hints: Hints::REPLACE,
};

const MAX_SOURCES: usize = 50;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub name: String,
    pub from: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub name: String,
    pub archived: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

pub(super) async fn merge_memos(cx: Context, input: Input) -> Result<Output, Error> {
    let name = memo_name(&input.name)?;
    let mut from: Vec<String> = Vec::new();
    for source in input.from.iter().take(MAX_SOURCES + 1).map(|source| memo_name(source)) {
        let source = source?;
        if source != name && !from.contains(&source) {
            from.push(source);
        }
    }
    if from.is_empty() || input.from.len() > MAX_SOURCES {
        return Err(Error::arguments(format!(
            "`from` is 1 to {MAX_SOURCES} memos other than `name`."
        )));
    }
    client::me(&cx).await?;
    let locked =
        guards::lock_memos(&cx, &[&from[..], std::slice::from_ref(&name)].concat()).await?;
    let target = guards::read_memo(&locked, &name).await?;
    let mut sources = Vec::new();
    for source in &from {
        sources.push(guards::read_memo(&locked, source).await?);
    }
    check(&locked, &target, &sources)
        .await
        .map_err(|error| error.advise("Nothing was changed."))?;

    let unfinished = |error: Error| error.advise("Nothing is lost. Repeat the call to finish.");
    fill_target(&locked, &target, &sources).await.map_err(unfinished)?;
    // The memos that refer to these have locks of their own.
    drop(locked);
    let mut notices = redirect_references(&cx, &name, &sources).await.map_err(unfinished)?;
    for source in &sources {
        notices.extend(archive(&cx, source).await.map_err(unfinished)?);
    }
    Ok(Output { name, archived: from, notice: given(Some(notices.join(" "))) })
}

async fn check(cx: &Context, target: &Memo, sources: &[Memo]) -> Result<(), Error> {
    for memo in sources.iter().chain([target]) {
        guards::check_may_change(cx, memo).await?;
        if !memo.parent.is_empty() {
            return Err(Error::refused(format!(
                "{} is a comment, and only memos are merged.",
                memo.name
            )));
        }
    }
    let audience = Audience::of(target);
    if let Some(source) = sources.iter().find(|source| !audience.is_within(&Audience::of(source))) {
        return Err(Error::refused(format!(
            "{} is {} and {} is {}, so merging would show it to more people. Merge the other way, \
             or change a visibility first.",
            source.name,
            Audience::of(source).visibility,
            target.name,
            audience.visibility
        )));
    }
    if target.state == Some(State::Archived) {
        return Err(Error::refused(format!("{} is archived. Restore it first.", target.name)));
    }
    let bytes = merged_text(target, sources).len();
    match client::limits(cx).await?.content_bytes {
        Some(limit) if bytes > limit => Err(Error::refused(format!(
            "The text would be {bytes} bytes, and Memos takes {limit}. Merge fewer memos."
        ))),
        _ => Ok(()),
    }
}

/// The same on every try, so that no file is copied twice.
fn copy_id(target: &Memo, file: &Attachment) -> String {
    format!("{:016x}", client::stable_hash(&[&*target.name, &file.name].concat()))
}

fn merged_text(target: &Memo, sources: &[Memo]) -> String {
    let mut merged = target.content.clone();
    for source in sources {
        let mut text = source.content.trim_start_matches(['\r', '\n']).trim_end().to_owned();
        for file in &source.attachments {
            let copy = format!("/file/attachments/{}/", copy_id(target, file));
            text = text.replace(&format!("/file/{}/", file.name), &copy);
        }
        let is_there = format!("\n{}\n", merged.trim_end()).contains(&format!("\n{text}\n"));
        if merged.trim().is_empty() {
            merged = text;
        } else if !text.is_empty() && !is_there {
            merged = format!("{}\n\n{text}", merged.trim_end());
        }
    }
    merged
}

async fn fill_target(cx: &Context, target: &Memo, sources: &[Memo]) -> Result<(), Error> {
    // Copied, since not every version can move a file. The text may show them, so they go first.
    for file in sources.iter().flat_map(|source| &source.attachments) {
        let id = copy_id(target, file);
        if !client::is_external(file) && target.attachments.iter().all(|it| id_of(&it.name) != id) {
            client::pace(cx).await?;
            let bytes = client::download(cx, file, Part::Whole).await?.bytes;
            let mut upload = client::upload_request(&file.filename, &file.r#type, &bytes);
            (upload.attachment_id, upload.body.memo) = (Some(id), Some(target.name.clone()));
            api::attachment_create_attachment(cx, upload).await?;
        }
    }
    guards::edit(cx, &target.name, |cx, memo| async move {
        let content = merged_text(&memo, sources);
        if content != memo.content {
            store(&cx, &memo, super::edit::new_text(&memo, content)).await?;
        }
        Ok(())
    })
    .await?;
    let mut targets: Vec<String> = sources.iter().flat_map(client::references).collect();
    targets.retain(|name| *name != target.name && sources.iter().all(|it| it.name != *name));
    if !targets.is_empty() {
        guards::change_references(cx, &target.name, |own| own.extend_from_slice(&targets)).await?;
    }
    Ok(())
}

/// Makes what refers to a source refer to the target. Returns a notice for those that cannot.
async fn redirect_references(
    cx: &Context,
    target: &str,
    sources: &[Memo],
) -> Result<Vec<String>, Error> {
    let is_source = |name: &String| sources.iter().any(|source| source.name == *name);
    let mut referrers: Vec<String> = sources.iter().flat_map(client::incoming_references).collect();
    referrers.retain(|name| name != target && !is_source(name));
    referrers.sort();
    referrers.dedup();
    let mut others = Vec::new();
    for referrer in referrers {
        client::pace(cx).await?;
        let redirect = |targets: &mut Vec<String>| {
            targets.retain(|name| !is_source(name));
            targets.push(target.to_owned());
        };
        if guards::is_out_of_reach(cx, &referrer).await? {
            others.push(referrer);
        } else {
            guards::change_references(cx, &referrer, redirect).await?;
        }
    }
    let notice = format!(
        "These are not yours, and still refer to the archived memos: {}.",
        some_of(&others)
    );
    Ok(if others.is_empty() { Vec::new() } else { vec![notice] })
}

/// Returns what the caller should know about what stays with the archived memo.
async fn archive(cx: &Context, merged: &Memo) -> Result<Option<String>, Error> {
    let archived = guards::edit(cx, &merged.name, |cx, memo| async move {
        if memo.content != merged.content {
            return Err(Error::refused(format!("{} was edited during this call.", memo.name)));
        }
        let body = MemoUpdateMemoBody { state: Some(State::Archived), ..Default::default() };
        api::memo_update_memo(
            &cx,
            MemoUpdateMemoInput { memo: memo.name, body, ..Default::default() },
        )
        .await
    });
    let archived = archived.await?;
    let mut notices: Vec<String> = guards::notice_of(&archived.extra).into_iter().collect();
    if archived.comment_count > 0 {
        notices.push("Its comments stay with it.".to_owned());
    }
    if archived.attachments.iter().any(client::is_external) {
        notices.push("Its files that are kept outside Memos stay with it.".to_owned());
    }
    Ok(given(Some(notices.join(" "))).map(|notice| format!("{}: {notice}", archived.name)))
}
