//! What the page lets a person choose, and reading their answer.

use std::collections::BTreeMap;

use memos_mcp_tools::{Risky, Tool};

use super::{
    token::{Access, Choices},
    wire::Parameters,
};
use crate::{RiskyWords, Server, SignInField};

/// Sealed, all of them must still fit in a header.
const MAX_FIELD_BYTES: usize = 500;

/// One level of access, as the page shows it.
pub struct Offer {
    pub access: Access,
    pub value: &'static str,
    pub label: String,
}

/// Each level's value in the form.
const VALUES: [(Access, &str); 4] = [
    (Access::Read, "read"),
    (Access::Refuse, "refuse"),
    (Access::Ask, "ask"),
    (Access::Write, "write"),
];

/// The levels that the operator's setting leaves, from the narrowest to the widest.
pub fn offers(server: &Server, offers_writing: bool) -> Vec<Offer> {
    let RiskyWords { verb, doing, .. } = server.page.risky_words;
    let has_risks = server.tools().iter().any(Tool::may_be_risky);
    let label = |access| match access {
        Access::Read => Some("Read only".to_owned()),
        _ if !offers_writing => None,
        _ if !has_risks => (access == Access::Write).then(|| "Read and write".to_owned()),
        _ if risky(access) < server.risky() => None,
        Access::Refuse => Some(format!("Write, but never {verb}")),
        Access::Ask => Some(format!("Write, and ask before {doing}")),
        Access::Write => Some(format!("Write and {verb} without asking")),
    };
    let offer = |(access, value)| Some(Offer { access, value, label: label(access)? });
    VALUES.into_iter().filter_map(offer).collect()
}

/// The widest level on offer that is within the answer.
pub fn access(offers: &[Offer], form: &Parameters) -> Access {
    let answer = VALUES.into_iter().find(|(_, value)| form.get("access") == Some(value));
    let answer = answer.map_or(Access::Read, |(access, _)| access);
    let within = offers.iter().map(|offer| offer.access).filter(|access| *access <= answer);
    within.max().unwrap_or(Access::Read)
}

/// How a level narrows the operator's `--risky`.
pub fn risky(access: Access) -> Risky {
    match access {
        Access::Read | Access::Refuse => Risky::Refuse,
        Access::Ask => Risky::Ask,
        Access::Write => Risky::Allow,
    }
}

/// Adds what was typed into the server's own fields. One that is too long is an error.
pub fn add_fields(server: &Server, form: &Parameters, choices: &mut Choices) -> Result<(), String> {
    for SignInField { name, label, .. } in &server.page.fields {
        let typed = form.get(&format!("field-{name}")).unwrap_or_default().trim();
        if typed.len() > MAX_FIELD_BYTES {
            return Err(format!("“{label}” takes at most {MAX_FIELD_BYTES} bytes. Shorten it."));
        }
        if !typed.is_empty() {
            choices.fields.insert((*name).to_owned(), typed.to_owned());
        }
    }
    Ok(())
}

/// Whether the server still has each field. If it does not, nothing would keep to that limit.
pub fn are_known(server: &Server, fields: &BTreeMap<String, String>) -> bool {
    fields.keys().all(|name| server.page.fields.iter().any(|field| field.name == name))
}
