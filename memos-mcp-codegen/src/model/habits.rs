//! The habits of an API that a curation can state: resource names, field masks and paging.

use super::{
    Endpoint, Field, Kind, Mask, Paging, Parameter, Presence, Tool, Type, edits::among,
    lower::Lowering,
};
use crate::{
    api::Location,
    curation::{self, Change, Choices, Located},
    report::Report,
};

impl Lowering<'_, '_> {
    /// Needs the tool's types to be complete.
    pub fn apply_habits(&mut self, tool: &mut Tool, choices: &Choices) {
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
        for name in &choices.slashes {
            if let Some(parameter) = path_parameter(name, &mut tool.endpoint, self.report) {
                parameter.slashes = true;
            }
        }
        tool.endpoint.mask = choices.mask.as_ref().map(|mask| self.mask(tool, mask));
        tool.endpoint.paging = match &choices.paging {
            Some(paging) => Some(self.paging(tool, paging)),
            None if choices.fields.is_none() => self.evident_paging(tool),
            None => None,
        };
    }

    fn mask(&mut self, tool: &Tool, mask: &curation::Mask) -> Mask {
        let input = Type::Named(tool.input);
        self.field(&input, "the input", &mask.argument, "a string", is_string);
        let argument = tool.endpoint.body.as_ref().map(|body| &body.argument);
        let body = self.fields_of(&input).iter().find(|field| Some(&field.key) == argument);
        match body.map(|field| field.ty.present().clone()).filter(|ty| self.is_struct(ty)) {
            Some(body) => {
                for (field, _) in &mask.implies {
                    self.field(&body, "the body", field, "", |_| true);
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

    fn paging(&mut self, tool: &Tool, paging: &curation::Paging) -> Paging {
        let is_list = |ty: &Type| matches!(ty, Type::List(_));
        if let Some(items) = self.field(&tool.output, "the reply", &paging.items, "a list", is_list)
            && items.presence == Presence::Plain
        {
            items.presence = Presence::Kept;
        }
        let tokens = paging.tokens.as_ref().map(|(token, next)| {
            self.field(&Type::Named(tool.input), "the input", token, "a string", is_string);
            self.field(&tool.output, "the reply", next, "a string", is_string);
            (token.value.clone(), next.value.clone())
        });
        Paging { items: paging.items.value.clone(), tokens }
    }

    /// A read whose reply has one list of objects is a listing, which the result budget may cut.
    fn evident_paging(&self, tool: &Tool) -> Option<Paging> {
        let is_of_objects = |field: &&Field| match field.ty.present() {
            Type::List(item) => self.is_struct(item.present()) || matches!(**item, Type::Map(_)),
            _ => false,
        };
        let mut lists = self.fields_of(&tool.output).iter().filter(is_of_objects);
        let only = lists.next().filter(|_| lists.next().is_none() && tool.hints.read_only)?;
        Some(Paging { items: only.key.clone(), tokens: None })
    }

    pub fn is_struct(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named(id) if matches!(self.definitions[id.0].kind, Kind::Struct(_)))
    }

    fn fields_of(&self, ty: &Type) -> &[Field] {
        match ty.present() {
            inner @ Type::Named(id) if self.is_struct(inner) => self.definitions[id.0].fields(),
            _ => &[],
        }
    }

    /// The field of `ty` that `name` names, which must be of the `expected` kind.
    fn field(
        &mut self,
        ty: &Type,
        owner: &str,
        name: &Located,
        expected: &str,
        is_expected: fn(&Type) -> bool,
    ) -> Option<&mut Field> {
        let fields = self.fields_of(ty);
        let error = match (fields.iter().position(|field| field.key == name.value), ty.present()) {
            (Some(at), Type::Named(id)) if is_expected(fields[at].ty.present()) => {
                return self.definitions[id.0].fields_mut().get_mut(at);
            }
            (Some(_), _) => name
                .error(format!("`{}` is not {expected}", name.value))
                .help(format!("name a field of {owner} that is {expected}")),
            (None, _) => {
                let named = fields.iter().filter(|field| field.presence != Presence::Flattened);
                let error = name.error(format!("{owner} has no field `{}`", name.value));
                among(error, name, named.map(|field| &*field.key))
            }
        };
        self.report.push(error);
        None
    }
}

fn is_string(ty: &Type) -> bool {
    matches!(ty, Type::String)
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
