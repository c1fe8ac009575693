//! Plain text and e-mail.

use super::{made::fixture, read_each, read_one};
use crate::support::assert_mentions;

#[tokio::test]
async fn text_is_read_in_its_own_encoding() {
    let utf16: Vec<u8> = "\u{feff}Grüße".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str); 8] = [
        (&utf16, "Grüße"),
        (b"padded\0", "padded\0"),
        ("\u{feff}Grüße".as_bytes(), "Grüße"),
        (b"caf\xc3\xa9 \xff", "café \u{fffd}"),
        (b"La r\xe9union co\xfbte 5 \x80", "La réunion coûte 5 €"),
        (b"\xcf\xf0\xe8\xe2\xe5\xf2, \xea\xe0\xea \xe4\xe5\xeb\xe0", "Привет, как дела"),
        (b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd", "こんにちは"),
        (b"\xd5\xe2\xca\xc7\xd2\xbb\xd5\xc5\xb7\xa2\xc6\xb1", "这是一张发票"),
    ];
    let read = read_each(&cases.map(|(bytes, _)| ("a.csv", bytes))).await;
    assert_eq!(read, cases.map(|(_, text)| text));
    assert_mentions(&read_one("a.txt", b"\x89PNG\0\0").await, &["it is not text"]);
}

#[tokio::test]
async fn an_email_is_decoded_and_its_attachments_are_named() {
    assert_mentions(
        &read_one("booking.eml", &fixture("mail_qp.eml")).await,
        &["Subject: Buchungsbestätigung", "für München ist bestätigt. Booking code QUOKKA7."],
    );
    let mail = "From: Zoe <zoe@example.org>\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/html; charset=iso-8859-1\r\nContent-Transfer-Encoding: base64\r\n\r\n\
        PGI+R3L832U8L2I+\r\n\
        --b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename=bill.pdf\r\n\r\n\
        %PDF\r\n--b--\r\n";
    assert_eq!(
        read_one("a.eml", mail.as_bytes()).await,
        "From: Zoe <zoe@example.org>\n\nGrüße\n[Not read: what is attached to it: bill.pdf.]"
    );
}
