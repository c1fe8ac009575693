//! Compares the types that one operation reaches, position by position.

use std::collections::{HashSet, VecDeque};

use super::view::{Part, View};
use super::{Change, Diff, Kind, Side, Subject};
use crate::report::nearest;

/// The old and the new schema at one position.
pub(super) struct Pair<'a> {
    pub subject: Subject,
    /// The position's name in `varies`.
    pub name: String,
    pub old: Part<'a>,
    pub new: Part<'a>,
}

type Form<'a> = (Part<'a>, View<'a>);

/// The comparison of one operation.
pub(super) struct Comparison<'a, 'd> {
    diff: &'d mut Diff,
    operation: String,
    curated: Option<usize>,
    hidden: HashSet<&'d str>,
    /// Breadth first, so that a change is reported by its shortest path, and without recursion.
    queue: VecDeque<Pair<'a>>,
    seen: HashSet<(Side, String, String)>,
}

impl Subject {
    pub(super) fn position(&self) -> (Side, &str) {
        match self {
            Self::Operation => (Side::Request, ""),
            Self::Argument(path) => (Side::Request, path),
            Self::Field(side, path) | Self::Value(side, path, _) | Self::Form(side, path, _) => {
                (*side, path)
            }
        }
    }
}

pub(super) fn dotted(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

impl<'a, 'd> Comparison<'a, 'd> {
    pub fn new(
        diff: &'d mut Diff,
        operation: String,
        curated: Option<usize>,
        hidden: impl IntoIterator<Item = &'d String>,
    ) -> Self {
        let hidden = hidden.into_iter().map(String::as_str).collect();
        Self { diff, operation, curated, hidden, queue: VecDeque::new(), seen: HashSet::new() }
    }

    pub fn qualified(&self, argument: &str) -> String {
        dotted(&self.operation, argument)
    }

    pub fn note(&mut self, subject: Subject, name: String, kind: Kind, old: &str, new: &str) {
        self.diff.changes.push(Change {
            operation: self.operation.clone(),
            name,
            subject,
            kind,
            curated: self.curated,
            old_holder: old.to_owned(),
            new_pointer: new.to_owned(),
        });
    }

    pub fn argument(&mut self, name: &str, kind: Kind, old: &str, new: &str) {
        self.note(Subject::Argument(name.into()), self.qualified(name), kind, old, new);
    }

    pub fn queue(&mut self, pair: Pair<'a>) {
        let (side, path) = pair.subject.position();
        if side == Side::Reply || !self.hidden.contains(path) {
            self.queue.push_back(pair);
        }
    }

    /// Compares all that is queued, and all that it leads to.
    pub fn finish(mut self) {
        while let Some(pair) = self.queue.pop_front() {
            self.compare(&pair);
        }
    }

    fn compare(&mut self, pair: &Pair<'a>) {
        let (old, new) = (View::of(&pair.old), View::of(&pair.new));
        let (side, _) = pair.subject.position();
        let is_narrowed = side == Side::Request && old.values.is_none() && new.values.is_some();
        if !old.has_type_of(&new) || is_narrowed {
            let kind = Kind::Retyped(old.label(), new.label());
            let (subject, name) = (pair.subject.clone(), pair.name.clone());
            return self.note(subject, name, kind, &old.home, &pair.new.pointer);
        }
        if !self.seen.insert((side, old.home.clone(), new.home.clone())) {
            return;
        }
        if let Some((old, new)) = old.name.zip(new.name) {
            self.diff.counterparts.entry(new.to_owned()).or_insert_with(|| old.to_owned());
        }
        self.values(pair, &old, &new);
        self.fields(pair, &old, &new);
        self.forms(pair, &old, &new);
        if let Some((old, new)) = old.inner.zip(new.inner) {
            self.queue(Pair { subject: pair.subject.clone(), name: pair.name.clone(), old, new });
        }
    }

    fn values(&mut self, pair: &Pair, old: &View, new: &View) {
        let Some((before, after)) = old.values.zip(new.values) else { return };
        let (side, path) = pair.subject.position();
        let directions =
            [(before, after, Kind::Gone), (after, before, Kind::New { required: false })];
        for (these, those, kind) in directions {
            let those: HashSet<_> = those.iter().collect();
            for value in these.iter().filter(|value| !those.contains(value)) {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                let name = dotted(old.name.unwrap_or(&pair.name), &text);
                let subject = Subject::Value(side, path.into(), value.clone());
                self.note(subject, name, kind.clone(), &old.home, &new.home);
            }
        }
    }

    fn fields(&mut self, pair: &Pair, old: &View<'a>, new: &View<'a>) {
        let (side, path) = pair.subject.position();
        let travelling = |view: &View<'a>| -> indexmap::IndexMap<_, _> {
            let fields =
                view.properties.iter().map(|(name, it)| (*name, (it.clone(), View::of(it))));
            let stays =
                |it: &View| if side == Side::Request { it.read_only } else { it.write_only };
            fields.filter(|(_, (_, view))| !stays(view)).collect()
        };
        let (before, mut after) = (travelling(old), travelling(new));
        let must_give = |view: &View, field: &str| {
            side == Side::Request
                && view.required.contains(field)
                && !view.properties.get(field).is_some_and(|it| View::of(it).has_default)
        };
        let names = |field: &str| {
            (
                Subject::Field(side, dotted(path, field)),
                dotted(old.name.unwrap_or(&pair.name), field),
            )
        };
        let gone = before.keys().filter(|field| !after.contains_key(*field)).count();
        for (field, (old_part, view)) in &before {
            let (subject, name) = names(field);
            let renamed = || {
                let added = after.iter().filter(|(name, _)| !old.properties.contains_key(*name));
                let alike = added.filter(|(_, (_, it))| it.has_type_of(view));
                let alike: Vec<_> = alike.map(|(name, (_, it))| (*name, it)).collect();
                let is_only_heir = |(name, it): &&(&str, &View)| {
                    let same_words = it.description.is_some() && it.description == view.description;
                    let same_role = must_give(old, field) && must_give(new, name);
                    let is_scalar = !matches!(it.kind, Some("array" | "object"));
                    gone == 1 && alike.len() == 1 && (same_words || same_role || !is_scalar)
                };
                nearest(field, alike.iter().map(|(name, _)| *name))
                    .or_else(|| alike.iter().find(is_only_heir).map(|(name, _)| *name))
            };
            let heir = if after.contains_key(field) { Some(*field) } else { renamed() };
            let Some((heir, (new_part, _))) = heir.and_then(|it| after.shift_remove_entry(it))
            else {
                self.note(subject, name, Kind::Gone, &old.home, &new.home);
                continue;
            };
            let kind = match heir == *field {
                true => {
                    (must_give(new, heir) && !must_give(old, field)).then_some(Kind::NowRequired)
                }
                false => Some(Kind::Renamed(heir.into())),
            };
            if let Some(kind) = kind {
                self.note(subject.clone(), name.clone(), kind, &old.home, &new_part.pointer);
            }
            self.queue(Pair { subject, name, old: old_part.clone(), new: new_part });
        }
        for (field, (part, _)) in after {
            let (subject, name) = names(field);
            let kind = Kind::New { required: must_give(new, field) };
            self.note(subject, name, kind, &old.home, &part.pointer);
        }
    }

    /// Pairs the forms of a union by name, then by content, then by type.
    fn forms(&mut self, pair: &Pair, old: &View<'a>, new: &View<'a>) {
        let (side, path) = pair.subject.position();
        let viewed = |forms: &[Part<'a>]| -> Vec<_> {
            forms.iter().map(|form| (form.clone(), View::of(form))).collect()
        };
        let (mut before, mut after) = (viewed(&old.forms), viewed(&new.forms));
        let tests: [fn(&Form, &Form) -> bool; 4] = [
            |old, new| old.1.name.is_some() && old.1.name == new.1.name,
            |old, new| old.0.value == new.0.value,
            |old, new| {
                old.1.has_type_of(&new.1) && old.1.properties.keys().eq(new.1.properties.keys())
            },
            |old, new| old.1.has_type_of(&new.1) && old.1.name.and(new.1.name).is_none(),
        ];
        for is_match in tests {
            before.retain(|form| {
                let Some(index) = after.iter().position(|it| is_match(form, it)) else {
                    return true;
                };
                let (subject, name) = (pair.subject.clone(), pair.name.clone());
                self.queue(Pair { subject, name, old: form.0.clone(), new: after.remove(index).0 });
                false
            });
        }
        let gone = before.iter().map(|(_, view)| (view, Kind::Gone, &new.home));
        let added =
            after.iter().map(|(it, view)| (view, Kind::New { required: false }, &it.pointer));
        for (view, kind, pointer) in gone.chain(added) {
            let form = view.name.map_or_else(|| view.label(), str::to_owned);
            let name = dotted(old.name.unwrap_or(&pair.name), &form);
            self.note(Subject::Form(side, path.into(), form), name, kind, &old.home, pointer);
        }
    }
}
