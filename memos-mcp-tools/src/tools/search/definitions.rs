//! What a model reads about the four tools, and their arguments.

use std::sync::LazyLock;

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Error, Hints, ToolInfo, arguments, schema::Shapes, tools::query::Query};

pub(super) const FIND: &str = "find_tools";
pub(super) const DESCRIBE: &str = "describe_tool";
pub(super) const CALL_READ: &str = "call_read_tool";
pub(super) const CALL_WRITE: &str = "call_write_tool";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Find {
    /// One step of the task, in plain words, such as "list the comments of an order".
    pub query: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Describe {
    /// The tool's name, from find_tools.
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Read {
    /// The tool's name, from find_tools.
    pub name: String,
    /// The tool's own arguments. To go on, give the last result's `next_arguments` here.
    #[serde(default)]
    pub arguments: JsonObject,
    #[serde(flatten)]
    pub query: Query,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Write {
    /// The tool's name, from find_tools.
    pub name: String,
    /// The tool's own arguments.
    #[serde(default)]
    pub arguments: JsonObject,
    /// Return only these fields of the result.
    #[serde(default)]
    pub fields: Vec<String>,
}

pub(super) struct Definition {
    pub info: ToolInfo,
    input: Shapes,
}

pub(super) static FOUR: LazyLock<[Definition; 4]> = LazyLock::new(|| {
    let tool = |name, title, hints, schema: Schema, description| Definition {
        info: ToolInfo { name, title, description, toolset: "search", hints },
        input: Shapes::new(&schema),
    };
    [
        tool(
            FIND,
            "Find Tools",
            Hints::READ,
            schema_for!(Find),
            "Start here. Finds this API's tools for a task, best first. Each hit has its arguments \
             (`?` marks an optional one), which is enough to call most. `ids` says which tool \
             lists the values for an argument. If no hit fits, try the API's likely words, or a \
             more general step such as \"edit an account\".",
        ),
        tool(
            DESCRIBE,
            "Describe Tool",
            Hints::READ,
            schema_for!(Describe),
            "Gives a tool's whole description, the meaning of each argument, and the fields of its \
             result. Use it when a hit from find_tools does not say enough.",
        ),
        tool(
            CALL_READ,
            "Call Read Tool",
            Hints::READ,
            schema_for!(Read),
            "Calls a tool that changes nothing. Results can be large, so name the `fields` that you \
             need. On a list, `all_pages`, `where` and `count_by` answer a question in one call. \
             They see only what the tool returns, so set its own filters first.",
        ),
        tool(
            CALL_WRITE,
            "Call Write Tool",
            Hints::CHANGE,
            schema_for!(Write),
            "Calls a tool that may create, change or delete something.",
        ),
    ]
});

impl Definition {
    /// It has no output schema, since a result is that of whichever tool is called.
    pub fn definition(&self) -> rmcp::model::Tool {
        let mut info = self.info;
        info.hints.open_world = matches!(info.name, FIND | DESCRIBE).then_some(false);
        info.definition(self.input.portable())
    }
}

/// The checked arguments of the one of the four that is called `name`.
pub(super) fn read<I: DeserializeOwned>(name: &str, mut given: JsonObject) -> Result<I, Error> {
    if let Some(tool) = FOUR.iter().find(|tool| tool.info.name == name) {
        given = arguments::read(&tool.input, given)?;
    }
    arguments::decode(&given.into())
}
