//! A page token that resumes inside a page. The API's own only names a page, so ours adds how many
//! of its items were already shown.

use rmcp::model::JsonObject;

use crate::pointer;

const MARK: &str = "~at";

/// The token that resumes the API's `page` after `shown` of its items.
pub(crate) fn after(shown: usize, page: &str) -> String {
    format!("{MARK}{shown}~{page}")
}

/// Turns such a token back into the API's own, and returns how many items were shown.
pub(crate) fn take_shown(arguments: &mut JsonObject, argument: &str) -> Option<usize> {
    let token = pointer::get(arguments, argument)?.as_str()?;
    let ours = token.strip_prefix(MARK).and_then(|rest| {
        let (shown, page) = rest.split_once('~')?;
        Some((shown.parse().ok()?, page))
    });
    let (shown, page) = ours.unwrap_or((0, token));
    match page.to_owned() {
        page if page.is_empty() => {
            pointer::remove(arguments, argument);
        }
        page => pointer::set(arguments, argument, page.into()),
    }
    (shown > 0).then_some(shown)
}
