//! What the page lets a person choose, and reading their answer.

use std::collections::BTreeMap;

use super::{
    token::{Access, Choices},
    wire::Parameters,
};
use crate::{Server, SignInField};

/// Sealed, all of them must still fit in a header.
const MAX_FIELD_BYTES: usize = 500;

/// One level of access, as the page shows it.
pub struct Offer {
    pub access: Access,
    /// In the form.
    pub value: &'static str,
    pub label: String,
    pub note: String,
}

/// From the narrowest to the widest.
pub fn offers(offers_writing: bool) -> Vec<Offer> {
    let offer = |access, value, label: &str, note: &str| Offer {
        access,
        value,
        label: label.to_owned(),
        note: note.to_owned(),
    };
    let mut offers = vec![offer(Access::Read, "read", "Read only", "It can change nothing.")];
    if offers_writing {
        offers.push(offer(
            Access::Write,
            "write",
            "Read and write",
            "Also create, change and delete.",
        ));
    }
    offers
}

/// An answer that was not on offer counts as the narrowest.
pub fn access(offers: &[Offer], form: &Parameters) -> Access {
    let chosen = offers.iter().find(|offer| form.get("access") == Some(offer.value));
    chosen.map_or(Access::Read, |offer| offer.access)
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
