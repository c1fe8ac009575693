//! The rows of a new project's table of credentials.

use memos_mcp_codegen::{Checked, Place, Scheme};

use super::one_line;

pub fn credentials(prefix: &str, checked: &Checked) -> String {
    let row = |name: &str, holds: &str, description: &str| {
        let [holds, description] =
            [holds, description].map(|it| one_line(it.trim()).replace('|', "\\|"));
        format!("| `{prefix}_{name}` | {holds} | {description} |\n")
    };
    let schemes = checked.schemes();
    let own = schemes.iter().find(|scheme| scheme.name == "TOKEN");
    let description = own.map_or("", |scheme| &scheme.description);
    let mut rows = row("TOKEN", "a bearer token to send with every request", description);
    if schemes.is_empty() {
        rows += &row("BASIC", "instead of a token, `user:password`", "");
        rows += &row("AUTHORIZATION", "instead of a token, the whole `Authorization` header", "");
    }
    for Scheme { name, place, description, token_url, .. } in schemes {
        if name != "TOKEN" {
            rows += &row(name, &holds(place), description);
        }
        if let Some(url) = token_url {
            let id = format!("instead of a token, an OAuth client's id. Tokens come from `{url}`");
            rows += &row(&format!("{name}_CLIENT_ID"), &id, "");
            rows += &row(&format!("{name}_CLIENT_SECRET"), "that client's secret", "");
            rows += &row(&format!("{name}_TOKEN_URL"), "optional: another address for tokens", "");
            rows += &row(&format!("{name}_SCOPE"), "optional: the scopes to ask for", "");
        }
    }
    rows
}

fn holds(place: &Place) -> String {
    match place {
        Place::Bearer => "a bearer token".to_owned(),
        Place::Basic => "`user:password`".to_owned(),
        Place::Header(name) => format!("the whole value of the header `{name}`"),
        Place::Query(name) => format!("the query parameter `{name}`, which the API may log"),
        Place::Cookie(name) => format!("the cookie `{name}`"),
    }
}
