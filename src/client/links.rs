//! Where people open Memos, and the memos and files that its web addresses stand for.

use http::Uri;
use memos_mcp_tools::{Context, Error};

use super::{files::file_path, memo, memo_name, release};
use crate::{Options, api::Attachment};

/// The web page of the memo with this full name. Empty if nothing says where Memos is.
pub async fn memo_url(cx: &Context, name: &str) -> String {
    web_url(cx, &format!("/{name}")).await
}

/// Where a browser downloads the file. Empty if nothing says where Memos is.
pub async fn file_url(cx: &Context, attachment: &Attachment) -> String {
    web_url(cx, &file_path(&attachment.name, &attachment.filename)).await
}

async fn web_url(cx: &Context, path: &str) -> String {
    web_root(cx).await.map(|home| home + path).unwrap_or_default()
}

/// Where people open Memos, if anything says.
pub async fn web_root(cx: &Context) -> Option<String> {
    home_pages(cx).await.into_iter().next()
}

/// The addresses of this Memos, the one that people use first.
async fn home_pages(cx: &Context) -> Vec<String> {
    let options = Options::of(cx);
    let own = release(cx).await.ok().map(|release| release.instance_url.clone());
    // The address that we use may be one that only this machine can reach.
    let known = [options.web_url.clone(), own, options.address.clone()].into_iter().flatten();
    known.map(|url| url.trim_end_matches('/').to_owned()).filter(|url| !url.is_empty()).collect()
}

/// What tells this Memos from others on this machine, however its address is spelled.
pub fn identity(cx: &Context) -> String {
    let options = Options::of(cx);
    let address = options.address.as_ref().or(options.web_url.as_ref());
    address.and_then(|address| host_and_path(address)).unwrap_or_default()
}

/// The full name of the memo or file at a web address of this Memos, or at a `memo://` URI.
/// `None` if `given` is no address at all.
pub async fn name_at(cx: &Context, given: &str) -> Result<Option<String>, Error> {
    let given = given.trim();
    if let Some(name) = given.strip_prefix("memo://") {
        return Ok(Some(name.to_owned()));
    }
    if !given.starts_with("http://") && !given.starts_with("https://") {
        return Ok(None);
    }
    let (page, anchor) = given.split_once('#').unwrap_or((given, ""));
    // What follows the id may be a file name as people type it, with spaces.
    let address = host_and_path(&page.replace(|c: char| !c.is_ascii_graphic(), "_"));
    let homes = home_pages(cx).await;
    let name = homes.iter().find_map(|home| {
        let path = address.as_ref()?.strip_prefix(&host_and_path(home)?)?;
        match path.split('/').collect::<Vec<_>>()[..] {
            ["", "memos" | "m", id] => Some(format!("memos/{id}")),
            ["", "file", "attachments", id, ..] => Some(format!("attachments/{id}")),
            _ => None,
        }
    });
    let Some(name) = name else {
        return Err(Error::arguments(format!(
            "That URL is not an id, nor the address of a memo or file on this Memos ({}). Give the \
             name, such as memos/ID. If people open Memos at another address, the operator can \
             name it with --web-url.",
            homes.first().map_or("whose address is not known", String::as_str)
        )));
    };
    // A link to a comment is its memo's page, with the comment's id as the anchor.
    if let Ok(comment) = memo_name(anchor)
        && memo(cx, &comment).await.is_ok_and(|comment| comment.parent == name)
    {
        return Ok(Some(comment));
    }
    Ok(Some(name))
}

/// An address without its scheme and query, with one spelling for the host.
fn host_and_path(url: &str) -> Option<String> {
    let url: Uri = url.trim().parse().ok()?;
    let host = url.host()?.to_ascii_lowercase().replace("127.0.0.1", "localhost");
    let port = url.port_u16().filter(|port| !matches!(port, 80 | 443));
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    Some([&host, &port, url.path().trim_end_matches('/')].concat())
}
