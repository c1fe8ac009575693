//! One tool: its schemas, and its typed handler behind an untyped call.

use std::{
    any::TypeId,
    collections::BTreeMap,
    future::Future,
    sync::{Arc, LazyLock, Mutex, OnceLock},
};

use futures_util::future::BoxFuture;
use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::query::Query;
use crate::{
    Context, Error, ToolInfo, ToolOutput, arguments,
    endpoint::{By, Endpoint, Paging},
    request::{Folder, files},
    results::{self, Output, paging::READ_FROM},
    schema::{Field, Shape, Shapes, derive},
    unpoisoned,
};

pub(super) type Handler =
    dyn Fn(Context, Value) -> BoxFuture<'static, Result<Box<dyn Output>, Error>> + Send + Sync;

/// What a tool set decides for all its tools.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub open_world: Option<bool>,
    pub folder: Option<Arc<Folder>>,
}

/// A tool of a [`Tools`](crate::Tools). Its schemas are derived on first use.
pub struct Tool {
    pub(super) parts: Parts,
    settings: Settings,
    input: OnceLock<Shapes>,
    reply: OnceLock<Option<Shapes>>,
    definition: OnceLock<rmcp::model::Tool>,
}

#[derive(Clone)]
pub(super) struct Parts {
    info: ToolInfo,
    /// The type of a generated operation's input, and where that goes on the wire.
    pub operation: Option<(TypeId, &'static Endpoint)>,
    pub handler: Arc<Handler>,
    pub is_wrapped: bool,
    /// See [`Tools::keep_items_whole`](crate::Tools::keep_items_whole).
    pub keeps_items_whole: bool,
    pub is_pinned: bool,
    gives_media: bool,
    input_schema: fn() -> Schema,
    output_schema: fn() -> Option<Schema>,
    output: SharedShapes,
    reply_schema: fn() -> Option<Schema>,
}

type SharedShapes = Arc<OnceLock<Option<Shapes>>>;

/// Many tools have one type of output, and deriving its schema is much of a start.
static OUTPUTS: Mutex<BTreeMap<TypeId, SharedShapes>> = Mutex::new(BTreeMap::new());

fn shapes_of_output(output: TypeId) -> SharedShapes {
    Arc::clone(unpoisoned(&OUTPUTS).entry(output).or_default())
}

impl Tool {
    pub(super) fn new<I, O, F, Fut>(info: ToolInfo, handler: F) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: ToolOutput,
        F: Fn(Context, I) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<O, Error>> + Send + 'static,
    {
        let handler = move |cx: Context, arguments: Value| -> BoxFuture<'static, _> {
            let call = arguments::decode(&arguments).map(|input| handler(cx, input));
            Box::pin(async move { Ok(Box::new(call?.await?) as Box<dyn Output>) })
        };
        Self::with_handler::<O>(info, None, Arc::new(handler), derive::when_read::<I>)
    }

    /// A tool whose handler takes JSON of `input_schema`, and gives an `O`.
    pub(super) fn with_handler<O: ToolOutput>(
        info: ToolInfo,
        operation: Option<(TypeId, &'static Endpoint)>,
        handler: Arc<Handler>,
        input_schema: fn() -> Schema,
    ) -> Self {
        let parts = Parts {
            info,
            operation,
            handler,
            is_wrapped: false,
            keeps_items_whole: false,
            is_pinned: false,
            gives_media: O::IS_MEDIA,
            input_schema,
            output_schema: O::schema,
            output: shapes_of_output(TypeId::of::<O>()),
            reply_schema: O::reply_schema,
        };
        Self::of_parts(parts, Settings::default())
    }

    pub(super) fn of_parts(parts: Parts, settings: Settings) -> Self {
        let (input, reply, definition) = Default::default();
        Self { parts, settings, input, reply, definition }
    }

    /// Its name, description, toolset and hints.
    pub fn info(&self) -> &ToolInfo {
        &self.parts.info
    }

    /// What `tools/list` shows of it.
    pub fn definition(&self) -> &rmcp::model::Tool {
        self.definition.get_or_init(|| {
            let mut info = self.parts.info;
            info.hints.open_world = info.hints.open_world.or(self.settings.open_world);
            let mut tool = info.definition(self.input().portable());
            if let Some(forms) = self.input().root_forms() {
                tool.description = Some(format!("{} {forms}", info.description).into());
            }
            tool.output_schema = self.output().map(|shapes| Arc::new(shapes.loose()));
            tool
        })
    }

    /// The bytes of its input schema as compact JSON, for tests that hold it to a budget.
    #[doc(hidden)]
    pub fn input_schema_bytes(&self) -> usize {
        results::size(&self.definition().input_schema)
    }

    pub(crate) fn endpoint(&self) -> Option<&'static Endpoint> {
        self.parts.operation.map(|(_, endpoint)| endpoint)
    }

    pub(crate) fn paging(&self) -> Option<Paging> {
        self.endpoint()?.paging
    }

    /// Whether its result is one page of a list.
    pub fn is_listing(&self) -> bool {
        self.paging().is_some()
    }

    /// The name of the tool that reads what this one changes, if it has one.
    pub fn read_with(&self) -> Option<&'static str> {
        Some(self.endpoint()?.read_with?.tool)
    }

    /// Whether a call of it can come to the gate. Any code of the application's may ask.
    pub fn may_be_risky(&self) -> bool {
        match self.endpoint() {
            Some(endpoint) if endpoint.confirm => true,
            endpoint => !self.info().hints.read_only && (endpoint.is_none() || self.is_wrapped()),
        }
    }

    pub(crate) fn is_wrapped(&self) -> bool {
        self.parts.is_wrapped
    }

    pub(crate) fn gives_media(&self) -> bool {
        self.parts.gives_media
    }

    /// Whether its result may be cut anywhere, also inside an item or a text.
    pub(crate) fn may_split(&self) -> bool {
        !self.parts.keeps_items_whole
    }

    /// Whether calling it again is a safe way to get the rest of a cut result.
    pub(crate) fn can_resume(&self) -> bool {
        let is_paged = self.paging().is_some_and(|it| !matches!(it.by, By::Nothing));
        let has_data = match self.endpoint() {
            Some(endpoint) => endpoint.method != "HEAD",
            None => self.gives_media() || self.output().is_some(),
        };
        self.may_split() && (is_paged || self.info().hints.read_only && has_data)
    }

    pub(crate) fn folder(&self) -> Option<&Arc<Folder>> {
        self.endpoint().and(self.settings.folder.as_ref())
    }

    pub(crate) fn can_save(&self) -> bool {
        self.gives_media() && self.folder().is_some()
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
        let derive = || (self.parts.output_schema)().as_ref().map(Shapes::new);
        self.parts.output.get_or_init(derive).as_ref()
    }

    /// The shapes that its output is read from.
    pub(crate) fn reply_shapes(&self) -> Option<&Shapes> {
        self.reply.get_or_init(|| (self.parts.reply_schema)().as_ref().map(Shapes::new)).as_ref()
    }

    pub(crate) fn result_shape(&self) -> &Shape {
        static ANY: LazyLock<Shape> = LazyLock::new(Shape::default);
        self.output().map_or(&ANY, |shapes| shapes.resolve(&shapes.root))
    }

    /// The shape of its result, if the keys there are an API's and not its handler's choice.
    pub(crate) fn api_shape(&self) -> Option<&Shape> {
        (self.endpoint().is_some() && self.may_split()).then(|| self.result_shape())
    }

    pub(super) async fn handle(
        &self,
        cx: Context,
        arguments: JsonObject,
    ) -> Result<Box<dyn Output>, Error> {
        (self.parts.handler)(cx, Value::Object(arguments)).await
    }
}
