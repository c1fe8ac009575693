//! Finds the secrets among a tool's arguments and in its result.

use std::collections::{HashSet, VecDeque};

use heck::ToSnakeCase;

use super::{Definition, Presence, Type, TypeId};

/// Below this depth, a value that holds a secret counts as one.
const MAX_STEPS: usize = 8;
const ENDINGS: &str = "password passwd passphrase secret apikey api_key private_key privatekey secret_key \
    secret_access_key client_key token";
/// Such a token only says where a listing goes on, or makes a request unique.
const HARMLESS_TOKENS: &str =
    "page next continuation pagination sync cursor resume idempotency client previous prev";

/// Whether a field of this name, if it is text, holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = format!("_{}", name.to_snake_case());
    let ends_in = |ending: &str| name.ends_with(&format!("_{ending}"));
    let is_harmless = |word| ends_in(&format!("{word}_token"));
    ENDINGS.split_whitespace().any(ends_in) && !HARMLESS_TOKENS.split_whitespace().any(is_harmless)
}

/// The dotted paths of the secrets in a struct. `*` is any key of a map.
pub fn paths(root: TypeId, definitions: &[Definition]) -> Vec<String> {
    let mut walk = Walk { definitions, seen: HashSet::from([root]), found: Vec::new() };
    walk.fields(root, &[]);
    walk.found.dedup();
    walk.found
}

struct Walk<'m> {
    definitions: &'m [Definition],
    seen: HashSet<TypeId>,
    found: Vec<String>,
}

impl Walk<'_> {
    fn fields(&mut self, id: TypeId, above: &[&str]) {
        let definition = &self.definitions[id.0];
        for field in definition.fields() {
            // The variants of a union, and the field for other keys, are no step of a path.
            let is_step = definition.is_struct() && field.presence != Presence::OtherKeys;
            let mut steps = above.to_vec();
            steps.extend(is_step.then_some(&*field.key));
            if field.is_secret {
                self.found.push(spelled(&steps));
            } else {
                self.value(&field.ty, steps);
            }
        }
    }

    fn value(&mut self, ty: &Type, mut steps: Vec<&str>) {
        match ty {
            Type::List(inner) | Type::Option(inner) | Type::Nullable(inner) => {
                self.value(inner, steps);
            }
            Type::Map(inner) => {
                steps.push("*");
                self.value(inner, steps);
            }
            Type::Named(id) | Type::Boxed(id) => {
                // A type that comes again is taken whole, so that a cycle has an end.
                if steps.len() < MAX_STEPS && self.seen.insert(*id) {
                    self.fields(*id, &steps);
                } else if holder(ty, self.definitions).is_some() {
                    self.found.push(spelled(&steps));
                }
            }
            _ => {}
        }
    }
}

/// A key with a dot cannot be a step, so the path ends above it.
fn spelled(steps: &[&str]) -> String {
    steps.iter().copied().take_while(|step| !step.contains('.')).collect::<Vec<_>>().join(".")
}

/// The nearest struct in a type that has a secret among its own fields.
pub fn holder<'m>(ty: &'m Type, definitions: &'m [Definition]) -> Option<&'m Definition> {
    let (mut seen, mut queue) = (HashSet::new(), VecDeque::from([ty]));
    while let Some(ty) = queue.pop_front() {
        if let Type::Named(id) | Type::Boxed(id) = ty.leaf()
            && seen.insert(*id)
        {
            let definition = &definitions[id.0];
            if definition.fields().iter().any(|field| field.is_secret) {
                return Some(definition);
            }
            queue.extend(definition.fields().iter().map(|field| &field.ty));
        }
    }
    None
}
