//! The bounds on incoming messages, and what can be learnt of one without reading it whole.

use rmcp::model::RequestId;
use serde::Deserialize;

/// Room for a file of 32 MiB in base64.
pub const MAX_BYTES: usize = 48 << 20;
/// How many requests may be running or waiting at once.
pub const MAX_IN_PROGRESS: u16 = 1024;
/// Each value costs hundreds of bytes while it is parsed, however short its text.
const MAX_VALUES: usize = 200_000;
const MAX_OUTLINE_BYTES: usize = 4096;

pub const BUSY: &str = "The server is busy, and did nothing. Try again in a second.";

/// The parts of a message that route it. Reading them takes no memory, at any depth.
#[derive(Default, Deserialize)]
pub struct Envelope {
    pub id: Option<RequestId>,
    pub method: Option<String>,
}

impl Envelope {
    pub fn of(message: &[u8]) -> Self {
        serde_json::from_slice(message).unwrap_or_default()
    }
}

pub fn too_large(limit: usize) -> String {
    format!("The request is over the limit of {limit} bytes. Send less at once.")
}

/// Refuses a message with so many values that parsing it would take far more than its size.
pub fn check_values(message: &[u8]) -> Result<(), String> {
    if message.len() <= MAX_VALUES {
        return Ok(());
    }
    let mut outline = Outline::default();
    outline.read(message);
    if outline.values > MAX_VALUES {
        return Err(format!("The request has over {MAX_VALUES} JSON values. Send less at once."));
    }
    Ok(())
}

/// The top level of a message that is read in pieces, with every nested value emptied. The id
/// may come last, as it does from the TypeScript client.
#[derive(Default)]
pub struct Outline {
    top_level: Vec<u8>,
    values: usize,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
}

impl Outline {
    pub fn read(&mut self, piece: &[u8]) {
        for &byte in piece {
            let was_nested = self.depth > 1;
            match byte {
                _ if self.after_backslash => self.after_backslash = false,
                b'\\' => self.after_backslash = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b' ' | b'\t' => continue,
                b',' => self.values += 1,
                b'[' | b'{' => {
                    self.values += 1;
                    self.depth += 1;
                }
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            let is_nested = was_nested && self.depth > 1;
            if !is_nested && self.top_level.len() < MAX_OUTLINE_BYTES {
                self.top_level.push(byte);
            }
        }
    }

    pub fn envelope(&self) -> Envelope {
        Envelope::of(without_byte_order_mark(&self.top_level))
    }
}

pub fn without_byte_order_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
