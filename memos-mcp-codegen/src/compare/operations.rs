//! Compares one operation: its route, credentials, parameters, body and reply.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    Kind, Side, Subject,
    comparison::{Comparison, Nodes},
    credentials::Ways,
    exposure::{Exposure, ToolView},
    renames,
    routes::Named,
    schemas::Pair,
    types::label,
};
use crate::{
    api::{Api, Body, Encoding, Location, Parameter, Reply, SchemaId},
    document::placeholders,
};

impl<'d> Comparison<'d> {
    pub fn operation(
        &mut self,
        before: &Named<'d>,
        after: Option<&Named<'d>>,
        (old_root, new_root): (&str, &str),
        view: Option<ToolView<'d>>,
    ) {
        let Some(after) = after else { return self.note_operation(Kind::Gone, Nodes::default()) };
        let nodes = Nodes::new(Some(before.node), Some(after.node));
        if before.name() != after.name() && (before.id.is_some() || after.id.is_none()) {
            let new = after.node.get("operationId").or(nodes.new);
            self.note_operation(Kind::Renamed(after.name()), Nodes { new, ..nodes });
        }
        if before.shape(old_root) != after.shape(new_root) {
            self.note_operation(Kind::Moved(before.route(), after.route()), nodes);
        }
        let sent_as = view.and_then(|view| Some(view.tool.endpoint.body.as_ref()?.media_type));
        let offered =
            |named: &Named| sent_as.filter(|sent| named.heading.body_types().any(|it| it == *sent));
        let old = self.old.operation(&before.heading, offered(before));
        let (old, new) = match (old, self.new.operation(&after.heading, offered(after))) {
            (Ok(old), Ok(new)) => (old, new),
            (Ok(_), Err(why)) => return self.note_operation(Kind::Unsupported(why.message), nodes),
            (Err(_), Ok(_)) => return self.note_operation(Kind::New { required: false }, nodes),
            (Err(_), Err(_)) => return,
        };
        let ways = Ways::of(&self.old, before.node, old.security);
        if let Some(kind) = ways.change_to(&Ways::of(&self.new, after.node, new.security)) {
            self.note(Subject::Credentials, self.operation.clone(), kind, nodes);
        }
        self.parameters((before, &old.parameters), (after, &new.parameters), view);
        let body_nodes = Nodes { new: after.node.get("requestBody").or(nodes.new), ..nodes };
        self.body(old.body, new.body, view.map(ToolView::body).unwrap_or_default(), body_nodes);
        self.reply(old.reply, new.reply, view.map(ToolView::result).unwrap_or_default(), nodes);
    }

    fn note_argument(&mut self, name: &str, kind: Kind, nodes: Nodes<'d>) {
        let qualified = format!("{}.{name}", self.operation);
        self.note(Subject::Argument(name.into()), qualified, kind, nodes);
    }

    fn queue_argument(&mut self, name: &str, old: SchemaId, new: SchemaId, shown: Exposure<'d>) {
        let (subject, name) =
            (Subject::Argument(name.into()), format!("{}.{name}", self.operation));
        self.queue.push_back(Pair { subject, name, old, new, shown, holders: None });
    }

    fn parameters(
        &mut self,
        (before, old): (&Named<'d>, &[Parameter<'d>]),
        (after, new): (&Named<'d>, &[Parameter<'d>]),
        view: Option<ToolView<'d>>,
    ) {
        let successors = successors((before, old), (after, new));
        let (old_nodes, new_nodes) = (written(before.node), written(after.node));
        let key = |parameter: &Parameter<'d>| (parameter.name, parameter.location.as_str());
        let shown = view.map(ToolView::parameters);
        for (old, successor) in old.iter().zip(&successors) {
            let shown = shown.as_ref().map_or(Exposure::Everything, |shown| {
                shown.get(old.name).copied().unwrap_or(Exposure::Nothing)
            });
            let new = successor.map(|index| &new[index]);
            let nodes = Nodes::new(
                old_nodes.get(&key(old)).copied(),
                new.map_or(Some(after.node), |new| new_nodes.get(&key(new)).copied()),
            );
            if let Some(new) = new
                && must_give(&mut self.new, new.required, new.schema)
                && !must_give(&mut self.old, old.required, old.schema)
                && !shown.is_required()
            {
                self.note_argument(old.name, Kind::NowRequired, nodes);
            }
            if matches!(shown, Exposure::Nothing) {
                continue;
            }
            let Some(new) = new else {
                self.note_argument(old.name, Kind::Gone, nodes);
                continue;
            };
            if new.name != old.name {
                self.note_argument(old.name, Kind::Renamed(new.name.into()), nodes);
            }
            if new.location != old.location {
                let kind = Kind::Moved(old.location.as_str().into(), new.location.as_str().into());
                self.note_argument(old.name, kind, nodes);
            }
            self.queue_argument(old.name, old.schema, new.schema, shown);
        }
        for index in renames::unpaired(&successors, new.len()) {
            let added = &new[index];
            let required = must_give(&mut self.new, added.required, added.schema);
            let nodes = Nodes::new(Some(before.node), new_nodes.get(&key(added)).copied());
            self.note_argument(added.name, Kind::New { required }, nodes);
        }
    }

    fn body(
        &mut self,
        old: Option<Body>,
        new: Option<Body>,
        shown: Exposure<'d>,
        nodes: Nodes<'d>,
    ) {
        let required =
            new.as_ref().is_some_and(|new| must_give(&mut self.new, new.required, new.schema));
        let (old, new) = match (old, new) {
            (None, None) => return,
            (Some(_), None) if matches!(shown, Exposure::Nothing) => return,
            (Some(_), None) => return self.note_argument("body", Kind::Gone, nodes),
            (None, Some(_)) => return self.note_argument("body", Kind::New { required }, nodes),
            (Some(old), Some(new)) => (old, new),
        };
        if required && !must_give(&mut self.old, old.required, old.schema) && !shown.is_required() {
            self.note_argument("body", Kind::NowRequired, nodes);
        }
        if matches!(shown, Exposure::Nothing) {
            return;
        }
        if old.media_type != new.media_type {
            let kind = Kind::Moved(old.media_type.into(), new.media_type.into());
            self.note_argument("body", kind, nodes);
        }
        match (unstructured(&old), unstructured(&new)) {
            (None, None) => self.queue_argument("body", old.schema, new.schema, shown),
            (from, to) if from == to => {}
            (from, to) => {
                let from =
                    from.map_or_else(|| label(&self.old.schemas.get(old.schema)), str::to_owned);
                let to = to.map_or_else(|| label(&self.new.schemas.get(new.schema)), str::to_owned);
                self.note_argument("body", Kind::Retyped(from, to), nodes);
            }
        }
    }

    fn reply(&mut self, old: Reply, new: Reply, shown: Exposure<'d>, nodes: Nodes<'d>) {
        const MEDIA: &str = "text or bytes";
        let subject = Subject::Field(Side::Reply, String::new());
        let name = format!("{}.result", self.operation);
        let kind = match (old, new) {
            (Reply::Json { schema: old, .. }, Reply::Json { schema: new, .. }) => {
                return self.queue.push_back(Pair {
                    subject,
                    name,
                    old,
                    new,
                    shown,
                    holders: None,
                });
            }
            (Reply::Media, Reply::Media) => return,
            (Reply::Json { schema, .. }, Reply::Media) => {
                Kind::Retyped(label(&self.old.schemas.get(schema)), MEDIA.into())
            }
            (Reply::Media, Reply::Json { schema, .. }) => {
                Kind::Retyped(MEDIA.into(), label(&self.new.schemas.get(schema)))
            }
            (Reply::Json { .. } | Reply::Media, _) => Kind::Gone,
            (_, Reply::Json { .. } | Reply::Media) => Kind::New { required: false },
            _ => return,
        };
        self.note(subject, name, kind, nodes);
    }
}

/// Matches parameters by name, then by their place in the path, and last by a similar name.
fn successors<'d>(
    (before, old): (&Named<'d>, &[Parameter<'d>]),
    (after, new): (&Named<'d>, &[Parameter<'d>]),
) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    let exactly = |it: &Parameter<'d>| Some((it.name, it.location.as_str()));
    renames::by_key(&mut successors, new.len(), |at| exactly(&old[at]), |at| exactly(&new[at]));
    let (old_name, new_name) = (|at: usize| Some(old[at].name), |at: usize| Some(new[at].name));
    renames::by_key(&mut successors, new.len(), old_name, new_name);
    let [old_order, new_order] = [before, after]
        .map(|named| placeholders(named.heading.path).zip(0..).collect::<HashMap<_, usize>>());
    let in_path = |order: &HashMap<&str, usize>, it: &Parameter| {
        order.get(it.name).copied().filter(|_| it.location == Location::Path)
    };
    renames::by_key(
        &mut successors,
        new.len(),
        |at| in_path(&old_order, &old[at]),
        |at| in_path(&new_order, &new[at]),
    );
    let is_alike = |before: usize, after: usize| old[before].location == new[after].location;
    renames::by_near_name(&mut successors, new.len(), old_name, new_name, is_alike);
    successors
}

/// An operation's parameters as the document has them, by name and location.
fn written(operation: &Value) -> HashMap<(&str, &str), &Value> {
    let parameters = operation["parameters"].as_array().into_iter().flatten();
    parameters.filter_map(|it| Some(((it["name"].as_str()?, it["in"].as_str()?), it))).collect()
}

/// A required value that has a default is sent when the caller leaves it out.
pub(super) fn must_give(api: &mut Api, required: bool, schema: SchemaId) -> bool {
    required && api.schemas.get(schema).notes.default.is_none_or(Value::is_null)
}

/// What a caller gives for a body whose encoding outranks its schema.
fn unstructured(body: &Body) -> Option<&'static str> {
    match body.encoding {
        Encoding::Text => Some("text"),
        Encoding::Binary => Some("a file"),
        _ => None,
    }
}
