//! Applies the actions of an OpenAPI Overlay (1.0 or 1.1) to the file that it extends.

use std::sync::Arc;

use serde_json::Value;
use serde_json_path::JsonPath;

use super::edits::Edit;
use super::keywords::type_of;
use super::node::{File, Node};
use super::normalise::weight;
use super::parse::MAX_DEPTH;
use super::position::Text;
use super::{Flaw, child};

const KEYS: [&str; 5] = ["target", "description", "update", "copy", "remove"];
/// How much an overlay may add to a document. Each `copy` can double it.
const MAX_ADDED_BYTES: usize = 64 << 20;
/// The JSONPath parser recurses, and backtracks at each level of brackets.
const MAX_PATH_BYTES: usize = 1000;
const MAX_PATH_NESTING: usize = 8;

/// Applies the actions in order, and records each change in `edits`.
pub(super) fn apply(overlay: &File, root: &mut Value, edits: &mut Vec<Edit>) -> Result<(), Flaw> {
    let node = overlay.node();
    let actions = node.items("actions");
    if actions.is_empty() {
        return Err(node.flaw("this overlay has no `actions`").help("list at least one"));
    }
    let mut editor = Editor { root, edits, added_bytes: 0 };
    actions.iter().try_for_each(|action| editor.act(action, overlay.text()))
}

struct Editor<'a> {
    root: &'a mut Value,
    edits: &'a mut Vec<Edit>,
    added_bytes: usize,
}

/// A value to merge, and where it was written.
struct Update<'a> {
    value: &'a Value,
    from: String,
    overlay: Option<&'a Arc<Text>>,
}

impl Editor<'_> {
    fn act(&mut self, action: &Node, overlay: &Arc<Text>) -> Result<(), Flaw> {
        for (key, node) in action.own_entries() {
            if !KEYS.contains(&key) && !key.starts_with("x-") {
                let help = format!("use `{}`", KEYS.join("`, `"));
                return Err(node.flaw(format!("an action has no key `{key}`")).help(help));
            }
        }
        let target =
            action.get("target").ok_or_else(|| action.flaw("an action needs a `target`"))?;
        let matched = self.select(&target)?;
        if action.flag("remove") == Some(true) {
            return self.remove(matched).map_err(|why| target.flaw(why));
        }
        let (value, from, overlay) = match (action.get("update"), action.get("copy")) {
            (Some(update), None) => (update.value.clone(), update.pointer, Some(overlay)),
            (None, Some(copy)) => {
                let Ok([from]) = <[_; 1]>::try_from(self.select(&copy)?) else {
                    return Err(copy.flaw("`copy` must match exactly one value"));
                };
                (self.root.pointer(&from).cloned().unwrap_or_default(), from, None)
            }
            _ => {
                return Err(
                    action.flaw("an action needs one of `update`, `copy` and `remove: true`")
                );
            }
        };
        self.added_bytes = self.added_bytes.saturating_add(weight(&value) * matched.len());
        if self.added_bytes > MAX_ADDED_BYTES {
            let limit = MAX_ADDED_BYTES >> 20;
            return Err(action.flaw(format!("the overlay adds more than the limit of {limit} MiB")));
        }
        let depth = depth(&value);
        for pointer in matched {
            if pointer.matches('/').count() + depth > MAX_DEPTH {
                let why = format!("this would nest deeper than the limit of {MAX_DEPTH} levels");
                return Err(action.flaw(why));
            }
            let Some(old) = self.root.pointer_mut(&pointer) else { continue };
            let update = Update { value: &value, from: from.clone(), overlay };
            merge(old, &pointer, update, self.edits).map_err(|why| {
                action.flaw(why).help("to replace a value with another kind, `remove` it first")
            })?;
        }
        Ok(())
    }

    /// The JSON pointers to what a JSONPath matches, each once. No match is an error.
    fn select(&self, path: &Node) -> Result<Vec<String>, Flaw> {
        let text = path.value.as_str().unwrap_or_default().trim();
        if text.len() > MAX_PATH_BYTES || nesting(text) > MAX_PATH_NESTING {
            return Err(path.flaw(format!(
                "a path has at most {MAX_PATH_BYTES} bytes and {MAX_PATH_NESTING} levels of brackets"
            )));
        }
        let parsed = JsonPath::parse(text).map_err(|error| {
            path.flaw(format!("`{text}` is not JSONPath: {error}"))
                .help("quote a key that is not a plain word, as in `$.paths['/pets'].get`")
        })?;
        let found = parsed.query_located(self.root);
        let pointers: indexmap::IndexSet<_> =
            found.locations().map(|location| location.to_json_pointer()).collect();
        if pointers.is_empty() {
            return Err(path.flaw(format!("`{text}` matches nothing in the document")).help(
                "correct the path, or remove the action if the document no longer needs it",
            ));
        }
        Ok(pointers.into_iter().collect())
    }

    fn remove(&mut self, mut pointers: Vec<String>) -> Result<(), &'static str> {
        // Inner values and later items go first, so that the other pointers stay true.
        pointers.sort_by_cached_key(|pointer| {
            let index = pointer.rsplit('/').next().and_then(|last| last.parse::<usize>().ok());
            std::cmp::Reverse((pointer.matches('/').count(), index))
        });
        for pointer in pointers {
            let (parent, last) = pointer.rsplit_once('/').ok_or("the root cannot be removed")?;
            match (self.root.pointer_mut(parent), last.parse::<usize>()) {
                (Some(Value::Array(items)), Ok(index)) if index < items.len() => {
                    items.remove(index);
                    self.edits.push(Edit::Removed { pointer: parent.to_owned(), index });
                }
                (Some(Value::Object(entries)), _) => {
                    entries.shift_remove(&last.replace("~1", "/").replace("~0", "~"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Mappings merge key by key, a list gains items, and a plain value is replaced.
fn merge(old: &mut Value, at: &str, update: Update, edits: &mut Vec<Edit>) -> Result<(), String> {
    let Update { value, from, overlay } = update;
    let put =
        |pointer: String, from: String| Edit::Put { pointer, from, overlay: overlay.cloned() };
    match (old, value) {
        (Value::Object(entries), Value::Object(added)) => {
            for (key, value) in added {
                let old = entries.entry(key).or_insert(Value::Null);
                let update = Update { value, from: child(&from, key), overlay };
                merge(old, &child(at, key), update, edits)?;
            }
        }
        (Value::Array(items), Value::Array(added)) => {
            for (index, item) in added.iter().enumerate() {
                edits.push(put(format!("{at}/{}", items.len()), format!("{from}/{index}")));
                items.push(item.clone());
            }
        }
        (Value::Array(items), item) => {
            edits.push(put(format!("{at}/{}", items.len()), from));
            items.push(item.clone());
        }
        (old, new) if old.is_null() || (is_plain(old) && is_plain(new)) => {
            edits.push(put(at.to_owned(), from));
            *old = new.clone();
        }
        (old, new) => {
            return Err(format!(
                "cannot merge {} into the {} at `{at}`",
                type_of(new),
                type_of(old)
            ));
        }
    }
    Ok(())
}

fn is_plain(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The deepest level of brackets outside quotes.
fn nesting(path: &str) -> usize {
    let (mut level, mut deepest, mut quote) = (0_usize, 0, None);
    let mut letters = path.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => {
                letters.next();
            }
            (_, Some(open)) if letter == open => quote = None,
            ('\'' | '"', None) => quote = Some(letter),
            ('(' | '[', None) => level += 1,
            (')' | ']', None) => level = level.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(level);
    }
    deepest
}
