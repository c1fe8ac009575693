//! What Memos' refusals mean, and what to tell the caller about them.

use bytes::Bytes;
use http::{Request, StatusCode};
use memos_mcp_serve::SignIn;
use memos_mcp_tools::{Context, Error};
use serde_json::Value;

use super::release::Release;

fn body(error: &Error) -> Value {
    error.body().and_then(|body| serde_json::from_str(body).ok()).unwrap_or_default()
}

fn says(error: &Error, words: &str) -> bool {
    body(error)["message"].as_str().is_some_and(|message| message.contains(words))
}

/// Whether Memos has no such route, as opposed to no such memo.
pub(super) fn is_unrouted(error: &Error) -> bool {
    match error.status() {
        Some(StatusCode::GONE | StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED) => {
            true
        }
        Some(StatusCode::NOT_FOUND) => {
            body(error)["message"].as_str().is_none_or(|message| message == "Not Found")
        }
        _ => false,
    }
}

pub(super) fn is_about_filter(request: &Request<Bytes>, error: &Error) -> bool {
    error.status() == Some(StatusCode::BAD_REQUEST)
        && request.uri().query().is_some_and(|query| query.contains("filter="))
}

/// Whether the thing is missing, or kept from the caller.
pub fn is_hidden(error: &Error) -> bool {
    matches!(error.status(), Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND))
}

/// Whether Memos did nothing because another write to the memo came at the same moment.
pub fn is_clash(error: &Error) -> bool {
    error.status() == Some(StatusCode::BAD_REQUEST) && says(error, "memo state changed")
}

/// Adds what to do next to an error, where we know.
pub(super) fn explain(
    cx: &Context,
    release: &Release,
    request: &Request<Bytes>,
    error: Error,
) -> Error {
    let path = request.uri().path();
    if let Some(figures) = used_up_quota(&error) {
        error.advise(format!(
            "QUOTA_EXCEEDED {figures}: waiting does not help. Send less, or ask an admin."
        ))
    } else if says(&error, "content too long") {
        error.advise("That limit is in bytes. Split the text over several memos.")
    } else if says(&error, "filename contains invalid") {
        error.advise("A file name has no slashes, and no space or dot at either end.")
    } else if says(&error, "MariaDB") && says(&error, "AS JSON") {
        error.advise("On MariaDB, Memos cannot filter by a `has_` field. Use search_memos, which has `open_tasks`.")
    } else if is_clash(&error) {
        error.advise("Another program wrote to the memo at the same moment. Read it again.")
    } else if is_about_filter(request, &error) && path == "/memos" {
        error.advise(format!(
            r#"On this Memos, write times as {}, text as `content.contains("tea")` and tags as `tag in ["work"]`. Other fields: creator, visibility, pinned, has_link, has_code, has_task_list, has_incomplete_tasks."#,
            release.dialect().time_examples()
        ))
    } else if is_unrouted(&error) && path.to_lowercase().contains("space") && !release.has_spaces()
    {
        error.advise(release.no_spaces().to_string())
    } else if let Some(warning) = release.newer_than_known().filter(|_| is_unrouted(&error)) {
        error.advise(format!("The route is missing. {warning}"))
    } else {
        explain_token(cx, error)
    }
}

pub(super) fn explain_token(cx: &Context, error: Error) -> Error {
    // A refusal in any other form is a proxy's, which the token would not satisfy.
    if error.status() != Some(StatusCode::UNAUTHORIZED) || !body(&error).is_object() {
        return error;
    }
    if cx.caller().extensions.get::<SignIn>().is_some() {
        return error.advise(
            "The token of this sign-in has expired or was deleted. Sign in again from the client, \
             with a new token.",
        );
    }
    let has_token = !cx.credentials().is_empty();
    let cause = if has_token { "The token is wrong or has expired" } else { "No token was given" };
    let error = error.advise(format!(
        "{cause}. Create an access token in Memos' settings, and give it as MEMOS_TOKEN or, over \
         HTTP, as `Authorization: Bearer`."
    ));
    if cx.is_local() && !has_token && !crate::Options::of(cx).anonymous {
        return error.advise("To read only public memos, add --anonymous.");
    }
    error
}

/// The figures of a quota that no wait refills.
fn used_up_quota(error: &Error) -> Option<Value> {
    let body = body(error);
    let details = body["details"].as_array()?;
    let detail = details.iter().find(|detail| detail["reason"] == "QUOTA_EXCEEDED")?;
    Some(detail["metadata"].clone())
}
