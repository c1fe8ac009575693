//! Tells the POSTs that only read. A wrong guess would pass `--read-only`, so doubt means a write.

use heck::ToSnakeCase;

use super::{By, Tool, Type, lookups::anonymous, lower::Lowering, paging::is_number};
use crate::api::{Heading, Operation};

const QUERYING: &str = "filter search count list paginate query find scroll";
/// APIs also use these for claiming work, or for marking something as read.
const FETCHING: &str = "get read fetch describe lookup history";
const WRITING: &str = "create add new insert put post save store set update edit modify patch \
    replace upsert delete remove purge clear reset cancel start stop execute exec trigger send \
    submit import export upload sync refresh rebuild reindex index mark claim poll lock ack pop \
    receive apply move copy merge enable disable increment decrement register subscribe and";
/// A query in one of these can write.
const LANGUAGES: &str = "sql graphql gql cypher sparql gremlin flux script command eval";
const STATEMENTS: &str = "query q queries statement statements stmt code expr expression pipeline";

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Certain,
    Likely,
}

fn has_any(text: &str, words: &str) -> bool {
    text.to_snake_case().split('_').any(|word| words.split_whitespace().any(|it| it == word))
}

fn first_word(text: &str) -> String {
    text.to_snake_case().split('_').next().unwrap_or_default().to_owned()
}

impl Lowering<'_, '_> {
    /// How sure it is that a POST changes nothing, if there is any sign of that.
    pub fn reading(
        &self,
        tool: &Tool,
        heading: &Heading,
        operation: &Operation,
    ) -> Option<Reading> {
        let path = anonymous(heading.path);
        let action = path.rsplit(['/', ':', '.', '#']).find(|it| *it != "{}").unwrap_or_default();
        // A name made from the route starts with the method, and some ids end with it.
        let name = heading.id.map_or("", |id| id.trim_end_matches("_post"));
        let summary = first_word(heading.summary().or(heading.description()).unwrap_or_default());
        let is_ruled_out = heading.method != "post"
            || heading.declares("201")
            || heading.declares("202")
            || matches!(tool.output, Type::Empty)
            || has_any(&format!("{name} {action} {summary}"), WRITING)
            || has_any(&format!("{name} {path}"), LANGUAGES);
        let verbs = format!("{} {}", first_word(name), first_word(action));
        if is_ruled_out || !(has_any(&verbs, QUERYING) || has_any(&verbs, FETCHING)) {
            return None;
        }
        let is_counted = has_any(&verbs, "count") && is_number(tool.output.present());
        let is_certain = has_any(&verbs, QUERYING)
            && (is_counted || self.is_paged(tool, operation))
            && !self.takes_a_statement(tool);
        Some(if is_certain { Reading::Certain } else { Reading::Likely })
    }

    fn is_paged(&self, tool: &Tool, operation: &Operation) -> bool {
        let paging = self.inferred_paging(tool, operation, false);
        paging.is_some_and(|it| !matches!(it.by, By::Nothing) || it.size.is_some())
    }

    /// Whether the body is text, or there is a text argument that may be in a query language.
    fn takes_a_statement(&self, tool: &Tool) -> bool {
        let arguments = self.definitions[tool.input.0].fields();
        let body = tool.endpoint.body.as_ref().map(|body| &body.argument);
        let body = arguments.iter().find(|it| Some(&it.key) == body).map(|it| it.ty.present());
        let mut fields = arguments.iter().chain(body.map_or(&[][..], |ty| self.fields_of(ty)));
        body.is_some_and(|ty| !self.is_struct(ty))
            || fields.any(|field| {
                let is_text = matches!(field.ty.leaf(), Type::String | Type::Value);
                has_any(&field.key, LANGUAGES) || is_text && has_any(&field.key, STATEMENTS)
            })
    }
}
