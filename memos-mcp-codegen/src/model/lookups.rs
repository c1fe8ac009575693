//! Works out which tool supplies each id that another tool needs.
//!
//! The evidence is the paths, the names of the arguments and the types of the replies.

use std::collections::HashMap;

use heck::ToSnakeCase;

use super::{
    Definition, Endpoint, Field, Kind, Model, Presence, Tool, Type,
    nouns::{anonymous, noun, words},
};
use crate::api::Location;

/// The last words of a name that say it identifies something.
const KEY_WORDS: [&str; 14] = [
    "id", "uuid", "pk", "uid", "guid", "sid", "number", "index", "name", "slug", "key", "code",
    "sha", "hash",
];
/// The fields that a number or an opaque id is found in, the likeliest first.
const ID_FIELDS: [&str; 6] = ["id", "pk", "uuid", "uid", "guid", "sid"];
const NAME_FIELDS: [&str; 5] = ["slug", "name", "login", "username", "key"];
/// Arguments through which a listing takes a person's words.
const SEARCH_ARGUMENTS: [&str; 7] = ["q", "query", "search", "name", "keyword", "term", "text"];
/// Keeps the cost linear where many listings share a noun.
const MAX_CANDIDATES: usize = 64;

/// `field` of the items that `supplier` lists is what `tool` takes as `argument`.
pub struct Lookup<'m> {
    pub tool: &'m str,
    pub argument: String,
    pub supplier: &'m str,
    pub field: String,
}

/// An argument that identifies something.
struct Need<'m> {
    argument: String,
    name: &'m str,
    /// The last word of its name, if that is one of [`KEY_WORDS`].
    key: Option<String>,
    /// What it identifies, in the singular. The likeliest is first.
    nouns: Vec<String>,
    /// The word before the noun: `access` in `access_group`.
    qualifier: Option<String>,
    is_number: bool,
    is_in_path: bool,
    /// The path before it.
    collection: Option<String>,
}

/// A read that gives a list of objects.
struct Listing<'m> {
    tool: &'m Tool<'m>,
    path: String,
    item: &'m Definition,
    /// The field with the list, if the reply is one object and not a collection.
    within: Option<&'m str>,
    /// What its path says it lists.
    path_noun: Option<String>,
    /// What the item's type, or the field with the list, is called.
    type_noun: Option<String>,
    is_searchable: bool,
}

impl<'m> Model<'m> {
    /// In the order of the tools. A tool's innermost path parameter comes first.
    pub fn lookups(&'m self) -> Vec<Lookup<'m>> {
        let listings: Vec<_> = self.tools.iter().flat_map(|tool| self.listings_of(tool)).collect();
        // A path starts with a slash and a noun does not, so one map holds both.
        let mut index = HashMap::<&str, Vec<&Listing>>::new();
        for listing in &listings {
            let nouns = [&listing.path_noun, &listing.type_noun].into_iter().flatten();
            for key in nouns.chain([&listing.path]) {
                index.entry(key).or_default().push(listing);
            }
        }
        let mut lookups = Vec::new();
        for tool in &self.tools {
            let path = anonymous(&tool.endpoint.path);
            for need in self.needs(tool) {
                let candidates = (need.collection.iter().chain(&need.nouns))
                    .flat_map(|key| index.get(&**key).into_iter().flatten().take(MAX_CANDIDATES));
                let best = candidates
                    .filter(|listing| listing.tool.name != tool.name)
                    .filter_map(|it| Some((it.fitness(&need, &path)?, it, it.key_field(&need)?)))
                    .min_by_key(|(fitness, it, _)| (-fitness, it.path.len(), &it.tool.name));
                if let Some((_, listing, field)) = best {
                    let (tool, supplier) = (&*tool.name, &*listing.tool.name);
                    lookups.push(Lookup { tool, argument: need.argument, supplier, field });
                }
            }
        }
        lookups
    }

    fn structure(&self, ty: &Type) -> Option<&Definition> {
        let (Type::Named(id) | Type::Boxed(id)) = ty.present() else { return None };
        Some(&self.definitions[id.0]).filter(|it| matches!(it.kind, Kind::Struct(_)))
    }

    fn listings_of(&'m self, tool: &'m Tool<'m>) -> Vec<Listing<'m>> {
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
        let listing = |(key, item): (&'m str, &'m Definition)| Listing {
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

    fn needs(&'m self, tool: &'m Tool<'m>) -> Vec<Need<'m>> {
        let arguments = self.definitions[tool.input.0].fields();
        let in_path: HashMap<_, _> = (tool.endpoint.parameters.iter())
            .filter(|it| it.location == Location::Path)
            .map(|it| (&*it.argument, it.name))
            .collect();
        let mut needs = Vec::new();
        for field in arguments.iter().filter(|it| is_scalar(it.ty.present())) {
            let name = in_path.get(&*field.key);
            needs.extend(name.and_then(|name| Need::in_path(field, name, &tool.endpoint)));
        }
        needs.sort_by_key(|need| std::cmp::Reverse(need.collection.as_ref().map(String::len)));
        for field in arguments.iter().filter(|it| !in_path.contains_key(&*it.key)) {
            // An optional filter of a read is no need.
            if field.presence == Presence::Required || !tool.hints.read_only {
                needs.extend(Need::by_name(field, field.key.clone()));
            }
            for inner in self.structure(&field.ty).map_or(&[][..], Definition::fields) {
                needs.extend(Need::by_name(inner, format!("{}.{}", field.key, inner.key)));
            }
        }
        needs
    }
}

impl<'m> Need<'m> {
    fn new(field: &Field, name: &'m str, argument: String) -> Self {
        // `username` is a user's name.
        let mut words = words(&name.replace("name", "_name"));
        let key = words.pop_if(|last| KEY_WORDS.contains(&&**last));
        let (nouns, qualifier) = (words.pop().into_iter().collect(), words.pop());
        Self {
            argument,
            name,
            key,
            nouns,
            qualifier,
            is_number: is_number(field.ty.leaf()),
            is_in_path: false,
            collection: None,
        }
    }

    fn in_path(field: &Field, name: &'m str, endpoint: &Endpoint) -> Option<Self> {
        let path = endpoint.path.replace("{+", "{");
        let (before, after) = path.split_once(&format!("{{{name}}}"))?;
        let mut need = Self::new(field, name, field.key.clone());
        need.is_in_path = true;
        // Such a PUT adds a member to the collection, so the id is not found there.
        if endpoint.method == "PUT" && endpoint.body.is_none() && after.len() <= 1 {
            return Some(need);
        }
        // Such a POST makes the thing under a name of the caller's choice.
        if endpoint.method == "POST"
            && endpoint.body.is_some()
            && after.is_empty()
            && need.key.is_none()
        {
            return None;
        }
        // In `/repos/{owner}/{repo}`, the collection's items are named by the last parameter.
        let is_last = !after.starts_with("/{");
        need.nouns.extend(noun(&anonymous(before)).filter(|_| is_last));
        need.collection = Some(if is_last { anonymous(before) } else { format!("{before}?") });
        Some(need)
    }

    /// A field outside the path is an id if it is called one, or is a number called by a noun.
    fn by_name(field: &'m Field, argument: String) -> Option<Self> {
        let need = Self::new(field, &field.key, argument);
        let is_id = match &need.key {
            Some(key) => ID_FIELDS.contains(&&**key) && words(&field.key).len() <= 3,
            None => {
                let keywords = field.keywords.get("items").and_then(|it| it.as_object());
                let format = keywords.unwrap_or(&field.keywords).get("format");
                (need.is_number && words(&field.key).len() == 1)
                    || format.is_some_and(|it| it == "uuid")
            }
        };
        (is_id && is_scalar(field.ty.leaf())).then_some(need)
    }
}

impl<'m> Listing<'m> {
    /// How likely a caller of the tool at `path` is to find the id here.
    fn fitness(&self, need: &Need, path: &str) -> Option<i32> {
        let names = |noun: &Option<String>| noun.as_ref().is_some_and(|it| need.nouns.contains(it));
        let is_parent = self.path_noun.is_some() && need.collection.as_ref() == Some(&self.path);
        // A caller has the parameters that come before the need in its own path, and no others.
        let known = need.collection.as_deref().unwrap_or(path);
        let shared = self.path.split('/').zip(known.split('/')).take_while(|(a, b)| a == b);
        let shared = shared.filter(|(segment, _)| segment.contains('{')).count();
        if shared < self.path.split('/').filter(|segment| segment.contains('{')).count() {
            return None;
        }
        let is_qualified = need.qualifier.as_ref().is_some_and(|it| words(&self.path).contains(it));
        let evidence = [(is_parent, 4), (names(&self.path_noun), 3), (names(&self.type_noun), 2)];
        let evidence: i32 = evidence.iter().filter(|it| it.0).map(|it| it.1).sum();
        let is_search = self.path.contains("search");
        // A bare `id` below another parameter means nothing outside that parent.
        let is_local = words(need.name).len() == 1 && need.key.is_some() && known.contains('{');
        if shared == 0 && is_local {
            return None;
        }
        let nearness = if need.collection.is_some() { 4 * shared } else { shared.min(1) };
        let ease = 2 * i32::from(self.is_searchable) + i32::from(is_search) + nearness as i32;
        (evidence > 0).then_some(evidence + 3 * i32::from(is_qualified) + ease)
    }

    fn key_field(&self, need: &Need) -> Option<String> {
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

fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::U64 | Type::Number)
}

fn is_scalar(ty: &Type) -> bool {
    is_number(ty) || matches!(ty, Type::String)
}
