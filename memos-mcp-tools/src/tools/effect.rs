//! Saying what a write did, from the read that the generator paired it with.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::{
    Context, Error, Tool, Tools,
    call::{CallState, View},
    error::excerpt,
    results,
    schema::Shapes,
    support::remove_keys,
};

/// A write's read, with its arguments and what it gave before the write.
pub(super) struct Watch {
    tools: Tools,
    read: &'static str,
    arguments: JsonObject,
    named: Named,
    before: Result<Value, Error>,
}

impl Watch {
    /// Reads what a write is about to change.
    pub async fn begin(
        tools: Tools,
        cx: &Context,
        write: &Tool,
        given: &JsonObject,
    ) -> Option<Self> {
        let (endpoint, read) = (write.endpoint()?, write.endpoint()?.read_with?);
        let pairs = read.arguments.iter();
        let arguments =
            pairs.filter_map(|(own, from)| Some(((*own).to_owned(), given.get(*from)?.clone())));
        let mut named = Named::default();
        // What finds the object names no part of it, though an item may have the same number.
        let finds_object = |key: &str| read.arguments.iter().any(|(_, from)| *from == key);
        for (key, value) in given.iter().filter(|(key, _)| !finds_object(key)) {
            named.add(&format!(".{key}"), value);
        }
        let before = Ok(Value::Null);
        let mut watch =
            Self { tools, read: read.tool, arguments: arguments.collect(), named, before };
        watch.before = watch.read(cx).await;
        if let (Ok(before), "DELETE") = (&mut watch.before, endpoint.method)
            && let Some(last) = endpoint.last_path_argument()
            && !finds_object(last)
            && let Some(item) = given.get(last).and_then(|key| only_item_with(key, before))
        {
            *before = item;
        }
        if let Ok(mut previous) = watch.before.clone() {
            // This copy is for the question and the audit file.
            let shapes = watch.tools.get(read.tool).and_then(Tool::output);
            let mut secrets = shapes.map(Shapes::passwords).unwrap_or_default();
            secrets.extend(
                endpoint.secrets.iter().filter_map(|path| path.rsplit('.').find(|it| *it != "*")),
            );
            remove_keys(&secrets, &mut previous);
            cx.with_call(|call| call.previous = Some(previous));
        }
        Some(watch)
    }

    async fn read(&self, cx: &Context) -> Result<Value, Error> {
        if self.tools.get(self.read).is_none() || cx.caller().withheld.contains(&self.read) {
            return Err(Error::refused(format!("`{}` is not available here", self.read)));
        }
        let state = Arc::new(CallState::new(View { is_page: true, ..View::default() }));
        let call = self.tools.call_in(cx, &state, self.read, self.arguments.clone());
        Box::pin(call).await?.into_json()
    }

    /// Adds `previous` or `changed` to the result of the write, which has been made.
    pub async fn finish(self, cx: &Context, write: &Tool) {
        let unknown = |error: &Error| {
            let why = excerpt(&error.to_string(), 200);
            cx.notice(format!("It is done, but what it changed could not be read ({why})."));
        };
        let is_absent = |error: &Error| error.status() == Some(http::StatusCode::NOT_FOUND);
        let method = write.endpoint().map(|endpoint| endpoint.method);
        let before = match &self.before {
            Ok(before) => before,
            // The write made it, so there was nothing to lose.
            Err(error) if is_absent(error) && matches!(method, Some("POST" | "PUT")) => return,
            Err(error) => return unknown(error),
        };
        if method == Some("DELETE") {
            return annotate(cx, "previous", before);
        }
        match self.read(cx).await {
            Ok(after) => {
                let mut comparison = Comparison {
                    named: &self.named,
                    changed: JsonObject::new(),
                    dropped: Vec::new(),
                };
                comparison.add("", &[], before, &after);
                if !comparison.dropped.is_empty() {
                    cx.notice(format!(
                        "This also dropped what the call did not name, from {}. `changed` has the \
                         former values: send them again to keep them.",
                        excerpt(&comparison.dropped.join(", "), 400)
                    ));
                }
                annotate(cx, "changed", &comparison.changed.into());
            }
            Err(error) if is_absent(&error) => annotate(cx, "previous", before),
            Err(error) => unknown(&error),
        }
    }
}

/// The item that a delete names, where its read gives the whole list.
fn only_item_with(key: &Value, reply: &Value) -> Option<Value> {
    let key = identity(key);
    let lists = reply.as_object().into_iter().flat_map(JsonObject::values).chain([reply]);
    let items: Vec<_> = lists.filter_map(Value::as_array).flatten().collect();
    let has_key = |item: &&&Value| {
        let mut values = item.as_object().into_iter().flat_map(JsonObject::values);
        values.any(|value| !value.is_object() && identity(value) == key)
    };
    let by_id = items.iter().find(|item| identity(item) == key);
    let by_any_field: Vec<_> = items.iter().filter(has_key).collect();
    let only = by_any_field.first().copied().filter(|_| by_any_field.len() == 1);
    by_id.or(only).map(|item| (*item).clone())
}

fn annotate(cx: &Context, key: &str, value: &Value) {
    let room = cx.max_result_bytes().map_or(usize::MAX, |budget| budget / 2);
    let (part, is_cut) = results::start_of(value, room);
    if is_cut {
        cx.notice(format!("`{key}` is cut to fit the size limit."));
    }
    cx.annotate(key, part);
}

/// What a write's arguments name.
#[derive(Default)]
struct Named {
    /// Each with a dot before it, and through lists with no step.
    paths: HashSet<String>,
    values: HashSet<String>,
}

impl Named {
    fn add(&mut self, path: &str, value: &Value) {
        self.paths.insert(path.to_owned());
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add(path, item)),
            Value::Object(fields) => {
                fields.iter().for_each(|(key, it)| self.add(&format!("{path}.{key}"), it))
            }
            plain => drop(self.values.insert(identity(plain))),
        }
    }

    /// An argument's path may start above the object, as `body.` does.
    fn has_path(&self, steps: &[&str]) -> bool {
        let end = format!(".{}", steps.join("."));
        self.paths.iter().any(|path| path.ends_with(&end))
    }
}

struct Comparison<'a> {
    named: &'a Named,
    changed: JsonObject,
    /// The paths that lost something which the call did not name.
    dropped: Vec<String>,
}

impl Comparison<'_> {
    /// `steps` is the end of `path` that lies inside the innermost item of a list.
    fn add(&mut self, path: &str, steps: &[&str], from: &Value, to: &Value) {
        let below = |step: &str| match path {
            "" => step.to_owned(),
            _ => format!("{path}.{step}"),
        };
        if let (Value::Object(before), Value::Object(after)) = (from, to) {
            let added = after.keys().filter(|key| !before.contains_key(*key));
            for key in before.keys().chain(added) {
                self.add(&below(key), &[steps, &[key]].concat(), &from[key], &to[key]);
            }
        } else if from != to {
            let pairs = same_items(from, to);
            for (at, (from, to)) in pairs.iter().flatten().enumerate() {
                self.add(&below(&at.to_string()), &[], from, to);
            }
            if pairs.is_some() && ids(from) == ids(to) {
                return;
            }
            if self.drops(steps, from, to) {
                self.dropped.push(format!("`{path}`"));
            }
            self.changed.insert(path.to_owned(), json!({"from": from, "to": to}));
        }
    }

    fn drops(&self, path: &[&str], from: &Value, to: &Value) -> bool {
        let is_empty = |value: &Value| value.is_null() || value == "";
        if let Value::Array(before) = from {
            let after = to.as_array().map_or(&[][..], Vec::as_slice);
            let kept: HashSet<String> = after.iter().map(identity).collect();
            let remade: HashSet<String> = after.iter().filter_map(substance).collect();
            return before.iter().any(|item| {
                let id = identity(item);
                let is_remade = substance(item).is_some_and(|it| remade.contains(&it));
                !kept.contains(&id) && !self.named.values.contains(&id) && !is_remade
            });
        }
        // Inside a value that the call replaced, a default may stand where something was.
        let is_inside_replaced = (1..path.len()).any(|depth| self.named.has_path(&path[..depth]));
        !is_empty(from) && !self.named.has_path(path) && (is_empty(to) || is_inside_replaced)
    }
}

/// The ids of a list's items, if each has one.
fn ids(list: &Value) -> Option<Vec<String>> {
    list.as_array()?.iter().map(|item| Some(item.get("id")?.to_string())).collect()
}

/// Each item before and after, if a list has the same ones, in any order.
fn same_items<'v>(from: &'v Value, to: &'v Value) -> Option<Vec<(&'v Value, &'v Value)>> {
    let (before, after) = (from.as_array()?, to.as_array()?);
    let mut by_id: HashMap<_, _> = ids(to)?.into_iter().zip(after).collect();
    let pairs =
        ids(from)?.into_iter().zip(before).map(|(id, item)| Some((item, by_id.remove(&id)?)));
    pairs.collect::<Option<_>>().filter(|_| before.len() == after.len())
}

/// What stays the same about a list's item when it is edited.
fn identity(item: &Value) -> String {
    match item.get("id").unwrap_or(item) {
        Value::String(text) => excerpt(text, 200),
        other => other.to_string(),
    }
}

/// What stays the same about an item when an API makes it again, under a new id.
fn substance(item: &Value) -> Option<String> {
    let is_stamp = |key: &str| ["created", "updated"].iter().any(|it| key.starts_with(it));
    let mut fields = item.as_object()?.clone();
    fields.retain(|key, _| key != "id" && !is_stamp(key));
    (!fields.is_empty()).then(|| Value::Object(fields).to_string())
}
