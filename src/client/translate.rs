//! From a request in the shipped document's terms to one in a release's own.

use bytes::Bytes;
use http::{Method, Request, Response};
use memos_mcp_tools::Error;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{
    filter::{all_of, names_parent, quote},
    message::{self, edit, with_query},
    release::Release,
};

pub(super) struct Translated {
    pub request: Request<Bytes>,
    /// A key of the reply, and what the shipped document calls it.
    pub renamed: Option<(&'static str, &'static str)>,
}

/// A download is outside the API's root, and can be a web page.
pub(super) fn is_download(request: &Request<Bytes>) -> bool {
    request.uri().path().starts_with("/file/")
}

pub(super) fn request(release: &Release, mut request: Request<Bytes>) -> Result<Translated, Error> {
    if is_download(&request) {
        return Ok(Translated { request, renamed: None });
    }
    let uri = request.uri().clone();
    let segments: Vec<&str> = uri.path().split('/').skip(1).collect();
    let query = || form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned();
    let name = |id: &str| format!("memos/{}", percent_decode_str(id).decode_utf8_lossy());
    let reads = request.method() == Method::GET;
    let asks_for_comments = || query().any(|(key, text)| key == "filter" && names_parent(&text));
    let mut renamed = None;
    let mut target = None;
    match segments[..] {
        ["memos"] if reads && release.comments_are_memos() && !asks_for_comments() => {
            target = Some(memos_where("parent == null", query()));
        }
        ["memos", id, "comments"] if release.comments_are_memos() && reads => {
            target = Some(memos_where(&format!("parent == {}", quote(&name(id))), query()));
        }
        ["memos", id, "comments"] if release.comments_are_memos() => {
            let ids = query().filter(|(key, _)| key == "commentId").map(|(_, id)| ("memoId", id));
            target = Some(with_query("/memos", &ids.collect::<Vec<_>>()));
            edit(request.body_mut(), |memo| {
                memo.insert("parent".into(), name(id).into());
            });
        }
        ["memos", _, "comments"] if reads && release.has_new_names() => {
            renamed = Some(("comments", "memos"));
        }
        ["memos", id, "reactions"] if !reads => edit(request.body_mut(), |body| {
            if release.has_new_names() {
                body.remove("name");
                body.insert("parent".into(), name(id).into());
            } else if let Some(Value::Object(reaction)) = body.get_mut("reaction")
                && release.reaction_names_its_memo()
            {
                reaction.insert("contentId".into(), name(id).into());
            }
        }),
        ["users", user, "views"] if !release.has_views() => {
            target = Some(format!("/users/{user}/shortcuts"));
            renamed = Some(("shortcuts", "memoViews"));
        }
        _ => {}
    }
    let unchanged = uri.path_and_query().map_or("/", |target| target.as_str());
    let target = target.as_deref().unwrap_or(unchanged);
    *request.uri_mut() = message::parse(&[release.root, target].concat())?;
    Ok(Translated { request, renamed })
}

/// The listing of memos that `query` asks for, narrowed by `condition`.
fn memos_where(condition: &str, query: impl Iterator<Item = (String, String)>) -> String {
    let (filters, mut pairs): (Vec<_>, Vec<_>) = query.partition(|(key, _)| key == "filter");
    let filter = filters.first().map(|(_, filter)| filter.as_str());
    pairs.push(("filter".to_owned(), all_of(condition, filter)));
    with_query("/memos", &pairs)
}

pub(super) fn reply(mut reply: Response<Bytes>, (theirs, ours): (&str, &str)) -> Response<Bytes> {
    edit(reply.body_mut(), |fields| {
        if let Some(value) = fields.remove(theirs) {
            fields.insert(ours.to_owned(), value);
        }
    });
    reply
}
