//! The arguments of a tool that identify something.

use std::collections::HashMap;

use super::nouns::{anonymous, noun, words};
use crate::{
    api::Location,
    model::{Definition, Endpoint, Field, Model, Presence, Tool, Type},
};

/// The last words of a name that say it identifies something.
const KEY_WORDS: [&str; 14] = [
    "id", "uuid", "pk", "uid", "guid", "sid", "number", "index", "name", "slug", "key", "code",
    "sha", "hash",
];
/// The fields that a number or an opaque id is found in, the likeliest first.
pub const ID_FIELDS: [&str; 6] = ["id", "pk", "uuid", "uid", "guid", "sid"];

/// An argument that identifies something.
#[derive(Clone)]
pub struct Need<'m> {
    pub argument: String,
    pub name: &'m str,
    /// The last word of its name, if that is one of [`KEY_WORDS`].
    pub key: Option<String>,
    /// What it identifies, in the singular. The likeliest is first.
    pub nouns: Vec<String>,
    /// The word before the noun: `access` in `access_group`.
    pub qualifier: Option<String>,
    pub is_number: bool,
    pub is_in_path: bool,
    /// The path before it.
    pub collection: Option<String>,
}

impl<'m> Model<'m> {
    /// The innermost path parameter comes first.
    pub(super) fn needs(&'m self, tool: &'m Tool<'m>) -> Vec<Need<'m>> {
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

pub fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::U64 | Type::Number)
}

pub fn is_scalar(ty: &Type) -> bool {
    is_number(ty) || matches!(ty, Type::String)
}
