//! `memos-mcp doctor`: each step of a call in turn, stopping at the first that fails.

use std::io::Write;

use http::StatusCode;
use memos_mcp_serve::cli;
use memos_mcp_tools::{Caller, Context, Error};

use super::{APP, home_page, server, settings, with_url_advice};
use crate::{Options, api, client, history, zone};

pub(super) async fn run(shared: &cli::Options, options: Options) -> Result<(), Error> {
    let url = home_page(shared)?;
    if shared.url()?.trim().trim_end_matches('/') == url {
        report("Address", &url);
    } else {
        report("Address", &format!("{url} (the rest of what was given is not needed)"));
    }
    let options = settings::with_history(options, true)?;
    let server = shared.apply(server(shared, options)?)?;
    let tools = server.tools();
    let cx = tools.context(Caller::local(APP.credentials(&server)?));

    let release = client::release(&cx).await.map_err(|error| match error.status() {
        Some(StatusCode::UNAUTHORIZED) => sign_in_failure(&cx, error),
        _ => with_url_advice(error),
    })?;
    report("Version", &client::version(&cx).await?);
    if let Some(warning) = release.newer_than_known() {
        report("Warning", &warning);
    }
    report("User", &user(&cx).await.map_err(|error| sign_in_failure(&cx, error))?);

    let limits = client::limits(&cx).await?;
    let bytes = |limit: Option<usize>| {
        limit.map_or("not shown to this user".to_owned(), |bytes| format!("{bytes} bytes"))
    };
    report("Memo size", &bytes(limits.content_bytes));
    report("File size", &bytes(limits.upload_bytes));
    report("Time zone", &zone::name());
    if !client::HiddenTags::of(&cx).is_empty() {
        report("Hidden", &format!("{} memos", client::hidden_memos(&cx).await?.len()));
    }
    report("History", &history(&cx).await?);
    #[cfg(feature = "file-readers")]
    if let Some(languages) = Options::of(&cx).ocr.as_ref().filter(|given| !given.is_empty()) {
        crate::file_text::readers::ocr::check(languages).map_err(Error::other)?;
        report("OCR", &format!("tesseract, with {languages}"));
    }
    report("Tools", &tools.iter().count().to_string());
    Ok(())
}

async fn history(cx: &Context) -> Result<String, Error> {
    let options = Options::of(cx);
    let Some(folder) = history::folder(options) else {
        let why = match options.history {
            Some(_) => "as --history says",
            None => "since this user has no state folder to write to. --history DIR turns it on",
        };
        return Ok(format!("off, {why}"));
    };
    if !cx.credentials().is_empty() {
        history::changes(cx, None, None, 1).await?;
    }
    let days = options.history_days.unwrap_or(history::DEFAULT_DAYS);
    Ok(format!("{}, kept for {days} days", folder.display()))
}

async fn user(cx: &Context) -> Result<String, Error> {
    if cx.credentials().is_empty() && Options::of(cx).anonymous {
        let one_memo = api::MemoListMemosInput { page_size: Some(1), ..Default::default() };
        api::memo_list_memos(cx, one_memo).await?;
        return Ok("none, so only public memos can be read. Set MEMOS_TOKEN to sign in.".to_owned());
    }
    let me = client::me(cx).await?;
    let role = me.role.as_ref().map_or("", api::Role::as_str).to_lowercase();
    let token = std::env::var("MEMOS_TOKEN").unwrap_or_default();
    let is_bare = token.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"'".contains(&byte));
    let slip = if is_bare { "" } else { "; what surrounds the token in MEMOS_TOKEN is ignored" };
    Ok(format!("{} ({role}{slip})", me.username))
}

fn sign_in_failure(cx: &Context, error: Error) -> Error {
    let means_to_have_no_token = cx.credentials().is_empty() && Options::of(cx).anonymous;
    if means_to_have_no_token && error.status() == Some(StatusCode::UNAUTHORIZED) {
        return error.advise("This instance is private, so nothing can be read without one.");
    }
    error
}

fn report(what: &str, finding: &str) {
    // A closed pipe is no reason to stop checking.
    writeln!(std::io::stdout(), "{what:<10} {finding}").ok();
}
