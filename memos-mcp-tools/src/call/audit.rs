//! The audit file: one line of JSON for each write.
//!
//! A line is stored before its request is sent, with the outcome `unknown`. The outcome is then
//! written over that word, which needs no new space on the disk.

use std::{
    fs::{File, OpenOptions},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use http::{Request, Response};
use serde_json::{Value, json};

use crate::{Context, Error, ErrorKind, Risky};

/// Each outcome is padded to this width.
const OUTCOME_BYTES: usize = 12;
/// A longer text, such as an upload, is given by its size.
const MAX_TEXT_BYTES: usize = 16 << 10;

pub(crate) struct Audit(PathBuf);

/// Where a stored line has its outcome.
pub(super) struct OpenLine {
    file: File,
    offset: u64,
}

impl Audit {
    pub fn open(path: &Path) -> io::Result<Self> {
        let audit = Self(std::path::absolute(path)?);
        audit.appending().map(|_| audit)
    }

    /// It is opened for each line, so that it can be rotated.
    fn appending(&self) -> io::Result<File> {
        if self.0.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(&self.0)?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(file)
    }

    /// Stores the line of a request that is about to be sent.
    pub(super) async fn begin(
        self: &Arc<Self>,
        cx: &Context,
        request: &Request<Bytes>,
    ) -> Result<OpenLine, Error> {
        let mut line = json!({
            "time": jiff::Timestamp::now().to_string(),
            "person": cx.caller().person(),
            "method": request.method().as_str(),
            "path": request.uri().path(),
        });
        cx.with_call(|call| {
            line["tool"] = call.tool.into();
            line["arguments"] = call.arguments.clone();
            line["approval"] = match cx.risky() {
                _ if call.is_approved => "approved",
                Risky::Allow => "not asked",
                _ => "not needed",
            }
            .into();
            line["previous"] = call.previous.clone().into();
            line["change"] = call.remarks.get("change").cloned().into();
        });
        if let Value::Object(line) = &mut line {
            line.retain(|_, value| !value.is_null());
        }
        shorten_texts(&mut line);
        let line = cx.redact(&line.to_string());
        let audit = Arc::clone(self);
        let stored = tokio::task::spawn_blocking(move || audit.store(line)).await;
        stored.map_err(io::Error::other).flatten().map_err(|error| {
            Error::refused(format!(
                "Not sent, because the audit file cannot record it: {error}. The operator should \
                 check the file that --audit names."
            ))
        })
    }

    fn store(&self, mut line: String) -> io::Result<OpenLine> {
        line.pop();
        line.push_str(r#","outcome":"#);
        let outcome_at = line.len() as u64;
        line.push_str(&format!("{}}}\n", padded("unknown")));
        let mut file = self.appending()?;
        // Processes that share the file take turns, so that half a line can be taken back.
        file.lock()?;
        let start = file.metadata()?.len();
        if let Err(error) = file.write_all(line.as_bytes()).and_then(|()| file.sync_data()) {
            file.set_len(start).ok();
            return Err(error);
        }
        let file = OpenOptions::new().write(true).open(&self.0)?;
        Ok(OpenLine { file, offset: start + outcome_at })
    }
}

impl OpenLine {
    pub(super) fn finish(mut self, result: &Result<Response<Bytes>, Error>) {
        let outcome = match result.as_ref().map_err(Error::kind) {
            Ok(_) => "ok".to_owned(),
            Err(_) if result.as_ref().is_err_and(Error::is_outcome_unknown) => return,
            Err(ErrorKind::Status(status)) => format!("failed {}", status.as_u16()),
            Err(ErrorKind::Undecodable) => "ok".to_owned(),
            Err(_) => "not sent".to_owned(),
        };
        // If the file was emptied meanwhile, that place is no longer this line's.
        let is_there = self.file.metadata().is_ok_and(|now| now.len() > self.offset);
        let written = self.file.seek(SeekFrom::Start(self.offset)).and_then(|_| {
            if is_there { self.file.write_all(padded(&outcome).as_bytes()) } else { Ok(()) }
        });
        if let Err(error) = written {
            tracing::warn!(%error, "the audit file lacks the outcome of a write");
        }
    }
}

fn padded(outcome: &str) -> String {
    format!("{:OUTCOME_BYTES$}", format!("\"{outcome}\""))
}

fn shorten_texts(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > MAX_TEXT_BYTES => {
            *text = format!("[{} bytes]", text.len())
        }
        Value::Array(items) => items.iter_mut().for_each(shorten_texts),
        Value::Object(fields) => fields.values_mut().for_each(shorten_texts),
        _ => {}
    }
}
