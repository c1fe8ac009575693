//! The listings that Memos can only page by offset.

use std::{
    collections::{HashMap, HashSet},
    future::Future,
};

use memos_mcp_tools::Error;

use super::{Cursor, Order, Rows, advance};
use crate::client::stable_hash;

/// The items of all pages, given a function from a token to a page and the next token.
pub async fn every<T, F: Future<Output = Result<(Vec<T>, String), Error>>>(
    page: impl Fn(Option<String>) -> F,
) -> Result<Vec<T>, Error> {
    at_least(usize::MAX, page).await
}

/// Like [`every`], but stops at the page that makes `count` items.
pub async fn at_least<T, F: Future<Output = Result<(Vec<T>, String), Error>>>(
    count: usize,
    page: impl Fn(Option<String>) -> F,
) -> Result<Vec<T>, Error> {
    let mut all = Vec::new();
    let mut token = None;
    loop {
        let (items, next) = page(token.clone()).await?;
        all.extend(items);
        if next.is_empty() || all.len() >= count {
            return Ok(all);
        }
        token = Some(advance(token, next)?);
    }
}

/// At least `count` items from `token` on, of a listing that has no time to go by. If the item
/// that the token names is gone, the listing starts again: it may repeat, and never skips.
pub async fn list_by_name<T: 'static, F: Future<Output = Result<(Vec<T>, String), Error>>>(
    page: impl Fn(Option<String>) -> F,
    name_of: fn(&T) -> String,
    token: Option<&str>,
    count: usize,
) -> Result<Rows<T>, Error> {
    let cursor_of = move |item: &T| Cursor::new(Order::default(), &name_of(item), "", false);
    list_by_offset(page, cursor_of, token, count).await
}

/// The items from `token` on, of a listing with no fixed order: on PostgreSQL, a delete can reorder
/// the others. A token stands for all the items that are left. If those no longer end the listing,
/// it starts again.
pub async fn list_unordered<T: Clone + 'static>(
    items: Vec<T>,
    name_of: fn(&T) -> String,
    token: Option<&str>,
) -> Result<Rows<T>, Error> {
    let (mut rest, mut ids) = (0, HashMap::new());
    for name in items.iter().rev().map(name_of) {
        rest ^= stable_hash(&name);
        ids.insert(name, format!("{rest:x}"));
    }
    let cursor_of = move |item: &T| {
        let name = name_of(item);
        Cursor::new(Order::default(), ids.get(&name).unwrap_or(&name), "", false)
    };
    let whole = |_| std::future::ready(Ok((items.clone(), String::new())));
    list_by_offset(whole, cursor_of, token, usize::MAX).await
}

/// The token also says which of Memos' pages had its item, and reading starts there if that page
/// still has it.
pub(in crate::client) async fn list_by_offset<T, F>(
    page: impl Fn(Option<String>) -> F,
    cursor_of: impl Fn(&T) -> Cursor + Send + Sync + 'static,
    token: Option<&str>,
    count: usize,
) -> Result<Rows<T>, Error>
where
    F: Future<Output = Result<(Vec<T>, String), Error>>,
{
    let wanted = Cursor::parse(token, Order::default())?;
    let mut page_token = wanted.as_ref().and_then(|wanted| wanted.page.clone());
    let (mut items, mut cursors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut is_shortcut = page_token.is_some();
    loop {
        let (found, next) = page(page_token.clone()).await?;
        for item in found {
            let cursor = Cursor { page: page_token.clone(), ..cursor_of(&item) };
            // A write between two of Memos' pages can repeat an item.
            if seen.insert(cursor.id.clone()) {
                cursors.push(cursor);
                items.push(item);
            }
        }
        let start = match &wanted {
            None => Some(0),
            Some(wanted) => cursors.iter().position(|cursor| cursor.id == wanted.id),
        };
        if start.is_none() && is_shortcut {
            (items, cursors, seen, page_token, is_shortcut) = Default::default();
        } else if next.is_empty() || start.is_some_and(|start| items.len() - start >= count) {
            let by_time = || wanted.as_ref()?.position(cursors.iter().cloned(), true);
            let start = start.or_else(by_time).unwrap_or(0);
            items.drain(..start);
            let token_at = move |item: &T| {
                let cursor = cursor_of(item);
                cursors.iter().find(|known| known.id == cursor.id).unwrap_or(&cursor).to_string()
            };
            return Ok(Rows::new(items, token_at));
        } else {
            page_token = Some(advance(page_token, next)?);
        }
    }
}
