//! Answering a question about a listing: `all_pages`, `where`, `count_by` and `fields`.
//!
//! All four are data that is checked against the reply's type. No code runs.

mod condition;
mod path;
mod walk;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::path::{item_shape, items_of};
use self::{condition::Condition, path::Path, walk::Plan};
use crate::{
    Caller, Error, Outcome, Tool, Tools, arguments,
    result::selection::{self, ALL_FIELDS},
    schema::{Field, Shapes},
};

#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct Query {
    /// Return only these fields, of each item if the result is a list. A dot goes deeper, through
    /// lists too: ["id", "tags.name"].
    #[serde(default)]
    fields: Vec<String>,
    /// Keep the items for which every path has its value: {"state": "open", "tags.name": "red"}.
    /// A list means any of its values, and null means none. Or give an object with `not`,
    /// `contains`, `gt`, `gte`, `lt` or `lte`: {"size": {"gt": 3}}.
    #[serde(default, rename = "where")]
    conditions: JsonObject,
    /// Instead of the items, return how many have each value of this path, such as "tags.name".
    count_by: Option<String>,
    /// Read every page of the list, and not just one.
    #[serde(default)]
    all_pages: bool,
}

/// In a context, the fields that a call through `call_read_tool` selects.
#[derive(Clone)]
pub(crate) struct Selection(pub Vec<String>);

/// The arguments that a query adds to a tool. A curation may already have given it `fields`.
fn added_names(tool: &Tool) -> &'static [&'static str] {
    const NAMES: &[&str] = &["fields", "where", "count_by", "all_pages"];
    match tool.endpoint().filter(|endpoint| endpoint.queries) {
        Some(endpoint) if endpoint.selection.is_some() => &NAMES[1..],
        Some(_) => NAMES,
        None => &[],
    }
}

impl Query {
    pub fn selecting(fields: Vec<String>) -> Self {
        Self { fields, ..Self::default() }
    }

    /// The arguments that a tool gains if its curation allows queries.
    pub fn arguments(tool: &Tool) -> Vec<Field> {
        let names = added_names(tool);
        if names.is_empty() {
            return Vec::new();
        }
        let mut shapes = Shapes::new(&schemars::schema_for!(Self));
        let mut fields = shapes.fields_mut().map(std::mem::take).unwrap_or_default();
        fields.retain(|field| names.contains(&&*field.name));
        fields
    }

    /// Calls a tool whose own arguments hold a query.
    pub async fn call(
        tools: &Tools,
        tool: &Tool,
        given: JsonObject,
        caller: Caller,
    ) -> Result<Outcome, Error> {
        let mut given = arguments::read(tool.input(), given)?;
        let own: JsonObject =
            added_names(tool).iter().filter_map(|name| given.remove_entry(*name)).collect();
        arguments::decode::<Self>(&own.into())?.answer(tools, tool, given, caller).await
    }

    fn count_by(&self) -> Option<&str> {
        self.count_by.as_deref().filter(|path| !path.is_empty())
    }

    fn walks(&self) -> bool {
        self.all_pages || self.count_by().is_some() || !self.conditions.is_empty()
    }

    /// Calls a tool, and gives what the query asks of its result.
    pub async fn answer(
        mut self,
        tools: &Tools,
        tool: &Tool,
        arguments: JsonObject,
        caller: Caller,
    ) -> Result<Outcome, Error> {
        if let Some(name) = added_names(tool).iter().find(|name| arguments.contains_key(**name)) {
            return Err(Error::arguments(format!(
                "Give `{name}` beside `arguments`, not inside them."
            )));
        }
        if self.walks() {
            let selection = tool.endpoint().and_then(|endpoint| arguments.get(endpoint.selection?));
            if let Some(fields) = selection.filter(|_| self.fields.is_empty()) {
                self.fields = Vec::deserialize(fields).unwrap_or_default();
            }
            return self.plan(tool)?.run(tools, arguments, caller).await;
        }
        if self.fields.is_empty() {
            return Ok(tools.call_in(tools.context(caller), tool.info().name, arguments).await);
        }
        let cx = tools.context(caller).with(Selection(self.fields.clone()));
        if tool.endpoint().is_some() {
            return Ok(tools.call_in(cx, tool.info().name, arguments).await);
        }
        // A tool that was written by hand has no step that selects fields.
        let fields = self.checked_fields(tool)?;
        let outcome = tools.call_in(cx, tool.info().name, arguments).await;
        let Outcome::Json(_) = outcome else { return Ok(outcome) };
        let mut result = outcome.into_json()?;
        match result.get_mut("result").filter(|_| !tool.declares("result")) {
            Some(inner) => selection::keep(inner, &fields),
            None => selection::keep(&mut result, &fields),
        }
        Ok(Outcome::json(&result))
    }

    fn plan<'t>(&self, tool: &'t Tool) -> Result<Plan<'t>, Error> {
        let items = items_of(tool).ok_or_else(|| {
            Error::arguments(format!(
                "`{}` does not return a list, so leave out `all_pages`, `where` and `count_by`.",
                tool.info().name
            ))
        })?;
        let named =
            |argument: &'static str| move |why| Error::arguments(format!("`{argument}`: {why}"));
        let conditions =
            self.conditions.iter().map(|(path, test)| Condition::new(tool, path, test));
        let count_by = self.count_by().map(|path| Path::new(tool, path)?.into_plain_values());
        Ok(Plan {
            tool,
            items,
            conditions: conditions.collect::<Result<_, _>>().map_err(named("where"))?,
            count_by: count_by.transpose().map_err(named("count_by"))?,
            fields: self.checked_fields(tool)?,
            all_pages: self.all_pages,
        })
    }

    fn checked_fields(&self, tool: &Tool) -> Result<Vec<String>, Error> {
        if self.fields.iter().any(|path| path == ALL_FIELDS) {
            return Ok(Vec::new());
        }
        if let Some(endpoint) = tool.endpoint().filter(|_| self.fields.is_empty()) {
            return Ok(endpoint.default_fields.iter().map(|path| (*path).to_owned()).collect());
        }
        let paths = self.fields.iter().map(|path| Ok(Path::new(tool, path)?.text));
        paths
            .collect::<Result<_, String>>()
            .map_err(|why| Error::arguments(format!("`fields`: {why}")))
    }
}
