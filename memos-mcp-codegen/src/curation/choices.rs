//! What a tool's table, or a rule for many tools, can say.

use serde_json::Value;

use super::Located;

/// All that a tool's table can say beside its operation.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub name: Option<Located>,
    pub title: Option<Located>,
    pub description: Option<Located>,
    pub toolset: Option<Located>,
    pub hints: Hints,
    pub media_type: Option<Located>,
    /// The optional arguments and fields that the tool has, if that is not all of them.
    pub only: Option<Located<Vec<Located>>>,
    pub edits: Vec<Edit>,
    /// Pairs of a path and the name that a model sees.
    pub rename: Vec<(Located, Located)>,
    pub flat: Option<Located<bool>>,
    pub ids: Vec<(Located, Located)>,
    /// Without a list, they are inferred.
    pub slashes: Option<Vec<Located>>,
    /// The parameters that rules add to the inferred `slashes`.
    pub shared_slashes: Vec<Located>,
    pub mask: Option<Mask>,
    /// Without an entry, it is inferred. `paging = false` is an entry that holds nothing.
    pub paging: Option<Located<Option<Paging>>>,
    pub fields: Option<Located<Selection>>,
    pub add: Vec<Addition>,
    pub add_result: Vec<Addition>,
    pub pin: bool,
    pub queries: Option<Located<bool>>,
    pub confirm: Option<Located<bool>>,
    /// Without an entry, it is inferred. `read_with = false` is an entry that names no tool.
    pub read_with: Option<Located<Option<String>>>,
}

#[derive(Debug, Clone, Default)]
pub struct Hints {
    pub read_only: Option<Located<bool>>,
    pub destructive: Option<Located<bool>>,
    pub idempotent: Option<Located<bool>>,
    pub open_world: Option<Located<bool>>,
}

/// Whether a tool has the `fields` argument.
#[derive(Debug, Clone)]
pub enum Selection {
    Off,
    /// With the fields that are returned when the caller names none. None means all.
    On(Vec<Located>),
}

/// A change to the argument, field or enum value at a dotted path.
#[derive(Debug, Clone)]
pub struct Edit {
    pub path: Located,
    pub change: Change,
}

#[derive(Debug, Clone)]
pub enum Change {
    /// Changes nothing, but has the path checked.
    Keep,
    Hide,
    Unlist,
    Require,
    Optional,
    Nullable,
    Describe(Located),
    Default(Located<Value>),
    Fill(Located),
}

#[derive(Debug, Clone)]
pub struct Mask {
    pub argument: Located,
    pub implies: Vec<(Located, Located)>,
}

/// What is left out of it is inferred.
#[derive(Debug, Clone, Default)]
pub struct Paging {
    pub items: Option<Located>,
    pub by: Option<By>,
    pub total: Option<Located>,
    pub pages: Option<Located>,
    pub more: Option<Located>,
}

/// How the next page is asked for.
#[derive(Debug, Clone)]
pub enum By {
    Page {
        argument: Located,
        first: Option<u64>,
    },
    Offset {
        argument: Located,
        first: Option<u64>,
    },
    Token {
        argument: Located,
        next: Located,
    },
    LastItem {
        argument: Located,
        field: Located,
    },
    /// By the reply's field of this name, or else by its `Link` header.
    Link {
        field: Option<Located>,
    },
}

/// An argument or a result field that only wrappers deal with.
#[derive(Debug, Clone)]
pub struct Addition {
    pub name: Located,
    pub kind: Scalar,
    pub description: Option<Located>,
}

#[derive(Debug, Clone, Copy)]
pub enum Scalar {
    String,
    Boolean,
    Integer,
}

impl Choices {
    /// The arguments that `paging` and `mask` name.
    pub fn arguments_in_use(&self) -> impl Iterator<Item = &str> {
        let by = self.paging.as_ref().and_then(|paging| paging.value.as_ref()?.by.as_ref());
        let for_paging = by.and_then(|by| match by {
            By::Page { argument, .. }
            | By::Offset { argument, .. }
            | By::Token { argument, .. }
            | By::LastItem { argument, .. } => Some(argument),
            By::Link { .. } => None,
        });
        for_paging.into_iter().chain(self.mask.as_ref().map(|mask| &mask.argument)).map(|it| &**it)
    }

    /// The default fields, if the tool has the `fields` argument.
    pub fn selection(&self) -> Option<&[Located]> {
        match &self.fields.as_ref()?.value {
            Selection::Off => None,
            Selection::On(defaults) => Some(defaults),
        }
    }
}
