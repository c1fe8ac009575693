//! An invented notebook: the same notes on every run, spread over 2026.

use base64::{Engine, engine::general_purpose::STANDARD};
use fastrand::Rng;
use serde_json::json;

use crate::instance::rest::Rest;

pub const JOURNAL_TITLE: &str = "Journal 2026-12-28";
pub const OPEN_BOX: &str = "- [ ] Return the parking permit";
pub const RAMEN_LINE: &str = "Best ramen so far: the counter behind the station.";
pub const COMMENT_LINE: &str = "The plumber's van is parked in bay 14.";
pub const PDF_LINE: &str = "The dishwasher's warranty ends in June 2029.";
/// Notes with a part in a job, by their place in the notebook.
pub const LINKED: usize = 100;
pub const ORIGINAL: usize = 200;
pub const DUPLICATE: usize = 500;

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
    pub comment: Option<String>,
    /// Its name and bytes.
    pub file: Option<(&'static str, Vec<u8>)>,
    pub refers_to: Option<String>,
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

    /// Gives one note in 20 a comment and one in 60 a file, and plants the facts that questions ask
    /// for. It needs at least 600 notes.
    pub fn with_parts(self) -> Self {
        let (mut notes, mut random) = (self.notes, Rng::with_seed(2027));
        for (index, note) in notes.iter_mut().enumerate() {
            if index % 20 == 10 {
                note.comment = Some(paragraph(&mut random, 1));
            }
            if index % 60 == 15 {
                let lines: Vec<String> = (0..40).map(|_| paragraph(&mut random, 1)).collect();
                let is_pdf = index % 120 == 15;
                note.file = Some(if is_pdf {
                    ("letter.pdf", pdf(&lines))
                } else {
                    ("log.txt", lines.join("\n").into())
                });
            }
        }
        notes[40].content = format!("{RAMEN_LINE}\n\n{}", notes[40].content);
        notes[50].comment = Some(COMMENT_LINE.to_owned());
        notes[75].file = Some(("receipt.pdf", pdf(&["Receipt".to_owned(), PDF_LINE.to_owned()])));
        for index in [60, 160, 260, 360, 460] {
            notes[index].content = paragraph(&mut random, 2);
        }
        let linked = notes[LINKED].id.clone();
        notes[110].refers_to = Some(linked.clone());
        notes[210].refers_to = Some(linked.clone());
        notes[310].content += &format!("\nSee /memos/{linked}");
        notes[DUPLICATE].content = format!("Saved again:\n{}", notes[ORIGINAL].content);
        Self { notes }
    }

    /// Adds words of which a few are common and most are rare, as in real text.
    pub fn with_large_vocabulary(mut self) -> Self {
        let mut random = Rng::with_seed(7);
        for note in self.notes.iter_mut().filter(|note| note.content.len() < 7000) {
            for _ in 0..20 {
                let mut letters = Rng::with_seed(200_000_f64.powf(random.f64()) as u64);
                note.content.push(' ');
                note.content.extend((0..letters.usize(4..11)).map(|_| letters.lowercase()));
            }
        }
        self
    }

    pub async fn save(&self, user: &Rest) {
        for Note { id, content, created, refers_to, .. } in &self.notes {
            let mut body =
                json!({"content": content, "createTime": created, "updateTime": created});
            if let Some(other) = refers_to {
                body["relations"] = json!([{"relatedMemo": {"name": format!("memos/{other}")}, "type": "REFERENCE"}]);
            }
            user.memo_with(id, body).await;
        }
        for Note { id, comment, file, .. } in &self.notes {
            if let Some(comment) = comment {
                user.post(&format!("memos/{id}/comments"), json!({"content": comment})).await;
            }
            if let Some((filename, bytes)) = file {
                let (content, memo) = (STANDARD.encode(bytes), format!("memos/{id}"));
                user.post(
                    "attachments",
                    json!({"filename": filename, "content": content, "memo": memo}),
                )
                .await;
            }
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
        comment: None,
        file: None,
        refers_to: None,
    }
}

/// One page, with a line of text for each of `lines`.
fn pdf(lines: &[String]) -> Vec<u8> {
    let shown: String = lines.iter().map(|line| format!("({line}) Tj T* ")).collect();
    let drawing = format!("BT /F 9 Tf 12 TL 40 800 Td {shown}ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        &format!("<</Length {}>>\nstream\n{drawing}\nendstream", drawing.len()),
    ];
    let mut file = "%PDF-1.4\n".to_owned();
    let mut table = "xref\n0 6\n0000000000 65535 f \n".to_owned();
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len())
        .into()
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
