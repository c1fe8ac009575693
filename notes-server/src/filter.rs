//! The part of Memos' filter language that the tools send, evaluated as it is parsed.

use std::cmp::Ordering;

use jiff::{SignedDuration, Timestamp};

use super::Release::{self, Dev, V0_30};
use super::term::{Term, like};
use super::wire::{Fault, Reply, now};

fn refuse(why: &str) -> Fault {
    Fault::invalid(format!("invalid filter: failed to compile filter: {why}"))
}

fn mistyped(what: &str) -> Fault {
    refuse(&format!("found no matching overload for '{what}'"))
}

impl Term {
    fn truth(&self) -> Reply<Option<bool>> {
        match self {
            Self::Bool(value) | Self::Flag(value) => Ok(Some(*value)),
            Self::Unknown => Ok(None),
            _ => Err(mistyped("a condition")),
        }
    }
}

pub struct Filter<'a> {
    tokens: Vec<&'a str>,
    release: Release,
}

impl<'a> Filter<'a> {
    pub fn new(source: &'a str, release: Release) -> Reply<Self> {
        let mut tokens = Vec::new();
        let mut rest = source.trim_start();
        while !rest.is_empty() {
            let (token, after) =
                rest.split_at(token_length(rest).ok_or_else(|| refuse("Syntax error"))?);
            tokens.push(token);
            rest = after.trim_start();
        }
        Ok(Self { tokens, release })
    }

    /// The rows that match. The `blank` one shows a bad filter up even when there are no rows.
    pub fn select<'r, T>(
        &self,
        rows: impl Iterator<Item = &'r T>,
        blank: &T,
        field: impl Fn(&T, &str) -> Option<Term>,
    ) -> Reply<Vec<&'r T>> {
        if self.tokens.is_empty() {
            return Ok(rows.collect());
        }
        let matches = |row: &T| {
            let mut pass = Pass {
                rest: &self.tokens,
                release: self.release,
                field: &|name| field(row, name),
                tag: None,
            };
            let truth = pass.or()?.truth()?;
            if pass.rest.is_empty() { Ok(truth == Some(true)) } else { Err(refuse("Syntax error")) }
        };
        matches(blank)?;
        rows.filter_map(|row| matches(row).map(|yes| yes.then_some(row)).transpose()).collect()
    }
}

fn token_length(rest: &str) -> Option<usize> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    match rest.chars().next()? {
        quote @ ('"' | '\'') => {
            let mut escaped = false;
            let closes = |c| {
                !std::mem::replace(&mut escaped, false) && {
                    escaped = c == '\\';
                    c == quote
                }
            };
            rest[1..].find(closes).map(|end| end + 2)
        }
        c if in_word(c) => Some(rest.find(|c| !in_word(c)).unwrap_or(rest.len())),
        _ if ["&&", "||", "==", "!=", "<=", ">="].iter().any(|pair| rest.starts_with(pair)) => {
            Some(2)
        }
        c => "()[],.!<>+-*".contains(c).then_some(1),
    }
}

/// One evaluation, for one row.
struct Pass<'a> {
    rest: &'a [&'a str],
    release: Release,
    field: &'a dyn Fn(&str) -> Option<Term>,
    /// The variable of the `exists` that is being read, and its value.
    tag: Option<(&'a str, String)>,
}

impl<'a> Pass<'a> {
    fn next(&mut self) -> Reply<&'a str> {
        self.rest.split_off_first().copied().ok_or_else(|| refuse("Syntax error"))
    }

    fn take(&mut self, any_of: &[&str]) -> Option<&'a str> {
        self.rest.first().filter(|token| any_of.contains(token)).and_then(|_| self.next().ok())
    }

    fn need(&mut self, token: &str) -> Reply<()> {
        self.take(&[token]).map(drop).ok_or_else(|| refuse("Syntax error"))
    }

    fn or(&mut self) -> Reply<Term> {
        self.chain("||", true, |pass| pass.chain("&&", false, Self::comparison))
    }

    fn chain(
        &mut self,
        operator: &str,
        decisive: bool,
        operand: fn(&mut Self) -> Reply<Term>,
    ) -> Reply<Term> {
        let mut left = operand(self)?;
        while self.take(&[operator]).is_some() {
            left = match [left.truth()?, operand(self)?.truth()?] {
                both if both.contains(&Some(decisive)) => Term::Bool(decisive),
                both if both.contains(&None) => Term::Unknown,
                _ => Term::Bool(!decisive),
            };
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Reply<Term> {
        let left = self.sum()?;
        let Some(operator) = self.take(&["==", "!=", "<", "<=", ">", ">=", "in"]) else {
            return Ok(left);
        };
        let order = match (left, operator, self.sum()?) {
            (Term::Text(wanted), "in", Term::Tags(tags)) => {
                return Ok(self.any_tag(&tags, |tag| self.same_tag(tag, &wanted, "")));
            }
            (Term::AnyTag(tags), "in", Term::List(list)) => {
                let under = |tag: &str, wanted: &str| {
                    self.same_tag(tag, wanted, "") || self.same_tag(tag, wanted, "/")
                };
                return Ok(self.any_tag(&tags, |tag| {
                    list.iter().any(|item| matches!(item, Term::Text(wanted) if under(tag, wanted)))
                }));
            }
            (item, "in", Term::List(list)) => return Ok(Term::Bool(list.contains(&item))),
            (_, "in", _) => return Err(mistyped(operator)),
            (Term::Flag(false), _, Term::Bool(_)) => return Ok(Term::Unknown),
            (Term::Bool(a) | Term::Flag(a), _, Term::Bool(b)) => a.cmp(&b),
            (Term::Int(a), _, Term::Int(b)) | (Term::Time(a), _, Term::Time(b)) => a.cmp(&b),
            (Term::Text(a), _, Term::Text(b)) => a.cmp(&b),
            (Term::Null, "==" | "!=", Term::Null) => Ordering::Equal,
            (Term::Null, "==" | "!=", _) | (_, "==" | "!=", Term::Null) => Ordering::Less,
            _ => return Err(mistyped(operator)),
        };
        Ok(Term::Bool(match order {
            Ordering::Less => matches!(operator, "<" | "<=" | "!="),
            Ordering::Equal => matches!(operator, "<=" | "==" | ">="),
            Ordering::Greater => matches!(operator, ">" | ">=" | "!="),
        }))
    }

    fn sum(&mut self) -> Reply<Term> {
        let mut left = self.product()?;
        while let Some(operator) = self.take(&["+", "-"]) {
            let sign = if operator == "+" { 1 } else { -1 };
            left = match (left, self.product()?) {
                (Term::Int(a), Term::Int(b)) => Term::Int(a + sign * b),
                (Term::Time(a), Term::Span(b)) => Term::Time(a + sign * b),
                _ => return Err(mistyped(operator)),
            };
        }
        Ok(left)
    }

    fn product(&mut self) -> Reply<Term> {
        let mut left = self.unary()?;
        while self.take(&["*"]).is_some() {
            let (Term::Int(a), Term::Int(b)) = (left, self.unary()?) else {
                return Err(mistyped("*"));
            };
            left = Term::Int(a * b);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Reply<Term> {
        match self.take(&["!", "-"]) {
            Some("!") => {
                Ok(self.unary()?.truth()?.map_or(Term::Unknown, |value| Term::Bool(!value)))
            }
            Some(minus) => match self.unary()? {
                Term::Int(number) => Ok(Term::Int(-number)),
                _ => Err(mistyped(minus)),
            },
            None => {
                let subject = self.atom()?;
                if self.take(&["."]).is_some() { self.method(subject) } else { Ok(subject) }
            }
        }
    }

    fn list(&mut self, close: &str) -> Reply<Vec<Term>> {
        let mut terms = Vec::new();
        while self.take(&[close]).is_none() {
            if !terms.is_empty() {
                self.need(",")?;
            }
            terms.push(self.or()?);
        }
        Ok(terms)
    }

    fn atom(&mut self) -> Reply<Term> {
        match self.next()? {
            "(" => self.or().and_then(|inner| self.need(")").map(|()| inner)),
            "[" => self.list("]").map(Term::List),
            "null" => Ok(Term::Null),
            word @ ("true" | "false") => Ok(Term::Bool(word == "true")),
            "now" if self.release >= V0_30 => Ok(Term::Time(now())),
            quoted if quoted.starts_with(['"', '\'']) => {
                let as_json = format!("\"{}\"", &quoted[1..quoted.len() - 1]);
                serde_json::from_str(&as_json).map(Term::Text).map_err(|_| refuse("Syntax error"))
            }
            name if self.take(&["("]).is_some() => {
                let arguments = self.list(")")?;
                self.function(name, &arguments).ok_or_else(|| mistyped(name))
            }
            name => match &self.tag {
                Some((variable, tag)) if *variable == name => Ok(Term::Text(tag.clone())),
                _ => name
                    .parse()
                    .ok()
                    .map(Term::Int)
                    .or_else(|| (self.field)(name))
                    .ok_or_else(|| refuse(&format!("undeclared reference to '{name}'"))),
            },
        }
    }

    fn function(&self, name: &str, arguments: &[Term]) -> Option<Term> {
        Some(match (name, arguments, self.release >= V0_30) {
            ("size", [Term::Tags(tags)], _) => Term::Int(tags.len() as i64),
            ("size", [Term::Text(text)], true) => Term::Int(text.chars().count() as i64),
            ("now", [], false) => Term::Int(now()),
            ("timestamp", [Term::Int(second)], true) => Term::Time(*second),
            ("timestamp", [Term::Text(time)], true) => {
                Term::Time(time.parse::<Timestamp>().ok()?.as_second())
            }
            ("duration", [Term::Text(span)], true) => {
                Term::Span(span.parse::<SignedDuration>().ok()?.as_secs())
            }
            _ => return None,
        })
    }

    fn method(&mut self, subject: Term) -> Reply<Term> {
        let name = self.next()?;
        self.need("(")?;
        if let (Term::Tags(tags), "exists") = (&subject, name) {
            return self.exists(tags);
        }
        let (Term::Text(text), [Term::Text(part)]) = (subject, &self.list(")")?[..]) else {
            return Err(mistyped(name));
        };
        let (text, part) = (text.to_lowercase(), part.to_lowercase());
        let anchors_work = self.release >= V0_30 || self.tag.is_some();
        Ok(Term::Bool(match name {
            "contains" if self.release >= V0_30 => text.contains(&part),
            "contains" => like(&text, &format!("%{part}%")),
            "startsWith" if anchors_work => text.starts_with(&part),
            "endsWith" if anchors_work => text.ends_with(&part),
            _ => return Err(mistyped(name)),
        }))
    }

    fn exists(&mut self, tags: &[String]) -> Reply<Term> {
        let variable = self.next()?;
        self.need(",")?;
        let predicate = self.rest;
        let mut test = |tag: &str| {
            (self.rest, self.tag) = (predicate, Some((variable, tag.into())));
            self.or()?.truth()
        };
        // Read once whatever the tags, to find where the predicate ends.
        test("")?;
        let found = tags.iter().any(|tag| matches!(test(tag), Ok(Some(true))));
        self.tag = None;
        self.need(")").map(|()| Term::Bool(found))
    }

    /// Up to 0.30, a tag test on a memo with no tags is unknown.
    fn any_tag(&self, tags: &[String], test: impl Fn(&str) -> bool) -> Term {
        if tags.is_empty() && self.release < Dev {
            Term::Unknown
        } else {
            Term::Bool(tags.iter().any(|tag| test(tag)))
        }
    }

    /// Whether `tag` is `wanted`, or with `separator` a child of it. Up to 0.30 this is SQL's LIKE.
    fn same_tag(&self, tag: &str, wanted: &str, separator: &str) -> bool {
        match (self.release >= Dev, separator) {
            (true, "") => tag == wanted,
            (true, _) => tag.starts_with(&format!("{wanted}{separator}")),
            (false, "") => like(tag, wanted),
            (false, _) => like(tag, &format!("{wanted}{separator}%")),
        }
    }
}
