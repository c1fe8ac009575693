//! Makes an operation's reply from its document's schemas, and replies that differ from them.

use serde_json::{Map, Value, json};

/// Deeper values are left out, since schemas may refer to each other without end.
const MAX_DEPTH: usize = 4;
const MAX_COMBINATIONS: usize = 8;
pub const DESCRIBED: &str = "as described";
const MARK: &str = "qq";

/// A reply, and what it is called in a report.
pub struct Reply {
    pub kind: &'static str,
    pub status: u16,
    pub body: Value,
}

impl Reply {
    /// The texts in it that occur nowhere else, and so can be looked for in the result.
    pub fn markers(&self) -> Vec<&str> {
        let (mut markers, mut stack) = (Vec::new(), vec![&self.body]);
        while let Some(value) = stack.pop() {
            match value {
                Value::String(text) if text.starts_with(MARK) => markers.push(text.as_str()),
                Value::Array(items) => stack.extend(items),
                Value::Object(fields) => stack.extend(fields.values()),
                _ => {}
            }
        }
        markers
    }
}

/// The replies for the operation at a route such as `GET /books`. None if it declares no JSON.
pub fn of(document: &Value, route: &str) -> Vec<Reply> {
    let (method, path) = route.split_once(' ').unwrap_or_default();
    let responses = &document["paths"][path][method.to_ascii_lowercase()]["responses"];
    let mut successes =
        members(responses).filter(|(status, _)| status.starts_with('2') && *status != "204");
    let found = successes.find_map(|(status, response)| {
        let (_, media) = members(&response["content"]).find(|(name, _)| name.contains("json"))?;
        Some((status.parse().unwrap_or(200), &media["schema"]))
    });
    let Some((status, schema)) = found.filter(|_| method != "HEAD") else { return Vec::new() };
    let mut maker = Maker { schemas: &document["components"]["schemas"], made: 0 };
    let described = maker.value(schema, 0, 0).unwrap_or_else(|| json!({}));
    let bodies = [
        ("with other types", maker.retyped(&described)),
        ("with an odd item", maker.with_odd_item(&described)),
        ("in a list", json!([described])),
        ("in an object", json!({ "undescribed": described })),
        ("as text", maker.marker()),
        (DESCRIBED, described),
    ];
    bodies.into_iter().map(|(kind, body)| Reply { kind, status, body }).collect()
}

fn members(node: &Value) -> impl Iterator<Item = (&String, &Value)> {
    node.as_object().into_iter().flatten()
}

struct Maker<'d> {
    schemas: &'d Value,
    made: usize,
}

impl Maker<'_> {
    fn marker(&mut self) -> Value {
        self.made += 1;
        format!("{MARK}{}zz", self.made).into()
    }

    fn value(&mut self, schema: &Value, depth: usize, combinations: usize) -> Option<Value> {
        if depth > MAX_DEPTH || combinations > MAX_COMBINATIONS || schema["writeOnly"] == true {
            return None;
        }
        let name = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next());
        let branches = ["oneOf", "anyOf"].map(|key| schema[key].get(0));
        let all = schema["allOf"].as_array().into_iter().flatten();
        let parts = name
            .map(|name| &self.schemas[name])
            .into_iter()
            .chain(all)
            .chain(branches.into_iter().flatten());
        let mut whole = self.own_value(schema, depth);
        let mut is_combined = false;
        for part in parts {
            is_combined = true;
            match (&mut whole, self.value(part, depth, combinations + 1)) {
                (Some(Value::Object(fields)), Some(Value::Object(more))) => fields.extend(more),
                (None, part) => whole = part,
                _ => {}
            }
        }
        whole.or_else(|| (!is_combined).then(|| self.marker()))
    }

    fn own_value(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        if let Some(choice) = schema["enum"].get(0) {
            return Some(choice.clone());
        }
        Some(match schema["type"].as_str()? {
            "boolean" => true.into(),
            // The second is one that JavaScript would round.
            "integer" | "number" => [7, i64::MAX][self.made % 2].into(),
            "array" => self.value(&schema["items"], depth + 1, 0).into_iter().collect(),
            "object" => {
                let others = schema.get("additionalProperties").filter(|others| others.is_object());
                let properties = members(&schema["properties"]).map(|(key, it)| (key.as_str(), it));
                let fields = properties.chain(others.map(|others| ("further", others)));
                let fields = fields
                    .filter_map(|(key, it)| Some((key.to_owned(), self.value(it, depth + 1, 0)?)));
                fields.collect::<Map<_, _>>().into()
            }
            _ => self.marker(),
        })
    }

    /// The same value with each text in a list, and a text for each number and boolean.
    fn retyped(&mut self, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.retyped(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, it)| (key.clone(), self.retyped(it))).collect()
            }
            Value::String(_) => json!([value]),
            _ => self.marker(),
        }
    }

    /// The same value with one more item, a text, in each list.
    fn with_odd_item(&mut self, value: &Value) -> Value {
        match value {
            Value::Array(items) => {
                let odd = self.marker();
                items.iter().map(|item| self.with_odd_item(item)).chain([odd]).collect()
            }
            Value::Object(fields) => {
                fields.iter().map(|(key, it)| (key.clone(), self.with_odd_item(it))).collect()
            }
            other => other.clone(),
        }
    }
}
