//! Answering a question about a listing: `all_pages`, `where`, `count_by` and `fields`.
//!
//! All four are data that is checked against the reply's type. No code runs.

mod condition;
mod path;
mod walk;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::path::{item_shape, items_of};
use self::{condition::Condition, path::Path, walk::Plan};
use crate::{
    Caller, Error, Outcome, Tool, Tools, arguments,
    call::View,
    results::selection::ALL_FIELDS,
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
        self,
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
            return self.plan(tool, &arguments)?.run(tools, arguments, caller).await;
        }
        let view = View { fields: self.fields, ..View::default() };
        Ok(tools.call_for(view, tool.info().name, arguments, caller).await)
    }

    fn plan<'t>(&self, tool: &'t Tool, arguments: &JsonObject) -> Result<Plan<'t>, Error> {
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
        let tested: Vec<_> = self.conditions.keys().map(String::as_str).collect();
        Ok(Plan {
            tool,
            items,
            conditions: conditions.collect::<Result<_, _>>().map_err(named("where"))?,
            count_by: count_by.transpose().map_err(named("count_by"))?,
            fields: selected_fields(tool, &self.fields, &tested, arguments)?,
            all_pages: self.all_pages,
        })
    }
}

/// The fields that a query, or else the tool's own argument, or else the curation selects. None
/// means all. The walk checks the paths that it tests, which the document may lack.
pub(super) fn selected_fields(
    tool: &Tool,
    of_query: &[String],
    tested: &[&str],
    arguments: &JsonObject,
) -> Result<Vec<String>, Error> {
    let argument = tool.endpoint().and_then(|endpoint| endpoint.selection);
    let own = argument.and_then(|name| arguments.get(name)?.as_array()).into_iter().flatten();
    let mut paths: Vec<&str> = of_query.iter().map(String::as_str).collect();
    if paths.is_empty() {
        paths.extend(own.filter_map(Value::as_str));
    }
    if paths.contains(&ALL_FIELDS) {
        return Ok(Vec::new());
    }
    if let Some(endpoint) = tool.endpoint().filter(|_| paths.is_empty()) {
        return Ok(endpoint.default_fields.iter().map(|path| (*path).to_owned()).collect());
    }
    let checked = paths.into_iter().map(|path| match Path::new(tool, path)? {
        Path { unknown: Some(problem), .. } if !tested.contains(&path) => Err(problem),
        path => Ok(path.text),
    });
    checked
        .collect::<Result<_, String>>()
        .map_err(|why| Error::arguments(format!("`{}`: {why}", argument.unwrap_or("fields"))))
}
