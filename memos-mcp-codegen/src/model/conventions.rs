//! What a curation states of an API's conventions: resource names, slashes, field masks, paging
//! and the selection of fields.

use super::{
    Endpoint, Field, Kind, Mask, Parameter, Presence, Tool, Type, arguments::SELECTION,
    edits::among, lower::Lowering,
};
use crate::{
    api::{Heading, Location, Operation},
    curation::{self, Change, Choices, Located},
    report::Report,
};

impl<'d> Lowering<'_, 'd> {
    /// Needs the tool's types to be complete.
    pub fn apply_conventions(
        &mut self,
        tool: &mut Tool,
        heading: &Heading<'d>,
        operation: &Operation,
        choices: &Choices,
    ) {
        for edit in &choices.edits {
            if let Change::Fill(template) = &edit.change {
                check_template(template, &tool.endpoint, self.report);
            }
        }
        for (name, template) in &choices.ids {
            check_template(template, &tool.endpoint, self.report);
            let Some(parameter) = path_parameter(name, &mut tool.endpoint, self.report) else {
                continue;
            };
            let ending = format!("{{{}}}", parameter.name);
            if template.rsplit('/').next() != Some(&ending) {
                let error = template.error(format!("this name does not end in `{ending}`"));
                self.report.push(error.help(format!("write it as `things/{ending}`")));
            }
            parameter.resource = Some(template.value.clone());
        }
        self.slashes(&mut tool.endpoint, heading, operation, choices);
        self.require_body(tool, choices);
        tool.endpoint.mask = choices.mask.as_ref().map(|mask| self.mask(tool, mask));
        tool.endpoint.paging = self.paging(tool, operation, choices);
        if let Some(defaults) = choices.selection() {
            self.selection(tool, defaults);
        }
    }

    fn slashes(
        &mut self,
        endpoint: &mut Endpoint,
        heading: &Heading<'d>,
        operation: &Operation,
        choices: &Choices,
    ) {
        for name in choices.slashes.as_ref().unwrap_or(&choices.shared_slashes) {
            if let Some(parameter) = path_parameter(name, endpoint, self.report) {
                parameter.slashes = true;
            }
        }
        let mut slashed = Vec::new();
        for parameter in endpoint.parameters.iter_mut().filter(|it| it.location == Location::Path) {
            let is_same = |it: &&crate::api::Parameter| {
                it.name == parameter.name && it.location == Location::Path
            };
            let Some(declared) = operation.parameters.iter().find(is_same) else { continue };
            let is_inferred = choices.slashes.is_none() && parameter.resource.is_none();
            parameter.slashes |=
                is_inferred && declared.suggests_slashes && !declared.spans_segments;
            if parameter.slashes || declared.spans_segments {
                slashed.push(parameter.name);
            }
        }
        endpoint.other_paths = self.api.other_paths(heading, &slashed);
    }

    /// Many documents forget to mark a body as required although its fields are.
    fn require_body(&self, tool: &mut Tool, choices: &Choices) {
        let Some(body) = &mut tool.endpoint.body else { return };
        let input = self.definitions[tool.input.0].fields();
        let Some(field) = input.iter().find(|field| field.key == body.argument) else { return };
        let is_waived = choices.edits.iter().any(|edit| {
            edit.path.value == body.argument
                && matches!(edit.change, Change::Optional | Change::Default(_) | Change::Unlist)
        });
        body.required = !is_waived
            && field.presence == Presence::Optional
            && self.fields_of(&field.ty).iter().any(|it| it.presence == Presence::Required);
    }

    fn selection(&mut self, tool: &mut Tool, defaults: &[Located]) {
        let (selected, of) = match &tool.endpoint.paging {
            Some(paging) => (paging.item.clone(), "each item"),
            None => (tool.output.clone(), "the result"),
        };
        for path in defaults {
            self.follow(&selected, of, path, true);
            tool.endpoint.default_fields.push(path.value.clone());
        }
        let mut doc = format!("Return only these fields of {of}.");
        if !defaults.is_empty() {
            let defaults = tool.endpoint.default_fields.join(", ");
            doc += &format!(" Default: {defaults}. Give * for all.");
        }
        let mut input = self.definitions[tool.input.0].fields_mut().iter_mut();
        if let Some(argument) = input.rfind(|field| field.key == SELECTION) {
            argument.doc = doc;
        }
    }

    fn mask(&mut self, tool: &Tool, mask: &curation::Mask) -> Mask {
        let input = Type::Named(tool.input);
        if let Some((_, ty)) = self.follow(&input, "the input", &mask.argument, false)
            && !matches!(ty, Type::String)
        {
            let error = mask.argument.error(format!("`{}` is not a string", mask.argument.value));
            self.report.push(error.help("name a field of the input that is a string"));
        }
        let argument = tool.endpoint.body.as_ref().map(|body| &body.argument);
        let body = self.fields_of(&input).iter().find(|field| Some(&field.key) == argument);
        match body.map(|field| field.ty.present().clone()).filter(|ty| self.is_struct(ty)) {
            Some(body) => {
                for (field, _) in &mask.implies {
                    self.follow(&body, "the body", field, false);
                }
            }
            None => {
                let error = mask.argument.error("the tool has no body to derive a mask from");
                self.report.push(error.help("remove `mask`"));
            }
        }
        let implies =
            mask.implies.iter().map(|(field, path)| (field.value.clone(), path.value.clone()));
        Mask { argument: mask.argument.value.clone(), implies: implies.collect() }
    }

    /// Whether a type is a struct that was merged from a union.
    pub fn is_union(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named(id) if !self.definitions[id.0].keywords.is_empty())
    }

    pub fn is_struct(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named(id) if matches!(self.definitions[id.0].kind, Kind::Struct(_)))
    }

    pub fn fields_of(&self, ty: &Type) -> &[Field] {
        match ty.present() {
            inner @ Type::Named(id) if self.is_struct(inner) => self.definitions[id.0].fields(),
            _ => &[],
        }
    }
}

fn path_names<'d>(endpoint: &Endpoint<'d>) -> Vec<&'d str> {
    let in_path = endpoint.parameters.iter().filter(|it| it.location == Location::Path);
    in_path.map(|parameter| parameter.name).collect()
}

fn path_parameter<'e, 'd>(
    name: &Located,
    endpoint: &'e mut Endpoint<'d>,
    report: &mut Report,
) -> Option<&'e mut Parameter<'d>> {
    let known = path_names(endpoint);
    let found = endpoint.parameters.iter_mut().find(|parameter| {
        parameter.location == Location::Path
            && [parameter.name, &parameter.argument].contains(&&**name)
    });
    if found.is_none() {
        let error = name.error(format!("the path has no parameter `{}`", name.value));
        report.push(among(error, name, known));
    }
    found
}

fn check_template(template: &Located, endpoint: &Endpoint, report: &mut Report) {
    let known = path_names(endpoint);
    for opened in template.split('{').skip(1) {
        match opened.split_once('}') {
            Some((name, _)) if known.contains(&name) => {}
            Some((name, _)) => {
                let error = template.error(format!("the path has no parameter `{name}`"));
                report.push(among(error, name, known.iter().copied()));
            }
            None => report.push(template.error("a `{` is not closed").help("write it as `{name}`")),
        }
    }
}
