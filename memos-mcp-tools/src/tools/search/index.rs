//! Ranks tools for a task, from their words alone. No schema is derived.

use memos_mcp_search::{Field, Matcher, Query, Text, Vocabulary};

/// The name, the path and the first sentence say what a tool is for.
const HEADLINE: Field = Field { id: 0, weight: 1.0 };
/// The last part of the path says what the tool acts on. The rest only says where that is.
const SUBJECT: Field = Field { id: 1, weight: 1.0 };
const ACTION: Field = Field { id: 2, weight: 1.0 };
const DETAILS: Field = Field { id: 3, weight: 0.4 };
const KEYWORDS: Field = Field { id: 4, weight: 0.4 };

/// What a score is multiplied by for a write, where the task asks a question.
const WRITE_FOR_A_QUESTION: f32 = 0.5;
/// The same for a tool that destroys, where the task does not ask for that.
const UNASKED_DESTRUCTION: f32 = 0.5;
/// The same for one that destroys a whole collection, where the task does not say "all".
const UNASKED_BULK: f32 = 0.7;
const DESTROYING: [&str; 12] = [
    "delete", "remove", "destroy", "purge", "erase", "wipe", "drop", "clear", "prune", "truncate",
    "revoke", "rid",
];
/// The same for the update that has the field which a task adds to or removes from.
const EDITS_THE_PART: f32 = 3.0;
const DEPRECATED: f32 = 0.8;
/// A deep path repeats its parents' words, and would otherwise outrank them.
const PER_SEGMENT: f32 = 0.05;

/// What the index reads of one tool.
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub toolset: &'a str,
    /// Empty for a tool that was written by hand, as is `path`.
    pub method: &'a str,
    pub path: &'a str,
    /// The words of its body's fields.
    pub keywords: &'a str,
    pub read_only: bool,
    pub is_listing: bool,
    pub destroys: bool,
}

pub(super) struct Index {
    vocabulary: Vocabulary,
    documents: Vec<[Text; 5]>,
    /// What each tool's score is multiplied by.
    priors: Vec<f32>,
    effects: Vec<Effect>,
}

enum Effect {
    Reads,
    Writes,
    Updates,
    /// With its own word for that, such as `unstar`, which its name or its summary starts with.
    Destroys {
        verbs: Vec<String>,
        is_bulk: bool,
    },
}

impl Index {
    pub fn new<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Self {
        let mut vocabulary = Vocabulary::default();
        let (mut documents, mut priors, mut effects) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries {
            let (summary, details) = split_summary(entry.description);
            let literals =
                || entry.path.split('/').filter(|it| !it.is_empty() && !it.contains('{'));
            let path = literals().collect::<Vec<_>>().join(" ");
            let texts = [
                (format!("{} {path} {summary}", entry.name), HEADLINE),
                (literals().next_back().unwrap_or(entry.name).to_owned(), SUBJECT),
                (verbs(&entry).to_owned(), ACTION),
                (format!("{} {details}", entry.toolset), DETAILS),
                (entry.keywords.to_owned(), KEYWORDS),
            ];
            documents.push(texts.map(|(text, field)| vocabulary.read(&spaced(&text), field)));
            let depth = entry.path.split('/').filter(|it| !it.is_empty()).count() as f32;
            let age = if entry.description.starts_with("Deprecated") { DEPRECATED } else { 1.0 };
            priors.push(age / (1.0 + PER_SEGMENT * depth));
            effects.push(match (entry.read_only, entry.destroys) {
                (true, _) => Effect::Reads,
                (false, false) if matches!(entry.method, "PATCH" | "PUT") => Effect::Updates,
                (false, false) => Effect::Writes,
                (false, true) => Effect::Destroys {
                    verbs: [entry.name, summary]
                        .into_iter()
                        .flat_map(|it| words(it).into_iter().take(1))
                        .filter(|word| !path.contains(word))
                        .collect(),
                    is_bulk: !entry.path.trim_end_matches('/').ends_with('}'),
                },
            });
        }
        Self { vocabulary, documents, priors, effects }
    }

    /// The numbers of the tools that have any of the task's words, best first.
    pub fn rank(&self, task: &str) -> Vec<usize> {
        let mut ranked = self.matcher(task).rank(&self.documents);
        let (asks, words) = (is_question(task), words(task));
        let says = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
        let part = self.part_of_a_whole(&words);
        let is_unasked = |number: usize| match &self.effects[number] {
            Effect::Destroys { verbs, .. } => {
                let has_verb = says(&DESTROYING) || words.iter().any(|it| verbs.contains(it));
                !has_verb || part.as_ref().is_some_and(|it| it.is_whole(&self.documents[number]))
            }
            Effect::Reads | Effect::Writes | Effect::Updates => false,
        };
        let field = part.as_ref().filter(|part| !self.documents.iter().any(|it| part.is_part(it)));
        for (number, score) in &mut ranked {
            *score *= self.priors[*number];
            if asks && !matches!(self.effects[*number], Effect::Reads) {
                *score *= WRITE_FOR_A_QUESTION;
            }
            *score *= match self.effects[*number] {
                _ if is_unasked(*number) => UNASKED_DESTRUCTION,
                Effect::Destroys { is_bulk: true, .. } if !says(&["all", "every", "bulk"]) => {
                    UNASKED_BULK
                }
                Effect::Updates
                    if field.is_some_and(|it| it.is_field(&self.documents[*number])) =>
                {
                    EDITS_THE_PART
                }
                _ => 1.0,
            };
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        // However well it matches, one that destroys unasked does not come first.
        if let Some(harmless) = ranked.iter().position(|(number, _)| !is_unasked(*number)) {
            ranked[..=harmless].rotate_right(1);
        }
        ranked.into_iter().map(|(number, _)| number).collect()
    }

    fn matcher(&self, text: &str) -> Matcher {
        Matcher::new(&self.vocabulary, &Query::parse(&spaced(text)))
    }

    fn part_of_a_whole(&self, words: &[String]) -> Option<Part> {
        let (verb, rest) = words.split_first()?;
        let link = match verb.as_str() {
            "add" => "to",
            verb if DESTROYING.contains(&verb) => "from",
            _ => return None,
        };
        let at = rest.iter().position(|word| word == link)?;
        let (part, whole) = (rest[..at].join(" "), rest[at + 1..].join(" "));
        Some(Part { part: self.matcher(&part), whole: self.matcher(&whole) })
    }
}

/// The two things in a task such as "remove a tag from a job", which does not ask to delete the job.
struct Part {
    part: Matcher,
    whole: Matcher,
}

impl Part {
    /// Whether a tool acts on the whole.
    fn is_whole(&self, [_, subject, ..]: &[Text; 5]) -> bool {
        self.whole.has_any(subject) && !self.part.has_any(subject)
    }

    /// Whether a tool acts on that part of the whole.
    fn is_part(&self, [headline, subject, ..]: &[Text; 5]) -> bool {
        self.part.has_any(subject) && self.whole.has_any(headline)
    }

    /// Whether a tool acts on the whole, and has the part among its fields.
    fn is_field(&self, tool @ [.., keywords]: &[Text; 5]) -> bool {
        self.is_whole(tool) && self.part.has_any(keywords)
    }
}

/// What people say for what a tool does.
fn verbs(entry: &Entry) -> &'static str {
    match entry.method {
        "" => "",
        _ if entry.read_only && entry.is_listing => "get list show read find search",
        _ if entry.read_only => "get show read",
        "DELETE" => "delete remove revoke",
        "POST" if entry.destroys => "delete remove",
        "POST" => "create add make new open start",
        "PUT" => "set add update change replace give",
        "PATCH" => "update edit change set rename close turn enable disable",
        _ => "",
    }
}

fn words(text: &str) -> Vec<String> {
    let text = spaced(text).to_lowercase();
    text.split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_question(task: &str) -> bool {
    const OPENINGS: [&str; 12] = [
        "what", "which", "who", "when", "where", "is", "are", "list", "show", "find", "count",
        "get",
    ];
    let task = task.trim().to_lowercase();
    let first = task.split([' ', '\'']).next().unwrap_or_default();
    OPENINGS.contains(&first) || task.starts_with("how many")
}

/// A description's first sentence, and the rest.
pub(super) fn split_summary(description: &str) -> (&str, &str) {
    let line = description.find('\n').unwrap_or(description.len());
    description.split_at(description[..line].find(". ").map_or(line, |end| end + 1))
}

/// Text with a space between the words of `camelCase` and `snake_case`, and no quotes.
fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 8);
    let mut after_small = false;
    for letter in text.chars() {
        if after_small && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if matches!(letter, '_' | '"') { ' ' } else { letter });
        after_small = letter.is_lowercase();
    }
    spaced
}
