//! Sends JSON text as it is.
//!
//! rmcp takes a result only as a tree of values, and building that tree is most of the cost of a
//! large one. So the handler returns an empty result and leaves the text in a [`Slot`], and the
//! transport writes it into the message that rmcp made. If the transport cannot find the empty
//! part, it sends an error in the result's place.

use std::sync::{Arc, OnceLock};

use rmcp::{ErrorData, model::ServerJsonRpcMessage};

use crate::message::Envelope;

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

    /// What to send in place of `message`, which may be one event of a stream. `None` means that
    /// it goes as it is.
    pub fn splice(&self, message: &[u8]) -> Option<Vec<u8>> {
        let filling = self.0.get()?;
        // A quote inside a JSON string is escaped, so no client's text can look like a gap.
        let (gap, capacity): (&[u8], _) = match filling {
            Filling::Structured(json) => (br#""content":[]"#, json.len() / 4 * 9 + 128),
            Filling::Tools(json) => (br#""tools":[]"#, json.len()),
        };
        let Some(start) = memchr::memmem::find(message, gap) else {
            return error_unless_notification(message);
        };
        let end = start + gap.len();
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

/// For a message that has no gap although there is a filling. A notification or a keep-alive
/// comment may come before the result. Anything else is the result, and must not go out empty.
fn error_unless_notification(message: &[u8]) -> Option<Vec<u8>> {
    let start = memchr::memchr(b'{', message)?;
    let end = start + message[start..].trim_ascii_end().len();
    let Envelope { id, method: None } = Envelope::of(&message[start..end]) else { return None };
    tracing::error!("a result could not be written: please report this");
    let problem = "The request was carried out, but its result could not be written. \
                   Do not repeat a change.";
    let error = ServerJsonRpcMessage::error(ErrorData::internal_error(problem, None), id);
    let error = serde_json::to_vec(&error).unwrap_or_default();
    Some([&message[..start], &error, &message[end..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_with_no_gap_becomes_an_error_and_other_events_pass() {
        for filling in [Filling::Structured("{}".into()), Filling::Tools("[]".into())] {
            let slot = Slot::default();
            slot.fill(filling);
            let result = br#"data: {"jsonrpc":"2.0","id":7,"result":{"content": [], "tools": []}}"#;
            let sent = String::from_utf8(slot.splice(&[result, &b"\n\n"[..]].concat()).unwrap());
            let sent = sent.unwrap();
            assert!(sent.starts_with(r#"data: {"jsonrpc":"2.0","id":7,"error":{"code":-32603"#));
            assert!(sent.ends_with("}\n\n") && !sent.contains(r#""result""#), "{sent}");

            assert_eq!(slot.splice(b":\n\n"), None);
            assert_eq!(slot.splice(br#"data: {"method":"notifications/progress"}"#), None);
        }
    }
}
