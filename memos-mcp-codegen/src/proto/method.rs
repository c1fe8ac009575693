//! An rpc with an HTTP rule as an operation.

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor};
use serde_json::{Value, json};

use super::Builder;
use super::compile::HTTP;
use super::template::Template;
use super::types::{Behavior, rivals, well_known};
use crate::document::{FLAW, METHODS, Origin, child};

/// Nested messages multiply into query parameters, so their number is limited.
const MAX_QUERY_FIELDS: usize = 1000;

/// A parameter, and the field that it comes from.
type Parameter = (Value, Option<Origin>);

/// One way to call an rpc over HTTP.
struct Rule {
    verb: String,
    path: String,
    body: String,
    response_body: String,
}

impl Rule {
    fn read(rule: &DynamicMessage) -> Self {
        let text = |message: &DynamicMessage, name: &str| {
            let value = message.get_field_by_name(name);
            value.and_then(|it| it.as_str().map(str::to_owned)).unwrap_or_default()
        };
        let usual = METHODS.iter().map(|verb| ((*verb).to_owned(), text(rule, verb)));
        let custom = rule.get_field_by_name("custom").and_then(|custom| {
            let custom = custom.as_message()?;
            Some((text(custom, "kind").to_ascii_lowercase(), text(custom, "path")))
        });
        let (verb, path) =
            usual.chain(custom).find(|(_, path)| !path.is_empty()).unwrap_or_default();
        Self { verb, path, body: text(rule, "body"), response_body: text(rule, "response_body") }
    }

    fn all(method: &MethodDescriptor) -> Option<Vec<Self>> {
        let option = method.parent_pool().get_extension_by_name(HTTP)?;
        let options = Some(method.options()).filter(|options| options.has_extension(&option))?;
        let first = options.get_extension(&option);
        let first = first.as_message()?;
        let others = first.get_field_by_name("additional_bindings")?;
        let others = others.as_list()?.iter().filter_map(|other| other.as_message());
        Some(std::iter::once(first).chain(others).map(Self::read).collect())
    }
}

impl Builder {
    /// Adds an operation for each rule of `method`. All but the first have a number in their id.
    pub fn method(&mut self, method: &MethodDescriptor) {
        let (file, service) = (method.parent_file(), method.parent_service().name());
        let flaw = |builder: &Self, message| builder.places.flaw(&file, method.path(), message);
        for (index, rule) in Rule::all(method).unwrap_or_default().iter().enumerate() {
            let suffix = if index == 0 { String::new() } else { format!("_{}", index + 1) };
            let id = format!("{service}_{}{suffix}", method.name());
            let template = Template::parse(&rule.path).filter(|_| METHODS.contains(&&*rule.verb));
            let is_free = |it: &Template| {
                self.paths.get(&it.path).is_none_or(|item| item.get(&rule.verb).is_none())
            };
            let Some(template) = template.filter(is_free) else {
                let route = format!("{} {}", rule.verb.to_ascii_uppercase(), rule.path);
                let message =
                    format!("`{id}` is left out: `{route}` is malformed or already taken");
                self.departures.push(flaw(self, message));
                continue;
            };
            let pointer = child(&child("/paths", &template.path), &rule.verb);
            let mut operation = json!({ "operationId": id, "tags": [service], "responses": {} });
            if let Some(comment) = self.places.comment(&file, method.path()) {
                operation["description"] = comment.into();
            }
            if method.method_descriptor_proto().options.as_ref().is_some_and(|it| it.deprecated()) {
                operation["deprecated"] = true.into();
            }
            if let Err(message) = self.exchange(method, rule, &template, &pointer, &mut operation) {
                operation[FLAW] = self.flaws.len().into();
                self.flaws.push(flaw(self, message));
            }
            self.origins.insert(pointer, self.places.origin(&file, method.path()));
            self.paths.entry(template.path).or_insert(json!({}))[&rule.verb] = operation;
        }
    }

    /// Writes the parameters, body and response.
    fn exchange(
        &mut self,
        method: &MethodDescriptor,
        rule: &Rule,
        template: &Template,
        pointer: &str,
        operation: &mut Value,
    ) -> Result<(), String> {
        if method.is_client_streaming() || method.is_server_streaming() {
            return Err("the rpc streams, and a tool call has one request and one reply".into());
        }
        let (input, output) = (method.input(), method.output());
        let mut parameters = self.path_parameters(&input, template)?;
        let bound = template.bound.iter().map(|path| field(&input, path));
        let bound = bound.collect::<Result<Vec<_>, _>>()?;
        let content = match rule.body.as_str() {
            "" => None,
            "*" => {
                let own = bound.iter().filter(|field| *field.parent_message() == input);
                self.types.set_by_path.extend(own.map(|field| field.full_name().to_owned()));
                Some(self.content(Kind::Message(input.clone()), None))
            }
            name => Some(field(&input, name).map(|it| self.content(it.kind(), Some(&it)))?),
        };
        if rule.body != "*" {
            let used: Vec<_> = template.bound.iter().chain([&rule.body]).collect();
            self.query_parameters(&input, &used, &mut parameters)?;
        }
        let (parameters, origins): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        for (index, origin) in origins.into_iter().enumerate() {
            self.origins.extend(origin.map(|it| (format!("{pointer}/parameters/{index}"), it)));
        }
        operation["parameters"] = parameters.into();
        if let Some(content) = content {
            operation["requestBody"] = json!({ "required": true, "content": content });
        }
        let content = match rule.response_body.as_str() {
            "" if output.full_name() == "google.protobuf.Empty" => json!({}),
            "" => self.content(Kind::Message(output), None),
            name => field(&output, name).map(|it| self.content(it.kind(), Some(&it)))?,
        };
        operation["responses"]["200"] = json!({ "description": "", "content": content });
        Ok(())
    }

    fn content(&mut self, kind: Kind, field: Option<&FieldDescriptor>) -> Value {
        if kind.as_message().is_some_and(|message| message.full_name() == "google.api.HttpBody") {
            return json!({ "*/*": { "schema": { "type": "string", "format": "binary" } } });
        }
        let schema = match field {
            Some(field) => self.field_schema(field),
            None => self.schema(kind),
        };
        json!({ "application/json": { "schema": schema } })
    }

    fn path_parameters(
        &mut self,
        input: &MessageDescriptor,
        template: &Template,
    ) -> Result<Vec<Parameter>, String> {
        let mut parameters = Vec::new();
        for variable in &template.variables {
            let name = &variable.name;
            let (mut parameter, origin) = match &variable.field {
                Some(path) => self.parameter(name, "path", &field(input, path)?),
                None => {
                    let (about, schema) = (format!("The {name} id."), json!({ "type": "string" }));
                    (
                        json!({ "name": name, "in": "path", "description": about, "schema": schema }),
                        None,
                    )
                }
            };
            parameter["required"] = true.into();
            if variable.has_slashes {
                parameter["allowReserved"] = true.into();
            }
            parameters.push((parameter, origin));
        }
        Ok(parameters)
    }

    /// Every field that is not `used` elsewhere. A message's fields get dotted names.
    fn query_parameters(
        &mut self,
        input: &MessageDescriptor,
        used: &[&String],
        parameters: &mut Vec<Parameter>,
    ) -> Result<(), String> {
        let mut chains: Vec<_> = input.fields().map(|field| vec![field]).collect();
        chains.reverse();
        for _ in 0..MAX_QUERY_FIELDS {
            let Some(chain) = chains.pop() else { return Ok(()) };
            let dotted = |name: fn(&FieldDescriptor) -> &str| {
                chain.iter().map(name).collect::<Vec<_>>().join(".")
            };
            let field = &chain[chain.len() - 1];
            if used.contains(&&dotted(FieldDescriptor::name)) || Behavior::OutputOnly.is_on(field) {
                continue;
            }
            let name = dotted(FieldDescriptor::json_name);
            let is_scalar = |message: &MessageDescriptor| {
                well_known(message)
                    .is_some_and(|it| it.get("items").is_none() && it["type"] != "object")
            };
            match field.kind() {
                Kind::Message(message) if !is_scalar(&message) => {
                    let recurs = chain.iter().any(|outer| *outer.parent_message() == message);
                    if field.is_list() || field.is_map() || recurs || well_known(&message).is_some()
                    {
                        let message = format!("`{name}` is left out: a query cannot hold its type");
                        self.departures.push(self.places.flaw(
                            &field.parent_file(),
                            field.path(),
                            message,
                        ));
                        continue;
                    }
                    let inner: Vec<_> = message.fields().collect();
                    chains.extend(inner.into_iter().rev().map(|it| [&chain[..], &[it]].concat()));
                }
                _ => {
                    let (mut parameter, origin) = self.parameter(&name, "query", field);
                    if chain.iter().all(|it| Behavior::Required.is_on(it) && rivals(it).is_empty())
                    {
                        parameter["required"] = true.into();
                    }
                    parameters.push((parameter, origin));
                }
            }
        }
        Err(format!("the request has more than {MAX_QUERY_FIELDS} fields for its query"))
    }

    fn parameter(&mut self, name: &str, place: &str, field: &FieldDescriptor) -> Parameter {
        let mut parameter =
            json!({ "name": name, "in": place, "schema": self.field_schema(field) });
        if let Some(text) = self.describe(field) {
            parameter["description"] = text.into();
        }
        (parameter, Some(self.places.origin(&field.parent_file(), field.path())))
    }
}

/// The field that a rule names by a dotted path.
fn field(message: &MessageDescriptor, path: &str) -> Result<FieldDescriptor, String> {
    let mut names = path.split('.');
    let first = names.next().and_then(|name| message.get_field_by_name(name));
    let step = |outer: FieldDescriptor, name| outer.kind().as_message()?.get_field_by_name(name);
    first.and_then(|first| names.try_fold(first, step)).ok_or_else(|| {
        format!("the HTTP rule names the field `{path}`, which `{}` does not have", message.name())
    })
}
