//! Saying in a few words what an edit did to a text.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::words::{changed_tags, split};
use crate::client::quote;

const LONGEST_QUOTE: usize = 40;

/// Such as `renamed #code to #snippets in`. `None` if the edit was more than one thing.
pub(super) fn phrase(before: &str, after: &str) -> Option<String> {
    if let Some((removed, added)) = changed_tags(before, after) {
        return Some(of_tags(&removed, &added));
    }
    let mut places = places(before, after);
    places.dedup();
    let [(old, new)] = &places[..] else { return None };
    Some(match (old.trim(), new.trim()) {
        ("", "") => return None,
        ("", "x") => "ticked tasks in".to_owned(),
        ("x", "") => "unticked tasks in".to_owned(),
        ("", new) => format!("added {} to", shortened(new)),
        (old, "") => format!("removed {} from", shortened(old)),
        (old, new) => format!("replaced {} with {} in", shortened(old), shortened(new)),
    })
}

fn of_tags(removed: &[&str], added: &[&str]) -> String {
    if removed.is_empty() {
        return format!("added {} to", added.join(" "));
    }
    if added.is_empty() {
        return format!("removed {} from", removed.join(" "));
    }
    // Children are renamed with their parent, and are not named.
    let mut renames: Vec<(&str, &str)> =
        removed.iter().copied().zip(added.iter().copied()).collect();
    for rename in &mut renames {
        while let Some(((old, child), (new, same))) =
            rename.0.rsplit_once('/').zip(rename.1.rsplit_once('/'))
            && child == same
        {
            *rename = (old, new);
        }
    }
    renames.dedup();
    match renames[..] {
        [(old, new)] if removed.len() == added.len() => format!("renamed {old} to {new} in"),
        _ => format!("replaced {} with {} in", removed.join(" "), added.join(" ")),
    }
}

/// The old and the new text at each place. Places with only a space between them are one.
fn places(before: &str, after: &str) -> Vec<(String, String)> {
    let (before, after) = (split(before), split(after));
    let mut places: Vec<(String, String)> = Vec::new();
    let mut is_open = false;
    for change in capture_diff_slices(Algorithm::Myers, &before, &after) {
        let (old, new) = (before[change.old_range()].concat(), after[change.new_range()].concat());
        let belongs = change.tag() != DiffTag::Equal || (is_open && old == " ");
        match places.last_mut() {
            Some(place) if belongs && is_open => {
                place.0 += &old;
                place.1 += &new;
            }
            _ if belongs => places.push((old, new)),
            _ => {}
        }
        is_open = belongs;
    }
    places
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => quote(&format!("{}…", &text[..cut])),
        None => quote(text),
    }
}

#[cfg(test)]
mod tests {
    use super::phrase;

    #[test]
    fn an_edit_is_named_by_what_it_did() {
        for (before, after, expected) in [
            ("a #code #code/rust", "a #bits #bits/rust", Some("renamed #code to #bits in")),
            ("a #code/rust", "a #bits/rust", Some("renamed #code to #bits in")),
            ("a", "a\n\n#one #two", Some("added #one #two to")),
            ("Met #old friends", "Met old friends", Some("removed #old from")),
            ("Ada King, Ada King", "Bo Li, Bo Li", Some(r#"replaced "Ada King" with "Bo Li" in"#)),
            ("- [ ] a\n- [ ] b", "- [x] a\n- [x] b", Some("ticked tasks in")),
            ("a", "a\n- rye", Some(r#"added "- rye" to"#)),
            ("one, two", "three, four", None),
        ] {
            assert_eq!(phrase(before, after).as_deref(), expected);
        }
    }
}
