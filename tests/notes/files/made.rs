//! Small files to read.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The operators for a page that shows these, from its top left in Helvetica.
pub fn showing(operators: &str) -> String {
    format!("BT /Text 12 Tf 72 700 Td {operators} ET")
}

/// A PDF with these pages, each of which has the entries `extra`. The form `/Heavy` draws so much
/// that no reader has the memory for it.
pub fn pdf(pages: &[&str], extra: &str) -> Vec<u8> {
    let cjk = |encoding: &str, ordering: &str| {
        format!(
            "<</Subtype/Type0/BaseFont/Song/Encoding/{encoding}/DescendantFonts[<</Subtype\
             /CIDFontType0/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})>>>>]>>"
        )
    };
    let stream = |entries: &str, data: &str| {
        format!("<<{entries}/Length {}>>stream\n{data}\nendstream", data.len())
    };
    let form = |data: &str| stream("/Subtype/Form/BBox[0 0 612 792]/Resources 3 0 R", data);
    let is_heavy = pages.iter().any(|page| page.contains("/Heavy"));
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 10 + 2 * page)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len()),
        "<</Font<</Text 4 0 R/Symbol 5 0 R/Gbk 6 0 R/Sjis 7 0 R/Unknown 8 0 R>>\
         /XObject<</Heavy 9 0 R>>>>"
            .to_owned(),
        "<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
        "<</Subtype/Type1/BaseFont/Symbol>>".to_owned(),
        cjk("GBK-EUC-H", "GB1"),
        cjk("90ms-RKSJ-H", "Japan1"),
        cjk("Identity-H", "Identity"),
        form(&"1 1 l ".repeat(if is_heavy { 2_500_000 } else { 0 })),
    ];
    for page in pages {
        let content = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources 3 0 R/Contents {content} 0 R\
             {extra}>>"
        ));
        objects.push(stream("", page));
    }
    let (mut file, mut table) = ("%PDF-1.7\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n{table}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF"
    )
    .into_bytes()
}

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// An Office file. The first part is its main one, and links to the others and to `link`.
fn package(folder: &str, main_type: &str, parts: &[(&str, String)]) -> Vec<u8> {
    let link = |id: &str, kind: &str, target: &str| {
        format!(
            r#"<Relationship Id="{id}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" {target}/>"#
        )
    };
    let links = |links: String| {
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>"#
        )
    };
    let main = parts[0].0;
    let mut others =
        link("link", "hyperlink", r#"Target="https://example.org/terms" TargetMode="External""#);
    others.extend(
        parts[1..].iter().map(|(name, _)| link(name, name, &format!(r#"Target="{name}.xml""#))),
    );
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/><Override PartName="/{folder}/{main}.xml" ContentType="application/vnd.openxmlformats-officedocument.{main_type}.main+xml"/></Types>"#
    );
    let root = link("main", "officeDocument", &format!(r#"Target="{folder}/{main}.xml""#));
    let mut entries = vec![
        ("[Content_Types].xml".to_owned(), types),
        ("_rels/.rels".to_owned(), links(root)),
        (format!("{folder}/_rels/{main}.xml.rels"), links(others)),
    ];
    entries.extend(parts.iter().map(|(name, xml)| (format!("{folder}/{name}.xml"), xml.clone())));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in entries {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A Word file with this body, and other parts such as `styles`.
pub fn docx(body: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let body = format!("<w:body>{body}</w:body>");
    let part = |&(name, xml)| {
        let names = format!(
            r#"xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships" xmlns:m="{SCHEMAS}/officeDocument/2006/math""#
        );
        (name, format!("<w:{name} {names}>{xml}</w:{name}>"))
    };
    let parts: Vec<_> = [("document", &*body)].iter().chain(others).map(part).collect();
    package("word", "wordprocessingml.document", &parts)
}

/// A workbook whose sheet `Doses` has these rows.
pub fn xlsx(rows: &str) -> Vec<u8> {
    let names = format!(
        r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#
    );
    let workbook = format!(
        r#"<workbook {names}><sheets><sheet name="Doses" sheetId="1" r:id="worksheet"/></sheets></workbook>"#
    );
    let sheet = format!(r#"<worksheet {names}><sheetData>{rows}</sheetData></worksheet>"#);
    package("xl", "spreadsheetml.sheet", &[("workbook", workbook), ("worksheet", sheet)])
}

/// One slide with one paragraph.
pub fn pptx(runs: &str) -> Vec<u8> {
    let names = format!(
        r#"xmlns:p="{SCHEMAS}/presentationml/2006/main" xmlns:a="{SCHEMAS}/drawingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#
    );
    let slides = format!(
        r#"<p:presentation {names}><p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst></p:presentation>"#
    );
    let slide = format!(
        "<p:sld {names}><p:cSld><p:spTree><p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>"
    );
    package("ppt", "presentationml.presentation", &[("presentation", slides), ("slide", slide)])
}
