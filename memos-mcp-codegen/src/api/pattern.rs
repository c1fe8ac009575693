//! What a `pattern` means, as far as the generator needs to know.

/// A pattern without the `/…/flags` that some documents write around it.
pub(super) fn bare(pattern: &str) -> String {
    match pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
        Some((inner, flags)) if flags.chars().all(|flag| "gimsuxy".contains(flag)) => {
            let flags = flags.replace(['g', 'u', 'y'], "");
            if flags.is_empty() { inner.to_owned() } else { format!("(?{flags}){inner}") }
        }
        _ => pattern.to_owned(),
    }
}

/// Whether a pattern surely matches a slash, as `shelves/[^/]+` does. A slash in a class or
/// beside a lookaround may be there to rule one out, so it does not count.
pub(super) fn expects_slash(pattern: &str) -> bool {
    if ["(?!", "(?=", "(?<!", "(?<=", "(?#"].iter().any(|opening| pattern.contains(opening)) {
        return false;
    }
    let mut letters = pattern.chars().peekable();
    let mut open_classes = 0_usize;
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if letters.peek() != Some(&'/') => drop(letters.next()),
            '[' => {
                open_classes += 1;
                // A bracket that comes first is a member of the class.
                letters.next_if_eq(&'^');
                letters.next_if_eq(&']');
            }
            ']' => open_classes = open_classes.saturating_sub(1),
            '/' if open_classes == 0 => return true,
            _ => {}
        }
    }
    false
}
