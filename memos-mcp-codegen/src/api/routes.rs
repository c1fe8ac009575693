//! Which path parameters hold slashes, and which other operations a value could lead to.

use heck::ToSnakeCase;
use serde_json::Value;

use super::{Api, Heading, elements};

/// The last word of a name that says that its value may hold a slash.
const SLASHED_NAMES: [&str; 12] = [
    "path",
    "filepath",
    "pathname",
    "dir",
    "directory",
    "branch",
    "branchname",
    "ref",
    "basehead",
    "base",
    "head",
    "tag",
];
/// The same, anywhere in a description.
const SLASHED_WORDS: [&str; 8] =
    ["path", "filepath", "branch", "branches", "ref", "git", "slash", "slashes"];
/// A path's enums are spelled out until it has this many spellings.
const MAX_SPELLINGS: usize = 16;

/// Whether a parameter's name or description says that it is a file's path or a git name.
pub(super) fn suggests_slashes(parameter: &Value) -> bool {
    let schema = &parameter["schema"];
    let is_free_text =
        schema["type"] == "string" && schema.get("enum").is_none() && schema["format"] != "uuid";
    let name = parameter["name"].as_str().unwrap_or_default().to_snake_case();
    let noun = name.trim_end_matches("_name").rsplit('_').next().unwrap_or_default();
    let words = parameter["description"].as_str().or(schema["description"].as_str());
    // Any parameter here may be called a "path parameter".
    let words = words.unwrap_or_default().to_lowercase().replace("path param", "");
    let mut words = words.split(|letter: char| !letter.is_alphanumeric());
    parameter["in"] == "path"
        && is_free_text
        && (SLASHED_NAMES.contains(&noun)
            || noun != "id" && words.any(|word| SLASHED_WORDS.contains(&word)))
}

/// One spelling of an operation's path.
pub(super) struct Route<'d> {
    /// Its method, and its segments before the first value.
    start: String,
    written: &'d str,
    segments: Vec<Segment>,
}

#[derive(Clone)]
struct Segment {
    /// With `{+name}` for a value that may hold slashes.
    text: String,
    is_integer: bool,
}

impl<'d> Api<'d> {
    /// The paths of the other operations, with the same method, that some values would turn this
    /// one's into. `slashed` names its parameters that may hold slashes.
    pub fn other_paths(&mut self, heading: &Heading<'d>, slashed: &[&str]) -> Vec<String> {
        if !heading.path.contains('{') {
            return Vec::new();
        }
        let headings = &self.headings;
        let routes = self.routes.get_or_insert_with(|| {
            let mut all: Vec<_> = headings.iter().flat_map(routes).collect();
            all.sort_by(|a, b| a.start.cmp(&b.start));
            all
        });
        let own = segments(heading, heading.path, |name, _| slashed.contains(&name));
        // Two paths can meet only if the fixed start of one is a start of the other's.
        let start = fixed_start(heading.method, &own);
        let from = |start: &str| &routes[routes.partition_point(|route| *route.start < *start)..];
        let shorter =
            start.match_indices('/').map(|(at, _)| &start[..=at]).filter(|it| *it != start);
        let shorter =
            shorter.flat_map(|it| from(it).iter().take_while(move |route| route.start == it));
        let longer = from(&start).iter().take_while(|route| route.start.starts_with(&start));
        let others = shorter.chain(longer).filter(|other| {
            other.written != heading.path
                && may_meet(&own, &other.segments)
                && !always_meets(&own, &other.segments)
        });
        let text =
            |other: &Route| other.segments.iter().map(|it| format!("/{}", it.text)).collect();
        others.map(text).collect()
    }
}

fn fixed_start(method: &str, segments: &[Segment]) -> String {
    let fixed =
        segments.iter().map(|segment| &*segment.text).take_while(|text| !text.contains('{'));
    [method].into_iter().chain(fixed).flat_map(|text| [text, "/"]).collect()
}

fn parameters<'d>(heading: &Heading<'d>) -> impl Iterator<Item = (&'d str, &'d Value)> {
    let in_path = elements(&heading.node["parameters"]).filter(|node| node["in"] == "path");
    in_path.filter_map(|node| Some((node["name"].as_str()?, node)))
}

fn routes<'d>(heading: &Heading<'d>) -> Vec<Route<'d>> {
    // `{sha}.{format}` takes only `.diff` and `.patch` away from `{sha}`, if that is its enum.
    let mut spellings = vec![heading.path.to_owned()];
    for (name, node) in parameters(heading) {
        let values = elements(&node["schema"]["enum"]).filter_map(Value::as_str);
        let values: Vec<_> = values.filter(|value| !value.contains(['{', '}'])).collect();
        if (1..=MAX_SPELLINGS).contains(&(values.len() * spellings.len())) {
            let placeholder = format!("{{{name}}}");
            let spell = |path: String| {
                values.iter().map(|it| path.replace(&placeholder, it)).collect::<Vec<_>>()
            };
            spellings = spellings.into_iter().flat_map(spell).collect();
        }
    }
    let spans = |_: &str, node: &Value| node["allowReserved"] == true || suggests_slashes(node);
    let route = |path: String| {
        let segments = segments(heading, &path, spans);
        Route { start: fixed_start(heading.method, &segments), written: heading.path, segments }
    };
    // A path with a query or a fragment is told apart by more than its segments.
    spellings.into_iter().filter(|path| !path.contains(['?', '#'])).map(route).collect()
}

fn segments(heading: &Heading, path: &str, spans: impl Fn(&str, &Value) -> bool) -> Vec<Segment> {
    let segment = |text: &str| {
        let mut segment = Segment { text: text.to_owned(), is_integer: false };
        for (name, node) in parameters(heading).filter(|_| text.contains('{')) {
            let placeholder = format!("{{{name}}}");
            segment.is_integer |= text == placeholder && node["schema"]["type"] == "integer";
            if spans(name, node) {
                segment.text = segment.text.replace(&placeholder, &format!("{{+{name}}}"));
            }
        }
        segment
    };
    path.split('/').filter(|text| !text.is_empty()).map(segment).collect()
}

/// Whether one URL could match both. It errs towards yes, since the runtime checks each value.
fn may_meet(a: &[Segment], b: &[Segment]) -> bool {
    let is_single = |pair: &(&Segment, &Segment)| !pair.0.spans() && !pair.1.spans();
    let is_long_enough = |path: &[Segment], other: &[Segment]| {
        path.len() >= other.len() || path.iter().any(Segment::spans)
    };
    let from_the_start = a.iter().zip(b).take_while(is_single);
    let from_the_end = a.iter().rev().zip(b.iter().rev()).take_while(is_single);
    is_long_enough(a, b)
        && is_long_enough(b, a)
        && from_the_start.chain(from_the_end).all(|(a, b)| a.admits(b) && b.admits(a))
}

/// Whether `other` only has a value wherever it differs, so that no value chooses it.
fn always_meets(own: &[Segment], other: &[Segment]) -> bool {
    let takes_anything = |it: &Segment| it.words().next().is_none();
    own.len() == other.len()
        && own.iter().zip(other).all(|(own, other)| own.text == other.text || takes_anything(other))
}

impl Segment {
    fn spans(&self) -> bool {
        self.text.contains("{+")
    }

    /// The text outside its placeholders.
    fn words(&self) -> impl Iterator<Item = &str> {
        let words = self.text.split('}').filter_map(|part| part.split('{').next());
        words.filter(|word| !word.is_empty())
    }

    fn admits(&self, other: &Self) -> bool {
        match (self.text.contains('{'), other.text.contains('{')) {
            _ if self.is_integer => other.words().all(|word| word.parse::<i64>().is_ok()),
            (false, false) => self.text == other.text,
            (true, false) => self.words().all(|word| other.text.contains(word)),
            (_, true) => true,
        }
    }
}
