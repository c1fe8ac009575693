//! Compares the arguments and the result of an old tool with those of its successor.

use std::collections::{HashSet, VecDeque};

use super::{Change, Kind, Side, Subject, values::dotted};
use crate::model::{self, Definition, Field, Model, Presence, Tool, Type, TypeId};

/// The old and the new type at one position.
struct Pair<'m> {
    side: Side,
    path: String,
    /// What changes of one shared type have in common.
    name: String,
    old: &'m Type,
    new: &'m Type,
}

struct Walk<'m> {
    operation: &'m str,
    old: &'m Model<'m>,
    new: &'m Model<'m>,
    queue: VecDeque<Pair<'m>>,
    seen: HashSet<(Side, TypeId, TypeId)>,
    breaks: Vec<Change>,
}

pub(super) fn breaks<'m>(
    operation: &'m str,
    (old, before): (&'m Model, &'m Tool),
    (new, after): (&'m Model, &'m Tool),
) -> Vec<Change> {
    let (queue, seen, breaks) = Default::default();
    let mut walk = Walk { operation, old, new, queue, seen, breaks };
    let inputs = (&old.definitions[before.input.0], &new.definitions[after.input.0]);
    // The documents' comparison calls a parameter by its name on the wire.
    walk.fields(Side::Request, inputs.0, inputs.1, |key| {
        let mut parameters = before.endpoint.parameters.iter().chain(&after.endpoint.parameters);
        parameters.find(|it| it.argument == key).map_or(key, |it| it.name).to_owned()
    });
    if !matches!(before.output, Type::Empty | Type::Undescribed) {
        let (path, name) = (String::new(), dotted(operation, "result"));
        let (old, new) = (&before.output, &after.output);
        walk.queue.push_back(Pair { side: Side::Reply, path, name, old, new });
    }
    while let Some(pair) = walk.queue.pop_front() {
        walk.compare(pair);
    }
    walk.breaks
}

fn definition<'m>(model: &'m Model, ty: &Type) -> Option<(TypeId, &'m Definition)> {
    match ty {
        Type::Named(id) | Type::Boxed(id) => Some((*id, &model.definitions[id.0])),
        _ => None,
    }
}

/// The kind of value that a type holds.
fn label(model: &Model, ty: &Type) -> &'static str {
    match ty {
        Type::Bool => "boolean",
        Type::I32 | Type::I64 | Type::U64 => "integer",
        Type::Float | Type::Number => "number",
        Type::String => "string",
        Type::File => "file",
        Type::Media => "text or bytes",
        Type::Empty => "nothing",
        Type::List(_) => "array",
        Type::Map(_) | Type::Extra => "object",
        Type::Option(inner) | Type::Nullable(inner) => label(model, inner),
        Type::Named(id) | Type::Boxed(id) => match model.definitions[id.0].kind {
            model::Kind::Struct(_) => "object",
            model::Kind::Enum(_) => "string",
            model::Kind::Union(_) => "union",
        },
        Type::Value | Type::Undescribed | Type::Omitted | Type::Refused | Type::Flawed(_) => {
            "anything"
        }
    }
}

/// A union's variants, or else the type itself.
fn forms<'m>(model: &'m Model, ty: &'m Type) -> Vec<&'m Type> {
    match definition(model, ty).map(|(_, it)| &it.kind) {
        Some(model::Kind::Union(variants)) => variants.iter().map(|it| &it.ty).collect(),
        _ => vec![ty],
    }
}

impl<'m> Walk<'m> {
    fn note(&mut self, name: String, subject: Subject, kind: Kind) {
        self.breaks.push(Change::of_tool(self.operation, name, subject, kind));
    }

    fn compare(&mut self, pair: Pair<'m>) {
        let Pair { side, ref path, .. } = pair;
        let (old, new) = (pair.old.present(), pair.new.present());
        if let Some(((old, _), (new, _))) = definition(self.old, old).zip(definition(self.new, new))
            && !self.seen.insert((side, old, new))
        {
            return;
        }
        let (olds, news) = (forms(self.old, old), forms(self.new, new));
        // A request may come to take more, and a result to give less.
        let (given, taken) = match side {
            Side::Request => ((self.old, &olds), (self.new, &news)),
            Side::Reply => ((self.new, &news), (self.old, &olds)),
        };
        let is_taken = |form: &&Type| {
            taken.1.iter().any(|other| match (label(given.0, form), label(taken.0, other)) {
                (_, "anything") | ("integer", "number") => true,
                (given, taken) => given == taken,
            })
        };
        let is_new_choice = side == Side::Reply && olds.len() > 1 && news.len() > 1;
        let (from, to) = (label(self.old, old), label(self.new, new));
        let subject = || Subject::Field(side, path.clone());
        if !(is_new_choice || given.1.iter().all(is_taken)) {
            return self.note(pair.name, subject(), Kind::Retyped(from.into(), to.into()));
        }
        if matches!(pair.old, Type::Nullable(_)) && !matches!(pair.new, Type::Nullable(_)) {
            let kind = Kind::Retyped(format!("{from} or null"), to.into());
            self.note(pair.name.clone(), subject(), kind);
        }
        for old in olds {
            let same = news.iter().find(|new| label(self.new, new) == label(self.old, old));
            if let Some(new) = same {
                self.below(&pair, old, new);
            }
        }
    }

    /// Compares what is inside two types of one kind.
    fn below(&mut self, pair: &Pair, old: &'m Type, new: &'m Type) {
        let Pair { side, path, name, .. } = pair;
        if let (Type::List(old), Type::List(new)) | (Type::Map(old), Type::Map(new)) = (old, new) {
            let (side, path, name) = (*side, path.clone(), name.clone());
            return self.queue.push_back(Pair { side, path, name, old, new });
        }
        let Some(((_, old), (_, new))) = definition(self.old, old).zip(definition(self.new, new))
        else {
            return;
        };
        match (&old.kind, &new.kind) {
            (model::Kind::Enum(before), model::Kind::Enum(after)) if *side == Side::Request => {
                let after: HashSet<_> = after.iter().map(|(_, value)| value).collect();
                for (_, value) in before.iter().filter(|(_, value)| !after.contains(value)) {
                    let subject = Subject::Value(*side, path.clone(), value.as_str().into());
                    self.note(dotted(&old.name, value), subject, Kind::Gone);
                }
            }
            _ => self.fields(*side, old, new, |key| dotted(path, key)),
        }
    }

    fn fields(
        &mut self,
        side: Side,
        old: &'m Definition,
        new: &'m Definition,
        path_of: impl Fn(&str) -> String,
    ) {
        let travels = |field: &&Field| field.presence != Presence::Dropped;
        let find = |holder: &'m Definition, key: &str| {
            holder.fields().iter().filter(travels).find(|field| field.key == key)
        };
        let shown = |field: &'m Field| match field.presence {
            Presence::Flattened => "*",
            _ => &field.key,
        };
        for before in old.fields().iter().filter(travels) {
            let (path, name) = (path_of(shown(before)), dotted(&old.name, shown(before)));
            match find(new, &before.key) {
                Some(after) => {
                    self.queue.push_back(Pair {
                        side,
                        path,
                        name,
                        old: &before.ty,
                        new: &after.ty,
                    });
                }
                None => self.note(name, Subject::Field(side, path), Kind::Gone),
            }
        }
        let is_required = |field: &Field| field.presence == Presence::Required;
        for after in new.fields().iter().filter(|field| is_required(field)) {
            if !find(old, &after.key).is_some_and(is_required) {
                let subject = Subject::Field(side, path_of(&after.key));
                self.note(dotted(&old.name, &after.key), subject, Kind::NowRequired);
            }
        }
    }
}
