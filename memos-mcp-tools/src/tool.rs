//! One tool: its schemas, and its typed handler behind an untyped call.

use std::{
    future::Future,
    sync::{Arc, LazyLock, OnceLock},
};

use futures_util::future::BoxFuture;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Context, Error, Media, Outcome, ToolInfo, ToolOutput, arguments, budget,
    endpoint::{By, Endpoint},
    files::{self, Folder},
    operation_call::OperationCall,
    paging::READ_FROM,
    query::Query,
    schema::{Field, Kind, Shape, Shapes, derive},
};

pub(crate) type Handler =
    dyn Fn(Context, Value) -> BoxFuture<'static, Result<Output, Error>> + Send + Sync;

/// What a handler gave. Bytes are kept as they are, since a call may ask to save them.
pub(crate) enum Output {
    Outcome(Outcome),
    Media(Media),
}

/// What a tool set decides for all its tools.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub open_world: Option<bool>,
    pub folder: Option<Arc<dyn Folder>>,
}

/// A tool of a [`Tools`](crate::Tools). Its schemas are derived on first use.
pub struct Tool {
    parts: Parts,
    settings: Settings,
    input: OnceLock<Shapes>,
    output: OnceLock<Option<Shapes>>,
    reply: OnceLock<Option<Shapes>>,
    definition: OnceLock<rmcp::model::Tool>,
}

#[derive(Clone)]
struct Parts {
    info: ToolInfo,
    endpoint: Option<&'static Endpoint>,
    handler: Arc<Handler>,
    gives_media: bool,
    input_schema: fn() -> Schema,
    output_schema: fn() -> Option<Schema>,
    reply_schema: fn() -> Option<Schema>,
}

impl Output {
    pub fn of<O: ToolOutput>(output: O, max_bytes: Option<usize>) -> Self {
        match output.media() {
            Some(media) => Self::Media(media.clone()),
            None => Self::Outcome(output.into_outcome(max_bytes)),
        }
    }

    pub fn into_outcome(self, max_bytes: Option<usize>) -> Outcome {
        match self {
            Self::Outcome(outcome) => outcome,
            Self::Media(media) => media.into_outcome(max_bytes),
        }
    }
}

impl Tool {
    pub(crate) fn new<I, O, F, Fut>(info: ToolInfo, handler: F) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: ToolOutput,
        F: Fn(Context, I) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = move |cx: Context, arguments: Value| -> BoxFuture<'static, _> {
            let max_bytes = cx.max_result_bytes();
            let call = arguments::decode(&arguments).map(|input| handler(cx, input));
            Box::pin(async move { Ok(Output::of(call?.await?, max_bytes)) })
        };
        Self::with_handler::<O>(info, None, Arc::new(handler), derive::when_read::<I>)
    }

    /// A tool whose handler takes JSON of `input_schema`, and gives an `O`.
    pub(crate) fn with_handler<O: ToolOutput>(
        info: ToolInfo,
        endpoint: Option<&'static Endpoint>,
        handler: Arc<Handler>,
        input_schema: fn() -> Schema,
    ) -> Self {
        let parts = Parts {
            info,
            endpoint,
            handler,
            gives_media: O::IS_MEDIA,
            input_schema,
            output_schema: O::schema,
            reply_schema: O::reply_schema,
        };
        Self::of_parts(parts, Settings::default())
    }

    fn of_parts(parts: Parts, settings: Settings) -> Self {
        let (input, output, reply, definition) = Default::default();
        Self { parts, settings, input, output, reply, definition }
    }

    pub(crate) fn with_settings(&self, settings: &Settings) -> Self {
        Self::of_parts(self.parts.clone(), settings.clone())
    }

    /// Its name, description, toolset and hints.
    pub fn info(&self) -> &ToolInfo {
        &self.parts.info
    }

    /// What `tools/list` shows of it.
    pub fn definition(&self) -> &rmcp::model::Tool {
        self.definition.get_or_init(|| {
            let ToolInfo { name, title, description, hints, .. } = self.parts.info;
            let mut tool = rmcp::model::Tool::new(name, description, self.input().portable());
            if let Some(forms) = self.input().root_forms() {
                tool.description = Some(format!("{description} {forms}").into());
            }
            tool.title = Some(title.to_owned());
            tool.output_schema = self.output().map(|shapes| Arc::new(shapes.loose()));
            tool.annotations = Some(ToolAnnotations::from_raw(
                None,
                Some(hints.read_only),
                Some(hints.destructive),
                Some(hints.idempotent),
                hints.open_world.or(self.settings.open_world),
            ));
            tool
        })
    }

    /// The bytes of its input schema as compact JSON, for tests that hold it to a budget.
    #[doc(hidden)]
    pub fn input_schema_bytes(&self) -> usize {
        budget::size(&self.definition().input_schema)
    }

    pub(crate) fn endpoint(&self) -> Option<&'static Endpoint> {
        self.parts.endpoint
    }

    /// Its endpoint, if the runtime shapes its results.
    fn managed_endpoint(&self) -> Option<&'static Endpoint> {
        self.endpoint().filter(|endpoint| !endpoint.own_results)
    }

    /// Whether calling it again is a safe way to get the rest of a cut result.
    pub(crate) fn can_resume(&self) -> bool {
        self.managed_endpoint().is_some_and(|endpoint| {
            let is_paged = endpoint.paging.is_some_and(|it| !matches!(it.by, By::Nothing));
            is_paged || self.info().hints.read_only && endpoint.method != "HEAD"
        })
    }

    pub(crate) fn folder(&self) -> Option<&dyn Folder> {
        self.managed_endpoint().and(self.settings.folder.as_deref())
    }

    pub(crate) fn can_save(&self) -> bool {
        self.parts.gives_media && self.folder().is_some()
    }

    /// Its arguments: those of its input type, and those that the runtime takes.
    pub(crate) fn input(&self) -> &Shapes {
        self.input.get_or_init(|| {
            let mut shapes = Shapes::of_input(&(self.parts.input_schema)());
            if self.folder().is_some() {
                let words = "Instead of its content: its path in the server's folder of files.";
                shapes.add_to_files(|| Field::text(files::PATH, words));
            }
            let Some(arguments) = shapes.fields_mut() else { return shapes };
            if let Some(body) = self.endpoint().and_then(|it| it.body).filter(|body| body.required)
            {
                arguments.iter_mut().for_each(|it| it.required |= it.name == body.argument);
            }
            if self.can_save() {
                let words = "Save the reply as a new file of this name, instead of returning it.";
                arguments.push(Field::text(files::SAVE_TO, words));
            }
            arguments.extend(Query::arguments(self));
            if self.can_resume() {
                arguments.push(Field::text(READ_FROM, "Only as given in `next_arguments`."));
            }
            shapes
        })
    }

    pub(crate) fn output(&self) -> Option<&Shapes> {
        self.output.get_or_init(|| (self.parts.output_schema)().as_ref().map(Shapes::new)).as_ref()
    }

    /// The shapes that its output is read from.
    pub(crate) fn reply_shapes(&self) -> Option<&Shapes> {
        self.reply.get_or_init(|| (self.parts.reply_schema)().as_ref().map(Shapes::new)).as_ref()
    }

    pub(crate) fn result_shape(&self) -> &Shape {
        static ANY: LazyLock<Shape> = LazyLock::new(Shape::default);
        self.output().map_or(&ANY, |shapes| shapes.resolve(&shapes.root))
    }

    /// Whether its output type has a field of this name.
    pub(crate) fn declares(&self, name: &str) -> bool {
        matches!(&self.result_shape().kind, Kind::Object(object) if object.field(name).is_some())
    }

    pub(crate) async fn handle(&self, cx: Context, arguments: JsonObject) -> Result<Output, Error> {
        (self.parts.handler)(cx, Value::Object(arguments)).await
    }

    pub(crate) async fn call(&self, cx: Context, arguments: JsonObject) -> Result<Outcome, Error> {
        let arguments = arguments::read(self.input(), arguments)?;
        if let Some(endpoint) = self.endpoint() {
            return OperationCall::new(self, endpoint, cx, arguments)?.run().await;
        }
        // An added tool keeps to the budget itself, but a bare list has no place for a notice.
        let max_bytes = cx.max_result_bytes();
        let outcome = self.handle(cx, arguments).await?.into_outcome(max_bytes);
        match (&outcome, max_bytes) {
            (Outcome::Json(text), Some(max_bytes))
                if text.len() > max_bytes && matches!(self.result_shape().kind, Kind::Array(_)) =>
            {
                let mut listing = outcome.into_json()?;
                budget::cut_listing(&mut listing, "/result", 0, None, max_bytes);
                Ok(Outcome::Json(listing.to_string()))
            }
            _ => Ok(outcome),
        }
    }
}
