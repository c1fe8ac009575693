//! The words in a picture, by the `tesseract` program.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use super::{FileText, Unreadable, spelling};

/// A phone's largest usual photo. Short of memory, tesseract finds no words and reports no error.
const MAX_PIXELS: usize = 52_000_000;

pub(super) fn read(picture: &[u8], languages: &str) -> Result<FileText, Unreadable> {
    // Tesseract must get nothing but pictures.
    let size = imagesize::blob_size(picture).map_err(|_| Unreadable::NoReader)?;
    if size.width.saturating_mul(size.height) > MAX_PIXELS {
        return Err(Unreadable::TooLarge);
    }
    let mut command = Command::new("tesseract");
    // This mode also turns a photo the right way up. More threads only make it slower.
    command.args(["stdin", "stdout", "--psm", "1", "-l", languages]).env("OMP_THREAD_LIMIT", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(|_| Unreadable::ReaderFailed)?;
    child.stdin.take().map(|mut input| input.write_all(picture));
    let output = child.wait_with_output().map_err(|_| Unreadable::ReaderFailed)?;
    match output.status.code() {
        Some(0) => {}
        Some(_) if check(languages).is_ok() => return Err(Unreadable::Damaged),
        Some(_) => return Err(Unreadable::ReaderFailed),
        None => return Err(Unreadable::TooHeavy),
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let text = spelling::with_words_joined(text.trim(), text.lines().map(str::to_owned));
    Ok(FileText { text, unread: None, is_machine_read: true })
}

/// Says what is wrong, unless tesseract runs and has these languages.
pub(crate) fn check(languages: &str) -> Result<(), String> {
    let output = Command::new("tesseract").arg("--list-langs").output().map_err(|error| {
        format!("--ocr needs `tesseract`, which cannot be run: {error}. Install it on the PATH.")
    })?;
    let list = String::from_utf8_lossy(&output.stdout);
    let installed: Vec<&str> = list.lines().skip(1).collect();
    match languages.split('+').find(|language| !installed.contains(language)) {
        None => Ok(()),
        Some(missing) => Err(format!(
            "Tesseract has no language `{missing}`. Install it, or give --ocr some of these, \
             joined by +: {}.",
            installed.join(", ")
        )),
    }
}
