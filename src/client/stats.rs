//! Tag counts, whose route and keys changed in 26.10.

use std::collections::BTreeMap;

use memos_mcp_tools::{Context, Error, resource_id};
use serde::Deserialize;

use super::{
    HiddenTags, check_token,
    detect::{look_again, with_release},
    hidden_memos,
    message::{segment, with_query},
    names::id_of,
    send::read_json,
};
use crate::api::State;

#[derive(Deserialize)]
struct Everyone {
    #[serde(default, alias = "userStats")]
    stats: Vec<Author>,
}

#[derive(Deserialize)]
struct Author {
    #[serde(default, rename = "tagCount", alias = "tagCounts")]
    tags: BTreeMap<String, u64>,
}

/// How many of the memos that the caller can read have each tag, leaving out comments and
/// archived memos. `creator` is a user's name, bare or full.
pub async fn tag_counts(
    cx: &Context,
    creator: Option<&str>,
) -> Result<BTreeMap<String, u64>, Error> {
    let creator = creator.map(|creator| resource_id("users/{user}", creator)).transpose()?;
    check_token(cx).await?;
    let authors = with_release(cx, |mut release| async move {
        // An upgrade to 26.11.2 would add the comments' tags, and fail no request.
        if release.has_new_names() && !release.comments_are_memos() {
            release = look_again(cx).await?;
        }
        let no_comments = [("filter", "parent == null")];
        let query = if release.comments_are_memos() { &no_comments[..] } else { &[] };
        if let Some(creator) = creator {
            let path = format!("/users/{}:getStats", segment(creator));
            return Ok(vec![read_json::<Author>(cx, &with_query(&path, query)).await?]);
        }
        let path = if release.has_new_names() { "/users/-/stats" } else { "/users:stats" };
        Ok(read_json::<Everyone>(cx, &with_query(path, query)).await?.stats)
    });
    let mut counts = BTreeMap::new();
    for (tag, count) in authors.await?.into_iter().flat_map(|author| author.tags) {
        let total: &mut u64 = counts.entry(tag).or_default();
        *total = total.saturating_add(count);
    }
    for memo in hidden_memos(cx).await? {
        if memo.state != Some(State::Archived)
            && creator.is_none_or(|it| it == id_of(&memo.creator))
        {
            for tag in memo.tags {
                counts.entry(tag).and_modify(|count| *count = count.saturating_sub(1));
            }
        }
    }
    let hidden = HiddenTags::of(cx);
    counts.retain(|tag, count| *count > 0 && !hidden.cover(tag));
    Ok(counts)
}
