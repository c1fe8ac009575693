//! Makes Rust identifiers and argument names out of any text, and keeps them apart.

use std::collections::{HashMap, HashSet};

use heck::{ToPascalCase, ToSnakeCase};

/// The longest name of a tool or an argument that every client takes.
pub const MAX_NAME: usize = 64;
/// Nested inline schemas add to their parent's name, which must stop somewhere.
const MAX_TYPE_NAME: usize = 96;

/// Names that generated code and its derives use unqualified.
const PRELUDE: &str = "Box Clone Debug Default Deserialize Eq Err From Into JsonSchema None Ok \
    Option PartialEq Result Self Send Serialize Sized Some String Sync ToOwned ToString Vec";

/// The arguments that the runtime gives to tools, which no parameter may take.
pub const RUNTIME_ARGUMENTS: [&str; 2] = ["read_from", "save_to"];

/// Hands out each name once.
#[derive(Default)]
pub struct Namespace {
    taken: HashSet<String>,
    next: HashMap<String, usize>,
}

impl Namespace {
    pub fn without<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: reserved.into_iter().map(str::to_owned).collect(), ..Self::default() }
    }

    pub fn of_types() -> Self {
        Self::without(PRELUDE.split_whitespace())
    }

    /// Takes exactly this name, if it is free.
    pub fn take(&mut self, name: &str) -> bool {
        self.taken.insert(name.to_owned())
    }

    /// Takes this name, or the first free one with `separator` and a number after it.
    pub fn claim(&mut self, name: &str, separator: &str) -> String {
        let mut candidate = name.to_owned();
        while !self.take(&candidate) {
            let number = self.next.entry(name.to_owned()).or_insert(1);
            *number += 1;
            candidate = format!("{}{separator}{number}", name.trim_end_matches('_'));
        }
        candidate
    }
}

/// Spells out the signs that alone tell names apart, and blanks all else that is not ASCII.
fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '<' => words.push_str(" lt "),
            '>' => words.push_str(" gt "),
            _ => words.push(if letter.is_ascii_alphanumeric() { letter } else { ' ' }),
        }
    }
    words
}

fn starts_with_letter(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_alphabetic())
}

/// Snake case, after `prefix` if it would not start with a letter.
pub fn snake(text: &str, prefix: &str) -> String {
    let name = words(text).to_snake_case();
    match &*name {
        // These cannot be raw identifiers.
        "crate" | "self" | "super" => name + "_",
        _ if starts_with_letter(&name) => name,
        _ => format!("{prefix} {name}").to_snake_case(),
    }
}

/// Pascal case, after `prefix` if it would not start with a letter.
pub fn pascal(text: &str, prefix: &str) -> String {
    let name = words(text).to_pascal_case();
    if starts_with_letter(&name) { name } else { format!("{prefix}{name}") }
}

/// The words that name a type written inline at `parent`'s `field`. Most fields need no type, so
/// [`pascal`] is left for when one does.
pub fn nested(parent: &str, field: &str) -> String {
    if parent.len() > MAX_TYPE_NAME { parent.to_owned() } else { [parent, " ", field].concat() }
}

pub fn is_argument(name: &str) -> bool {
    let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_word && name.len() <= MAX_NAME && (starts_with_letter(name) || name.starts_with('_'))
}

/// The nearest name to a parameter's that clients take, with room for a suffix.
pub fn argument(wire: &str) -> String {
    let mut name = words(wire).split_whitespace().collect::<Vec<_>>().join("_");
    if !starts_with_letter(&name) {
        name = format!("arg_{name}").trim_end_matches('_').to_owned();
    }
    name.truncate(MAX_NAME - "_header_999".len());
    name
}

pub fn is_tool(name: &str) -> bool {
    is_argument(name) && starts_with_letter(name) && !name.contains(char::is_uppercase)
}
