//! How a listing pages: what the curation states, completed by what the names suggest.

mod infer;

pub(super) use self::infer::is_paging_argument;
use super::{Field, Presence, Tool, Type, edits::among, lower::Lowering};
use crate::{
    api::Operation,
    curation::{self, Choices, Located},
};

/// The keys that lead to an argument or to a field of a reply.
pub type Steps = Vec<String>;

pub struct Paging {
    /// No steps mean that the reply is the list.
    pub items: Steps,
    pub item: Type,
    pub by: By,
    pub total: Option<Steps>,
    pub pages: Option<Steps>,
    pub more: Option<Steps>,
    /// The argument that limits a listing which has no way to its next page.
    pub size: Option<Steps>,
}

pub enum By {
    Nothing,
    Page { argument: Steps, first: Option<u64> },
    Offset { argument: Steps, first: u64 },
    Token { argument: Steps, next: Steps },
    LastItem { argument: Steps, field: Steps },
    Link { field: Option<Steps>, hidden: Vec<String> },
}

/// A kind of value that a paging key must name.
#[derive(Clone, Copy)]
pub struct Expected(&'static str, fn(&Type) -> bool);

const LIST: Expected = Expected("a list", |ty| matches!(ty, Type::List(_)));
const TEXT: Expected = Expected("a string", |ty| matches!(ty, Type::String));
const FLAG: Expected = Expected("a boolean", |ty| matches!(ty, Type::Bool));
pub const SCALAR: Expected =
    Expected("a string or a number", |ty| is_number(ty) || matches!(ty, Type::String));

pub fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::U64 | Type::Number | Type::Float)
}

impl Paging {
    pub fn argument_mut(&mut self) -> Option<&mut Steps> {
        match &mut self.by {
            By::Page { argument, .. }
            | By::Offset { argument, .. }
            | By::Token { argument, .. }
            | By::LastItem { argument, .. } => Some(argument),
            By::Nothing | By::Link { .. } => self.size.as_mut(),
        }
    }

    /// The line of a curation that says this, if there is a way to the next page.
    pub fn as_toml(&self) -> Option<String> {
        let entry =
            |key: &str, steps: &Steps| format!("{key} = {}", serde_json::json!(steps.join(".")));
        let mut entries = match &self.by {
            By::Nothing => return None,
            By::Page { argument, first } => {
                let first = first.map(|first| format!("first = {first}"));
                [entry("page", argument)].into_iter().chain(first).collect()
            }
            By::Offset { argument, first: 0 } => vec![entry("offset", argument)],
            By::Offset { argument, first } => {
                vec![entry("offset", argument), format!("first = {first}")]
            }
            By::Token { argument, next } => vec![entry("token", argument), entry("next", next)],
            By::LastItem { argument, field } => {
                vec![entry("token", argument), entry("last", field)]
            }
            By::Link { field: Some(field), .. } => vec![entry("link", field)],
            By::Link { field: None, .. } => vec!["link = true".to_owned()],
        };
        let items = Some(&self.items).filter(|items| !items.is_empty());
        let counts = [("total", &self.total), ("pages", &self.pages), ("more", &self.more)];
        let fields =
            [("items", items)].into_iter().chain(counts.map(|(key, it)| (key, it.as_ref())));
        entries.extend(fields.filter_map(|(key, steps)| Some(entry(key, steps?))));
        Some(format!("paging = {{ {} }}", entries.join(", ")))
    }
}

impl Lowering<'_, '_> {
    /// Needs the tool's types to be complete.
    pub fn paging(
        &mut self,
        tool: &Tool,
        operation: &Operation,
        choices: &Choices,
    ) -> Option<Paging> {
        let mut paging = match &choices.paging {
            Some(entry) => self.stated_paging(tool, operation, entry)?,
            None if !tool.hints.read_only => return None,
            None => self.inferred_paging(tool, operation, choices.selection().is_some())?,
        };
        if let By::Link { hidden, .. } = &mut paging.by {
            let is_sent = |name: &&str| tool.endpoint.parameters.iter().any(|it| it.name == *name);
            let names = operation.parameters.iter().map(|parameter| parameter.name);
            hidden.extend(names.filter(|name| !is_sent(name)).map(str::to_owned));
        }
        Some(paging)
    }

    fn stated_paging(
        &mut self,
        tool: &Tool,
        operation: &Operation,
        entry: &Located<Option<curation::Paging>>,
    ) -> Option<Paging> {
        let stated = entry.value.as_ref()?;
        let found = match &stated.items {
            Some(name) => self.place(&tool.output, "the reply", name, LIST),
            None => self.likely_items(&tool.output).or_else(|| {
                let error = entry.error("it is not clear which field of the reply is the list");
                self.report.push(error.help("name it: `items = \"…\"`"));
                None
            }),
        };
        let item = match found.as_ref().map(|(_, list)| list) {
            Some(Type::List(item)) => (**item).clone(),
            _ => Type::Value,
        };
        let by = match &stated.by {
            Some(by) => self.stated_way(tool, operation, &item, by),
            None => Some(self.likely_way(tool, operation, &item)),
        };
        let counts = [(&stated.total, SCALAR), (&stated.pages, SCALAR), (&stated.more, FLAG)];
        let [total, pages, more] = counts.map(|(name, expected)| {
            Some(self.place(&tool.output, "the reply", name.as_ref()?, expected)?.0)
        });
        let (items, _) = found?;
        if let ([key], Type::Named(id)) = (&items[..], tool.output.present()) {
            let mut fields = self.definitions[id.0].fields_mut().iter_mut();
            if let Some(list) =
                fields.find(|it| it.key == *key && it.presence == Presence::OmitDefault)
            {
                list.presence = Presence::OrDefault;
            }
        }
        Some(Paging { items, item, by: by?, total, pages, more, size: None })
    }

    fn stated_way(
        &mut self,
        tool: &Tool,
        operation: &Operation,
        item: &Type,
        stated: &curation::By,
    ) -> Option<By> {
        let input = Type::Named(tool.input);
        let mut steps = |ty: &Type, owner, name: &Located, expected| {
            self.place(ty, owner, name, expected).map(|(steps, _)| steps)
        };
        Some(match stated {
            curation::By::Page { argument, first } => {
                By::Page { argument: steps(&input, "the input", argument, SCALAR)?, first: *first }
            }
            curation::By::Offset { argument, first } => {
                let argument = steps(&input, "the input", argument, SCALAR)?;
                let first = first.unwrap_or_else(|| self.first_offset(tool, operation, &argument));
                By::Offset { argument, first }
            }
            curation::By::Token { argument, next } => {
                let argument = steps(&input, "the input", argument, SCALAR);
                let next = steps(&tool.output, "the reply", next, SCALAR);
                By::Token { argument: argument?, next: next? }
            }
            curation::By::LastItem { argument, field } => {
                let argument = steps(&input, "the input", argument, SCALAR);
                let field = steps(item, "an item", field, SCALAR);
                By::LastItem { argument: argument?, field: field? }
            }
            curation::By::Link { field: None } => By::Link { field: None, hidden: Vec::new() },
            curation::By::Link { field: Some(field) } => {
                let field = Some(steps(&tool.output, "the reply", field, TEXT)?);
                By::Link { field, hidden: Vec::new() }
            }
        })
    }

    /// The field that a dotted path names, which must be of the `expected` kind.
    pub fn place(
        &mut self,
        ty: &Type,
        owner: &str,
        path: &Located,
        expected: Expected,
    ) -> Option<(Steps, Type)> {
        let (steps, ty) = self.follow(ty, owner, path, false)?;
        if !(expected.1(&ty) || matches!(ty, Type::Value)) {
            let error = path.error(format!("`{}` is not {}", path.value, expected.0));
            self.report.push(error.help(format!("name a field of {owner} that is {}", expected.0)));
            return None;
        }
        Some((steps, ty))
    }

    /// Follows a dotted path down from a type. Below an untyped value, any path is taken.
    pub fn follow(
        &mut self,
        ty: &Type,
        owner: &str,
        path: &Located,
        enters_lists: bool,
    ) -> Option<(Steps, Type)> {
        let (mut steps, mut ty, mut rest) = (Steps::new(), ty.present(), &**path);
        loop {
            if enters_lists && let Type::List(item) = ty {
                ty = item.present();
            }
            if matches!(ty, Type::Value | Type::Undescribed | Type::Map(_)) {
                steps.extend(rest.split('.').map(str::to_owned));
                return Some((steps, Type::Value));
            }
            let is_named =
                |it: &&Field| !matches!(it.presence, Presence::OtherKeys | Presence::NeverWritten);
            let fields = self.fields_of(ty).iter().filter(is_named);
            // A key may hold dots, so the longest that fits wins.
            let fits = |it: &&Field| {
                rest.strip_prefix(&it.key).is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            let Some(field) = fields.clone().filter(fits).max_by_key(|field| field.key.len())
            else {
                let error = path.error(format!("{owner} has no field `{}`", path.value));
                let error = among(error, rest, fields.map(|field| &*field.key));
                self.report.push(error);
                return None;
            };
            steps.push(field.key.clone());
            ty = field.ty.present();
            match rest[field.key.len()..].strip_prefix('.') {
                Some(below) => rest = below,
                None => return Some((steps, ty.clone())),
            }
        }
    }
}
