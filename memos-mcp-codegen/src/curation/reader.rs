//! Takes typed values out of TOML, keeping their places and reporting every misfit.

use std::{cell::RefCell, ops::Range, sync::Arc};

use serde::Deserialize;
use serde_json::Value;
use toml::{
    Spanned,
    de::{DeTable, DeValue, ValueDeserializer},
};

use super::Located;
use crate::report::{Diagnostic, Location, Report, Source};

struct File<'a> {
    source: &'a Arc<Source>,
    report: RefCell<&'a mut Report>,
}

/// A value of any type.
#[derive(Clone, Copy)]
pub struct Item<'a, 'f> {
    file: &'a File<'f>,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table with fixed keys. Those that nobody asks for are reported as unknown.
pub struct Table<'a, 'f> {
    item: Item<'a, 'f>,
    known: Vec<&'static str>,
}

pub fn read<T>(
    source: &Arc<Source>,
    report: &mut Report,
    fields: impl FnOnce(&mut Table) -> Option<T>,
) -> Option<T> {
    let root = match DeTable::parse(source.text()) {
        Ok(root) => Spanned::new(0..0, DeValue::Table(root.into_inner())),
        Err(error) => {
            let at = error.span().map(|span| Location::new(source, span));
            let message = format!("the curation is not valid TOML: {}", error.message().trim_end());
            report.push(Diagnostic::error(message).at(at));
            return None;
        }
    };
    let file = File { source, report: RefCell::new(report) };
    Item { file: &file, value: &root }.table(fields)
}

impl<'a, 'f> Item<'a, 'f> {
    fn located<T>(self, value: T, span: Range<usize>) -> Located<T> {
        Located { value, at: Location::new(self.file.source, span) }
    }

    pub fn here<T>(self, value: T) -> Located<T> {
        self.located(value, self.value.span())
    }

    pub fn report(self, diagnostic: Diagnostic) {
        self.file.report.borrow_mut().push(diagnostic);
    }

    fn expect<T>(self, found: Option<T>, expected: &str, example: &str) -> Option<T> {
        if found.is_none() {
            let message = format!("expected {expected}, found {}", self.value.get_ref().type_str());
            self.report(self.here(()).error(message).help(format!("write it as {example}")));
        }
        found
    }

    pub fn string(self) -> Option<Located> {
        let text = self.expect(self.value.get_ref().as_str(), "a string", "`\"text\"`")?;
        Some(self.here(text.to_owned()))
    }

    /// The value, if it is a boolean. Anything else is no error here.
    pub fn as_boolean(self) -> Option<bool> {
        self.value.get_ref().as_bool()
    }

    pub fn boolean(self) -> Option<Located<bool>> {
        Some(self.here(self.expect(self.as_boolean(), "a boolean", "`true` or `false`")?))
    }

    pub fn json(self) -> Option<Located<Value>> {
        let value = match self.value.get_ref() {
            DeValue::Datetime(time) => Some(time.to_string().into()),
            _ => Value::deserialize(ValueDeserializer::from(self.value.clone())).ok(),
        };
        Some(self.here(self.expect(value, "a value that JSON can hold", "a string")?))
    }

    pub fn list<T>(self, example: &str, element: impl Fn(Self) -> Option<T>) -> Option<Vec<T>> {
        let list = self.expect(self.value.get_ref().as_array(), "a list", example)?;
        Some(list.iter().filter_map(|value| element(Self { value, ..self })).collect())
    }

    pub fn strings(self) -> Option<Vec<Located>> {
        self.list("`[\"one\", \"two\"]`", Self::string)
    }

    /// The entries of a table whose keys are the author's.
    pub fn entries(self) -> Option<Vec<(Located, Self)>> {
        let table = self.expect(self.value.get_ref().as_table(), "a table", "`{ key = value }`")?;
        let entries = table.iter().map(|(key, value)| {
            (self.located(key.get_ref().to_string(), key.span()), Self { value, ..self })
        });
        Some(entries.collect())
    }

    /// The strings of a table by dotted path, whether or not the dots are inside quotes.
    pub fn strings_by_path(self) -> Option<Vec<(Located, Located)>> {
        let mut found = Vec::new();
        for (key, item) in self.entries()? {
            if item.value.get_ref().is_table() {
                found.extend(item.strings_by_path()?.into_iter().map(|(inner, text)| {
                    (Located { value: format!("{}.{}", key.value, inner.value), ..inner }, text)
                }));
            } else {
                found.extend(item.string().map(|text| (key, text)));
            }
        }
        Some(found)
    }

    pub fn table<T>(self, fields: impl FnOnce(&mut Table<'a, 'f>) -> Option<T>) -> Option<T> {
        let entries = self.entries()?;
        let mut table = Table { item: self, known: Vec::new() };
        let value = fields(&mut table);
        for (key, _) in entries.iter().filter(|(key, _)| !table.known.contains(&&**key)) {
            self.report(
                key.error(format!("unknown key `{}`", key.value))
                    .help(format!("the keys here are `{}`", table.known.join("`, `")))
                    .suggest(key, table.known.iter().copied()),
            );
        }
        value
    }
}

impl<'a, 'f> Table<'a, 'f> {
    pub fn get<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(Item<'a, 'f>) -> Option<T>,
    ) -> Option<T> {
        self.known.push(key);
        read(Item { value: self.item.value.get_ref().get(key)?, ..self.item })
    }

    pub fn require<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(Item<'a, 'f>) -> Option<T>,
    ) -> Option<T> {
        if self.item.value.get_ref().get(key).is_none() {
            let error = self.item.here(()).error(format!("this table has no `{key}`"));
            self.item.report(error.help(format!("add `{key} = \"…\"`")));
        }
        self.get(key, read)
    }

    /// From its header, or its brace, to the end of its last value.
    pub fn span(&self) -> Range<usize> {
        self.item.value.span().start..end_of(self.item.value)
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.item.report(diagnostic);
    }
}

fn end_of(value: &Spanned<DeValue>) -> usize {
    let inner = value.get_ref().as_table().into_iter().flat_map(|table| table.values());
    inner.map(end_of).fold(value.span().end, usize::max)
}
