//! Follows the curation's dotted paths down through the fields that they name.

use crate::{
    curation::{Change, Edit, Located},
    report::{Diagnostic, Report},
};

/// An edit, and the part of its path that is still to be followed.
#[derive(Clone, Copy)]
pub struct PendingEdit<'c> {
    pub edit: &'c Edit,
    pub rest: &'c str,
}

/// The edits of one field, and those of what lies below it.
#[derive(Default)]
pub struct Edits<'c> {
    pub own: Vec<&'c Edit>,
    pub below: Vec<PendingEdit<'c>>,
}

impl<'c> Edits<'c> {
    /// The path of the first edit of this field that `is_wanted`.
    pub fn find(&self, is_wanted: impl Fn(&Change) -> bool) -> Option<&'c Located> {
        self.own.iter().find(|edit| is_wanted(&edit.change)).map(|edit| &edit.path)
    }
}

impl PendingEdit<'_> {
    /// The part of the path that has been followed.
    pub fn parent(&self) -> &str {
        let followed = self.edit.path.strip_suffix(self.rest).unwrap_or_default();
        followed.strip_suffix('.').unwrap_or(followed)
    }

    pub fn error(&self, message: String) -> Diagnostic {
        self.edit.path.error(message)
    }

    pub fn step(&self) -> &str {
        self.rest.split('.').next().unwrap_or_default()
    }
}

/// The index of the name that a path starts with, and what follows it. Names may hold dots, so
/// the longest wins.
fn first_step<'p>(path: &'p str, names: &[(usize, &str)]) -> Option<(usize, Option<&'p str>)> {
    let steps = names.iter().filter_map(|(index, name)| match path.strip_prefix(name)? {
        "" => Some((*index, None)),
        rest => Some((*index, Some(rest.strip_prefix('.')?))),
    });
    steps.min_by_key(|(_, rest)| rest.map(str::len))
}

/// Hands edits out to `count` fields, which `names` name by index. `unknown` words the error for
/// an edit that names none.
pub fn distribute<'c>(
    pending: &[PendingEdit<'c>],
    names: &[(usize, &str)],
    count: usize,
    report: &mut Report,
    unknown: impl Fn(&PendingEdit) -> Diagnostic,
) -> Vec<Edits<'c>> {
    let mut by_field: Vec<_> = (0..count).map(|_| Edits::default()).collect();
    for pending in pending {
        match first_step(pending.rest, names) {
            Some((index, None)) => by_field[index].own.push(pending.edit),
            Some((index, Some(rest))) => {
                by_field[index].below.push(PendingEdit { rest, ..*pending })
            }
            None => report.push(unknown(pending)),
        }
    }
    by_field
}

/// Completes an error about an unknown name with the nearest known one, or else with them all.
pub fn among<'a>(
    error: Diagnostic,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    const MAX_LISTED: usize = 20;
    let known: Vec<_> = known.into_iter().collect();
    let more = if known.len() > MAX_LISTED { " and more" } else { "" };
    let help = match &known[..known.len().min(MAX_LISTED)] {
        [] => "there is none to choose from, so remove this".to_owned(),
        listed => format!("choose from `{}`{more}", listed.join("`, `")),
    };
    error.help(help).suggest(name, known)
}
