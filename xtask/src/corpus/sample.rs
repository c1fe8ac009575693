//! Makes arguments from an input schema alone, reading its descriptions as a model would.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

/// A value of each format that a description may name.
const FORMATS: [(&str, &str); 17] = [
    ("RFC 3339.", "2026-03-01T12:00:00Z"),
    ("Base64.", "c2FtcGxl"),
    ("Format: date.", "2026-03-01"),
    ("Format: time.", "12:00:00Z"),
    ("Format: duration.", "PT5M"),
    ("Format: uuid", "0b9f6d1e-3c2a-4e57-9a41-7d5c8e2f6a10"),
    ("Format: uri", "https://example.invalid/a"),
    ("Format: url", "https://example.invalid/a"),
    ("Format: email.", "a@example.invalid"),
    ("Format: hostname.", "example.invalid"),
    ("Format: ipv4.", "192.0.2.1"),
    ("Format: ipv6.", "2001:db8::1"),
    ("Format: json-pointer.", "/a"),
    ("Format: int32.", "7"),
    ("Format: int64.", "7"),
    ("Format: uint32.", "7"),
    ("Format: uint64.", "7"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Required,
    /// Every argument. The first attempt also gives every field below; later ones give fewer.
    All,
}

#[derive(Default)]
pub struct Sample {
    pub arguments: Value,
    /// The texts in it that occur nowhere else, and so can be looked for in the request.
    pub markers: Vec<String>,
}

impl Sample {
    pub fn new(schema: &Value, wanted: Wanted, attempt: u64) -> Self {
        let share = match (wanted, attempt) {
            (Wanted::Required, 0..4) => 0.0,
            (Wanted::Required, _) => 0.3,
            (Wanted::All, _) => 0.8_f64.powi(attempt as i32),
        };
        let mut sampler =
            Sampler { rng: Rng::with_seed(attempt), attempt, share, markers: Vec::new() };
        // Only a result can say what to give for this argument, and it is never sent.
        let mut schema = schema.clone();
        if let Some(arguments) = schema["properties"].as_object_mut() {
            arguments.retain(|name, _| name != "read_from");
        }
        let arguments = sampler.object(&schema, f64::from(u8::from(wanted == Wanted::All)), "");
        Self { arguments, markers: sampler.markers }
    }

    /// Takes out the fields that a refusal says are not of the chosen form, as a model would.
    /// Returns whether there were any.
    pub fn follow(&mut self, refusal: &str) -> bool {
        let mut removed = Vec::new();
        for (place, names) in refusal.lines().filter_map(|line| line.split_once("} has no ")) {
            let path = place.split('`').nth(1).unwrap_or_default();
            let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
            if let Some(Value::Object(object)) = self.arguments.pointer_mut(&pointer) {
                let names = names.split('`').skip(1).step_by(2);
                removed.extend(names.filter_map(|name| object.remove(name)));
            }
        }
        let has_changed = !removed.is_empty();
        let removed = Value::from(removed).to_string();
        self.markers.retain(|marker| !removed.contains(marker));
        has_changed
    }
}

struct Sampler {
    rng: Rng,
    attempt: u64,
    /// How many of the optional fields below the arguments are given.
    share: f64,
    markers: Vec<String>,
}

fn words(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

/// Whether the schema leaves out fields that a value needs, so that none can be made from it.
fn is_cut(schema: &Value) -> bool {
    let has_no_fields = schema.get("properties").or(schema.get("additionalProperties")).is_none();
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    schema["type"] == "object" && has_no_fields
        || required.any(|name| is_cut(&schema["properties"][name]))
        || schema["minItems"].as_u64() > Some(0) && is_cut(&schema["items"])
        || schema["anyOf"].as_array().is_some_and(|branches| branches.iter().all(is_cut))
}

impl Sampler {
    /// What is said of a list or a union is also said of the values in it.
    fn value(&mut self, schema: &Value, outer_words: &str) -> Value {
        let all_words = &format!("{outer_words} {}", words(schema));
        if let Some(branches) = schema["anyOf"].as_array() {
            let whole: Vec<_> = branches.iter().filter(|branch| !is_cut(branch)).collect();
            let branch = self.rng.choice(whole).or(branches.first());
            return branch.map_or(Value::Null, |branch| self.value(branch, all_words));
        }
        if let Some(choice) = schema["enum"].as_array().and_then(|values| self.rng.choice(values)) {
            return choice.clone();
        }
        let first_choice = words(schema).rsplit_once("One of ").and_then(|(_, list)| {
            serde_json::from_str(list.split(", ").next()?.split(". ").next()?.trim_end_matches('.'))
                .ok()
        });
        match (schema["type"].as_str(), first_choice) {
            (Some("object"), _) => self.object(schema, self.share, all_words),
            (Some("array"), _) => {
                let wanted =
                    if is_cut(&schema["items"]) { 0 } else { 1 + u64::from(self.share > 0.0) };
                let length = clamp(wanted, schema, "minItems", "maxItems");
                let mut items: Vec<_> =
                    (0..length).map(|_| self.value(&schema["items"], all_words)).collect();
                // Many lists are sets, and a caller has no cause to say a thing twice.
                if items.len() as u64 > clamp(0, schema, "minItems", "maxItems") {
                    items.dedup();
                }
                items.into()
            }
            (_, Some(choice)) => choice,
            (Some("boolean"), _) => self.rng.bool().into(),
            (Some(kind @ ("integer" | "number")), _) => number(schema, kind == "integer"),
            _ => self.text(schema, all_words).into(),
        }
    }

    fn object(&mut self, schema: &Value, share: f64, words: &str) -> Value {
        let mut object = Map::new();
        let properties = schema["properties"].as_object().cloned().unwrap_or_default();
        if ["filename", "text", "base64"].iter().all(|field| properties.contains_key(*field)) {
            return json!({ "text": self.text(&json!({}), "") });
        }
        let forms = forms(words);
        let form = self.rng.choice(&forms).map_or(&[][..], Vec::as_slice);
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        for (name, property) in &properties {
            let own = form.iter().find(|field| field.name == name);
            let is_elsewhere = forms.iter().flatten().any(|field| field.name == name);
            let is_needed =
                required.contains(&json!(name)) || own.is_some_and(|it| !it.is_optional);
            let is_offered = (own.is_some() || !is_elsewhere) && !is_cut(property);
            if is_needed || is_offered && self.rng.f64() < share {
                let tag = own.and_then(|field| field.tag);
                object.insert(
                    name.clone(),
                    tag.map_or_else(|| self.value(property, ""), Value::from),
                );
            }
        }
        let rest = &schema["additionalProperties"];
        let wants_entry =
            share > 0.0 && !is_cut(rest) || schema["minProperties"].as_u64() > Some(0);
        if properties.is_empty() && wants_entry && (rest.is_object() || rest == true) {
            object.insert("key".into(), self.value(rest, words));
        }
        object.into()
    }

    fn text(&mut self, schema: &Value, words: &str) -> String {
        let pattern = words.rsplit_once("Matches ").and_then(|(_, rest)| {
            regex_syntax::parse(
                rest.split(" Default ").next()?.split(" May be null.").next()?.trim_end(),
            )
            .ok()
        });
        let format = FORMATS.iter().find(|(format, _)| words.contains(format));
        // Where both are given, neither implies the other, so attempts take turns.
        if let Some(pattern) = pattern.filter(|_| format.is_none() || self.attempt % 2 == 1) {
            let mut text = String::new();
            self.matching(&pattern, &mut text);
            return text;
        }
        if let Some((_, value)) = format {
            return (*value).to_owned();
        }
        let known =
            words.rsplit_once("Known values: ").and_then(|(_, it)| it.split([',', '.']).next());
        if let Some(known) = known {
            return known.to_owned();
        }
        let mut marker = format!("qq{}zz", self.markers.len());
        let length = clamp(marker.len() as u64, schema, "minLength", "maxLength") as usize;
        marker = format!("{marker:z<length$.length$}");
        self.markers.push(marker.clone());
        marker
    }

    fn matching(&mut self, pattern: &Hir, text: &mut String) {
        match pattern.kind() {
            HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                let is_in =
                    |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
                let plain: Vec<_> =
                    ('1'..='9').chain('a'..='z').chain('A'..='Z').filter(is_in).collect();
                text.extend(
                    self.rng.choice(plain).or(class.iter().next().map(|range| range.start())),
                );
            }
            HirKind::Repetition(repeated) => {
                let times =
                    self.rng.u32(1..4).clamp(repeated.min, repeated.max.unwrap_or(u32::MAX));
                (0..times).for_each(|_| self.matching(&repeated.sub, text));
            }
            HirKind::Capture(group) => self.matching(&group.sub, text),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.matching(part, text)),
            HirKind::Alternation(choices) => {
                if let Some(choice) = self.rng.choice(choices) {
                    self.matching(choice, text);
                }
            }
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        }
    }
}

fn clamp(wanted: u64, schema: &Value, least: &str, most: &str) -> u64 {
    wanted.min(schema[most].as_u64().unwrap_or(u64::MAX)).max(schema[least].as_u64().unwrap_or(0))
}

fn number(schema: &Value, is_integer: bool) -> Value {
    let step = if is_integer { 1.0 } else { 0.25 };
    let bound = |closed: &str, open: &str, inward: f64| {
        schema[open].as_f64().map(|open| open + inward).or(schema[closed].as_f64())
    };
    let wanted = schema["multipleOf"].as_f64().unwrap_or(7.0 * step);
    let number = wanted
        .min(bound("maximum", "exclusiveMaximum", -step).unwrap_or(f64::MAX))
        .max(bound("minimum", "exclusiveMinimum", step).unwrap_or(f64::MIN));
    if is_integer { json!(number as i64) } else { json!(number) }
}

/// A field of one form of a merged union: `name`, `name?` or `name=tag`.
struct Field<'a> {
    name: &'a str,
    tag: Option<&'a str>,
    is_optional: bool,
}

/// The forms in a description such as `Give one form (? is optional): {type=a, x, y?} | {z}`.
fn forms(words: &str) -> Vec<Vec<Field<'_>>> {
    let listed = words.rsplit_once("Give one form (").and_then(|(_, it)| it.split_once("): "));
    let listed = listed.map_or("", |(_, listed)| listed);
    let forms =
        listed.split(" | ").filter_map(|form| Some(form.strip_prefix('{')?.split_once('}')?.0));
    forms.map(|form| form.split(", ").map(field).collect()).collect()
}

fn field(text: &str) -> Field<'_> {
    let (name, tags) = text.split_once('=').map_or((text, None), |(name, tags)| (name, Some(tags)));
    let tag = tags.and_then(|tags| tags.split('/').next());
    Field { name: name.trim_end_matches('?'), tag, is_optional: name.ends_with('?') }
}
