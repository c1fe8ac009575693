//! Writing filters in the part of CEL that every version reads alike.

/// A string literal that holds `text` and nothing more.
pub fn quote(text: &str) -> String {
    // JSON's escapes are CEL's too, and serde_json writes no surrogate pairs, which CEL refuses.
    serde_json::Value::from(text).to_string()
}

/// Our `condition` and the caller's `filter`, which cannot reach outside its brackets.
///
/// A filter whose brackets do not pair up is returned alone, for Memos to refuse as written.
pub fn all_of(condition: &str, filter: Option<&str>) -> String {
    match filter.filter(|filter| !filter.trim().is_empty()) {
        None => condition.to_owned(),
        Some(filter) if !brackets_pair_up(filter) => filter.to_owned(),
        // The line break ends a comment.
        Some(filter) if filter.contains("//") => format!("({filter}\n) && {condition}"),
        Some(filter) => format!("({filter}) && {condition}"),
    }
}

fn brackets_pair_up(filter: &str) -> bool {
    let mut depth = 0usize;
    let mut rest = filter;
    let mut previous = ' ';
    while let Some(next) = rest.chars().next() {
        let after = match next {
            '"' | '\'' => after_string(rest, matches!(previous, 'r' | 'R')),
            '/' if rest.starts_with("//") => {
                Some(rest.split_once('\n').map_or("", |(_, after)| after))
            }
            ')' if depth == 0 => None,
            _ => rest.get(next.len_utf8()..),
        };
        let Some(after) = after else { return false };
        depth = depth + usize::from(next == '(') - usize::from(next == ')');
        (rest, previous) = (after, next);
    }
    depth == 0
}

/// What follows the string literal that `text` starts with.
fn after_string(text: &str, is_raw: bool) -> Option<&str> {
    let mark = [r#"""""#, "'''", "\"", "'"].into_iter().find(|mark| text.starts_with(mark))?;
    let mut letters = text.strip_prefix(mark)?.chars();
    loop {
        if let Some(after) = letters.as_str().strip_prefix(mark) {
            return Some(after);
        }
        if letters.next()? == '\\' && !is_raw {
            letters.next();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_stays_inside_its_brackets() {
        assert_eq!(all_of("ours", None), "ours");
        assert_eq!(all_of("ours", Some(" ")), "ours");
        assert_eq!(all_of("ours", Some("a || b")), "(a || b) && ours");
        assert_eq!(all_of("ours", Some("a // )")), "(a // )\n) && ours");
        for paired in [r#"f(":)")"#, r#"f("\")")"#, r#"f(r"\")"#, r#"f('''it's)''')"#, r#"f("")"#] {
            assert_eq!(all_of("ours", Some(paired)), format!("({paired}) && ours"));
        }
        for unpaired in ["a) || (b", "f(a", r#"f("a)"#] {
            assert_eq!(all_of("ours", Some(unpaired)), unpaired);
        }
    }
}
