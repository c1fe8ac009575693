//! Pairs the operations of two documents, and their parameters, bodies and replies.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::values::{Comparison, Pair};
use super::view::{Part, View};
use super::{Curated, Diff, Kind, Side, Subject};
use crate::api::is_managed_header;
use crate::document::{FLAW, placeholders};
use crate::report::nearest;

struct Operation<'a> {
    /// Its id, unless that is missing or shared.
    id: Option<&'a str>,
    method: String,
    path: &'a str,
    part: Part<'a>,
}

impl Operation<'_> {
    fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    fn name(&self) -> String {
        self.id.map_or_else(|| self.route(), str::to_owned)
    }

    fn is_named(&self, curated: &Curated) -> bool {
        self.id == Some(&curated.operation) || self.route().eq_ignore_ascii_case(&curated.operation)
    }

    /// The route without the API's root and the names of its parameters.
    fn shape(&self, root: &str) -> String {
        format!("{} {}", self.method, anonymous(self.path.strip_prefix(root).unwrap_or(self.path)))
    }
}

fn anonymous(path: &str) -> String {
    let pieces = path.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    pieces.collect::<Vec<_>>().join("{}")
}

fn operations(root: &Value) -> Vec<Operation<'_>> {
    let mut all = Vec::new();
    let mut uses = HashMap::<_, usize>::new();
    for (path, item) in Part::whole(root).entries("paths") {
        for method in item.value.as_object().into_iter().flat_map(|item| item.keys()) {
            let Some(part) = item.get(method) else { continue };
            let id = part.value["operationId"].as_str();
            *uses.entry(id).or_default() += 1;
            all.push(Operation { id, method: method.to_ascii_uppercase(), path, part });
        }
    }
    for operation in &mut all {
        operation.id = operation.id.filter(|id| uses.get(&Some(id)) == Some(&1));
    }
    all
}

/// What is left of two paths without the segments that they end in alike.
fn heads<'a>(mut old: &'a str, mut new: &'a str) -> (&'a str, &'a str) {
    while let (Some(one), Some(other)) = (old.rsplit_once('/'), new.rsplit_once('/')) {
        if anonymous(one.1) != anonymous(other.1) {
            break;
        }
        (old, new) = (one.0, other.0);
    }
    (old, new)
}

/// The old and new root of the API: the change of prefix that most operations share.
fn roots<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> (&'a str, &'a str) {
    let mut counts = IndexMap::<_, usize>::new();
    let mut total = 0;
    for (old, new) in pairs {
        total += 1;
        let (old_head, new_head) = heads(old, new);
        // A path that shares no ending with its old self has moved on its own.
        if old_head != old {
            *counts.entry((old_head, new_head)).or_default() += 1;
        }
    }
    counts.into_iter().find(|(_, count)| count * 2 > total).map_or(("", ""), |(roots, _)| roots)
}

pub(super) fn compare(old: &Value, new: &Value, only: Option<&[Curated]>) -> Diff {
    let (old, new) = (operations(old), operations(new));
    let by_id: HashMap<_, _> = new.iter().filter_map(|it| Some((it.id?, it))).collect();
    let same_id = |operation: &Operation| by_id.get(operation.id?).copied();
    let (old_root, new_root) =
        roots(old.iter().filter_map(|it| Some((it.path, same_id(it)?.path))));
    let mut taken: HashSet<_> = old.iter().filter_map(same_id).map(Operation::route).collect();
    let unmatched: Vec<_> = new.iter().filter(|it| !taken.contains(&it.route())).collect();
    let by_shape: HashMap<_, _> = unmatched.iter().map(|it| (it.shape(new_root), *it)).collect();
    let by_route: HashMap<_, _> = unmatched.iter().map(|it| (it.route(), *it)).collect();

    let root = (old_root != new_root).then(|| (old_root.to_owned(), new_root.to_owned()));
    let mut diff = Diff { root, ..Diff::default() };
    for before in &old {
        let after = same_id(before)
            .or_else(|| by_route.get(&before.route()).copied())
            .or_else(|| by_shape.get(&before.shape(old_root)).copied())
            .or_else(|| {
                let alike = unmatched.iter().filter(|it| it.method == before.method);
                let alike = alike.filter(|it| it.part.value["tags"] == before.part.value["tags"]);
                by_id.get(slip_of(before.id?, alike.filter_map(|it| it.id))?).copied()
            });
        taken.extend(after.map(Operation::route));
        diff.routes.extend(after.map(|after| (before.route(), after.route())));
        let curated = only.and_then(|only| only.iter().position(|it| before.is_named(it)));
        if only.is_some() && curated.is_none() {
            continue;
        }
        // Where several tools share an operation, an argument is hidden only if all hide it.
        let tools: Vec<_> = only.into_iter().flatten().filter(|it| before.is_named(it)).collect();
        let hidden = tools.first().into_iter().flat_map(|tool| &tool.hidden);
        let hidden = hidden.filter(|path| tools.iter().all(|tool| tool.hidden.contains(path)));
        let mut comparison = Comparison::new(&mut diff, before.name(), curated, hidden);
        let mut note = |kind, new: &str| {
            comparison.note(Subject::Operation, before.name(), kind, &before.part.pointer, new);
        };
        let Some(after) = after else {
            note(Kind::Gone, "");
            continue;
        };
        if before.name() != after.name() && (before.id.is_some() || after.id.is_none()) {
            note(Kind::Renamed(after.name()), &child_id(&after.part));
        }
        if before.shape(old_root) != after.shape(new_root) {
            note(Kind::Moved(before.route(), after.route()), &after.part.pointer);
        }
        if after.part.get(FLAW).is_some() && before.part.get(FLAW).is_none() {
            note(Kind::Retyped("readable".into(), "unreadable".into()), &after.part.pointer);
            continue;
        }
        parameters(&mut comparison, before, after);
        body(&mut comparison, &before.part, &after.part);
        reply(&mut comparison, &before.part, &after.part);
        comparison.finish();
    }
    for added in new.iter().filter(|it| !taken.contains(&it.route())) {
        let kind = Kind::New { required: false };
        let mut comparison = Comparison::new(&mut diff, added.name(), None, []);
        comparison.note(Subject::Operation, added.name(), kind, "", &added.part.pointer);
    }
    diff
}

/// The id that differs from `id` by a letter or two. Ids share long prefixes, so the usual
/// measure of nearness would pair unrelated operations.
fn slip_of<'a>(id: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    nearest(id, candidates.filter(|it| it.len().abs_diff(id.len()) <= 2))
        .filter(|near| strsim::osa_distance(id, near) <= 2)
}

fn child_id(operation: &Part) -> String {
    format!("{}/operationId", operation.pointer)
}

/// The schema that a parameter, body or response is read by, and its media type.
fn schema_of<'a>(owner: &Part<'a>) -> Option<(&'a str, Part<'a>)> {
    if let Some(schema) = owner.get("schema") {
        return Some(("", schema));
    }
    let content = owner.entries("content");
    let (media_type, media) = content.iter().find(|it| it.0.contains("json")).or(content.first())?;
    Some((media_type, media.get("schema")?))
}

/// Whether a caller must give a parameter or a body.
fn must_give(owner: &Part) -> bool {
    owner.is("required") && !schema_of(owner).is_some_and(|(_, it)| View::of(&it).has_default)
}

fn parameters<'a>(comparison: &mut Comparison<'a, '_>, old: &Operation<'a>, new: &Operation<'a>) {
    let position = |operation: &Operation, parameter: &Part| {
        let mut names = placeholders(operation.path);
        names.position(|name| parameter.str("in") == "path" && name == parameter.str("name"))
    };
    let [olds, mut unmatched] = [old, new].map(|operation| {
        let mut parameters = operation.part.items("parameters");
        parameters.retain(|it| !(it.str("in") == "header" && is_managed_header(it.str("name"))));
        parameters
    });
    let is_old = |parameter: &Part| olds.iter().any(|it| it.str("name") == parameter.str("name"));
    for before in &olds {
        let (name, place) = (before.str("name"), before.str("in"));
        let find = |is_match: &dyn Fn(&Part) -> bool| unmatched.iter().position(is_match);
        let others = unmatched.iter().filter(|it| !is_old(it) && it.str("in") == place);
        let near = nearest(name, others.map(|it| it.str("name")));
        let found = find(&|it| it.str("name") == name && it.str("in") == place)
            .or_else(|| find(&|it| it.str("name") == name))
            .or_else(|| find(&|it| place == "path" && position(old, before) == position(new, it)))
            .or_else(|| find(&|it| Some(it.str("name")) == near));
        let Some(after) = found.map(|index| unmatched.remove(index)) else {
            comparison.argument(name, Kind::Gone, &before.pointer, &new.part.pointer);
            continue;
        };
        let mut note = |kind| comparison.argument(name, kind, &before.pointer, &after.pointer);
        if after.str("name") != name {
            note(Kind::Renamed(after.str("name").into()));
        }
        if after.str("in") != place {
            note(Kind::Moved(place.into(), after.str("in").into()));
        }
        if must_give(&after) && !must_give(before) {
            note(Kind::NowRequired);
        }
        if let (Some((_, old)), Some((_, new))) = (schema_of(before), schema_of(&after)) {
            let subject = Subject::Argument(name.into());
            let pair = Pair { subject, name: comparison.qualified(name), old, new };
            comparison.queue(pair);
        }
    }
    for added in unmatched {
        let kind = Kind::New { required: must_give(&added) };
        comparison.argument(added.str("name"), kind, &old.part.pointer, &added.pointer);
    }
}

fn body<'a>(comparison: &mut Comparison<'a, '_>, old: &Part<'a>, new: &Part<'a>) {
    let (before, after) = (old.get("requestBody"), new.get("requestBody"));
    let pointer = &after.as_ref().unwrap_or(new).pointer;
    let mut note = |kind| comparison.argument("body", kind, &old.pointer, pointer);
    match (&before, &after) {
        (None, None) => {}
        (Some(_), None) => note(Kind::Gone),
        (None, Some(after)) => note(Kind::New { required: must_give(after) }),
        (Some(before), Some(after)) => {
            if must_give(after) && !must_give(before) {
                note(Kind::NowRequired);
            }
            let Some(((old_media, old), (new_media, new))) =
                schema_of(before).zip(schema_of(after))
            else {
                return;
            };
            if old_media != new_media {
                note(Kind::Moved(old_media.into(), new_media.into()));
            }
            let subject = Subject::Argument("body".into());
            let pair = Pair { subject, name: comparison.qualified("body"), old, new };
            comparison.queue(pair);
        }
    }
}

fn reply<'a>(comparison: &mut Comparison<'a, '_>, old: &Part<'a>, new: &Part<'a>) {
    let successes = |operation: &Part<'a>| -> Vec<(&'a str, Part<'a>)> {
        let mut responses = operation.entries("responses");
        let has_success = responses.iter().any(|(status, _)| status.starts_with('2'));
        responses
            .retain(|(status, _)| status.starts_with(if has_success { "2" } else { "default" }));
        responses.iter().filter_map(|(status, it)| Some((*status, schema_of(it)?.1))).collect()
    };
    let (before, after) = (successes(old), successes(new));
    let subject = Subject::Field(Side::Reply, String::new());
    let name = comparison.qualified("result");
    let Some((_, first)) = after.first() else {
        if !before.is_empty() {
            comparison.note(subject, name, Kind::Gone, &old.pointer, &new.pointer);
        }
        return;
    };
    if before.is_empty() {
        let kind = Kind::New { required: false };
        return comparison.note(subject, name, kind, &old.pointer, &first.pointer);
    }
    for (status, old) in before {
        let new = after.iter().find(|it| it.0 == status).map_or(first, |it| &it.1).clone();
        comparison.queue(Pair { subject: subject.clone(), name: name.clone(), old, new });
    }
}
