//! One tool: its schemas, and its typed handler behind an untyped call.

use std::{
    future::Future,
    sync::{Arc, OnceLock},
};

use futures_util::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Context, Error, Outcome, ToolInfo, ToolOutput, arguments, budget::View, endpoint::Endpoint,
    schema::Shapes,
};

type Handler = dyn Fn(Context, Value) -> BoxFuture<'static, Result<Outcome, Error>> + Send + Sync;

/// A tool of a [`Tools`](crate::Tools). Its schemas are derived on first use.
pub struct Tool {
    info: ToolInfo,
    endpoint: Option<&'static Endpoint>,
    handler: Box<Handler>,
    input_schema: fn() -> Schema,
    output_schema: fn() -> Option<Schema>,
    input: OnceLock<Shapes>,
    output: OnceLock<Option<Shapes>>,
    definition: OnceLock<rmcp::model::Tool>,
}

impl Tool {
    pub(crate) fn new<I, O, F, Fut>(
        info: ToolInfo,
        endpoint: Option<&'static Endpoint>,
        handler: F,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: ToolOutput,
        F: Fn(Context, I) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = move |cx: Context, arguments: Value| -> BoxFuture<'static, _> {
            let max_bytes = cx.max_result_bytes();
            let call = arguments::decode(&arguments).map(|input| handler(cx, input));
            Box::pin(async move { Ok(call?.await?.into_outcome(max_bytes)) })
        };
        Self {
            info,
            endpoint,
            handler: Box::new(handler),
            input_schema: || schemars::schema_for!(I),
            output_schema: O::schema,
            input: OnceLock::new(),
            output: OnceLock::new(),
            definition: OnceLock::new(),
        }
    }

    /// Its name, description, toolset and hints.
    pub fn info(&self) -> &ToolInfo {
        &self.info
    }

    /// What `tools/list` shows of it.
    pub fn definition(&self) -> &rmcp::model::Tool {
        self.definition.get_or_init(|| {
            let ToolInfo { name, title, description, hints, .. } = self.info;
            let mut tool = rmcp::model::Tool::new(name, description, self.input().portable());
            tool.title = Some(title.to_owned());
            tool.output_schema = self.output().map(|shapes| Arc::new(shapes.loose()));
            tool.annotations = Some(ToolAnnotations::from_raw(
                None,
                Some(hints.read_only),
                Some(hints.destructive),
                Some(hints.idempotent),
                Some(false),
            ));
            tool
        })
    }

    /// The bytes of its input schema as compact JSON, for tests that hold it to a budget.
    pub fn input_schema_bytes(&self) -> usize {
        serde_json::to_vec(&self.definition().input_schema).map_or(0, |json| json.len())
    }

    /// The bytes that a model reads of it: its name, description and input schema.
    pub fn context_bytes(&self) -> usize {
        self.info.name.len() + self.info.description.len() + self.input_schema_bytes()
    }

    fn input(&self) -> &Shapes {
        self.input.get_or_init(|| Shapes::new(&(self.input_schema)()))
    }

    fn output(&self) -> Option<&Shapes> {
        self.output.get_or_init(|| (self.output_schema)().as_ref().map(Shapes::new)).as_ref()
    }

    pub(crate) async fn call(&self, cx: Context, arguments: JsonObject) -> Result<Outcome, Error> {
        let mut arguments = arguments::read(self.input(), arguments)?;
        let view = self.view(&mut arguments)?;
        let max_bytes = cx.max_result_bytes();
        let outcome = (self.handler)(cx, Value::Object(arguments)).await?;
        Ok(view.apply(outcome, max_bytes))
    }

    fn view(&self, arguments: &mut JsonObject) -> Result<View, Error> {
        let Some(endpoint) = self.endpoint else { return Ok(View::default()) };
        let mut view = View::take(endpoint.paging, arguments);
        if let Some(argument) = endpoint.selection
            && let Some(Value::Array(paths)) = arguments.get(argument)
        {
            view.fields = paths.iter().filter_map(Value::as_str).map(str::to_owned).collect();
            let within = endpoint.paging.map(|paging| paging.items);
            let unknown = |path: &String| self.output()?.unknown_field(within, path);
            if let Some(problem) = view.fields.iter().find_map(unknown) {
                return Err(Error::arguments(format!("`{argument}`: {problem}")));
            }
        }
        Ok(view)
    }
}
