//! The reads that list things, and how well each fits a need.

use heck::ToSnakeCase;

use super::{
    needs::{ID_FIELDS, Need, is_number, is_scalar},
    nouns::{anonymous, noun, words},
};
use crate::model::{Definition, Field, Model, Tool, Type};

const NAME_FIELDS: [&str; 5] = ["slug", "name", "login", "username", "key"];
/// Arguments through which a listing takes a person's words.
const SEARCH_ARGUMENTS: [&str; 7] = ["q", "query", "search", "name", "keyword", "term", "text"];

/// A read that gives a list of objects.
pub struct Supplier<'m> {
    pub tool: &'m Tool<'m>,
    pub path: String,
    item: &'m Definition,
    /// The field with the list, if the reply is one object and not a collection.
    within: Option<&'m str>,
    /// What its path says it lists.
    pub path_noun: Option<String>,
    /// What the item's type, or the field with the list, is called.
    pub type_noun: Option<String>,
    is_searchable: bool,
}

impl<'m> Model<'m> {
    pub(super) fn listings_of(&'m self, tool: &'m Tool<'m>) -> Vec<Supplier<'m>> {
        if !tool.hints.read_only {
            return Vec::new();
        }
        let items = |ty: &'m Type| match ty.present() {
            Type::List(item) => self.structure(item),
            _ => None,
        };
        let fields = self.structure(&tool.output).map_or(&[][..], Definition::fields);
        let inner = fields.iter().filter_map(|field| Some((&*field.key, items(&field.ty)?)));
        let lists: Vec<_> =
            items(&tool.output).map(|it| ("", it)).into_iter().chain(inner).collect();
        let path = anonymous(&tool.endpoint.path);
        // The lists inside one object are not what its path names.
        let is_collection = lists.len() == 1 && !path.ends_with("{}");
        let arguments = self.definitions[tool.input.0].fields();
        let listing = |(key, item): (&'m str, &'m Definition)| Supplier {
            tool,
            within: Some(key).filter(|key| !is_collection && !key.is_empty()),
            path: path.clone(),
            item,
            path_noun: noun(&path).filter(|_| is_collection),
            type_noun: if is_collection { noun(&item.name) } else { noun(key) },
            is_searchable: is_collection
                && arguments.iter().any(|it| SEARCH_ARGUMENTS.contains(&&*it.key.to_lowercase())),
        };
        lists.into_iter().map(listing).collect()
    }
}

impl Supplier<'_> {
    /// How likely a caller of the tool at `path` is to find the id here.
    pub fn fitness(&self, need: &Need, path: &str) -> Option<i32> {
        let names = |noun: &Option<String>| noun.as_ref().is_some_and(|it| need.nouns.contains(it));
        let is_parent = self.path_noun.is_some() && need.collection.as_ref() == Some(&self.path);
        // A caller has the parameters that come before the need in its own path. If there are
        // none, it can be asked for one.
        let known = need.collection.as_deref().unwrap_or(path);
        let shared = self.path.split('/').zip(known.split('/')).take_while(|(a, b)| a == b);
        let shared = shared.filter(|(segment, _)| segment.contains('{')).count();
        let unknown = self.path.split('/').filter(|segment| segment.contains('{')).count() - shared;
        let takes_one_more = self.path_noun.is_some() && !known.contains('{') && !is_own(path);
        if unknown > usize::from(takes_one_more) {
            return None;
        }
        let is_qualified = need.qualifier.as_ref().is_some_and(|it| words(&self.path).contains(it));
        let evidence = [(is_parent, 4), (names(&self.path_noun), 3), (names(&self.type_noun), 2)];
        let evidence: i32 = evidence.iter().filter(|it| it.0).map(|it| it.1).sum();
        let is_search = self.path.contains("search");
        // A bare `id` below another parameter means nothing outside that parent.
        let is_local = need.key.as_deref() == Some(need.name) && known.contains('{');
        if shared == 0 && is_local {
            return None;
        }
        let nearness = if need.collection.is_some() { 4 * shared } else { shared.min(1) };
        let ease = 2 * i32::from(self.is_searchable) + i32::from(is_search) + nearness as i32;
        let doubts = unknown as i32 + i32::from(is_own(&self.path) && !is_own(path));
        (evidence > 0).then_some(evidence + 3 * i32::from(is_qualified) + ease - 4 * doubts)
    }

    pub fn key_field(&self, need: &Need) -> Option<String> {
        let own = (need.is_in_path || need.key.is_some()).then(|| need.name.to_snake_case());
        let usual: &[&str] = match need.key.as_deref() {
            Some("index" | "number") => &["number", "index"],
            Some("name" | "slug" | "key" | "code") => &NAME_FIELDS,
            Some("sha" | "hash") => &[],
            None if need.name.to_lowercase().ends_with("path") => &["path"],
            None if !need.is_number && need.is_in_path => &NAME_FIELDS,
            _ => &ID_FIELDS,
        };
        let mut wanted =
            own.as_deref().into_iter().chain(need.key.as_deref()).chain(usual.iter().copied());
        let fits = |field: &&Field| {
            let ty = field.ty.present();
            is_number(ty) || (is_scalar(ty) && !need.is_number)
        };
        let fields = || self.item.fields().iter().filter(fits);
        // A field's Rust name is its key in snake case.
        let key = &wanted.find_map(|name| fields().find(|it| it.name == name))?.key;
        Some(self.within.map_or_else(|| key.clone(), |list| format!("{list}.{key}")))
    }
}

/// What belongs to the signed-in user is only a part of all that there is.
fn is_own(path: &str) -> bool {
    path.starts_with("/user/") || path.contains("/me/")
}
