//! Names tools after their operations. A name never depends on the order of the document.

use std::collections::HashMap;

use crate::{
    api::Heading,
    names::{MAX_NAME, Namespace, snake},
};

/// The name that an operation has when no other wants it.
pub fn preferred(heading: &Heading) -> String {
    let name = without_route(heading).unwrap_or_else(|| full(heading));
    if name.len() > MAX_NAME { marked(&name, heading) } else { name }
}

/// A different name for each operation.
pub fn distinct(headings: &[Heading]) -> Vec<String> {
    let mut names: Vec<_> = headings.iter().map(preferred).collect();
    let mut uses = HashMap::<String, usize>::new();
    for name in &names {
        *uses.entry(name.clone()).or_default() += 1;
    }
    for (name, heading) in names.iter_mut().zip(headings) {
        if uses[&*name] > 1 {
            *name = full(heading);
        }
    }
    // Of operations that share a name, the one with the shortest path keeps it.
    let mut order: Vec<_> = (0..headings.len()).collect();
    order.sort_by_key(|&at| (headings[at].path.len(), headings[at].path, headings[at].method));
    let mut namespace = Namespace::default();
    order.retain(|&at| names[at].len() > MAX_NAME || !namespace.take(&names[at]));
    for at in order {
        names[at] = namespace.claim(&marked(&names[at], &headings[at]), "_");
    }
    names
}

fn full(heading: &Heading) -> String {
    match heading.id.filter(|id| id.contains(|letter: char| letter.is_ascii_alphanumeric())) {
        Some(id) => {
            let short = id.split_once("Service_").filter(|(service, _)| !service.is_empty());
            snake(&short.map_or(id.to_owned(), |(service, rpc)| format!("{service}_{rpc}")), "op")
        }
        None => snake(&format!("{} {}", heading.method, heading.path.replace('{', " by ")), "op"),
    }
}

/// Some frameworks end every id with the operation's path and method.
fn without_route(heading: &Heading) -> Option<String> {
    let path = heading.path.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let stem = heading.id?.strip_suffix(heading.method)?.strip_suffix('_')?.strip_suffix(&path)?;
    stem.contains(|letter: char| letter.is_ascii_alphabetic()).then(|| snake(stem, "op"))
}

/// A name that fits, ending in a hash of the route.
fn marked(name: &str, heading: &Heading) -> String {
    // FNV-1a, since the standard library's hash may change between releases.
    let hash = heading
        .route()
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let stem = &name[..name.len().min(MAX_NAME - "_000000_999".len())];
    format!("{}_{:06x}", stem.trim_end_matches('_'), (hash >> 24) ^ (hash & 0xff_ffff))
}
