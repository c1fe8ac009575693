use super::{random_edits::case, take_back};

#[test]
fn later_edits_survive() {
    for (before, after, now, expected) in [
        ("a", "a\nours", "a\nours\ntheirs", "a\ntheirs"),
        ("a\r\nb", "a\r\nb\r\nours", "A\r\nb\r\nours\r\ntheirs", "A\r\nb\r\ntheirs"),
        ("[ ] a\n[ ] b", "[x] a\n[ ] b", "[x] a\n[x] b", "[ ] a\n[x] b"),
        ("milk\nAda", "tea\nAda", "tea\nAda now\nPack", "milk\nAda now\nPack"),
        ("milk 1\nmilk 2", "tea 1\ntea 2", "tea 1\njam\ntea 2", "milk 1\njam\nmilk 2"),
        ("a\n\nb", "a\n\nb\n\nours", "A\n\nb\n\nours\n\nmine", "A\n\nb\n\nmine"),
        ("a\ngone\nb", "a\nb", "a\nB", "a\ngone\nB"),
        ("a\ngone\nb", "a\nb", "A\nb", "A\ngone\nb"),
        ("a\ngone\nb\n", "a\nb\n", "top\na\nb\n", "top\na\ngone\nb\n"),
        ("The lease ends.", "The rent ends.", "The rent ends. Call.", "The lease ends. Call."),
        ("Buy milk", "Buy tea", "Get tea\nPack", "Get milk\nPack"),
        ("周一去北京开会", "周一去上海开会", "周二去上海开会", "周二去北京开会"),
        ("#aa #bb", "#cc #bb", "#cc #dd", "#aa #dd"),
        ("#aa #bb", "#cc #bb", "#cc #mine #bb", "#aa #mine #bb"),
        ("Go #aa #bb", "Go #aa", "Go #aa #mine", "Go #aa #bb #mine"),
        ("Plan", "Plan\n\n#ours", "Plan\n\n#ours #mine", "Plan\n\n#mine"),
        ("Plan", "Plan\n\n#ours", "Plan\n\n#mine #ours", "Plan\n\n#mine"),
        ("Go\n\n#aa", "Go\n\n#aa #ours", "Go\n\n#aa #ours #mine", "Go\n\n#aa #mine"),
        ("Go\nup", "Go\nup\n\n#ours", "Go #ours\nup\nnow", "Go\nup\nnow"),
        ("Go\nup\n\n#old", "Go\nup\n\n#new", "#new\n\nGo\nup", "#old\n\nGo\nup"),
    ] {
        assert_eq!(take_back(before, after, now).as_deref(), Ok(expected), "{now:?}");
        assert_eq!(take_back(before, after, expected).as_deref(), Ok(expected), "a repeat");
    }
    let among_ticks = take_back("[ ] get jam", "[x] get jam", "[x] get rye\n[x] pay");
    assert_eq!(among_ticks.as_deref(), Ok("[ ] get rye\n[x] pay"));
    let among_twins = take_back("[ ] up\n[ ] up", "[ ] up\n[x] up", "Day\n[ ] up\n[x] up");
    assert_eq!(among_twins.as_deref(), Ok("Day\n[ ] up\n[ ] up"));
}

#[test]
fn the_same_words_or_an_uncertain_place_clash() {
    let pills = ["[ ] pill\n[ ] lunch\n[ ] pill", "[ ] pill\n[ ] lunch\n[x] pill"];
    for (before, after, now) in [
        ("buy milk", "buy oat milk", "buy soy milk"),
        ("a", "a\n- rye", "a\n- rye bread"),
        ("meet at five", "meet at six", "meet at six sharp"),
        ("at five we meet", "at six we meet", "at six sharp we meet"),
        (pills[0], pills[1], "[x] pill\n[x] lunch\n[x] pill"),
        (pills[0], pills[1], "[x] pill\n[x] lunch\n[x] pill 2mg"),
        ("[ ] pill", "[x] pill", "[x] bread"),
        ("a\nb\nc", "a\nb\nc\n- rye", "- rye\na\nb\nc"),
    ] {
        let outcome = take_back(before, after, now);
        assert!(outcome.is_err(), "{now:?}: {outcome:?}");
    }
}

#[test]
fn random_later_edits_are_all_kept_or_nothing_changes() {
    let mut apart = 0;
    for seed in 0..4000 {
        let case = case(seed);
        match take_back(&case.before, &case.after, &case.now) {
            Ok(text) => assert_eq!(text, case.expected, "seed {seed}: {case:#?}"),
            Err(_) => assert!(!case.is_apart, "seed {seed} clashes: {case:#?}"),
        }
        apart += usize::from(case.is_apart);
    }
    assert!((500..3000).contains(&apart), "{apart} of the cases have edits that are apart");
}

#[test]
fn any_text_keeps_a_word_that_was_added_since() {
    let pieces =
        ["a", "é", " ", "\n", "\r\n", "\r", "\n\n", "word ", "#", "#tag", "日", "\u{2028}"];
    let mut random = fastrand::Rng::with_seed(29);
    for _ in 0..3000 {
        let mut text =
            || (0..random.usize(..10)).filter_map(|_| random.choice(pieces)).collect::<String>();
        let (before, after) = (text(), text());
        let now = format!(
            "{} mine {}",
            if before.len() % 2 == 0 { after.clone() } else { text() },
            text()
        );
        let merged = take_back(&before, &after, &now);
        assert!(merged.map_or(true, |text| text.contains("mine")), "{before:?} {after:?} {now:?}");
    }
}
