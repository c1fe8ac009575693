//! The fields of a multipart body whose type or words come from the encoding, not the schema.

use super::Type;
use crate::api::{Content, Part, Schema};

#[derive(Clone)]
pub struct SpecialPart {
    pub name: String,
    /// The type of the field, or of its items.
    ty: Option<Type>,
    /// What a model must know beside that.
    pub words: Option<String>,
}

impl SpecialPart {
    pub fn of(part: &Part) -> Option<Self> {
        let (ty, words) = match part.content {
            Content::Value => return None,
            Content::Text => {
                (Some(Type::String), part.media_type.map(|sent| format!("Sent as `{sent}`.")))
            }
            Content::File => (Some(Type::File), None),
            Content::FileOrValue => {
                (None, Some("A file is {filename, media_type, text or base64}.".to_owned()))
            }
        };
        Some(Self { name: part.name.to_owned(), ty, words })
    }

    pub fn fixed(&self, schema: &Schema) -> Option<Type> {
        let ty = self.ty.clone()?;
        Some(if schema.items().is_some() { Type::List(Box::new(ty)) } else { ty })
    }
}
