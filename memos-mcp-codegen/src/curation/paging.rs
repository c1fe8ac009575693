//! The keys of a tool's `paging`.

use super::{
    By, Located, Paging,
    reader::{Item, Table},
};

/// `false`, or a table.
pub fn paging(item: Item) -> Option<Located<Option<Paging>>> {
    let paging = match item.as_boolean() {
        Some(is_on) => is_on.then(Paging::default),
        None => Some(item.table(table)?),
    };
    Some(item.here(paging))
}

fn table(table: &mut Table) -> Option<Paging> {
    Some(Paging {
        items: table.get("items", Item::string),
        by: by(table),
        total: table.get("total", Item::string),
        pages: table.get("pages", Item::string),
        more: table.get("more", Item::string),
    })
}

fn by(table: &mut Table) -> Option<By> {
    let [page, offset] = ["page", "offset"].map(|key| table.get(key, Item::string));
    let first = table.get("first", first);
    if let (None, None, Some(first)) = (&page, &offset, &first) {
        let error = first.error("`first` is for paging by `page` or `offset`");
        table.report(error.help("add one of them, or remove it"));
    }
    let first = first.map(|first| first.value);
    let ways = [
        page.map(|argument| argument.with(By::Page { argument: argument.clone(), first })),
        offset.map(|argument| argument.with(By::Offset { argument: argument.clone(), first })),
        token(table),
        table.get("link", link),
    ];
    let mut ways = ways.into_iter().flatten();
    let way = ways.next()?;
    if let Some(other) = ways.next() {
        let error = other.error("a listing pages in one way").also(way.at.clone(), "the other");
        table.report(error.help("keep one of `page`, `offset`, `token` and `link`"));
    }
    Some(way.value)
}

fn first(item: Item) -> Option<Located<u64>> {
    let given = item.json()?;
    let number = given.value.as_u64().filter(|number| *number <= 1);
    if number.is_none() {
        item.report(given.error("counting starts at 0 or 1").help("write `first = 1`"));
    }
    Some(given.with(number?))
}

fn token(table: &mut Table) -> Option<Located<By>> {
    let [token, next, last] = ["token", "next", "last"].map(|key| table.get(key, Item::string));
    match (token, next, last) {
        (None, None, None) => None,
        (Some(token), Some(next), None) => {
            Some(token.with(By::Token { argument: token.clone(), next }))
        }
        (Some(token), None, Some(field)) => {
            Some(token.with(By::LastItem { argument: token.clone(), field }))
        }
        (token, next, last) => {
            let error = token
                .or(next)
                .or(last)?
                .error("paging needs `token` with one of `next` and `last`");
            table.report(error.help(
                "`token` is the argument that takes a page token. `next` is the reply's field \
                 that gives one, and `last` the field of the last item that does",
            ));
            None
        }
    }
}

/// `true` for the `Link` header, or the name of a field.
fn link(item: Item) -> Option<Located<By>> {
    let field = match item.as_boolean() {
        Some(false) => return None,
        Some(true) => None,
        None => Some(item.string()?),
    };
    Some(item.here(By::Link { field }))
}
