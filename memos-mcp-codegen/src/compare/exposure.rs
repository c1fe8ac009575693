//! Which parts of an operation a curated tool has. A change to any other part is none of its own.

use std::collections::{HashMap, HashSet};

use crate::model::{Definition, Field, Kind, Model, Presence, Tool, Type, TypeId};

/// One tool of the old document's curation.
#[derive(Clone, Copy)]
pub(super) struct ToolView<'d> {
    pub index: usize,
    pub model: &'d Model<'d>,
    pub tool: &'d Tool<'d>,
}

/// What a tool shows at one position.
#[derive(Clone, Copy, Default)]
pub(super) enum Exposure<'d> {
    #[default]
    Everything,
    Nothing,
    Typed {
        model: &'d Model<'d>,
        ty: &'d Type,
        /// The field that holds the type, if one does.
        field: Option<&'d Field>,
    },
}

impl<'d> ToolView<'d> {
    /// By the name on the wire. A hidden parameter that is sent all the same counts as shown.
    pub fn parameters(self) -> HashMap<&'d str, Exposure<'d>> {
        let arguments = self.arguments();
        let sent = self.tool.endpoint.parameters.iter();
        sent.map(|it| (it.name, arguments.get(&*it.argument).copied().unwrap_or_default()))
            .collect()
    }

    pub fn body(self) -> Exposure<'d> {
        let Some(body) = &self.tool.endpoint.body else { return Exposure::Everything };
        if let Some(ty) = &body.flat_type {
            return Exposure::Typed { model: self.model, ty, field: None };
        }
        self.arguments().get(&*body.argument).copied().unwrap_or(Exposure::Nothing)
    }

    pub fn result(self) -> Exposure<'d> {
        Exposure::Typed { model: self.model, ty: &self.tool.output, field: None }
    }

    fn arguments(self) -> HashMap<&'d str, Exposure<'d>> {
        fields_of(self.model, &self.model.definitions[self.tool.input.0])
    }
}

fn fields_of<'d>(model: &'d Model<'d>, of: &'d Definition) -> HashMap<&'d str, Exposure<'d>> {
    let shown = of.fields().iter().filter(|field| field.presence != Presence::NeverWritten);
    shown.map(|it| (&*it.key, Exposure::Typed { model, ty: &it.ty, field: Some(it) })).collect()
}

impl<'d> Exposure<'d> {
    /// The named type here, below any lists and maps. What is shown below it depends on it alone.
    pub fn type_id(self) -> Option<TypeId> {
        match self {
            Self::Typed { ty, .. } => match ty.leaf() {
                Type::Named(id) | Type::Boxed(id) => Some(*id),
                _ => None,
            },
            Self::Everything | Self::Nothing => None,
        }
    }

    fn definition(self) -> Option<(&'d Model<'d>, &'d Definition)> {
        let Self::Typed { model, .. } = self else { return None };
        Some((model, &model.definitions[self.type_id()?.0]))
    }

    /// Whether the tool already makes its callers give this.
    pub fn is_required(self) -> bool {
        matches!(self, Self::Typed { field: Some(field), .. } if field.presence == Presence::Required)
    }

    /// The fields of a struct. `None` where everything is shown.
    pub fn fields(self) -> Option<HashMap<&'d str, Self>> {
        let (model, definition) = self.definition()?;
        matches!(definition.kind, Kind::Struct(_)).then(|| fields_of(model, definition))
    }

    /// The values of an enum that the tool offers. `None` where everything is shown.
    pub fn values(self) -> Option<HashSet<&'d str>> {
        if let Self::Typed { field: Some(field), .. } = self
            && let Some(offered) = field.keywords.get("enum").and_then(|it| it.as_array())
        {
            return Some(offered.iter().filter_map(|value| value.as_str()).collect());
        }
        match &self.definition()?.1.kind {
            Kind::Enum(variants) => Some(variants.iter().map(|(_, value)| &**value).collect()),
            Kind::Struct(_) | Kind::Union(_) => None,
        }
    }
}
