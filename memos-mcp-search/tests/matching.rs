//! What matches, what is only near, and in what order.

use memos_mcp_search::{
    Field, Matcher, Query, Text, Vocabulary, find, fold, matching_lines, matching_marked_lines,
};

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
fn words_can_be_ruled_out() {
    let texts = ["medlar tree", "medlar jams", "medlar jelly -5 --force", "NOT a medlar AND"];
    for (query, expected) in [
        ("medlar NOT jam", &[0, 2, 3][..]),
        ("medlar -jam", &[0, 2, 3]),
        ("medlar AND NOT jam", &[0, 2, 3]),
        ("medlar NOT (jam OR jelly)", &[0, 3]),
        ("-\"medlar j\" medlar", &[0, 3]),
        ("NOT tree", &[1, 2, 3]),
        ("medlar AND tree", &[0]),
        ("-5", &[2]),
        ("--force", &[2]),
        ("AND medlar NOT", &[3]),
        ("medlar not", &[3]),
    ] {
        let found: Vec<usize> = (0..4).filter(|&at| has_all(texts[at], query)).collect();
        assert_eq!(found, expected, "{query}");
    }
}

#[test]
fn a_number_matches_however_its_thousands_are_marked() {
    for (text, query, expected) in [
        ("Paid 2,760.", "2760", true),
        ("Paid 2760", "2,760", true),
        ("CHF 2’760.50", "2.760,50", true),
        ("€1.340,50", "1340", true),
        ("1,234,567", "1234567", true),
        ("Miete 340,50", "340,50", true),
        ("Miete 340,50", "340.50", true),
        ("Miete 340,50", "340", true),
        ("On 04.03.2026", "2026", true),
        ("192.168.100.200", "192.168", true),
        ("Miete 1.340,50", "340,50", false),
        ("Paid 2,760", "760", false),
        ("Paid 12,760", "2760", false),
        ("0.760", "0760", false),
        ("A2760", "2760", false),
    ] {
        assert_eq!(has_all(text, query), expected, "{text}: {query}");
    }
    let lines = matching_lines("Rent\nIt was 2,760 then", &Query::parse("2760"));
    assert_eq!(&lines[0].text[lines[0].position()..], "2,760 then");
}

#[test]
fn a_phrase_is_found_with_or_without_its_markup() {
    let (source, plain) = ("Up\na **steep** hill", "Up\na steep hill");
    let mut vocabulary = Vocabulary::default();
    let text = vocabulary.read_marked(source, plain, Field::BODY);
    for (query, expected) in
        [("\"steep hill\"", true), ("\"**steep**\"", true), ("\"hill up\"", false)]
    {
        assert_eq!(Matcher::new(&vocabulary, &Query::parse(query)).has_all([&text]), expected);
    }
    let lines = matching_marked_lines(source, plain, &Query::parse("\"steep hill\""));
    assert_eq!(&lines[0].text[lines[0].position()..], "steep** hill");
}

#[test]
fn a_short_word_is_no_misspelling_of_one_that_is_there() {
    assert_eq!(ranked(&["Porto in May", "Port the app"], "Porto"), ["Porto in May"]);
    assert_eq!(ranked(&["Port the app"], "Porto"), ["Port the app"]);
}

#[test]
fn duplicates_are_the_same_or_nearly_so() {
    let soup = "Lentil soup: fry an onion with cumin, add red lentils and stock, finish with lemon";
    let again = format!("Saved again: {soup}");
    let (vocabulary, documents) = read(&[
        soup,
        "Ran 5k",
        "",
        "Tea",
        &again,
        "Ran 10k",
        "",
        "tea!",
        "Lentil soup for lunch",
        soup,
    ]);
    let groups = vocabulary.duplicates(&documents.iter().flatten().collect::<Vec<_>>());
    let numbers = |group: &Vec<(usize, f32)>| group.iter().map(|it| it.0).collect::<Vec<_>>();
    assert_eq!(groups.iter().map(numbers).collect::<Vec<_>>(), [vec![0, 4, 9], vec![3, 7]]);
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
        ",000",
        ".",
        "ال",
        "ы",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..10)).filter_map(|_| random.choice(pieces)).collect();
        let is_ruled_out = Query::parse(&text).has_exclusions();
        assert_eq!(has_all(&format!("x {text} y"), &text), !is_ruled_out, "{text:?}");
        assert_eq!(Query::parse(&text).is_empty(), text.trim().is_empty(), "{text:?}");
        for line in matching_lines(&text, &Query::parse(&text)) {
            assert!(line.text.is_char_boundary(line.position()), "{text:?}");
        }
    }
}
