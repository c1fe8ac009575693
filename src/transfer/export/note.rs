//! The Markdown file for one memo or comment.

use std::collections::{BTreeMap, HashMap};

use memos_mcp_tools::{Context, Error};
use pulldown_cmark::LinkType;

use super::names::address;
use crate::{
    api::{LocationInput, Memo, State},
    client,
    markdown::{Document, spliced},
    transfer::format::{self, File, FrontMatter, Origin},
};

/// `thread` is a memo and its comments, and `paths` says where each memo and file is written.
pub(super) async fn of(
    cx: &Context,
    memo: &Memo,
    thread: &[Memo],
    paths: &HashMap<String, String>,
) -> Result<String, Error> {
    let own_path = paths.get(&memo.name).map_or("", String::as_str);
    let address_of = |name: &str| Some(address(own_path, paths.get(name)?));
    let home = client::web_root(cx).await.unwrap_or_default();
    let (text, links) = with_local_links(&memo.content, &home, address_of);
    let me = client::me(cx).await?;
    let mut references = client::references(memo);
    references.sort();

    let link_to = |name: &str| {
        let title = paths.get(name)?.rsplit('/').next()?.trim_end_matches(".md");
        Some(format!("[{title}]({})", address_of(name)?))
    };
    let (mut files, mut list) = (Vec::new(), Vec::new());
    for file in &memo.attachments {
        let Some(path) = paths.get(&file.name).cloned() else {
            list.push(format!("<{}>", file.external_link.replace(['\n', '\r', '<', '>'], "")));
            continue;
        };
        if !links.contains_key(&address(own_path, &path)) {
            let mark = if file.r#type.starts_with("image/") { "!" } else { "" };
            list.extend(link_to(&file.name).map(|link| format!("{mark}{link}")));
        }
        let (name, filename) = (file.name.clone(), file.filename.clone());
        files.push(File { name, filename, r#type: file.r#type.clone(), path });
    }
    list.extend(link_to(&memo.parent).map(|link| format!("A comment on {link}")));
    list.extend(references.iter().filter_map(|to| Some(format!("Refers to {}", link_to(to)?))));
    for comment in thread.iter().filter(|comment| comment.parent == memo.name) {
        let author = client::id_of(&comment.creator);
        list.extend(link_to(&comment.name).map(|link| format!("Comment by {author}: {link}")));
    }

    let origin = Origin {
        format: format::VERSION,
        name: memo.name.clone(),
        visibility: memo.visibility.clone(),
        comment_on: Some(memo.parent.clone()).filter(|parent| !parent.is_empty()),
        author: Some(memo.creator.clone()).filter(|creator| *creator != me.name),
        place: memo.location.clone().map(|place| LocationInput {
            placeholder: Some(place.placeholder),
            latitude: Some(place.latitude),
            longitude: Some(place.longitude),
        }),
        references,
        files,
        links,
    };
    let front = FrontMatter {
        created: Some(memo.create_time.clone()),
        updated: Some(memo.update_time.clone()),
        pinned: memo.pinned,
        archived: memo.state == Some(State::Archived),
        memos: Some(origin),
    };
    format::note(&front, &text, &list)
}

/// The text with its links to memos and files leading into the folder, and the way back. A path
/// that it already had stands for itself there, so that an import leaves it alone.
fn with_local_links(
    text: &str,
    home: &str,
    address_of: impl Fn(&str) -> Option<String>,
) -> (String, BTreeMap<String, String>) {
    let (mut edits, mut way_back) = (Vec::new(), BTreeMap::new());
    for link in Document::with_wiki_links(text).links {
        let written = &text[link.target.clone()];
        let page = link.url.strip_prefix(home).unwrap_or(&link.url).split(['?', '#']).next();
        let local = match page.unwrap_or_default().split('/').collect::<Vec<_>>()[..] {
            _ if matches!(link.form, LinkType::Autolink | LinkType::WikiLink { .. }) => None,
            ["", "memos" | "m", id] => address_of(&format!("memos/{id}")),
            ["", "file", "attachments", id, ..] => address_of(&format!("attachments/{id}")),
            _ => None,
        };
        if let Some(mut local) = local {
            // Two spellings of one address must each find their own way back.
            while text.contains(&local) || way_back.get(&local).is_some_and(|it| it != written) {
                local.insert_str(0, "./");
            }
            way_back.insert(local.clone(), written.to_owned());
            edits.push((link.target, local));
        } else if format::is_path(&link) {
            way_back.insert(written.to_owned(), written.to_owned());
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    (spliced(text, edits), way_back)
}
