//! An e-mail's main headers and its text.

use mail_parser::{Addr, MessageParser, MimeHeaders};

use super::{FileText, Unreadable, part, short};

const ATTACHMENTS_NAMED: usize = 5;

pub(super) fn read(file: &[u8]) -> Result<FileText, Unreadable> {
    // Windows editors add a byte order mark, which would hide the first header.
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let mail = MessageParser::default().parse(file).ok_or(Unreadable::Damaged)?;
    let mut lines = Vec::new();
    for (header, people) in [("From", mail.from()), ("To", mail.to()), ("Cc", mail.cc())] {
        let Some(people) = people else { continue };
        lines.push(format!("{header}: {}", Vec::from_iter(people.iter().map(person)).join(", ")));
    }
    lines.extend(mail.date().map(|date| format!("Date: {}", date.to_rfc3339())));
    lines.extend(mail.subject().map(|subject| format!("Subject: {subject}")));
    let bodies = (0..mail.text_body_count()).filter_map(|body| mail.body_text(body));
    lines.extend(bodies.map(|body| format!("\n{}", body.replace("\r\n", "\n"))));

    let names = mail.attachments().map(|file| short(file.attachment_name().unwrap_or("unnamed")));
    let names = Vec::from_iter(names.take(ATTACHMENTS_NAMED)).join(", ");
    let unread = match mail.attachment_count() {
        0 => None,
        1..=ATTACHMENTS_NAMED => Some(format!("what is attached to it: {names}")),
        count => Some(format!("its {count} attachments, such as {names}")),
    };
    Ok(part(&lines.join("\n"), Vec::from_iter(unread)))
}

fn person(person: &Addr) -> String {
    match (person.name(), person.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    }
}
