//! The words in a write's arguments, by which it can be found without deriving its schema.

use indexmap::IndexSet;

use super::{Definition, Kind, Model, Tool, Type};

const MAX_WORDS: usize = 60;
const MAX_CHOICES: usize = 12;

impl Model<'_> {
    /// The words in the names of the body's fields, and in their values where those are few.
    pub fn keywords(&self, tool: &Tool) -> String {
        let arguments = self.definitions[tool.input.0].fields();
        let flat = tool.endpoint.body.as_ref().and_then(|body| body.flat_type.as_ref());
        let bodies =
            arguments.iter().map(|it| &it.ty).chain(flat).filter_map(|ty| self.structure(ty));
        // The body of a read has filters, which say nothing of what it is for.
        let bodies = bodies.filter(|_| !tool.hints.read_only);
        let mut words = IndexSet::new();
        for field in
            bodies.flat_map(Definition::fields).filter(|it| !it.key.is_empty() && !it.unlisted)
        {
            words.extend(field.name.split('_'));
            let inner = self.structure(&field.ty).map_or(&[][..], Definition::fields);
            for field in std::iter::once(field).chain(inner) {
                if let Type::Named(id) = field.ty.leaf()
                    && let Kind::Enum(values) = &self.definitions[id.0].kind
                    && values.len() <= MAX_CHOICES
                {
                    words.extend(values.iter().map(|(_, value)| value.as_str()));
                }
            }
        }
        words.into_iter().take(MAX_WORDS).collect::<Vec<_>>().join(" ")
    }
}
