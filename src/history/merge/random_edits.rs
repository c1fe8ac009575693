//! A note, an edit of one or more places and later edits, with the text that the later edits alone would have made.

use fastrand::Rng;

#[derive(Debug)]
pub struct Case {
    pub before: String,
    pub after: String,
    pub now: String,
    pub expected: String,
    /// Whether the later edits left the edited lines alone, moved none, and are easy to tell from it.
    pub is_apart: bool,
}

#[derive(Clone, PartialEq)]
struct Line {
    id: usize,
    /// Whether it is ticked, if it is a task.
    task: Option<bool>,
    words: Vec<String>,
}

struct Writer {
    rng: Rng,
    is_chinese: bool,
    made: usize,
}

impl Writer {
    fn word(&mut self) -> String {
        self.made += 1;
        match self.is_chinese {
            true => char::from_u32(0x4e00 + self.made as u32).unwrap().to_string(),
            false => format!("word{}", self.made),
        }
    }

    fn line(&mut self) -> Line {
        let words = (0..self.rng.usize(1..7)).map(|_| self.word()).collect();
        Line { id: self.made, task: self.rng.bool().then(|| self.rng.bool()), words }
    }

    fn edit(&mut self, note: &mut Vec<Line>, kinds: u8) {
        let (at, place) = (self.rng.usize(..note.len()), self.rng.usize(..note.len()));
        let word = self.rng.usize(..note[at].words.len());
        match self.rng.u8(..kinds) {
            0 => note[at].task = note[at].task.map(|is_ticked| !is_ticked),
            1 => note[at].words[word] = self.word(),
            2 => note.insert(at + 1, self.line()),
            3 if note.len() > 1 => _ = note.remove(at),
            4 => note[at].words.push(self.word()),
            5 => {
                let moved = note.remove(at);
                note.insert(place, moved);
            }
            _ => {}
        }
    }
}

/// Takes the edit back by the lines' ids, which the text does not show.
fn without_the_edit(before: &[Line], after: &[Line], now: &[Line]) -> Vec<Line> {
    let find = |note: &[Line], id| note.iter().find(|line| line.id == id).cloned();
    let mut expected = Vec::new();
    for mut line in now.iter().cloned() {
        match (find(before, line.id), find(after, line.id)) {
            (None, Some(added)) if added == line => continue,
            (Some(old), Some(new)) => {
                if line.task == new.task {
                    line.task = old.task;
                }
                for ((word, old), new) in line.words.iter_mut().zip(old.words).zip(new.words) {
                    if *word == new {
                        *word = old;
                    }
                }
            }
            _ => {}
        }
        expected.push(line);
    }
    expected
}

pub fn case(seed: u64) -> Case {
    let mut writer = Writer { rng: Rng::with_seed(seed), is_chinese: seed % 4 == 1, made: 0 };
    let mut before: Vec<Line> = (0..writer.rng.usize(2..8)).map(|_| writer.line()).collect();
    let has_twins = seed.is_multiple_of(3);
    if has_twins {
        before[0].task = Some(false);
        before.push(Line { id: 0, ..before[0].clone() });
    }
    let mut after = before.clone();
    while after == before || writer.rng.u8(..3) == 0 {
        writer.edit(&mut after, 3);
    }
    let mut now = after.clone();
    for _ in 0..writer.rng.usize(1..5) {
        // No text shows which of two equal lines was moved.
        writer.edit(&mut now, if has_twins { 5 } else { 6 });
    }
    let expected = without_the_edit(&before, &after, &now);
    let order = |note: &[Line], other: &[Line]| -> Vec<usize> {
        note.iter().map(|line| line.id).filter(|id| other.iter().any(|it| it.id == *id)).collect()
    };
    let edited = after.iter().filter(|line| !before.contains(line)).count();
    // The blank lines between paragraphs are twins too.
    let is_apart = !has_twins
        && seed % 5 != 3
        && (edited == 1 || before.len() == after.len())
        && order(&after, &now) == order(&now, &after)
        && after.iter().all(|line| before.contains(line) || now.contains(line));
    let (space, ending) = (
        if writer.is_chinese { "" } else { " " },
        ["\n", "\n", "\r\n", "\n\n", "\n"][seed as usize % 5],
    );
    let [before, after, now, expected] = [before, after, now, expected].map(|note| {
        let text = |line: Line| {
            let task =
                line.task.map_or("", |is_ticked| if is_ticked { "- [x] " } else { "- [ ] " });
            format!("{task}{}", line.words.join(space))
        };
        note.into_iter().map(text).collect::<Vec<_>>().join(ending)
    });
    Case { before, after, now, expected, is_apart }
}
