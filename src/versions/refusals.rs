//! What Memos' refusals mean: which to wait out, and what to tell the caller about the rest.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response, StatusCode, header};
use serde_json::Value;

use super::{
    detect::{is_unrouted, json},
    message::edit,
    release::Release,
};

/// How long to wait before trying again, if this is a rate limit.
pub(super) fn wait(refusal: &Response<Bytes>) -> Option<Duration> {
    if refusal.status() != StatusCode::TOO_MANY_REQUESTS || quota(refusal).is_some() {
        return None;
    }
    let seconds = refusal.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse::<u32>().ok()?;
    Some(Duration::from_secs(seconds.into()))
}

/// The figures of a quota that is used up, which no wait refills.
fn quota(refusal: &Response<Bytes>) -> Option<Value> {
    let mut body = json(refusal);
    let details = body.get_mut("details")?.as_array_mut()?;
    let detail = details.iter().find(|detail| detail["reason"] == "QUOTA_EXCEEDED")?;
    Some(detail["metadata"].clone())
}

pub(super) fn is_about_filter(request: &Request<Bytes>, refusal: &Response<Bytes>) -> bool {
    refusal.status() == StatusCode::BAD_REQUEST
        && request.uri().query().is_some_and(|query| query.contains("filter="))
}

/// Adds what to do next to the refusal's message, where we know.
pub(super) fn add_advice(
    request: &Request<Bytes>,
    refusal: &mut Response<Bytes>,
    release: Option<&Release>,
) {
    let Some(advice) = advice(request, refusal, release) else { return };
    if quota(refusal).is_some() {
        refusal.headers_mut().remove(header::RETRY_AFTER);
    }
    edit(refusal.body_mut(), |body| {
        let said = body.get("message").or(body.get("error")).and_then(Value::as_str);
        // A filter's error quotes the whole filter, and the advice must survive being cut.
        let said: String = said.unwrap_or_default().chars().take(400).collect();
        body.insert("message".into(), format!("{}. {advice}", said.trim_end_matches('.')).into());
    });
}

fn advice(
    request: &Request<Bytes>,
    refusal: &Response<Bytes>,
    release: Option<&Release>,
) -> Option<String> {
    let says =
        |text: &str| json(refusal)["message"].as_str().is_some_and(|said| said.contains(text));
    match refusal.status() {
        StatusCode::UNAUTHORIZED => {
            let has_token = request.headers().contains_key(header::AUTHORIZATION);
            let cause =
                if has_token { "The token is wrong or has expired" } else { "No token was given" };
            Some(format!(
                "{cause}. Create an access token in Memos' settings, and give it as MEMOS_TOKEN \
                 or, over HTTP, as `Authorization: Bearer`."
            ))
        }
        StatusCode::TOO_MANY_REQUESTS => quota(refusal).map(|figures| {
            let figures = if figures.is_null() { String::new() } else { format!(" {figures}") };
            format!("QUOTA_EXCEEDED{figures}: waiting does not help. Send less, or ask an admin.")
        }),
        StatusCode::BAD_REQUEST if says("content too long") => {
            Some("That limit is in bytes. Split the text over several memos.".to_owned())
        }
        StatusCode::BAD_REQUEST if says("filename contains invalid") => {
            Some("A file name has no slashes, and no space or dot at either end.".to_owned())
        }
        _ if is_about_filter(request, refusal) && request.uri().path() == "/memos" => {
            Some(format!(
                r#"On this Memos, write times as {}, text as `content.contains("tea")` and tags as `tag in ["work"]`. Other fields: creator, visibility, pinned, has_link, has_code, has_task_list, has_incomplete_tasks."#,
                release?.dialect.time_examples()
            ))
        }
        _ if is_unrouted(refusal) && request.uri().path().to_lowercase().contains("space") => {
            release
                .filter(|release| !release.has_spaces)
                .map(|release| release.no_spaces().to_string())
        }
        _ => None,
    }
}
