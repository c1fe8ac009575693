//! Writing filters in the part of CEL that every version reads alike.

use crate::markdown::tags::is_invisible;

/// A string literal that holds `text` and nothing more.
pub fn quote(text: &str) -> String {
    // JSON's escapes are CEL's too, and serde_json writes no surrogate pairs, which CEL refuses.
    serde_json::Value::from(text).to_string()
}

/// Our `condition` and the caller's `filter`, which cannot reach outside its brackets.
///
/// A filter whose brackets do not pair up is returned alone, for Memos to refuse as written.
pub(super) fn all_of(condition: &str, filter: Option<&str>) -> String {
    match filter.filter(|filter| !filter.trim().is_empty()) {
        None => condition.to_owned(),
        Some(filter) if !brackets_pair_up(filter) => filter.to_owned(),
        // The line break ends a comment.
        Some(filter) if filter.contains("//") => format!("({filter}\n) && {condition}"),
        Some(filter) => format!("({filter}) && {condition}"),
    }
}

/// A filter that lets through every memo with this tag or a child of it, in any case.
///
/// Memos' tag test differs by version in case and children, so the tag is sought as text. The test
/// adds the memos whose text spells it with invisible characters.
pub fn may_have_tag(tag: &str) -> String {
    let (text, listed) = (quote(&format!("#{tag}")), quote(&tag.replace(is_invisible, "")));
    format!("(content.contains({text}) || tag in [{listed}])")
}

pub(super) fn names_parent(filter: &str) -> bool {
    tokens(filter).is_some_and(|tokens| tokens.contains(&"parent"))
}

/// Respells the tests that Memos accepts and never finds true: a `creator` that is `me` or a bare
/// username, a `has_…` flag that is compared with false, and the opposite of a test of tags for a
/// memo that has none. `me` is the caller's full name.
pub fn as_meant(filter: &str, me: Option<&str>) -> String {
    let Some(tokens) = tokens(filter) else { return filter.to_owned() };
    let mut respelled: Vec<String> = tokens.iter().map(|&token| token.to_owned()).collect();
    let mut has_changed = false;
    for (at, test) in tokens.windows(3).enumerate() {
        let is_creator_test = matches!(test[1], "==" | "!=" | "in") && test.contains(&"creator");
        if let [flag, "==", "false"]
        | [flag, "!=", "true"]
        | ["false", "==", flag]
        | ["true", "!=", flag] = *test
            && flag.starts_with("has_")
        {
            respelled[at..at + 3].fill(String::new());
            respelled[at] = format!("(!{flag})");
            has_changed = true;
        } else if is_creator_test {
            let list = tokens[at..].iter().take_while(|token| **token != "]").count();
            for index in at..at + if test[2] == "[" { list } else { 3 } {
                if let Some(name) = full_user_name(tokens[index], me) {
                    respelled[index] = quote(&name);
                    has_changed = true;
                }
            }
        }
    }
    if tokens.contains(&"!") {
        for (first, last) in (0..tokens.len()).filter_map(|at| test_of_tags(&tokens, at)) {
            // With no tags, SQL finds the test neither true nor false.
            respelled[first].insert_str(0, "(size(tags) > 0 && ");
            respelled[last].push(')');
            has_changed = true;
        }
    }
    if has_changed { respelled.join(" ") } else { filter.to_owned() }
}

/// The first and last token of a test that some tag passes, if one starts at `at`.
fn test_of_tags(tokens: &[&str], at: usize) -> Option<(usize, usize)> {
    let (opening, closing) = match tokens[at..] {
        [_, "in", "tags", ..] if tokens[at].ends_with(['"', '\'']) => return Some((at, at + 2)),
        ["tag", "in", "[", ..] => ("[", "]"),
        ["tags.exists", "(", ..] => ("(", ")"),
        _ => return None,
    };
    let mut depth = 0;
    let length = tokens[at..].iter().position(|token| {
        depth += i32::from(*token == opening) - i32::from(*token == closing);
        *token == closing && depth == 0
    })?;
    Some((at, at + length))
}

fn full_user_name(token: &str, me: Option<&str>) -> Option<String> {
    let name = token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    match name {
        "me" => me.map(str::to_owned),
        _ if name.is_empty() || name.contains(['/', '\\', '"', '\'']) => None,
        _ => Some(format!("users/{}", name.trim_start_matches('@'))),
    }
}

fn brackets_pair_up(filter: &str) -> bool {
    let deepen = |depth: usize, token: &str| match token {
        "(" => Some(depth + 1),
        ")" => depth.checked_sub(1),
        _ => Some(depth),
    };
    tokens(filter).and_then(|tokens| tokens.into_iter().try_fold(0, deepen)) == Some(0)
}

/// The strings, words and signs of a filter, without its comments. `None` if a string never ends.
fn tokens(filter: &str) -> Option<Vec<&str>> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.');
    let mut tokens = Vec::new();
    let mut rest = filter.trim_start();
    while let Some(first) = rest.chars().next() {
        let after_word = rest.trim_start_matches(is_in_word);
        let word = &rest[..rest.len() - after_word.len()];
        let sign = ["==", "!=", "<=", ">=", "&&", "||"].iter().find(|sign| rest.starts_with(*sign));
        let after = if rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
            continue;
        } else if after_word.starts_with(['"', '\'']) {
            after_string(after_word, word.ends_with(['r', 'R']))?
        } else if !word.is_empty() {
            after_word
        } else {
            &rest[sign.map_or(first.len_utf8(), |sign| sign.len())..]
        };
        tokens.push(&rest[..rest.len() - after.len()]);
        rest = after.trim_start();
    }
    Some(tokens)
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

    #[test]
    fn only_tests_that_are_never_true_are_respelled() {
        let respelled = |filter| as_meant(filter, Some("users/ana")).replace(' ', "");
        for (typed, meant) in [
            (r#"creator == "me""#, r#"creator=="users/ana""#),
            ("'ben' != creator && a.b('me')", r#""users/ben"!=creator&&a.b('me')"#),
            (
                r#"creator in ["me", "users/b"] || x == "me""#,
                r#"creatorin["users/ana","users/b"]||x=="me""#,
            ),
            ("has_link == false||true != has_code // no", "(!has_link)||(!has_code)"),
        ] {
            assert_eq!(respelled(typed), meant);
        }
        for kept in [r#"f("has_link == false")"#, "pinned == false", r#"creator == "users/me""#] {
            assert_eq!(as_meant(kept, Some("users/ana")), kept);
        }
    }

    #[test]
    fn a_cursors_bound_joins_any_whole_filter_and_no_broken_one() {
        let mut random = fastrand::Rng::with_seed(19);
        let terms = ["a", "f(é)", r#"")""#, r#""\"(""#, r#"r"\""#, "'''it's)'''", "b // )'\n"];
        for _ in 0..2000 {
            let mut filter = "pinned".to_owned();
            for _ in 0..4 {
                let (open, close) = if random.bool() { ("(", ")") } else { ("", "") };
                filter = format!("{open}{filter} || {}{close}", random.choice(terms).unwrap());
            }
            let joined = all_of("bound", Some(&filter));
            assert!(joined.starts_with(&format!("({filter}")) && joined.ends_with(") && bound"));
            for broken in [format!("{filter}) || ({filter}"), format!("({filter}")] {
                assert_eq!(all_of("bound", Some(&broken)), broken);
            }
        }
    }
}
