//! The keys of each table in a curation file.

use super::{
    Addition, Change, Choices, Curation, Edit, Hints, Located, Mask, Rule, Scalar, SchemaEntry,
    Selection, TokenTable, ToolEntry,
    paging::paging,
    reader::{Item, Table},
};
use crate::report::Diagnostic;

pub fn curation(table: &mut Table) -> Option<Curation> {
    let schemas = table.get("schema", Item::entries).unwrap_or_default().into_iter();
    if let Some(key) = table.get("own_results", Item::boolean) {
        let warning = Diagnostic::warning("`own_results` has no effect").at(key.at);
        table.report(warning.help("remove it: the runtime pages and cuts every result"));
    }
    Some(Curation {
        tools: table
            .get("tool", |item| item.list("`[[tool]]`", |item| item.table(tool)))
            .unwrap_or_default(),
        rules: table
            .get("rule", |item| item.list("`[[rule]]`", |item| item.table(rule)))
            .unwrap_or_default(),
        schemas: schemas.filter_map(|(name, item)| item.table(|t| schema(name, t))).collect(),
        instructions: table.get("instructions", Item::string),
        open_world: table.get("open_world", Item::boolean).map(|flag| flag.value),
        omit_defaults: table.get("omit_defaults", Item::boolean).is_some_and(|flag| flag.value),
        varies: table.get("varies", Item::strings).unwrap_or_default(),
        token: table.get("token", |item| item.table(token)),
    })
}

fn token(table: &mut Table) -> Option<TokenTable> {
    let check = table.require("check", Item::string);
    let [page, identity, prefix, help] =
        ["page", "identity", "prefix", "help"].map(|key| table.get(key, Item::string));
    Some(TokenTable { check: check?, page, identity, prefix, help })
}

fn schema(name: Located, table: &mut Table) -> Option<SchemaEntry> {
    Some(SchemaEntry {
        name,
        keep: table.get("keep", Item::strings),
        omit: table.get("omit", Item::strings).unwrap_or_default(),
        hide: table.get("hide", Item::strings).unwrap_or_default(),
        add: table.get("add", additions).unwrap_or_default(),
        describe: table.get("describe", Item::strings_by_path).unwrap_or_default(),
    })
}

fn tool(table: &mut Table) -> Option<ToolEntry> {
    let operation = table.require("operation", Item::string);
    let choices = Choices {
        name: table.get("name", Item::string),
        title: table.get("title", Item::string),
        description: table.get("description", Item::string),
        media_type: table.get("media_type", Item::string),
        only: table.get("only", |item| Some(item.here(item.strings()?))),
        mask: table.get("mask", |item| item.table(mask)),
        paging: table.get("paging", paging),
        add: table.get("add", additions).unwrap_or_default(),
        add_result: table.get("add_result", additions).unwrap_or_default(),
        pin: table.get("pin", Item::boolean).is_some_and(|flag| flag.value),
        queries: table.get("queries", Item::boolean).filter(|flag| flag.value),
        ..shareable(table)
    };
    Some(ToolEntry { span: table.span(), operation: operation?, choices })
}

fn rule(table: &mut Table) -> Option<Rule> {
    let tools = table.get("tools", Item::strings).unwrap_or_default();
    Some(Rule { tools, choices: shareable(table) })
}

/// The keys that both a tool and a rule have.
fn shareable(table: &mut Table) -> Choices {
    Choices {
        toolset: table.get("toolset", Item::string),
        hints: table.get("hints", |item| item.table(hints)).unwrap_or_default(),
        edits: edits(table),
        rename: table.get("rename", Item::strings_by_path).unwrap_or_default(),
        flat: table.get("flat", Item::boolean),
        ids: table.get("ids", Item::strings_by_path).unwrap_or_default(),
        slashes: table.get("slashes", Item::strings),
        fields: table.get("fields", selection),
        confirm: table.get("confirm", Item::boolean),
        read_with: table.get("read_with", read_with),
        ..Choices::default()
    }
}

/// A tool's name, or `false`.
fn read_with(item: Item) -> Option<Located<Option<String>>> {
    if item.as_boolean() == Some(false) {
        return Some(item.here(None));
    }
    Some(item.here(Some(item.string()?.value)))
}

/// A boolean, or the default fields.
fn selection(item: Item) -> Option<Located<Selection>> {
    Some(item.here(match item.as_boolean() {
        Some(true) => Selection::On(Vec::new()),
        Some(false) => Selection::Off,
        None => Selection::On(item.list("`true` or `[\"id\", \"title\"]`", Item::string)?),
    }))
}

fn edits(table: &mut Table) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (key, change) in [
        ("hide", Change::Hide),
        ("unlisted", Change::Unlist),
        ("require", Change::Require),
        ("optional", Change::Optional),
        ("nullable", Change::Nullable),
    ] {
        let paths = table.get(key, Item::strings).unwrap_or_default();
        edits.extend(paths.into_iter().map(|path| Edit { path, change: change.clone() }));
    }
    for (path, words) in table.get("describe", Item::strings_by_path).unwrap_or_default() {
        edits.push(Edit { path, change: Change::Describe(words) });
    }
    for (path, item) in table.get("defaults", Item::entries).unwrap_or_default() {
        edits.extend(item.json().map(|value| Edit { path, change: Change::Default(value) }));
    }
    for (path, template) in table.get("fill", Item::strings_by_path).unwrap_or_default() {
        edits.push(Edit { path, change: Change::Fill(template) });
    }
    edits
}

fn hints(table: &mut Table) -> Option<Hints> {
    Some(Hints {
        read_only: table.get("read_only", Item::boolean),
        destructive: table.get("destructive", Item::boolean),
        idempotent: table.get("idempotent", Item::boolean),
        open_world: table.get("open_world", Item::boolean),
    })
}

fn mask(table: &mut Table) -> Option<Mask> {
    let argument = table.require("argument", Item::string);
    let implies = table.get("implies", Item::strings_by_path).unwrap_or_default();
    Some(Mask { argument: argument?, implies })
}

fn additions(item: Item) -> Option<Vec<Addition>> {
    let addition = |name, table: &mut Table| {
        let kind = table.require("type", scalar);
        let description = table.get("description", Item::string);
        Some(Addition { name, kind: kind?, description })
    };
    let entries = item.entries()?.into_iter();
    Some(entries.filter_map(|(name, item)| item.table(|table| addition(name, table))).collect())
}

fn scalar(item: Item) -> Option<Scalar> {
    let name = item.string()?;
    match &*name {
        "string" => Some(Scalar::String),
        "boolean" => Some(Scalar::Boolean),
        "integer" => Some(Scalar::Integer),
        other => {
            let error = name.error(format!("an added field cannot have the type `{other}`"));
            item.report(error.help("use `string`, `boolean` or `integer`"));
            None
        }
    }
}
