//! Picks the handler for a request, and answers those about the instance and its users.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::Release::{Dev, V0_27, V0_30, V0_31, V26_10, V26_11_1, V26_11_2};
use super::store::{ADMIN, CONTENT_BYTES, Store};
use super::wire::{Call, Fault, Reply};
use super::{Recorded, event_stream, files, links, listing, memos, shares, spaces};

const WEB_APP: Html<&str> =
    Html("<!doctype html><html><head><title>Memos</title></head><body></body></html>");

pub fn route(store: &mut Store, request: &Recorded) -> Reply<Response> {
    if let (left @ 1.., seconds) = store.throttle {
        store.throttle.0 = left - 1;
        return Err(Fault::rate_limited(seconds));
    }
    let token = request
        .headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let call = Call {
        user: store.tokens.iter().find(|(known, _)| Some(*known) == token).map(|(_, user)| *user),
        query: form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect(),
        body: &request.body,
    };
    // The path is decoded first, so `%2F` in an id picks another route.
    let path = percent_decode_str(request.uri.path()).decode_utf8_lossy();
    let segments: Vec<&str> = path.split('/').skip(1).collect();
    let release = store.release;
    let in_api = match segments[..] {
        ["file", "attachments", id, _] => return files::download(store, &call, id),
        ["file", "attachments", id] if release >= Dev => return files::download(store, &call, id),
        ["api", "v1", ..] if release >= V26_11_1 => return Err(Fault::no_route()),
        ["api", "v1", ..] if release >= V26_10 => {
            return Err(Fault::new(StatusCode::GONE, 12, "the API moved to /api"));
        }
        ["api", "v1", ref rest @ ..] => rest,
        ["api", ref rest @ ..] if release >= V26_10 => rest,
        ["api" | "file", ..] if release > V0_27 => return Err(Fault::no_route()),
        _ => return Ok(WEB_APP.into_response()),
    };
    match in_api {
        ["sse"] => event_stream(store, &call),
        ["shares", token] if release < V0_30 => {
            Ok(Json(shares::open(store, &call, token)?).into_response())
        }
        ["shares", token, "memo"] if release >= V0_30 => {
            Ok(Json(shares::open(store, &call, token)?).into_response())
        }
        ["instance", rest @ ..] => {
            instance(store, &call, rest).map(|reply| Json(reply).into_response())
        }
        _ => match api(store, &call, request.method.as_str(), in_api) {
            Err(fault) if fault.is_no_route() => Err(fault),
            _ if store.private && call.user.is_none() => Err(Fault::unauthenticated()),
            reply => reply.map(|reply| Json(reply).into_response()),
        },
    }
}

fn api(store: &mut Store, call: &Call, method: &str, path: &[&str]) -> Reply {
    let release = store.release;
    let views = if release >= Dev { "views" } else { "shortcuts" };
    match (method, path) {
        ("GET", ["auth", "me"]) => Ok(json!({"user": user(call.signed_in()?)})),
        ("GET", ["memos"]) => listing::memos(store, call),
        ("POST", ["memos"]) => store.write(|store| memos::create(store, call)),
        ("GET", ["memos", id]) => memos::get(store, call, id),
        ("PATCH", ["memos", id]) => store.write(|store| memos::update(store, call, id)),
        ("DELETE", ["memos", id]) => memos::delete(store, call, id),
        ("GET", ["memos", id, "comments"]) if release < V26_11_2 => {
            listing::comments(store, call, id)
        }
        ("POST", ["memos", id, "comments"]) if release < V26_11_2 => {
            store.write(|store| memos::comment(store, call, id))
        }
        ("GET", ["memos", id, "attachments"]) => files::list_of_memo(store, call, id),
        ("PATCH", ["memos", id, list @ ("attachments" | "relations")]) => {
            store.write(|store| memos::set_list(store, call, id, list))
        }
        ("GET", ["memos", id, "relations"]) => links::list_relations(store, call, id),
        ("GET", ["memos", id, "reactions"]) => Ok(
            json!({"reactions": links::reactions(store, store.readable(id, call.user)?), "nextPageToken": ""}),
        ),
        ("POST", ["memos", id, "reactions"]) => links::react(store, call, id),
        ("DELETE", ["memos", id, "reactions", number]) => links::unreact(store, call, id, number),
        ("GET", ["memos", id, "shares"]) => shares::list(store, call, id),
        ("POST", ["memos", id, "shares"]) => shares::create(store, call, id),
        ("DELETE", ["memos", id, "shares", token]) => shares::delete(store, call, id, token),
        ("GET", ["attachments"]) => files::list(store, call),
        ("POST", ["attachments"]) => files::create(store, call),
        ("GET", ["attachments", id]) => Ok(files::show(store, files::readable(store, call, id)?)),
        ("DELETE", ["attachments", id]) => files::delete(store, call, id),
        ("GET", ["users:stats"]) if release < V26_10 => {
            Ok(json!({"stats": listing::stats_by_author(store, call, "-")?}))
        }
        ("GET", ["users", name, "stats"]) if release >= V26_10 => {
            Ok(json!({"userStats": listing::stats_by_author(store, call, name)?}))
        }
        ("GET", ["users", name]) if name.ends_with(":getStats") => {
            listing::stats(store, call, name.trim_end_matches(":getStats"))
        }
        ("GET", ["users", name, "usage"]) if release >= V26_10 => {
            Ok(usage(store, own(call, name)?))
        }
        ("GET", ["users", name, list]) if *list == views => {
            let user = own(call, name)?;
            let own: Vec<_> = store
                .views
                .iter()
                .filter(|(owner, _)| *owner == user)
                .map(|(_, view)| view)
                .collect();
            Ok(json!({if release >= Dev { "memoViews" } else { "shortcuts" }: own}))
        }
        ("POST", ["users", name, list]) if *list == views => {
            let full_name = format!("users/{name}/{views}/{}", store.views.len() + 1);
            let view = json!({"name": full_name, "title": call.body["title"], "filter": call.body["filter"]});
            store.views.push((own(call, name)?, view.clone()));
            Ok(view)
        }
        ("GET", ["users", name, "spaceInvitations"]) if release >= V0_31 => {
            spaces::invitations_of(store, call, own(call, name)?)
        }
        (_, ["spaces", rest @ ..]) if release >= V0_31 => spaces::route(store, call, method, rest),
        _ => Err(Fault::no_route()),
    }
}

fn instance(store: &mut Store, call: &Call, path: &[&str]) -> Reply {
    let release = store.release;
    match path {
        ["profile"] => {
            let mut profile = json!({"version": store.version, "demo": false, "instanceUrl": ""});
            if release > V0_27 {
                profile["commit"] = "unknown".into();
            }
            if release > V0_30 {
                profile["accessMode"] = format!(
                    "INSTANCE_ACCESS_MODE_{}",
                    if store.private { "PRIVATE" } else { "PUBLIC" }
                )
                .into();
            }
            Ok(profile)
        }
        ["settings", "MEMO_RELATED"] if release < V26_11_1 => {
            let mut setting =
                json!({"reactions": ["👍", "👎", "❤️", "🎉", "😄", "😕", "😢", "😡"]});
            if release == V0_27 {
                let given = call.body["memoRelatedSetting"]["displayWithUpdateTime"].as_bool();
                store.always_by_update_time = given.unwrap_or(store.always_by_update_time);
                setting["displayWithUpdateTime"] = store.always_by_update_time.into();
            }
            if release < V26_10 {
                setting["contentLengthLimit"] = CONTENT_BYTES.into();
            }
            Ok(json!({"name": "instance/settings/MEMO_RELATED", "memoRelatedSetting": setting}))
        }
        ["settings", "STORAGE"] if call.signed_in()? != ADMIN => Err(Fault::denied()),
        ["settings", "STORAGE"] => {
            let limit = (files::upload_limit(release) >> 20).to_string();
            let setting =
                if release < V26_10 { json!({"uploadSizeLimitMb": limit}) } else { json!({}) };
            Ok(json!({"name": "instance/settings/STORAGE", "storageSetting": setting}))
        }
        _ => Err(Fault::invalid("unsupported instance setting key")),
    }
}

fn own(call: &Call, name: &str) -> Reply<&'static str> {
    Some(call.signed_in()?).filter(|user| *user == name).ok_or_else(Fault::denied)
}

fn user(name: &str) -> Value {
    json!({
        "name": format!("users/{name}"), "role": if name == ADMIN { "ADMIN" } else { "USER" }, "username": name,
        "email": "", "displayName": "", "avatarUrl": "", "description": "", "password": "", "state": "NORMAL",
        "createTime": "2026-01-01T00:00:00Z", "updateTime": "2026-01-01T00:00:00Z",
    })
}

fn usage(store: &Store, user: &str) -> Value {
    json!({
        "name": format!("users/{user}/usage"),
        "memoCount": store.memos.iter().filter(|memo| memo.creator == user).count().to_string(),
        "limits": {"memoContentBytes": CONTENT_BYTES.to_string(), "uploadBytes": files::upload_limit(store.release).to_string()},
    })
}
