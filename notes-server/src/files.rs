//! Attachments: their records, their bytes and their links to memos.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Release::{self, Dev, V0_31, V26_10, V26_11_2};
use super::filter::Filter;
use super::store::{ADMIN, File, Memo, Store};
use super::term::Term;
use super::wire::{Call, Fault, Reply, id_in, items, now, text, write_time};

pub fn upload_limit(release: Release) -> usize {
    if release >= V26_10 { 32 << 20 } else { 30 << 20 }
}

pub fn show(store: &Store, file: &File) -> Value {
    let mut shown = json!({
        "name": format!("attachments/{}", file.id), "createTime": write_time(file.created), "filename": file.filename,
        "content": "", "externalLink": "", "type": file.media_type, "size": file.bytes.len().to_string(),
    });
    if let Some(memo) = &file.memo {
        shown["memo"] = format!("memos/{memo}").into();
    }
    if store.release < Dev || !file.motion.is_null() {
        shown["motionMedia"] = file.motion.clone();
    }
    if store.release >= Dev && !file.metadata.is_null() {
        shown["mediaMetadata"] = file.metadata.clone();
    }
    if store.release >= V26_11_2 {
        shown["creator"] = format!("users/{}", file.creator).into();
    }
    shown
}

fn all_of<'a>(store: &'a Store, memo: &'a Memo) -> impl Iterator<Item = &'a File> {
    store.files.iter().filter(|file| file.memo.as_ref() == Some(&memo.id))
}

/// Up to 0.30, only a listing of memos sees past a memo's first 100 files.
fn of<'a>(store: &'a Store, memo: &'a Memo) -> impl Iterator<Item = &'a File> {
    all_of(store, memo).take(if store.release < Dev { 100 } else { usize::MAX })
}

pub fn all_shown_of(store: &Store, memo: &Memo) -> Value {
    all_of(store, memo).map(|file| show(store, file)).collect()
}

pub fn shown_of(store: &Store, memo: &Memo) -> Vec<Value> {
    of(store, memo).map(|file| show(store, file)).collect()
}

pub fn list_of_memo(store: &Store, call: &Call, id: &str) -> Reply {
    let memo =
        if call.user == Some(ADMIN) { store.memo(id)? } else { store.readable(id, call.user)? };
    Ok(json!({"attachments": shown_of(store, memo), "nextPageToken": ""}))
}

fn find<'a>(store: &'a Store, id: &str) -> Reply<&'a File> {
    store.files.iter().find(|file| file.id == id).ok_or_else(|| Fault::missing("attachment"))
}

pub fn readable<'a>(store: &'a Store, call: &Call, id: &str) -> Reply<&'a File> {
    let file = find(store, id)?;
    match &file.memo {
        _ if call.user == Some(file.creator) || call.user == Some(ADMIN) => Ok(file),
        Some(memo) => store.readable(memo, call.user).map(|_| file),
        None => Err(call.signed_in().err().unwrap_or_else(Fault::denied)),
    }
}

pub fn download(store: &Store, call: &Call, id: &str) -> Reply<Response> {
    let file = readable(store, call, id)?;
    let can_run_scripts =
        ["html", "xml", "javascript"].iter().any(|kind| file.media_type.ends_with(kind));
    let media_type = if can_run_scripts { "application/octet-stream" } else { &file.media_type };
    Ok(([(header::CONTENT_TYPE, media_type.to_owned())], file.bytes.clone()).into_response())
}

pub fn list(store: &Store, call: &Call) -> Reply {
    let (user, release) = (call.signed_in()?, store.release);
    let memo_of = |file: &File| store.memo(file.memo.as_ref()?).ok();
    let field = |file: &File, name: &str| match name {
        "filename" => Some(Term::Text(file.filename.clone())),
        "mime_type" => Some(Term::Text(file.media_type.clone())),
        "create_time" => Some(Term::time(file.created, release)),
        "memo_id" => Some(file.memo.as_ref().map_or(Term::Null, |_| Term::Int(1))),
        "space" if release >= V0_31 => {
            Some(Term::name("spaces", memo_of(file).and_then(|memo| memo.space.as_deref())))
        }
        "creator" if release >= V26_11_2 => Some(Term::name("users", Some(file.creator))),
        _ => None,
    };
    let shared = |file: &File| {
        release >= V26_10 && memo_of(file).is_some_and(|memo| store.in_audience(memo, call.user))
    };
    let visible = store.files.iter().filter(|file| file.creator == user || shared(file));
    let rows =
        Filter::new(call.param("filter"), release)?.select(visible, &File::default(), field)?;
    let (page, next) =
        if release >= V26_10 { call.page(rows, 50)? } else { decimal_page(call, rows) };
    let page: Vec<_> = page.into_iter().map(|file| show(store, file)).collect();
    Ok(json!({"attachments": page, "nextPageToken": next}))
}

/// Every full page gets a token, so the last page can be empty.
fn decimal_page<T>(call: &Call, rows: Vec<T>) -> (Vec<T>, String) {
    let size = call.param("pageSize").parse().ok().filter(|size| *size > 0).unwrap_or(50).min(1000);
    let offset = call.param("pageToken").parse().unwrap_or(0);
    let page: Vec<_> = rows.into_iter().skip(offset).take(size).collect();
    let next = if page.len() == size { (offset + size).to_string() } else { String::new() };
    (page, next)
}

pub fn create(store: &mut Store, call: &Call) -> Reply {
    let (creator, body) = (call.signed_in()?, call.body);
    let filename = text(&body["filename"]);
    if filename.is_empty()
        || filename.contains(['/', '\\'])
        || filename.trim_matches([' ', '.']) != filename
    {
        return Err(Fault::invalid("filename contains invalid characters or format"));
    }
    let bytes = BASE64_STANDARD
        .decode(text(&body["content"]))
        .map_err(|_| Fault::invalid("invalid value for bytes field content"))?;
    let limit = upload_limit(store.release);
    if bytes.len() > limit {
        let over_quota = || Fault::over_quota("UPLOAD_BYTES", limit, bytes.len());
        return Err(if store.release >= V26_10 {
            over_quota()
        } else {
            Fault::invalid("file size exceeds the limit")
        });
    }
    let memo =
        body.get("memo").map(|name| store.writable(id_in(name, "memos")?, call)).transpose()?;
    let file = File {
        id: call.new_id("attachmentId")?,
        creator,
        filename: filename.into(),
        media_type: body["type"]
            .as_str()
            .filter(|given| !given.is_empty())
            .unwrap_or_else(|| guess_type(filename, &bytes))
            .into(),
        bytes: bytes.into(),
        motion: body["motionMedia"].clone(),
        metadata: body["mediaMetadata"].clone(),
        memo: None,
        created: now(),
    };
    if find(store, &file.id).is_ok() {
        return Err(Fault::internal("failed to create attachment"));
    }
    // The reply does not name the memo, though the file is linked to it.
    let shown = show(store, &file);
    store.files.insert(0, File { memo: memo.map(|memo| memo.id), ..file });
    Ok(shown)
}

fn guess_type(filename: &str, bytes: &[u8]) -> &'static str {
    match filename.rsplit('.').next() {
        Some("png") => "image/png",
        Some("jpg" | "jpeg") => "image/jpeg",
        Some("pdf") => "application/pdf",
        Some("json") => "application/json",
        Some("html") => "text/html",
        _ if str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')) => "text/plain",
        _ => "application/octet-stream",
    }
}

/// Only the owner may, and after 0.30 not half of a live photo.
pub fn delete(store: &mut Store, call: &Call, id: &str) -> Reply {
    let file = find(store, id)?.clone();
    if file.creator != call.signed_in()? {
        return Err(Fault::missing("attachment"));
    }
    let group = &file.motion["groupId"];
    let is_other_half = |other: &File| other.id != id && other.motion["groupId"] == *group;
    if store.release >= Dev && group.is_string() && store.files.iter().any(is_other_half) {
        return Err(Fault::invalid(format!(
            "motion media group {} must be deleted together",
            text(group)
        )));
    }
    store.files.retain(|file| file.id != id);
    Ok(json!({}))
}

/// Gives the memo the body's files, and deletes the others that it had.
pub fn replace(store: &mut Store, call: &Call, memo: &Memo) -> Reply<()> {
    let mut wanted: Vec<File> = Vec::new();
    for given in items(&call.body["attachments"]) {
        let file = find(store, id_in(&given["name"], "attachments")?)?;
        if call.user != Some(file.creator) && call.user != Some(ADMIN) {
            return Err(Fault::denied());
        }
        if store.release >= Dev && file.memo.as_ref().is_some_and(|owner| *owner != memo.id) {
            return Err(Fault::invalid("attachment is already linked to another memo"));
        }
        if !wanted.iter().any(|known| known.id == file.id) {
            wanted.push(File { memo: Some(memo.id.clone()), ..file.clone() });
        }
    }
    // Half of a live photo counts as none of it.
    let dropped = of(store, memo).filter(|old| !wanted.iter().any(|file| file.id == old.id));
    let broken_pairs: Vec<_> = dropped.filter_map(|old| old.motion["groupId"].as_str()).collect();
    wanted.retain(|file| !broken_pairs.contains(&text(&file.motion["groupId"])));

    let replaced: Vec<_> = of(store, memo).chain(&wanted).map(|file| file.id.clone()).collect();
    store.files.retain(|file| !replaced.contains(&file.id));
    store.files.splice(..0, wanted);
    Ok(())
}
