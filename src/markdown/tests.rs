use super::*;

#[test]
fn open_tasks_are_whole_lines_outside_code() {
    let note = "- [ ] one\r\n- [x] done\r\n  * [ ] nested **two**\r\n\r\n> 1. [ ] quoted\n\n```\n- [ ] code\n```\n[ ] prose";
    assert_eq!(open_tasks(note), ["- [ ] one", "  * [ ] nested **two**", "> 1. [ ] quoted"]);
}

#[test]
fn titles() {
    for (note, expected) in [
        ("\n\n## Plan\ntext", "Plan"),
        ("\u{feff}# Plan\r\ntext", "Plan"),
        ("#work today", "#work today"),
        ("---\n```rust\nfn main() {}", "fn main() {}"),
        ("#work #plans\n\n# Plan", "Plan"),
        ("#work #plans", "#work #plans"),
        ("", ""),
    ] {
        assert_eq!(title(note), expected);
    }
    assert_eq!(title(&"é".repeat(61)), format!("{}…", "é".repeat(60)));
}

fn slices(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<&str> {
    ranges.into_iter().map(|range| &text[range]).collect()
}

#[test]
fn each_link_knows_where_its_target_is_written() {
    let note = "[a](<my lease.pdf> \"t\") [![b `](`](p_(1).png)](/x) <https://c.example> [d][L] [l][] \
        [l] []() [[Plan#Top|the plan]] ![[e f.png]]\n\n[l]:\n  /defined 'title'";
    let links = Document::with_wiki_links(note).links;
    let defined = "/defined";
    let expected = [
        "my lease.pdf",
        "/x",
        "p_(1).png",
        "https://c.example",
        defined,
        defined,
        defined,
        "",
        "Plan#Top",
        "e f.png",
    ];
    assert_eq!(slices(note, links.iter().map(|link| link.target.clone())), expected);
    assert_eq!(links.iter().map(|link| &link.url).collect::<Vec<_>>(), expected);
    assert_eq!(links.iter().filter(|link| link.is_picture).count(), 2);
    let document = Document::parse(note);
    assert_eq!(document.links.len(), 8);
    let labels = document.labels.into_iter().map(|label| label.range);
    assert_eq!(slices(note, labels), ["[L]", "[]", "", "[l]"]);
}

#[test]
fn addresses_are_found_with_or_without_a_scheme() {
    let note = "(https://a.example/M_(p)) ada@acme.com, 在acme.com/x https://b.example#top 很好.";
    assert_eq!(
        slices(note, Document::parse(note).addresses()),
        ["https://a.example/M_(p)", "ada@acme.com", "acme.com/x", "https://b.example#top"]
    );
}

#[test]
fn the_plain_reading_drops_marks_and_keeps_lines() {
    assert_eq!(
        plain("***steep*** hill\r\na\\_b `c*d` ~~e~~ R&amp;D \\\\ snake_case\n```\n**x** \\_\n```"),
        "steep hill\r\na_b c*d e R&D \\ snake_case\n```\n**x** \\_\n```"
    );
}

#[test]
fn remote_pictures_and_embeds_are_found() {
    for note in [
        "![](https://far.example/a)",
        "![a]\n\n[a]: <//far.example/a>",
        "![](h&#116;tps://far.example/a)",
        "a <IMG alt='>' src=https://far.example/a>",
        "> <img\n> src=\"https://far.example/a\">",
        "<picture><source srcset=\"/a 1x,https://far.example/a 2x\"></picture>",
        "<iframe src=\"https://far.example/a\"></iframe>",
        "<p><a href=\"https://far.example/a\">https://far.example/a</a></p>",
        "$![](https://far.example/a)$",
        "a\n===\n    ![](https://far.example/a)",
        "```mermaid\ngraph LR\nA@{ img: \"https://far.example/a\" }\n```",
    ] {
        let found = Document::parse(note).remote_embeds();
        assert!(found.iter().any(|it| it.contains("//far.example/a")), "{note}: {found:?}");
    }
    for note in [
        "$12 ![](/file/attachments/a) [b](https://far.example) https://far.example ![[c.png]]",
        "`![](https://far.example)`\n\n---\n\n```html\n<img src=\"https://far.example\">\n```",
        "<a href=\"https://far.example\">a</a> <img src=\"/a.png\">",
        "```mermaid\ngraph LR\nA -- HTTP --> B\n```",
    ] {
        assert_eq!(Document::parse(note).remote_embeds().first(), None, "{note}");
    }
    let list = "$1 or $2\n\n- [ ] ![[a]](b)\n- [ ] salt & pepper\n- [ ] tea";
    let edited = list.replace("[ ]", "[x]").replace("tea", "jam");
    assert_eq!(Document::parse(list).remote_embeds(), Document::parse(&edited).remote_embeds());
}

#[test]
fn a_link_is_lone_if_it_shows_its_address_and_fills_a_paragraph() {
    let url = "https://a.example/x_y";
    for lone in ["U", "<U>", "[U](U)", "U<!-- c -->"].map(|form| form.replace('U', url)) {
        for note in [format!("Title\r\n\r\n{lone}\r\n\r\n#read"), format!("{lone}\n---")] {
            let found = Document::parse(&note).lone_links();
            let [(range, address)] = &found[..] else { panic!("{note}: {found:?}") };
            assert_eq!((&note[range.clone()], &**address), (&*lone, url));
        }
    }
    for note in ["See U", "U\n#read", "- U", "> U", "[a](U)", "`U`", "![U](U)", "[U](/other)"] {
        assert_eq!(Document::parse(&note.replace('U', url)).lone_links(), [], "{note}");
    }
}

#[test]
fn ticking_and_removing_add_no_words() {
    let before = "- [ ] call #mum, today\n- [x] pay 12 34\n东京很好";
    for after in [before, "", "- [x] call mum\n- [ ] pay 34", "- [X] pay\n东京好"] {
        assert!(words::only_ticks_or_removes(before, after), "{after}");
    }
    for after in ["pay call", "cal", "1234", "- [ ] call dad", "pay pay"] {
        assert!(!words::only_ticks_or_removes(before, after), "{after}");
    }
}

#[test]
fn any_text_has_ranges_that_can_be_sliced() {
    let pieces = [
        "[",
        "]",
        "(",
        ")",
        "![",
        "[[",
        "]]",
        "](",
        "]:",
        "[^",
        "[a]",
        "[]",
        "<",
        ">",
        "|",
        "\\",
        "`",
        "```",
        "*",
        "**",
        "~",
        "$",
        "&amp;",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "\t",
        "- ",
        "[ ] ",
        "# ",
        "#",
        "é",
        "a",
        "---",
        "https://a.bc",
        "<img src=",
        "\"",
        "\u{a0}",
        "\0",
        "\n[a]: é\n",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..20_000 {
        let note: String = (0..random.usize(..16)).filter_map(|_| random.choice(pieces)).collect();
        let read = || {
            for document in [Document::parse(&note), Document::with_wiki_links(&note)] {
                slices(&note, document.links.iter().map(|link| link.target.clone()));
                slices(&note, document.labels.iter().map(|label| label.range.clone()));
                slices(&note, document.addresses());
            }
            let document = Document::parse(&note);
            slices(&note, document.lone_links().into_iter().map(|(range, _)| range));
            document.remote_embeds();
            plain(&note).matches('\n').count()
        };
        assert_eq!(
            std::panic::catch_unwind(read).ok(),
            Some(note.matches('\n').count()),
            "{note:?}"
        );
    }
}
