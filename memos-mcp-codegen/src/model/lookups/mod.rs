//! Works out which tool supplies each id that another tool needs.
//!
//! The evidence is the paths, the names of the arguments and the types of the replies.

mod listings;
mod needs;
mod nouns;

use std::collections::HashMap;

pub(super) use self::nouns::anonymous;
use self::{listings::Supplier, needs::Need};
use super::{Definition, Kind, Model, Tool, Type};

/// Keeps the cost linear where many listings share a noun.
const MAX_CANDIDATES: usize = 64;
/// A write gives one of these back to show which state of a thing it has seen.
const STAMPS: [&str; 5] = ["sha", "etag", "hash", "version", "revision"];

/// `field` of what `supplier` returns is what a tool takes as `argument`.
pub struct Lookup<'m> {
    pub argument: String,
    pub supplier: &'m str,
    pub field: String,
}

/// The listings by their path and by their nouns. Only a path starts with a slash.
type Index<'l, 'm> = HashMap<&'l str, Vec<&'l Supplier<'m>>>;

impl<'m> Model<'m> {
    /// By the name of each tool that has any.
    pub fn lookups(&'m self) -> HashMap<&'m str, Vec<Lookup<'m>>> {
        let listings: Vec<_> = self.tools.iter().flat_map(|tool| self.listings_of(tool)).collect();
        let mut index = Index::new();
        for listing in &listings {
            let nouns = [&listing.path_noun, &listing.type_noun].into_iter().flatten();
            for key in nouns.chain([&listing.path]) {
                index.entry(key).or_default().push(listing);
            }
        }
        let gets = self.tools.iter().filter(|tool| tool.endpoint.method == "GET");
        let gets: HashMap<_, _> = gets.map(|tool| (&tool.endpoint.path, tool)).collect();
        let mut by_tool = HashMap::new();
        for tool in &self.tools {
            let get = gets.get(&tool.endpoint.path);
            let mut lookups = Vec::from_iter(get.and_then(|get| self.stamp(tool, get)));
            for need in self.needs(tool) {
                if let Some((listing, field)) = supplier(&index, tool, &need) {
                    let supplier = &*listing.tool.name;
                    lookups.push(Lookup { argument: need.argument, supplier, field });
                }
            }
            if !lookups.is_empty() {
                by_tool.insert(&*tool.name, lookups);
            }
        }
        by_tool
    }

    /// A field of a write's body that comes from reading the same path.
    fn stamp(&'m self, tool: &'m Tool<'m>, get: &'m Tool<'m>) -> Option<Lookup<'m>> {
        let given = self.structure(&get.output)?.fields();
        let is_stamp = |key: &str| STAMPS.contains(&key) && given.iter().any(|it| it.key == key);
        self.definitions[tool.input.0].fields().iter().find_map(|body| {
            let field =
                &self.structure(&body.ty)?.fields().iter().find(|it| is_stamp(&it.key))?.key;
            let argument = format!("{}.{field}", body.key);
            Some(Lookup { argument, supplier: &get.name, field: field.clone() })
        })
    }

    pub(super) fn structure(&self, ty: &Type) -> Option<&Definition> {
        let (Type::Named(id) | Type::Boxed(id)) = ty.present() else { return None };
        Some(&self.definitions[id.0]).filter(|it| matches!(it.kind, Kind::Struct(_)))
    }
}

/// The listing to take an id from, and the field that has it.
fn supplier<'l, 'm>(
    index: &Index<'l, 'm>,
    tool: &Tool,
    need: &Need,
) -> Option<(&'l Supplier<'m>, String)> {
    let (listing, field) = best(index, tool, need, &tool.name)?;
    // A PUT to a list of `members` that holds users adds one, who is found among all users.
    let adds_a_member = tool.endpoint.method == "PUT"
        && need.key.as_deref().is_none_or(|key| key == "name")
        && anonymous(&tool.endpoint.path) == format!("{}/{{}}", listing.path)
        && listing.path_noun != listing.type_noun;
    if !adds_a_member {
        return Some((listing, field));
    }
    let nouns = listing.type_noun.iter().cloned().collect();
    best(index, tool, &Need { nouns, collection: None, ..need.clone() }, &listing.tool.name)
        .or(Some((listing, field)))
}

fn best<'l, 'm>(
    index: &Index<'l, 'm>,
    tool: &Tool,
    need: &Need,
    except: &str,
) -> Option<(&'l Supplier<'m>, String)> {
    let path = anonymous(&tool.endpoint.path);
    // `/task_runs` and `/flow_runs` have one noun, and the rest of the path tells them apart.
    let own_words = nouns::words(need.collection.as_deref().unwrap_or_default());
    let missing_words = |listing: &Supplier| {
        let words = nouns::words(&listing.path);
        own_words.iter().filter(|word| !words.contains(word)).count()
    };
    (need.collection.iter().chain(&need.nouns))
        .flat_map(|key| index.get(&**key).into_iter().flatten().take(MAX_CANDIDATES))
        .filter(|listing| listing.tool.name != except)
        .filter_map(|it| Some((it.fitness(need, &path)?, *it, it.key_field(need)?)))
        .min_by_key(|(fitness, it, _)| (-fitness, missing_words(it), it.path.len(), &it.tool.name))
        .map(|(_, listing, field)| (listing, field))
}
