//! Which reader a file needs.

use serde::{Deserialize, Serialize};

/// Memos knows few extensions, and calls what it does not know an octet stream.
const TEXT_TYPE_ENDINGS: [&str; 12] = [
    "json",
    "jsonl",
    "xml",
    "yaml",
    "toml",
    "sql",
    "script",
    "x-sh",
    "subrip",
    "x-tex",
    "php",
    "octet-stream",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Format {
    Plain,
    Mail,
    Pdf,
    Docx,
    Xlsx,
    Xls,
    Pptx,
    Ppt,
    Picture,
}

impl Format {
    /// `None` for a kind of file that has no reader, such as a recording.
    pub(crate) fn of(media_type: &str, filename: &str) -> Option<Self> {
        let media_type = media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let extension = filename.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is = |ending: &str| media_type.ends_with(ending);
        // The name comes first, since the type is often a guess: Windows calls CSV an Excel file.
        Some(match extension.to_lowercase().as_str() {
            "csv" | "tsv" => Self::Plain,
            "eml" | "mht" | "mhtml" => Self::Mail,
            "pdf" => Self::Pdf,
            "docx" | "docm" => Self::Docx,
            "xlsx" | "xlsm" => Self::Xlsx,
            "xls" => Self::Xls,
            "pptx" | "ppsx" => Self::Pptx,
            "ppt" => Self::Ppt,
            // It passes for text, but spells every accented letter as a code.
            "rtf" => return None,
            _ if is("/rfc822") => Self::Mail,
            _ if is("/pdf") => Self::Pdf,
            _ if is("wordprocessingml.document") => Self::Docx,
            _ if is("spreadsheetml.sheet") => Self::Xlsx,
            _ if is("presentationml.presentation") => Self::Pptx,
            _ if media_type.starts_with("text/") || TEXT_TYPE_ENDINGS.into_iter().any(is) => {
                Self::Plain
            }
            _ if media_type.starts_with("image/") => Self::Picture,
            _ => return None,
        })
    }
}
