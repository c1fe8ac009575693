//! Plain text, in whichever encoding it has.

use super::{FileText, Unreadable};

pub(crate) fn text(file: Vec<u8>) -> Result<FileText, Unreadable> {
    let mut text = String::from_utf8(file).or_else(|error| decode(error.as_bytes()))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    // Any bytes are text in some encoding, but text has at most a stray one of these codes.
    let control_codes = text.bytes().filter(|&byte| byte < 7).count();
    if control_codes > 1 + text.len() / 200 {
        return Err(Unreadable::NotText);
    }
    Ok(FileText { text, ..Default::default() })
}

#[cfg(feature = "file-readers")]
fn decode(file: &[u8]) -> Result<String, Unreadable> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

    // The detector gives up on UTF-8 at the first stray byte. Other encodings make good UTF-8
    // characters only by chance, and so make fewer of them than bad ones.
    let (mut good, mut bad) = (0, 0);
    for chunk in file.utf8_chunks() {
        good += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    if good >= bad {
        return Ok(String::from_utf8_lossy(file).into_owned());
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file, true);
    // A byte order mark, as UTF-16 has, overrides the guess.
    Ok(detector.guess(None, Utf8Detection::Allow).decode(file).0.into_owned())
}

#[cfg(not(feature = "file-readers"))]
fn decode(_: &[u8]) -> Result<String, Unreadable> {
    Err(Unreadable::NoReader)
}
