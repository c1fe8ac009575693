//! Choosing operations by their tags.

use heck::ToKebabCase;
use indexmap::IndexMap;
use memos_mcp_codegen::{
    Checked, Listing,
    document::Document,
    report::{Diagnostic, Report},
};

const MAX_SHOWN: usize = 40;

/// An operation's tags, spelt as toolsets are, so that `Issue Labels` is also `issue-labels`.
fn tags_of(document: &Document, listing: &Listing) -> Vec<String> {
    let (method, path) = listing.route.split_once(' ').unwrap_or_default();
    let tags = &document.root()["paths"][path][method.to_ascii_lowercase()]["tags"];
    tags.as_array()
        .into_iter()
        .flatten()
        .filter_map(|tag| Some(tag.as_str()?.to_kebab_case()))
        .collect()
}

/// How many of the operations have each tag, the commonest first.
fn counts(document: &Document, listings: &[Listing]) -> IndexMap<String, usize> {
    let mut counts = IndexMap::new();
    for tag in listings.iter().flat_map(|listing| tags_of(document, listing)) {
        *counts.entry(tag).or_default() += 1;
    }
    counts.sort_by(|_, one: &usize, _, other| other.cmp(one));
    counts
}

/// The tags with their counts, such as `books (12), authors (3)`. Empty if there is none.
pub fn in_words(document: &Document, listings: &[Listing]) -> String {
    let counts = counts(document, listings);
    let shown = counts.iter().take(MAX_SHOWN).map(|(tag, count)| format!("{tag} ({count})"));
    let more = if counts.len() > MAX_SHOWN { " and more" } else { "" };
    shown.collect::<Vec<_>>().join(", ") + more
}

/// The operations that have any of the tags. A tag that none has is an error.
pub fn tagged(document: &Document, wanted: &[String]) -> Result<Vec<Listing>, Report> {
    let mut listings = Checked::all(document).listings().to_vec();
    let known = counts(document, &listings);
    let wanted: Vec<_> = wanted.iter().map(|tag| tag.to_kebab_case()).collect();
    if let Some(tag) = wanted.iter().find(|tag| !known.contains_key(*tag)) {
        let help = match known.len() {
            0 => "the document has no tags, so use `--all`".to_owned(),
            _ => format!("the tags are {}", in_words(document, &listings)),
        };
        let error = Diagnostic::error(format!("no operation has the tag `{tag}`")).help(help);
        return Err(error.suggest(tag, known.keys().map(String::as_str)).into());
    }
    listings.retain(|listing| tags_of(document, listing).iter().any(|tag| wanted.contains(tag)));
    Ok(listings)
}
