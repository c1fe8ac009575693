//! What is read of a PDF, and what is said about the rest.

use serde_json::json;

use super::{
    made::{fixture, pdf, showing},
    read_each, read_one,
};
use crate::support::{Memos, assert_mentions};

#[tokio::test]
async fn text_reads_as_it_looks() {
    // macOS spaces a row's cells apart, and pulls each cell's characters together again.
    let row = |y: u32| {
        format!(
            "BT /Text 1 Tf 10 0 0 10 72 {y} Tm (Ohio) Tj 10 0 0 10 200 {y} Tm 5 Tc \
             [(01)5000(2)5000(9)5000(,)5000(8)5000(6)5000(1)] TJ 0 Tc ET "
        )
    };
    let sideways = "BT /Text 12 Tf 0 1 -1 0 100 100 Tm (Rent) Tj 200 0 Td (900) Tj \
                    -200 -14 Td (Gas) Tj 200 0 Td (70) Tj ET";
    for (page, expected) in [
        (showing("(50 ) Tj /Symbol 12 Tf (m) Tj /Text 12 Tf (g) Tj"), "50 µg"),
        (showing("[(Gu)20(arantee)-300(ends in M\\344rz)] TJ"), "Guarantee ends in März"),
        (showing("/Gbk 12 Tf <b7a2c6b1> Tj"), "发票"),
        (showing("/Sjis 12 Tf <90bf8b818f91> Tj"), "請求書"),
        (showing("(10) Tj /Text 8 Tf 5 Ts (3) Tj 0 Ts /Text 12 Tf ( cells) Tj"), "10³ cells"),
        (showing("(Total 118) Tj 0.3 0 Td (Total 118) Tj"), "Total 118"),
        (showing("(Amount due) Tj 228 -670 Td (42) Tj"), "Amount due\n42"),
        (showing("(It\\264s so) Tj"), "It´s so"),
        (
            showing(
                "(pre- and post-war mainte-) Tj 0 -14 Td (nance in 2020-) Tj 0 -14 Td (2024) Tj",
            ),
            "pre- and post-war maintenance in 2020-2024",
        ),
        ([700, 686, 672].map(row).concat(), &["Ohio\t0 129,861"; 3].join("\n")),
        (sideways.to_owned(), "Rent 900 \nGas 70"),
    ] {
        assert_eq!(read_one("a.pdf", &pdf(&[&page], "")).await, expected);
    }
}

#[tokio::test]
async fn what_was_added_to_a_page_is_read() {
    let page = showing("(Name:) Tj 0 -30 Td (Insured:) Tj");
    let annotations = "/Annots[\
        <</Subtype/Widget/Rect[150 695 300 713]/Parent<</V<feff005a006f00eb>>>>>\
        <</Subtype/Widget/Rect[150 668 162 680]/AS/Yes>>\
        <</Subtype/FreeText/Rect[150 590 300 615]/Contents(Paid 5 \\240)>>\
        <</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(https://example.org/terms)>>>>]";
    assert_eq!(
        read_one("a.pdf", &pdf(&[&page], annotations)).await,
        "Name: Zoë \nInsured: ☒\nPaid 5 €\nhttps://example.org/terms"
    );
}

#[tokio::test]
async fn files_from_real_programs_are_read() {
    let after_other_bytes = [b"\r\n".to_vec(), fixture("groff_twocol.pdf")].concat();
    for (file, expected) in [
        (fixture("form_filled.pdf"), ["ZX99314", "Marguerite Okonkwo"]),
        (fixture("latex_cm.pdf"), ["Kündigung für", "café, résumé. The office"]),
        (after_other_bytes, ["Café", "the difficult insurance certificate"]),
        (fixture("restricted.pdf"), ["Take", "50 µg"]),
    ] {
        assert_mentions(&read_one("a.pdf", &file).await, &expected);
    }
}

#[tokio::test]
async fn what_gave_no_text_is_named() {
    let drawn = "9 300 9 9 re f 20 300 9 9 re f BT /Text 9 Tf 300 20 Td (Draft) Tj ET";
    let font = showing("(Dose:) Tj 0 -14 Td /Unknown 12 Tf <002400450046> Tj");
    let pages = pdf(&[&showing("(Cover) Tj"), drawn, drawn, &font], "");
    let read = read_each(&[
        ("pages.pdf", &pages),
        ("footer.pdf", &fixture("scan_footer.pdf")),
        ("scan.pdf", &fixture("receipt_scan.pdf")),
        ("locked.pdf", &fixture("locked.pdf")),
    ])
    .await;
    let notice = "Not read: pages 2-3 (scanned or drawn), page 4 (text in the font Song).";
    assert_mentions(&read[0], &["Cover", "Dose:", notice]);
    let manual = include_str!("../../../docs/files.md");
    assert_mentions(manual, &[&format!("lease\"}}\n{}\n```", read[1])]);
    assert_mentions(&read[2], &["it is scanned"]);
    assert_mentions(&read[3], &["it is encrypted"]);
}

#[tokio::test]
async fn search_finds_a_word_that_is_split_over_two_lines() {
    let memos = Memos::start().await;
    memos.ana.memo("boiler", "Boiler").await;
    let file = pdf(&[&showing("(Yearly mainte-) Tj 0 -14 Td (nance is due) Tj")], "");
    memos.ana.file("f", "letter.pdf", &file, Some("boiler")).await;
    let found = memos.tools().await.ok("search_memos", json!({"query": "maintenance"})).await;
    assert_eq!(found["memos"][0]["name"], "memos/boiler", "{found}");
}

#[tokio::test]
async fn rows_between_two_rules_stay_rows() {
    let rows =
        ["Guam 0 171", "Iowa 5 209", "Ohio 8 330", "Utah 2 415", "Wales 7 502", "York 1 611"];
    let mut page = String::new();
    for (row, y) in rows.iter().zip([700, 686, 672, 658, 644, 630]) {
        for (cell, x) in row.split(' ').zip([80, 180, 280]) {
            page += &format!("BT /Text 10 Tf {x} {y} Td ({cell}) Tj ET ");
        }
    }
    page.extend([712, 669, 626].map(|y| format!("72 {y} m 372 {y} l S ")));
    page.extend([72, 172, 272, 372].map(|x| format!("{x} 626 m {x} 712 l S ")));
    assert_eq!(read_one("a.pdf", &pdf(&[&page], "")).await, rows.join("\n"));
}
