//! Walks the graph of types: what the tools reach, and which fields need a `Box`.

use indexmap::IndexSet;

use super::{Definition, Tool, Type, TypeId};
use crate::report::Diagnostic;

/// A struct with more fields than this, inner ones included, is held by pointer. Otherwise sizes
/// multiply with depth, and decoding one overflows the stack.
const MAX_INLINE_FIELDS: usize = 64;

/// The definitions that the accepted tools reach.
#[derive(Default)]
pub struct Reach(IndexSet<TypeId>);

impl Reach {
    /// Adds what a tool reaches, unless that has flaws, which are returned.
    pub fn add(&mut self, tool: &Tool, definitions: &[Definition]) -> Vec<Diagnostic> {
        let before = self.0.len();
        let input = Type::Named(tool.input);
        let mut stack = vec![&tool.output, &input];
        let mut flaws = Vec::new();
        while let Some(ty) = stack.pop() {
            match ty.leaf() {
                Type::Named(id) if self.0.insert(*id) => {
                    stack.extend(definitions[id.0].fields().iter().rev().map(|field| &field.ty));
                }
                Type::Flawed(flaw) => flaws.push(Diagnostic::clone(flaw)),
                _ => {}
            }
        }
        if !flaws.is_empty() {
            self.0.truncate(before);
        }
        flaws
    }

    pub fn into_order(self) -> Vec<TypeId> {
        self.0.into_iter().collect()
    }
}

#[derive(Clone, Copy)]
enum Visit {
    New,
    Open,
    Done { fields: usize },
}

/// Boxes the fields that close a cycle or hold a large struct.
pub fn box_where_needed(definitions: &mut [Definition], roots: &[TypeId]) {
    let mut visits = vec![Visit::New; definitions.len()];
    for root in roots {
        // Each frame is a definition, its next field, and its size so far.
        let mut stack = vec![(root.0, 0, 0)];
        while let Some((at, next, size)) = stack.pop() {
            if matches!(visits[at], Visit::Done { .. }) {
                continue;
            }
            visits[at] = Visit::Open;
            let Some(field) = definitions[at].fields_mut().get_mut(next) else {
                visits[at] = Visit::Done { fields: usize::max(size, 1) };
                continue;
            };
            let ty = field.ty.present_mut();
            let added = match *ty {
                Type::Named(inner) => match visits[inner.0] {
                    Visit::New => {
                        stack.extend([(at, next, size), (inner.0, 0, 0)]);
                        continue;
                    }
                    Visit::Done { fields } if fields <= MAX_INLINE_FIELDS => fields,
                    Visit::Open | Visit::Done { .. } => {
                        *ty = Type::Boxed(inner);
                        1
                    }
                },
                _ => 1,
            };
            stack.push((at, next + 1, size + added));
        }
    }
}
