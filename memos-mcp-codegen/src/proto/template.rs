//! The path of an HTTP rule as an OpenAPI path.
//!
//! `{name=shelves/*/books/*}` becomes `shelves/{shelf}/books/{book}`, so a caller gives the ids
//! and not the resource name that they make up.

use heck::ToLowerCamelCase;

#[derive(Default)]
pub(super) struct Template {
    pub path: String,
    pub variables: Vec<Variable>,
    /// The dotted paths of the request's fields that the path sets.
    pub bound: Vec<String>,
}

pub(super) struct Variable {
    pub name: String,
    /// The field whose whole value this is.
    pub field: Option<String>,
    /// Whether it stands for any number of segments.
    pub has_slashes: bool,
}

impl Template {
    /// `None` if the braces do not pair up or there is no leading slash.
    pub fn parse(rule: &str) -> Option<Self> {
        let mut template = Self::default();
        let mut rest = Some(rule).filter(|rule| rule.starts_with('/'))?;
        while let Some((literal, after)) = rest.split_once('{') {
            let (binding, after) = after.split_once('}')?;
            let (field, pattern) = binding.split_once('=').unwrap_or((binding, "*"));
            template.segments(literal)?;
            if matches!(pattern, "*" | "**") {
                let parts: Vec<_> = field.split('.').map(|it| it.to_lower_camel_case()).collect();
                template.variable(&parts.join("."), Some(field.to_owned()), pattern);
            } else {
                template.segments(pattern)?;
            }
            template.bound.push(field.to_owned());
            rest = after;
        }
        template.segments(rest)?;
        Some(template)
    }

    fn segments(&mut self, text: &str) -> Option<()> {
        if text.contains(['{', '}']) {
            return None;
        }
        for piece in text.split_inclusive(['/', ':']) {
            let segment = piece.trim_end_matches(['/', ':']);
            if matches!(segment, "*" | "**") {
                let collection = self.path.rsplit('/').nth(1).filter(|it| !it.contains('{'));
                let name = collection.filter(|it| !it.is_empty()).map_or("id".into(), singular);
                self.variable(&name, None, segment);
                self.path.push_str(&piece[segment.len()..]);
            } else {
                self.path.push_str(piece);
            }
        }
        Some(())
    }

    fn variable(&mut self, wanted: &str, field: Option<String>, pattern: &str) {
        let mut name = wanted.to_owned();
        if self.variables.iter().any(|variable| variable.name == name) {
            name = format!("{wanted}{}", self.variables.len() + 1);
        }
        self.path.push_str(&format!("{{{name}}}"));
        self.variables.push(Variable { name, field, has_slashes: pattern == "**" });
    }
}

fn singular(collection: &str) -> String {
    let endings = [
        ("ies", "y"),
        ("lves", "lf"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("ss", "ss"),
        ("us", "us"),
        ("s", ""),
    ];
    let replaced = |(plural, one)| Some(format!("{}{one}", collection.strip_suffix(plural)?));
    let singular = endings.into_iter().find_map(replaced).filter(|it| !it.is_empty());
    singular.unwrap_or_else(|| collection.to_owned())
}
