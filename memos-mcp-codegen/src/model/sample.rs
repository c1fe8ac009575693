//! One call of one tool, for the test that a new project starts with.

use serde_json::{Value, json};

use super::{Model, Presence, Tool, Type};

/// A call that needs no knowledge of the API.
pub struct Sample {
    /// The tool's name.
    pub tool: String,
    /// Its required arguments.
    pub arguments: Value,
    /// How its request starts: the method, and the path up to its first parameter.
    pub request: String,
    /// A reply that fits the document.
    pub reply: Value,
    /// Where the result then has the text `example`, if the reply has a place for text.
    pub pointer: Option<String>,
}

impl Model<'_> {
    /// Of the tools whose arguments are easily made up, the one that shows most.
    pub fn sample(&self) -> Option<Sample> {
        let samples = self.tools.iter().filter_map(|tool| Some((tool, self.sample_of(tool)?)));
        let best = samples.min_by_key(|(tool, it)| (!tool.hints.read_only, it.pointer.is_none()));
        best.map(|(_, sample)| sample)
    }

    fn sample_of(&self, tool: &Tool) -> Option<Sample> {
        let endpoint = &tool.endpoint;
        if endpoint.body.as_ref().is_some_and(|body| body.required) || endpoint.mask.is_some() {
            return None;
        }
        let mut arguments = json!({});
        let fields = self.definitions[tool.input.0].fields().iter();
        for field in fields.filter(|it| it.presence == Presence::Required) {
            let is_free = matches!(field.ty, Type::String | Type::I32 | Type::I64)
                && field.keywords.is_empty();
            arguments[&field.key] = is_free.then(|| json!("1"))?;
        }
        let is_list = matches!(tool.output.present(), Type::List(_));
        let fields = self.structure(tool.output.leaf()).map_or(&[][..], |it| it.fields());
        let is_plain = |key: &str| key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let text =
            fields.iter().find(|it| matches!(it.ty.present(), Type::String) && is_plain(&it.key));
        let text = text.filter(|_| {
            endpoint.default_fields.is_empty() && (is_list || endpoint.paging.is_none())
        });
        let object = text.map_or(json!({}), |field| json!({&field.key: "example"}));
        let start = if is_list { "/result/0" } else { "" };
        Some(Sample {
            tool: tool.name.clone(),
            arguments,
            request: format!("{} {}", endpoint.method, endpoint.path.split('{').next()?),
            reply: if is_list { json!([object]) } else { object },
            pointer: text.map(|field| format!("{start}/{}", field.key)),
        })
        .filter(|_| !matches!(tool.output, Type::Media))
    }
}
