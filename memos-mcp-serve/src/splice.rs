//! Sends JSON text as it is.
//!
//! rmcp takes a result only as a tree of values, and building that tree is most of the cost of a
//! large one. So the handler returns an empty result and leaves the text in a [`Slot`], and the
//! transport writes it into the message that rmcp made.

use std::sync::{Arc, OnceLock};

/// JSON text that belongs in a result.
pub enum Filling {
    /// A tool's object, for both the text block and the structured content.
    Structured(String),
    /// The array of a `tools/list`.
    Tools(String),
}

/// Whether JSON text can be spliced. Raw JSON may be laid out with tabs and line breaks, and
/// those would end a line or an event early.
pub fn is_one_line(json: &str) -> bool {
    memchr::memchr3(b'\n', b'\r', b'\t', json.as_bytes()).is_none()
}

/// Writes one line of JSON as the inside of a string. It has no control characters, so a search
/// for two bytes does the job, several times faster than a general encoder.
fn escape(json: &[u8], string: &mut Vec<u8>) {
    let mut start = 0;
    for special in memchr::memchr2_iter(b'"', b'\\', json) {
        string.extend_from_slice(&json[start..special]);
        string.push(b'\\');
        start = special;
    }
    string.extend_from_slice(&json[start..]);
}

#[derive(Clone, Default)]
pub struct Slot(Arc<OnceLock<Filling>>);

impl Slot {
    pub fn fill(&self, filling: Filling) {
        self.0.get_or_init(|| filling);
    }

    /// The message with the filling in place, if there is one and this is the message for it.
    pub fn splice(&self, message: &[u8]) -> Option<Vec<u8>> {
        let filling = self.0.get()?;
        // A quote inside a JSON string is escaped, so no client's text can look like a gap.
        let (gap, capacity): (&[u8], _) = match filling {
            Filling::Structured(json) => (br#""content":[]"#, json.len() / 4 * 9 + 128),
            Filling::Tools(json) => (br#""tools":[]"#, json.len()),
        };
        let end = message.windows(gap.len()).position(|window| window == gap)? + gap.len();
        let mut spliced = Vec::with_capacity(message.len() + capacity);
        spliced.extend_from_slice(&message[..end - "[]".len()]);
        match filling {
            Filling::Structured(json) => {
                spliced.extend_from_slice(br#"[{"type":"text","text":""#);
                escape(json.as_bytes(), &mut spliced);
                spliced.extend_from_slice(br#""}],"structuredContent":"#);
                spliced.extend_from_slice(json.as_bytes());
            }
            Filling::Tools(json) => spliced.extend_from_slice(json.as_bytes()),
        }
        spliced.extend_from_slice(&message[end..]);
        Some(spliced)
    }
}
