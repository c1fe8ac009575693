//! What matches, what is only near, and in what order.

use memos_mcp_search::{Field, Matcher, Query, Text, Vocabulary, find, fold, matching_lines};

fn read(texts: &[&str]) -> (Vocabulary, Vec<[Text; 1]>) {
    let mut vocabulary = Vocabulary::default();
    let documents = texts.iter().map(|text| [vocabulary.read(text, Field::BODY)]).collect();
    (vocabulary, documents)
}

fn has_all(text: &str, query: &str) -> bool {
    let (vocabulary, documents) = read(&[text]);
    Matcher::new(&vocabulary, &Query::parse(query)).has_all(&documents[0])
}

fn ranked<'a>(texts: &[&'a str], query: &str) -> Vec<&'a str> {
    let (vocabulary, documents) = read(texts);
    let ranked = Matcher::new(&vocabulary, &Query::parse(query)).rank(&documents);
    ranked.into_iter().map(|(number, _)| texts[number]).collect()
}

#[test]
fn text_that_looks_the_same_matches() {
    for (a, b) in [
        ("Mum's", "Mum’s"),
        ("réunion", "re\u{301}union"),
        ("Café Málaga", "cafe\u{a0}malaga"),
        ("Straße", "STRASSE"),
        ("İstanbul ılık", "istanbul ILIK"),
        ("Łódź", "lodz"),
        ("ёлка", "Елка"),
        ("ΟΔΌΣ", "οδος"),
        ("ｶﾞｲﾄﾞ ＡＢ１", "ガイド ab1"),
        ("oﬃce hand\u{ad}book", "office handbook"),
        ("مُحَمَّد", "محمد"),
        ("2019–2020", "2019-2020"),
    ] {
        assert_eq!(fold(a), fold(b));
        assert!(has_all(a, b) && has_all(b, a), "{a} {b}");
        assert_eq!(find(&format!("x {a} y"), b).first(), Some(&(2..2 + a.len())), "{a} {b}");
    }
    for (a, b) in [("दूध", "दध"), ("が", "か"), ("мой", "мои"), ("ป่า", "ปา")]
    {
        assert_ne!(fold(a), fold(b));
    }
}

#[test]
fn forms_of_a_word_match_in_the_language_of_the_text() {
    for (text, query) in [
        ("Boiler serviced", "boilers servicing"),
        ("Call Mum", "Mum's"),
        ("Wir haben die Wohnungen besichtigt", "Wohnung"),
        ("La table est réservée pour nous", "reserver"),
        ("Fermeture de l’école", "ecoles"),
        ("Las reuniones con el arquitecto", "reunión"),
        ("Ho comprato i pomodori per la cena", "pomodoro"),
        ("Купил новые книги", "книга"),
        ("Saya sudah membaca surat untuk dia", "bacaan"),
        ("قرأت الكتاب", "كتاب"),
        ("किताबें खरीदीं", "किताब"),
        ("这家拉面馆很好吃", "拉面"),
        ("新しいiPhoneを買った", "iphone"),
        ("ร้านกาแฟอร่อย", "กาแฟ"),
        ("학교에서 만나요", "학교"),
        ("Learn C++ and #rust, 100% 👍", "c++ #rust 100% 👍"),
        ("The release is out", "\"lease is\""),
        ("tea with milk", "coffee OR tea milk?"),
    ] {
        assert!(has_all(text, query), "{text}: {query}");
    }
}

#[test]
fn other_words_do_not() {
    for (text, query) in [
        ("The release is out", "lease"),
        ("Take care of the plants", "car"),
        ("Skin care", "car"),
        ("#workout", "#work"),
        ("work", "#work"),
        ("Learn C", "C++"),
        ("Room 1204", "120"),
        ("面馆拉门", "拉面"),
        ("tea", "coffee OR tea milk"),
        ("green and tea", "\"green tea\""),
        ("anything", "?"),
        ("anything", "\u{200b}"),
    ] {
        assert!(!has_all(text, query), "{text}: {query}");
    }
}

#[test]
fn a_short_text_is_read_in_the_usual_language() {
    let (vocabulary, documents) = read(&["Rechnungen bezahlt", "Wir sind mit dem Zug gefahren"]);
    assert!(Matcher::new(&vocabulary, &Query::parse("Rechnung")).has_all(&documents[0]));
}

#[test]
fn the_terms_of_a_query() {
    for (text, expected) in [
        ("  Tea,\ttime? ", vec![vec!["Tea"], vec!["time"]]),
        ("a OR b OR “c d” e", vec![vec!["a", "b", "c d"], vec!["e"]]),
        ("OR a or b OR", vec![vec!["OR"], vec!["a"], vec!["or"], vec!["b"], vec!["OR"]]),
        (r#"5" nail "open"#, vec![vec!["5"], vec!["nail"], vec!["open"]]),
        (r#"is it "a b"?"#, vec![vec!["is"], vec!["it"], vec!["a b"]]),
        ("拉面，好吃？", vec![vec!["拉面"], vec!["好吃"]]),
        (" ", vec![]),
    ] {
        assert_eq!(Query::parse(text).terms(), expected);
    }
}

#[test]
fn a_question_or_a_near_miss_finds_its_text_first() {
    let texts = [
        "Where was that? It was there, and that was that.",
        "Ramen at Kanada-Ya",
        "Booked the resturant",
        "一兰拉面馆很好吃",
        "家里的门在那边",
        "Termin beim Zahnarzt",
    ];
    assert_eq!(ranked(&texts, "where was that ramen place"), [texts[1]]);
    assert_eq!(ranked(&texts, "restaurant"), [texts[2]]);
    assert_eq!(ranked(&texts, "raman"), [texts[1]]);
    assert_eq!(ranked(&texts, "那家好吃的拉面馆在哪里")[0], texts[3]);
    assert_eq!(ranked(&texts, "Zahnarzttermin"), [texts[5]]);
    assert!(ranked(&texts, "zebra").is_empty());
}

#[test]
fn a_copy_is_most_alike() {
    let (vocabulary, documents) =
        read(&["Buy oat milk and rye bread", "buy rye bread, oat milk", "Buy a kite", "Other"]);
    let texts: Vec<&Text> = documents.iter().flatten().collect();
    let likeness = vocabulary.likeness(texts[0], &texts);
    assert!(likeness[0] > 0.99 && likeness[1] > 0.8 && likeness[2] < 0.3 && likeness[3] == 0.0);
}

#[test]
fn lines_show_near_misses_only_for_want_of_the_word() {
    let lines = |text, query| {
        let lines = matching_lines(text, &Query::parse(query));
        lines.iter().map(|line| &line.text[line.position()..]).collect::<Vec<&str>>()
    };
    assert_eq!(lines("the release\r\nÉté: Leases\nthe end", "the lease"), ["Leases"]);
    assert_eq!(lines("a release\nthe end", "the lease"), ["release"]);
    assert_eq!(lines("面包\n吃拉面", "拉面"), ["拉面"]);
}

#[test]
fn any_text_finds_itself() {
    let pieces = [
        "\"",
        "“",
        " ",
        " OR ",
        "\\",
        "%",
        "_",
        "\n",
        "\0",
        "a",
        "B",
        "'s",
        "l'",
        "ß",
        "İ",
        "Σ",
        "👍",
        "\u{a0}",
        "é",
        "拉",
        "ก",
        "น้ำ",
        "कि",
        "?",
        "-",
        "7",
        "ال",
        "ы",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..10)).filter_map(|_| random.choice(pieces)).collect();
        assert!(has_all(&format!("x {text} y"), &text), "{text:?}");
        assert_eq!(Query::parse(&text).is_empty(), text.trim().is_empty(), "{text:?}");
        for line in matching_lines(&text, &Query::parse(&text)) {
            assert!(line.text.is_char_boundary(line.position()), "{text:?}");
        }
    }
}
