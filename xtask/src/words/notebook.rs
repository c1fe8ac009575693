//! An invented notebook: the same notes on every run, spread over 2026.

use fastrand::Rng;
use serde_json::json;

use crate::instance::rest::Rest;

pub const JOURNAL_TITLE: &str = "Journal 2026-12-28";
pub const OPEN_BOX: &str = "- [ ] Return the parking permit";

const TAGS: [&str; 22] = [
    "work",
    "work/meetings",
    "work/hiring",
    "home",
    "garden",
    "health",
    "running",
    "books",
    "recipes",
    "travel",
    "money",
    "family",
    "ideas",
    "music",
    "rust",
    "homelab",
    "films",
    "language",
    "car",
    "friends",
    "photos",
    "quotes",
];
const SUBJECTS: [&str; 16] = [
    "the quarterly plan",
    "the kitchen shelf",
    "our backup script",
    "the tomato bed",
    "the second chapter",
    "the train booking",
    "the insurance form",
    "Saturday's long run",
    "the new release",
    "the guest room",
    "the reading list",
    "the bike chain",
    "the team offsite",
    "the tax folder",
    "the piano piece",
    "the old laptop",
];
const REMARKS: [&str; 10] = [
    "took longer than I thought, mostly through waiting on others",
    "is in better shape now, though two details still bother me",
    "needs a decision before the end of the month",
    "came up again over lunch, and nobody agreed",
    "would be simpler if I did a little of it every week",
    "cost less than last year, which was a pleasant surprise",
    "can wait until the weather turns",
    "went well once I stopped fiddling with it",
    "reminded me to write things down sooner",
    "is nearly done, apart from the dull part",
];
const VERBS: [&str; 8] =
    ["Check", "Ask about", "Finish", "Sort out", "Look over", "Price up", "Tidy", "Plan"];

pub struct Notebook {
    pub notes: Vec<Note>,
}

pub struct Note {
    /// As long as the ids that Memos makes.
    pub id: String,
    pub content: String,
    pub created: String,
}

impl Notebook {
    pub fn invent(size: usize) -> Self {
        let mut random = Rng::with_seed(2026);
        let mut notes: Vec<Note> = (0..size).map(|index| note(&mut random, index, size)).collect();
        notes[size / 2].content = long_checklist(&mut random);
        notes[size - 1].content =
            format!("# {JOURNAL_TITLE}\n\n{}\n\n#journal", paragraph(&mut random, 5));
        Self { notes }
    }

    pub async fn save(&self, user: &Rest) {
        for Note { id, content, created } in &self.notes {
            user.memo_with(
                id,
                json!({"content": content, "createTime": created, "updateTime": created}),
            )
            .await;
        }
    }
}

fn note(random: &mut Rng, index: usize, size: usize) -> Note {
    let hour = index * 12 * 28 * 24 / size;
    let created = format!(
        "2026-{:02}-{:02}T{:02}:00:00Z",
        hour / (28 * 24) + 1,
        hour / 24 % 28 + 1,
        hour % 24
    );
    let mut parts = Vec::new();
    if random.bool() {
        parts.push(format!("# Notes on {}", pick(random, &SUBJECTS)));
    }
    for _ in 0..random.usize(1..=3) {
        let sentences = random.usize(1..=3);
        parts.push(paragraph(random, sentences));
    }
    if index % 9 == 2 || (created.starts_with("2026-03") && index % 9 == 6) {
        parts.push(format!("The sourdough starter {}.", pick(random, &REMARKS)));
    }
    if index % 6 == 1 {
        let tasks = (0..random.usize(2..=4)).map(|number| task(random, number == 1));
        parts.push(tasks.collect::<Vec<_>>().join("\n"));
    }
    let special = match index {
        _ if index % 31 == 20 => " #allotment",
        _ if index % 12 == 4 => " #receipts",
        _ => "",
    };
    parts.push(format!("#{} #{}{special}", pick(random, &TAGS), pick(random, &TAGS)));
    Note {
        id: (0..22).map(|_| random.alphanumeric()).collect(),
        content: parts.join("\n\n"),
        created,
    }
}

/// Just under Memos' default limit of 8,192 bytes.
fn long_checklist(random: &mut Rng) -> String {
    let mut text = "# Moving house\n".to_owned();
    while text.len() < 7600 {
        text += &format!("\n{}\n\n{}\n", paragraph(random, 3), task(random, true));
        if text.len() > 4000 && !text.contains(OPEN_BOX) {
            text += &format!("{OPEN_BOX}\n");
        }
    }
    text + "\n#home"
}

fn paragraph(random: &mut Rng, sentences: usize) -> String {
    let openings = ["Today", "In the end", "As usual", "For now", "Oddly,"];
    let mut sentence = || {
        format!(
            "{} {} {}.",
            pick(random, &openings),
            pick(random, &SUBJECTS),
            pick(random, &REMARKS)
        )
    };
    (0..sentences).map(|_| sentence()).collect::<Vec<_>>().join(" ")
}

fn task(random: &mut Rng, done: bool) -> String {
    format!(
        "- [{}] {} {}",
        if done { 'x' } else { ' ' },
        pick(random, &VERBS),
        pick(random, &SUBJECTS)
    )
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}
