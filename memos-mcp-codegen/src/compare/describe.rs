//! A comparison in words.

use std::fmt;

use indexmap::IndexMap;

use super::{Change, Diff, Kind, MAX_USES, Side, Subject};

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = |side: &Side, path: &str| match side {
            Side::Request => format!("argument `{path}`"),
            Side::Reply if path.is_empty() => "the result".to_owned(),
            Side::Reply => format!("result field `{path}`"),
        };
        match self {
            Self::Operation => f.write_str("the operation"),
            Self::Credentials => f.write_str("authentication"),
            Self::Argument(name) => f.write_str(&position(&Side::Request, name)),
            Self::Field(side, path) => f.write_str(&position(side, path)),
            Self::Value(side, path, value) => {
                write!(f, "value {value} of {}", position(side, path))
            }
            Self::Form(side, path, form) => write!(f, "form `{form}` of {}", position(side, path)),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone => f.write_str("is gone"),
            Self::Renamed(name) => write!(f, "is renamed to `{name}`"),
            Self::Retyped(old, new) => write!(f, "is retyped from {old} to {new}"),
            Self::Replaced(old, new) | Self::Compatible(old, new) => {
                write!(f, "has changed from {old} to {new}")
            }
            Self::Uncompared => {
                f.write_str("cannot be compared: its types each stand for too many others")
            }
            Self::NowRequired | Self::New { required: true } => f.write_str("is newly required"),
            Self::New { required: false } => f.write_str("is newly available"),
            Self::Moved(old, new) => write!(f, "has moved from `{old}` to `{new}`"),
            Self::ToolRenamed(old, new) => write!(f, "has its tool `{old}` renamed to `{new}`"),
            Self::Unsupported(reason) => write!(f, "can no longer be a tool: {reason}"),
            Self::Rejected(error) => write!(f, "no longer passes `check`: {error}"),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Rejected(_) => write!(f, "{} {}", self.operation, self.kind),
            _ => write!(f, "{}: {} {}", self.operation, self.subject, self.kind),
        }
    }
}

/// Breaks come last, beside the totals. A change to a shared type is said once.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = IndexMap::<_, Vec<&Change>>::new();
        // A framework that changes how it makes ids changes all of them.
        let is_new_id =
            |it: &&Change| it.subject == Subject::Operation && matches!(it.kind, Kind::Renamed(_));
        let (new_ids, changes): (Vec<_>, Vec<_>) = self.changes.iter().partition(is_new_id);
        if let Some((first, others)) = new_ids.split_first() {
            writeln!(f, "note: {first}")?;
            if !others.is_empty() {
                writeln!(f, "    {} more have another id too", others.len())?;
            }
        }
        for change in changes {
            // Authentication mostly changes for the whole API at once.
            let name = (change.subject != Subject::Credentials).then_some(&change.name);
            let key = (name, change.kind.to_string(), change.is_break());
            groups.entry(key).or_default().push(change);
        }
        let (breaks, others): (Vec<_>, Vec<_>) =
            groups.into_values().partition(|it| it[0].is_break());
        if let Some((old, new)) = &self.root {
            writeln!(f, "note: the API's root has moved from `{old}/` to `{new}/`")?;
        }
        for (level, groups) in [("note", &others), ("break", &breaks)] {
            for group in groups {
                writeln!(f, "{level}: {}", group[0])?;
                let mut also: Vec<_> = group.iter().map(|it| it.operation.as_str()).collect();
                also.dedup();
                if also.len() >= MAX_USES {
                    writeln!(f, "    also in {} and more", also[1..MAX_USES - 1].join(", "))?;
                } else if also.len() > 1 {
                    writeln!(f, "    also in {}", also[1..].join(", "))?;
                }
            }
        }
        let count = |n: usize, word: &str| format!("{n} {word}{}", if n == 1 { "" } else { "s" });
        let notes = others.len() + new_ids.len() + usize::from(self.root.is_some());
        writeln!(f, "{}, {}", count(breaks.len(), "break"), count(notes, "other change"))
    }
}
