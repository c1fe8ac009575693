//! Reading arguments leniently and checking them strictly.
//!
//! Clients and models send values in known wrong ways, such as `"5"` for 5 or `null` for an
//! argument that they do not use. The declared type says how to convert each; all else is refused.

mod constraints;
pub(crate) mod patch;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    Error,
    error::{excerpt, suggest},
    reply::whole_number,
    schema::{Kind, Object, Shape, Shapes},
};

const MAX_DEPTH: usize = 64;
const MAX_PROBLEMS: usize = 8;
/// Trying the branches of nested unions could otherwise take exponential time.
const MAX_FAILED_BRANCHES: usize = 10_000;

/// The arguments converted to their types, or everything that is wrong with them.
pub(crate) fn read(
    shapes: &Shapes,
    arguments: Map<String, Value>,
) -> Result<Map<String, Value>, Error> {
    let mut reader = Reader { shapes, problems: Vec::new(), failed_branches: 0 };
    let mut arguments = Value::Object(arguments);
    reader.value(&shapes.root, &mut arguments, &Path::ROOT);
    match arguments {
        Value::Object(arguments) if reader.problems.is_empty() => Ok(arguments),
        _ => Err(Error::arguments(reader.problems.join("\n"))),
    }
}

/// The typed input. What the schema cannot say, such as an integer's width, is refused here.
pub(crate) fn decode<I: DeserializeOwned>(arguments: &Value) -> Result<I, Error> {
    // Tracking the path costs more than the decoding, so only a failure pays for it.
    I::deserialize(arguments).or_else(|_| {
        // No arguments are `()`.
        if arguments.as_object().is_some_and(Map::is_empty)
            && let Ok(unit) = I::deserialize(&Value::Null)
        {
            return Ok(unit);
        }
        decode_struct(arguments.clone())
    })
}

/// As [`decode`], in one pass. For a generated input, a second pass costs too much to compile.
pub(crate) fn decode_struct<I: DeserializeOwned>(arguments: Value) -> Result<I, Error> {
    match serde_path_to_error::deserialize(arguments) {
        Ok(input) => Ok(input),
        Err(error) => Err(undecodable(&error)),
    }
}

fn undecodable(error: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let cause = excerpt(&error.inner().to_string(), 300);
    Error::arguments(format!("`{}`: {cause}.", error.path()))
}

struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    step: Step<'a>,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Path<'a> {
    const ROOT: Path<'static> = Path { parent: None, step: Step::Key(""), depth: 0 };

    fn then(&'a self, step: Step<'a>) -> Self {
        Self { parent: Some(self), step, depth: self.depth + 1 }
    }

    fn text(&self) -> String {
        let before = self.parent.map(Path::text).unwrap_or_default();
        match self.step {
            Step::Key(key) if before.is_empty() => excerpt(key, 80),
            Step::Key(key) => format!("{before}.{}", excerpt(key, 80)),
            Step::Index(index) => format!("{before}[{index}]"),
        }
    }
}

struct Reader<'a> {
    shapes: &'a Shapes,
    problems: Vec<String>,
    failed_branches: usize,
}

impl Reader<'_> {
    fn report(&mut self, path: &Path<'_>, problem: impl FnOnce() -> String) {
        if self.problems.len() < MAX_PROBLEMS {
            let place =
                path.parent.map_or("The arguments".to_owned(), |_| format!("`{}`", path.text()));
            self.problems.push(format!("{place}: {}", problem()));
        }
    }

    fn value(&mut self, shape: &Shape, value: &mut Value, path: &Path<'_>) {
        if path.depth > MAX_DEPTH {
            return self.report(path, || format!("nested more than {MAX_DEPTH} levels deep."));
        }
        let target = self.shapes.resolve(shape);
        if !self.fits(target, value, 0) {
            convert(value, &target.kind);
        }
        if value.is_null() && (shape.nullable || shape.optional) {
            return;
        }
        if !self.fits(target, value, 0) {
            let expected = self.expected(target);
            let got = || excerpt(&value.to_string(), 60);
            return self.report(path, || format!("expected {expected}, got {}.", got()));
        }
        match (&target.kind, &mut *value) {
            (Kind::Object(object), Value::Object(fields)) => self.object(object, fields, path),
            (Kind::Array(item), Value::Array(items)) => {
                for (index, value) in items.iter_mut().enumerate() {
                    self.value(item, value, &path.then(Step::Index(index)));
                }
            }
            (Kind::Union(branches), value) => self.union(branches, value, path),
            _ => {}
        }
        let broken = constraints::broken(shape, value);
        let named =
            || (!std::ptr::eq(shape, target)).then(|| constraints::broken(target, value))?;
        if let Some(problem) = broken.or_else(named) {
            self.report(path, || problem);
        }
    }

    fn object(&mut self, object: &Object, fields: &mut Map<String, Value>, path: &Path<'_>) {
        let earlier = self.problems.len();
        fields.retain(|key, value| {
            object
                .field(key)
                .is_none_or(|field| !self.means_absent(&field.shape, field.required, value))
        });
        for (key, value) in fields.iter_mut() {
            let path = path.then(Step::Key(key));
            match object.field(key).map(|field| &field.shape).or(object.rest.as_deref()) {
                Some(shape) => self.value(shape, value, &path),
                None if self.problems.len() < MAX_PROBLEMS => {
                    let problem = self.unknown(object, key);
                    self.report(&path, || problem);
                }
                None => {}
            }
        }
        for field in &object.fields {
            if field.required && !fields.contains_key(&field.name) {
                let expected = self.expected(self.shapes.resolve(&field.shape));
                let path = path.then(Step::Key(&field.name));
                self.report(&path, || format!("required; give {expected}."));
            }
        }
        if let Some(forms) = object.forms.as_ref().filter(|_| self.problems.len() == earlier)
            && let Some(problem) = forms.misfit(fields)
        {
            self.report(path, || problem);
        }
    }

    fn unknown(&self, object: &Object, key: &str) -> String {
        // Models often leave out a level, such as `body`.
        let holder = object.listed().find(|field| {
            matches!(&self.shapes.resolve(&field.shape).kind, Kind::Object(inner) if inner.field(key).is_some())
        });
        match holder {
            Some(holder) => format!("unknown here. Put it inside `{}`.", holder.name),
            None => {
                let names = object.listed().map(|field| field.name.as_str());
                format!("unknown name. {}", suggest(key, names))
            }
        }
    }

    fn union(&mut self, branches: &[Shape], value: &mut Value, path: &Path<'_>) {
        let fits = |branch: &&Shape| self.fits(self.shapes.resolve(branch), value, 0);
        let candidates: Vec<&Shape> = branches.iter().filter(fits).collect();
        // A union counts as a level, so that one that holds itself comes to an end.
        let path = Path { depth: path.depth + 1, parent: path.parent, step: path.step };
        if let [only] = candidates[..] {
            return self.value(only, value, &path);
        }
        let earlier = std::mem::take(&mut self.problems);
        let mut closest: Option<Vec<String>> = None;
        for branch in candidates {
            if self.failed_branches > MAX_FAILED_BRANCHES {
                let problem = format!("`{}`: fits none of its many forms.", path.text());
                closest.get_or_insert_with(|| vec![problem]);
                break;
            }
            let mut attempt = value.clone();
            self.value(branch, &mut attempt, &path);
            let problems = std::mem::take(&mut self.problems);
            if problems.is_empty() {
                (*value, closest) = (attempt, None);
                break;
            }
            self.failed_branches += 1;
            if closest.as_ref().is_none_or(|best| problems.len() < best.len()) {
                closest = Some(problems);
            }
        }
        self.problems = earlier.into_iter().chain(closest.into_iter().flatten()).collect();
        self.problems.truncate(MAX_PROBLEMS);
    }

    /// Whether the value has a JSON type that the shape takes.
    fn fits(&self, target: &Shape, value: &Value, unions: usize) -> bool {
        match &target.kind {
            Kind::Any | Kind::Named(_) => true,
            Kind::Boolean => value.is_boolean(),
            Kind::Integer => value.is_i64() || value.is_u64(),
            Kind::Number => value.is_number(),
            Kind::String => value.is_string(),
            Kind::Array(_) => value.is_array(),
            Kind::Object(_) => value.is_object(),
            Kind::Union(branches) => {
                let fits = |branch| self.fits(self.shapes.resolve(branch), value, unions + 1);
                unions < 4 && branches.iter().any(fits)
            }
        }
    }

    fn means_absent(&self, shape: &Shape, required: bool, value: &Value) -> bool {
        let target = self.shapes.resolve(shape);
        let choices = if shape.choices.is_empty() { &target.choices } else { &shape.choices };
        let format = shape.format.as_deref().or(target.format.as_deref());
        let takes_this_text = || {
            self.fits(target, value, 0)
                && (choices.is_empty() || choices.contains(value))
                && !format.is_some_and(constraints::is_checked_format)
        };
        match value {
            Value::Null if required && matches!(target.kind, Kind::Any) => false,
            Value::Null => !shape.nullable,
            Value::String(text) if text.is_empty() => !required && !takes_this_text(),
            Value::String(text) if text == "null" => {
                !required && !shape.nullable && !takes_this_text()
            }
            _ => false,
        }
    }

    fn expected(&self, target: &Shape) -> String {
        let one = |kind: &Kind| match kind.name() {
            Some(name @ ("integer" | "array" | "object")) => format!("an {name}"),
            Some(name) => format!("a {name}"),
            None => "a value".to_owned(),
        };
        match &target.kind {
            _ if !target.choices.is_empty() => {
                format!("one of {}", constraints::list(&target.choices))
            }
            Kind::Union(branches) => {
                let mut kinds: Vec<String> =
                    branches.iter().map(|branch| one(&self.shapes.resolve(branch).kind)).collect();
                kinds.sort();
                kinds.dedup();
                kinds.join(" or ")
            }
            kind => one(kind),
        }
    }
}

/// Undoes the ways in which a value arrives as another type: as JSON text, as `5.0`, or as the
/// number that a listing gave for an id which this tool takes as text.
fn convert(value: &mut Value, wanted: &Kind) {
    if matches!(wanted, Kind::String) && (value.is_i64() || value.is_u64()) {
        *value = value.to_string().into();
        return;
    }
    if let Value::String(text) = value
        && let Ok(parsed) = serde_json::from_str::<Value>(text)
        && !parsed.is_string()
    {
        *value = parsed;
    }
    if let Some(whole) = whole_number(value) {
        *value = whole.into();
    }
}
