//! The bounds on incoming messages, and what can be learnt of one without reading it whole.

use rmcp::model::RequestId;
use serde::Deserialize;

/// Room for a file of 32 MiB in base64.
pub const MAX_BYTES: usize = 48 << 20;
/// How many requests may be running or waiting at once.
pub const MAX_IN_PROGRESS: u16 = 1024;
/// Each value costs hundreds of bytes while it is parsed, however short its text.
const MAX_VALUES: usize = 200_000;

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
    let (mut values, mut quoted) = (0, false);
    let mut bytes = message.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => quoted = !quoted,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !quoted => values += 1,
            _ => {}
        }
    }
    if values > MAX_VALUES {
        return Err(format!("The request has over {MAX_VALUES} JSON values. Send less at once."));
    }
    Ok(())
}
