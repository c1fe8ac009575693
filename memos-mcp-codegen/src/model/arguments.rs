//! A tool's input: its parameters and its body, under names that every client takes.

use super::{
    Body, Endpoint, Field, Parameter, Presence, Side, Type,
    edits::{self, Edits, PendingEdit, among},
    lower::{Lowering, Site},
    parts::SpecialPart,
    prose,
    request_fields::Slot,
};
use crate::{
    api::{self, Encoding, Location, Operation, Schema, Shape},
    curation::{Change, Choices},
    names::{self, Namespace},
};

/// Edits recurse along their paths.
const MAX_STEPS: usize = 32;
const PATCH_REMARK: &str = "A merge patch. To remove a field, give it as null and give no other.";
pub const SELECTION: &str = "fields";

/// The name of each parameter's argument, and then the body's.
pub fn argument_names(operation: &Operation) -> Vec<String> {
    let parameters = &operation.parameters;
    let mut namespace = Namespace::without(names::RUNTIME_ARGUMENTS);
    let mut arguments = vec![String::new(); parameters.len()];
    // A name that is fit as it stands goes to its owner, and to a path parameter before others.
    let mut order: Vec<_> = (0..parameters.len()).collect();
    order.sort_by_key(|&at| {
        (!names::is_argument(parameters[at].name), parameters[at].location as u8)
    });
    for at in order {
        let api::Parameter { name, location, .. } = parameters[at];
        let fit = names::argument(name);
        arguments[at] = if names::is_argument(name) && namespace.take(name) {
            name.to_owned()
        } else if namespace.take(&fit) {
            fit
        } else {
            namespace.claim(&format!("{fit}_{}", location.as_str()), "_")
        };
    }
    if operation.body.is_some() {
        let is_free = namespace.take("body");
        arguments.push(if is_free { "body".into() } else { namespace.claim("request_body", "_") });
    }
    arguments
}

impl<'a, 'd> Lowering<'a, 'd> {
    /// The fields of the input. Also fills in the endpoint's parameters, body, defaults and fills.
    pub fn arguments(
        &mut self,
        tool: &str,
        operation: &Operation<'d>,
        choices: &'a Choices,
        endpoint: &mut Endpoint<'d>,
    ) -> Vec<Field> {
        let arguments = argument_names(operation);
        let edits = self.edits_by_argument(tool, operation, &arguments, choices);
        let mut fields = Vec::new();
        for (at, (argument, edits)) in arguments.iter().zip(&edits).enumerate() {
            record(argument, edits, endpoint);
            let name = names::nested(tool, argument);
            let site = Site::new(Side::Request, name.clone(), name);
            fields.extend(match (operation.parameters.get(at), &operation.body) {
                (Some(parameter), _) => self.parameter(argument, parameter, site, edits, endpoint),
                (None, Some(body)) => self.body(argument, body, site, edits, endpoint),
                (None, None) => None,
            });
        }
        self.add_unsent(&arguments, choices, &mut fields, endpoint);
        let mask = choices.mask.as_ref().map(|mask| &mask.argument.value);
        for derived in fields.iter_mut().filter(|field| Some(&field.key) == mask) {
            derived.ty = Type::Option(Box::new(derived.ty.present().clone()));
            derived.presence = Presence::Optional;
        }
        fields
    }

    fn edits_by_argument(
        &mut self,
        tool: &str,
        operation: &Operation,
        arguments: &[String],
        choices: &'a Choices,
    ) -> Vec<Edits<'a>> {
        let mut pending = Vec::new();
        for edit in &choices.edits {
            if edit.path.split('.').count() > MAX_STEPS {
                self.report.push(edit.path.error(format!("a path has at most {MAX_STEPS} steps")));
            } else {
                pending.push(PendingEdit { edit, rest: &edit.path });
            }
        }
        // A parameter answers to its name on the wire too.
        let on_the_wire = operation.parameters.iter().map(|parameter| parameter.name).enumerate();
        let keys: Vec<_> =
            arguments.iter().map(String::as_str).enumerate().chain(on_the_wire).collect();
        let body = operation.body.as_ref().map(|body| self.api.schemas.get(body.schema));
        let body = body.as_deref().and_then(Schema::object).zip(arguments.last());
        edits::distribute(&pending, &keys, arguments.len(), self.report, |pending| {
            let error = pending.error(format!("`{tool}` has no argument `{}`", pending.step()));
            match body.filter(|(object, _)| object.properties.contains_key(pending.step())) {
                Some((_, body)) => error.help(format!("did you mean `{body}.{}`?", pending.rest)),
                None => among(error, pending.step(), arguments.iter().map(String::as_str)),
            }
        })
    }

    fn parameter(
        &mut self,
        argument: &str,
        parameter: &api::Parameter<'d>,
        site: Site<'a>,
        edits: &Edits<'a>,
        endpoint: &mut Endpoint<'d>,
    ) -> Option<Field> {
        let api::Parameter { name, location, spelling, description, example, deprecated, .. } =
            *parameter;
        let has_default = edits.find(|change| matches!(change, Change::Default(_))).is_some();
        self.check_parameter(parameter, edits, has_default);
        let slot = Slot::new(argument, parameter.schema, parameter.required);
        let mut field =
            self.request_field(&Slot { description, example, deprecated, ..slot }, site, edits);
        if let Some(field) = &mut field
            && name.contains(|letter: char| !letter.is_ascii() || "<>!=".contains(letter))
        {
            field.doc =
                prose::sentences([field.doc.clone(), prose::tidy(&format!("Sent as `{name}`."))]);
        }
        if parameter.spans_segments {
            endpoint.path = endpoint.path.replace(&format!("{{{name}}}"), &format!("{{+{name}}}"));
        }
        if field.is_some() || has_default {
            let schema = self.api.schemas.get(parameter.schema);
            let slashes = location == Location::Path
                && schema.values().into_iter().flatten().any(|value| value.contains('/'));
            let (argument, resource) = (argument.to_owned(), None);
            endpoint.parameters.push(Parameter {
                name,
                argument,
                location,
                spelling,
                resource,
                slashes,
                keeps_reserved: parameter.keeps_reserved,
            });
        }
        field
    }

    fn check_parameter(&mut self, parameter: &api::Parameter, edits: &Edits, has_default: bool) {
        let is_waived = parameter.location != Location::Path
            && edits.find(|change| matches!(change, Change::Optional)).is_some();
        if let Some(path) = edits.find(|change| matches!(change, Change::Hide))
            && parameter.required
            && !(has_default || is_waived)
        {
            let error =
                path.error(format!("`{}` is required, so it cannot just be hidden", path.value));
            self.report.push(error.help("give it a value in `defaults`"));
        }
        let below = edits.below.iter().map(|pending| pending.edit);
        for edit in edits.own.iter().copied().chain(below) {
            if matches!(edit.change, Change::Fill(_)) {
                let error =
                    edit.path.error(format!("`{}` is not a field of the body", edit.path.value));
                self.report
                    .push(error.help("`fill` is for fields that repeat the path; see `defaults`"));
            }
        }
    }

    fn body(
        &mut self,
        argument: &str,
        body: &api::Body<'d>,
        mut site: Site<'a>,
        edits: &Edits<'a>,
        endpoint: &mut Endpoint<'d>,
    ) -> Option<Field> {
        let (media_type, encoding) = (body.media_type, body.encoding.clone());
        let (name, flat) = (argument.to_owned(), Vec::new());
        endpoint.body = Some(Body {
            argument: name,
            media_type,
            encoding,
            flat,
            flat_type: None,
            required: false,
        });
        site.is_patch = body.is_merge_patch();
        let is_untyped = matches!(self.api.schemas.get(body.schema).shape, Shape::Any);
        let fixed = match &body.encoding {
            Encoding::Text => Some(Type::String),
            Encoding::Binary => Some(Type::File),
            Encoding::Form(_) | Encoding::Multipart(_) if is_untyped => {
                Some(Type::Map(Box::new(Type::Value)))
            }
            Encoding::Multipart(parts) => {
                site.parts = parts.iter().filter_map(SpecialPart::of).collect();
                None
            }
            Encoding::Json | Encoding::Form(_) => None,
        };
        let as_text = matches!(body.encoding, Encoding::Text).then(|| {
            let words = body.description.map(prose::tidy);
            prose::sentences(words.into_iter().chain([format!("Sent as `{media_type}`.")]))
        });
        let description = as_text.as_deref().or(body.description);
        // Null for a body that is optional means that there is none.
        let is_json = matches!(body.encoding, Encoding::Json)
            && body.required
            && self.api.schemas.get(body.schema).notes.nullable;
        let slot = Slot::new(argument, body.schema, body.required);
        let slot = Slot { fixed, description, example: body.example, is_json, ..slot };
        let mut field = self.request_field(&slot, site, edits)?;
        if body.is_merge_patch() && self.is_struct(field.ty.present()) {
            field.keywords.insert("x-remark".into(), PATCH_REMARK.into());
        }
        Some(field)
    }

    /// Adds the arguments that are for wrappers and for the runtime.
    fn add_unsent(
        &mut self,
        sent: &[String],
        choices: &Choices,
        fields: &mut Vec<Field>,
        endpoint: &mut Endpoint,
    ) {
        // Its description waits until it is known whether the tool is a listing.
        let selection =
            choices.fields.as_ref().filter(|_| choices.selection().is_some()).map(|key| {
                endpoint.selection = Some(SELECTION.into());
                (key.with(SELECTION.to_owned()), Type::List(Box::new(Type::String)), String::new())
            });
        let added = choices.add.iter().map(|addition| {
            let words = prose::tidy(addition.description.as_deref().unwrap_or_default());
            (addition.name.clone(), addition.kind.into(), words)
        });
        for (name, ty, doc) in added.chain(selection) {
            if names::RUNTIME_ARGUMENTS.contains(&&*name)
                || sent.contains(&name.value)
                || fields.iter().any(|field| field.key == name.value)
            {
                let error =
                    name.error(format!("the tool already has an argument `{}`", name.value));
                self.report.push(error.help("remove this, or choose another name"));
            } else if !names::is_argument(&name) {
                let error =
                    name.error(format!("clients refuse an argument called `{}`", name.value));
                self.report.push(error.help(format!("call it `{}`", names::argument(&name))));
            }
            fields.push(Field { doc, ..Field::optional(&name, ty) });
        }
    }
}

/// Enters an argument's defaults and fills in the endpoint's tables.
fn record(argument: &str, edits: &Edits, endpoint: &mut Endpoint) {
    let own = edits.own.iter().map(|edit| (*edit, argument.to_owned()));
    let below = edits.below.iter().map(|it| (it.edit, format!("{argument}.{}", it.rest)));
    for (edit, path) in own.chain(below) {
        match &edit.change {
            Change::Default(value) => endpoint.defaults.push((path, value.value.to_string())),
            Change::Fill(template) => endpoint.fills.push((path, template.value.clone())),
            _ => {}
        }
    }
}
