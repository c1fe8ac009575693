//! Word, Excel and PowerPoint files.

use serde_json::json;

use super::{
    made::{docx, fixture, pptx, xlsx},
    read_one, texts,
};
use crate::support::{Memos, assert_mentions};

const SYMBOL: &str = r#"<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>"#;

fn run(text: &str, style: &str) -> String {
    format!(r#"<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

#[tokio::test]
async fn a_word_paragraph_reads_as_it_looks() {
    let styles = format!(
        r#"<w:style w:type="character" w:styleId="Greek"><w:rPr>{SYMBOL}</w:rPr></w:style>"#
    );
    let dose = |unit: &str| [&run("50 ", ""), unit, &run("g", "")].concat();
    let struck = |text| run(text, "<w:strike/>");
    for (runs, expected) in [
        (dose(r#"<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>"#), "50 µg"),
        (dose(&run("m", SYMBOL)), "50 µg"),
        (dose(&run("\u{f06d}", SYMBOL)), "50 µg"),
        (dose(&run("m", r#"<w:rStyle w:val="Greek"/>"#)), "50 µg"),
        (run("³ 5 W, \u{f0b4} 2", SYMBOL), "≥ 5 Ω, × 2"),
        (run("10", "") + &run("-3", r#"<w:vertAlign w:val="superscript"/>"#), "10⁻³"),
        (struck("9") + &struck("00") + &run(" 950", ""), "~~900~~ 950"),
        (run("Sm", "<w:b/>") + &run("ith &amp; a_b", ""), "Smith & a_b"),
        (run("Pay", "") + "<w:del><w:r><w:delText>ed</w:delText></w:r></w:del>", "Pay"),
        (
            format!(r#"<w:hyperlink r:id="link">{}</w:hyperlink>"#, run("Terms", "")),
            "Terms (https://example.org/terms)",
        ),
    ] {
        let file = docx(&format!("<w:p>{runs}</w:p>"), &[("styles", &styles)]);
        assert_eq!(read_one("a.docx", &file).await, expected);
    }
}

#[tokio::test]
async fn clauses_have_their_numbers() {
    let levels = [
        (7, "decimal", "%1."),
        (1, "decimal", "%1.%2"),
        (4, "lowerRoman", "(%3)"),
        (1, "upperLetter", "%4)"),
    ];
    let levels = levels.iter().enumerate().map(|(depth, (start, format, label))| {
        format!(r#"<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{label}"/></w:lvl>"#)
    });
    let numbering = format!(
        r#"<w:abstractNum w:abstractNumId="0">{}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
        <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"#,
        String::from_iter(levels)
    );
    let clause = |(list, depth): (u8, u8)| {
        format!(
            r#"<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list}"/></w:numPr></w:pPr>{}</w:p>"#,
            run("x", "")
        )
    };
    let body = [(1, 0), (1, 1), (1, 2), (1, 3), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0)].map(clause);
    assert_eq!(
        read_one("a.docx", &docx(&body.concat(), &[("numbering", &numbering)])).await,
        "7. x\n7.1 x\n(iv) x\nA) x\n7.2 x\n8. x\n8.1 x\n1. x\n2. x"
    );
}

#[tokio::test]
async fn what_word_shows_and_the_text_lacks_is_named() {
    let half = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>";
    for (runs, expected) in [
        (half.to_owned(), "Not read: the layout of its equations"),
        (run("50 \u{f06d}g", ""), "50 \u{fffd}g\n[Not read: the characters shown as \u{fffd}"),
    ] {
        let read = read_one("a.docx", &docx(&format!("<w:p>{runs}</w:p>"), &[])).await;
        assert_mentions(&read, &[expected]);
    }
    let old_container = [&b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"[..], &[0; 600]].concat();
    for (file, expected) in [
        (b"PK".to_vec(), "it is damaged"),
        (old_container, "it is encrypted"),
        (docx("<w:p/>", &[]), "has no text"),
    ] {
        assert_mentions(&read_one("a.docx", &file).await, &[expected]);
    }
}

#[tokio::test]
async fn sheets_and_slides_are_read() {
    let cells = r#"<c r="A1" t="inlineStr"><is><r><t>50</t></r><r><rPr><rFont val="Symbol"/></rPr><t>m</t></r><r><t>g</t></r></is></c><c r="C1"><v>2.5</v></c>"#;
    assert_eq!(
        read_one("a.xlsx", &xlsx(&format!("<row>{cells}</row>"))).await,
        "Doses\n\n50µg\t\t2.5"
    );
    let runs = r#"<a:r><a:t>50</a:t></a:r><a:r><a:rPr><a:latin typeface="Symbol"/></a:rPr><a:t>m</a:t></a:r><a:r><a:t>g</a:t></a:r>"#;
    assert_eq!(read_one("a.pptx", &pptx(runs)).await, "50µg");
    let old = read_one("costs.xls", &fixture("costs.xls")).await;
    assert_mentions(&old, &["Rent\t2026-03-01\t1,340.50 €\t25%"]);
    assert_eq!(read_one("bank.xls", b"Miete\t900 \x80").await, "Miete\t900 €");
}

#[tokio::test]
async fn a_long_sheet_is_read_to_its_end() {
    let row = |number| format!(r#"<row r="{number}"><c r="A{number}"><v>{number}</v></c></row>"#);
    let memos = Memos::start().await;
    memos.ana.file("f", "a.xlsx", &xlsx(&String::from_iter((1..=10_001).map(row))), None).await;
    let tools = memos.tools_as(&memos.ana, &["--max-result-bytes", "0"]).await;
    assert!(texts(&tools, json!({"name": "f"})).await[0].ends_with("\n10000\n10001"));
}
