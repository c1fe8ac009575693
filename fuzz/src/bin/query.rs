//! The query parser, and matching a query against any text.

#![no_main]

use memos_mcp_search::{Field, Matcher, Query, Vocabulary, find, matching_lines};

libfuzzer_sys::fuzz_target!(|input: (&str, &str)| {
    let (typed, text) = input;
    let query = Query::parse(typed);
    assert_eq!(query.is_empty(), typed.trim().is_empty());

    let mut vocabulary = Vocabulary::default();
    let document = [vocabulary.read(text, Field::BODY)];
    let matcher = Matcher::new(&vocabulary, &query);
    matcher.has_all(&document);
    assert!(matcher.rank([&document]).iter().all(|(_, score)| score.is_finite()));
    for line in matching_lines(text, &query) {
        assert!(line.text.is_char_boundary(line.position()));
    }
    assert!(find(text, typed).into_iter().all(|range| text.get(range).is_some()));
});
