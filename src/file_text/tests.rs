#![allow(clippy::unwrap_used, reason = "helpers of tests")]

use std::io::{Cursor, Write};

use lopdf::{Document, Object, Stream, dictionary};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

async fn text(format: Format, file: impl Into<Bytes>) -> Result<String, Unreadable> {
    let settings = Settings { max_bytes: 1 << 20, ..Default::default() };
    read(format, file.into(), &settings).await.map(|read| read.text)
}

/// One page, with the font `/F` and the form `/X`.
fn document(page: &[u8], form: &[u8]) -> Document {
    let mut document = Document::with_version("1.7");
    let form = Stream::new(dictionary! {"Subtype" => "Form"}, form.to_vec());
    let form = document.add_object(form);
    let drawing = document.add_object(Stream::new(dictionary! {}, page.to_vec()));
    let font =
        dictionary! {"Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding"};
    let resources =
        dictionary! {"Font" => dictionary! {"F" => font}, "XObject" => dictionary! {"X" => form}};
    let pages = document.new_object_id();
    let page = dictionary! {"Type" => "Page", "Parent" => pages, "Contents" => drawing, "Resources" => resources};
    let kids = vec![Object::from(document.add_object(page))];
    document.set_object(pages, dictionary! {"Type" => "Pages", "Kids" => kids, "Count" => 1});
    let catalog = document.add_object(dictionary! {"Type" => "Catalog", "Pages" => pages});
    document.trailer.set("Root", catalog);
    document.trailer.set("ID", vec![Object::string_literal("id"); 2]);
    document.compress();
    document
}

fn saved(mut document: Document) -> Vec<u8> {
    let mut file = Vec::new();
    document.save_to(&mut file).unwrap();
    file
}

fn docx(body: &str) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("word/document.xml", SimpleFileOptions::default()).unwrap();
    write!(archive, "<w:document><w:body>{body}</w:body></w:document>").unwrap();
    archive.finish().unwrap().into_inner()
}

const PAGE: &[u8] = b"BT /F 10 Tf 0 700 Td [(Gu)20(arantee)-300(ends)] TJ 0 -12 Td (in M) Tj \
    20 0 Td (\xe4rz) Tj 40 0 Td (2031) Tj ET /X Do";

#[tokio::test]
async fn a_pdf_has_spaces_and_lines_where_it_has_gaps() {
    let file = saved(document(PAGE, b"BT /F 10 Tf (Stamp) Tj ET"));
    assert_eq!(text(Format::Pdf, file).await.unwrap(), "Guarantee ends\nin März 2031\nStamp\n");
}

#[tokio::test]
async fn only_a_pdf_that_needs_a_password_is_encrypted() {
    for (user_password, expected) in [("", Ok(true)), ("secret", Err(Unreadable::Encrypted))] {
        let mut document = document(PAGE, b"");
        let version = lopdf::EncryptionVersion::V2 {
            document: &document,
            owner_password: "owner",
            user_password,
            key_length: 128,
            permissions: lopdf::Permissions::all(),
        };
        document.encrypt(&version.try_into().unwrap()).unwrap();
        let found = text(Format::Pdf, saved(document)).await.map(|text| text.contains("März"));
        assert_eq!(found, expected);
    }
}

#[tokio::test]
async fn a_word_document_has_a_line_for_each_paragraph_and_row() {
    let file = docx(
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Sm</w:t></w:r>\
         <w:r><w:t>ith &amp; Zo&#235;</w:t><w:delText>gone</w:delText></w:r></w:p>\
         <w:tr><w:tc><w:p><w:t>Rent</w:t></w:p></w:tc><w:tc><w:p><w:t>900</w:t></w:p></w:tc></w:tr>",
    );
    assert_eq!(text(Format::Docx, file).await.unwrap(), "Smith & Zoë\nRent\t900\n");
}

#[tokio::test]
async fn text_is_read_in_its_own_encoding() {
    let utf16 = "\u{feff}Grüße".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, expected) in [
        (utf16, "Grüße"),
        (b"padded\0".to_vec(), "padded\0"),
        ("\u{feff}Grüße".into(), "Grüße"),
        (b"La r\xe9union co\xfbte 5 \x80".to_vec(), "La réunion coûte 5 €"),
        (b"\xcf\xf0\xe8\xe2\xe5\xf2, \xea\xe0\xea \xe4\xe5\xeb\xe0".to_vec(), "Привет, как дела"),
        (b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd".to_vec(), "こんにちは"),
    ] {
        assert_eq!(text(Format::Plain, file).await.unwrap(), expected);
    }
}

#[tokio::test]
async fn a_file_without_text_says_why() {
    for (format, file, expected) in [
        (Format::Plain, b"\x89PNG\0\0".to_vec(), Unreadable::NotText),
        (Format::Plain, vec![b'a'; 2 << 20], Unreadable::TooLarge),
        (Format::Pdf, b"%PDF-1.7".to_vec(), Unreadable::Damaged),
        (Format::Pdf, saved(document(b"0 0 9 9 re f", b"")), Unreadable::Scanned),
        (Format::Pdf, saved(document(b"/X Do", b"/X Do")), Unreadable::Scanned),
        (Format::Pdf, saved(document(&vec![b' '; 5 << 20], b"")), Unreadable::TooLarge),
        (Format::Docx, b"PK".to_vec(), Unreadable::Damaged),
        (Format::Docx, docx("<w:p>"), Unreadable::Damaged),
        (Format::Docx, b"\xd0\xcf\x11\xe0\xa1\xb1".to_vec(), Unreadable::Encrypted),
        (Format::Docx, docx(&format!("<w:t>{}</w:t>", "a".repeat(2 << 20))), Unreadable::TooLarge),
    ] {
        assert_eq!(text(format, file).await, Err(expected));
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut uncompressed = document(PAGE, b"");
    uncompressed.decompress();
    let (pdf, docx) = (saved(uncompressed), docx("<w:p><w:t>März</w:t></w:p>"));
    let mut damaged = |file: &[u8]| {
        let mut file = file.to_vec();
        for _ in 0..3 {
            let at = random.usize(..file.len());
            file[at] = random.u8(..);
        }
        file
    };
    let read =
        (0..300).flat_map(|_| [pdf::text(&damaged(&pdf), 999), docx::text(&damaged(&docx), 999)]);
    let (readable, unreadable): (Vec<_>, Vec<_>) = read.partition(Result::is_ok);
    assert!(!readable.is_empty() && !unreadable.is_empty());
}
