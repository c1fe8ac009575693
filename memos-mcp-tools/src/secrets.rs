//! Secrets as people paste them, and keeping them out of errors.

/// Chat programs and word processors turn straight quotes into the others.
const QUOTES: [char; 11] = ['"', '\'', '`', '‘', '’', '‚', '“', '”', '„', '«', '»'];
/// Blanking a few letters wherever they occur would garble a message.
const SHORTEST_SECRET: usize = 6;

/// A paste without the quotes and spaces around it, and without `label`, such as `Bearer `.
pub fn bare<'a>(pasted: &'a str, label: &str) -> &'a str {
    let is_around = |letter: char| letter.is_whitespace() || QUOTES.contains(&letter);
    without(pasted.trim_start_matches(is_around), label).trim_matches(is_around)
}

/// `text` without `start`, in any case.
pub fn without<'a>(text: &'a str, start: &str) -> &'a str {
    match text.split_at_checked(start.len()) {
        Some((head, rest)) if head.eq_ignore_ascii_case(start) => rest,
        _ => text,
    }
}

/// `text` without the secrets, since a server may quote what it was sent, plainly or as in a URL.
pub(crate) fn redact(text: &str, secrets: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let secrets = secrets.into_iter().filter(|secret| secret.as_ref().len() >= SHORTEST_SECRET);
    secrets.fold(text.to_owned(), |text, secret| {
        let encoded: String = form_urlencoded::byte_serialize(secret.as_ref().as_bytes()).collect();
        text.replace(secret.as_ref(), "[secret]").replace(&encoded, "[secret]")
    })
}
