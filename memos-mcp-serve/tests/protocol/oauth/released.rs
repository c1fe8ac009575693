//! What clients hold from earlier releases. Release 0.2.0 sealed the values in `format-1.json`,
//! with `KEY`, for `RESOURCE` and for 65,535 days.

use super::*;
use crate::{assert_has, web::call};

pub fn format_1(name: &str) -> String {
    let values: Value = serde_json::from_str(include_str!("format-1.json")).unwrap();
    values[name].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_token_of_format_1_keeps_its_user_its_access_and_its_route() {
    let site = Site::new().await;
    for (name, user, tools, elsewhere) in [
        ("ana writes", "ana", "echo steps wait whoami", 401),
        ("ana reads", "ana", "echo whoami", 401),
        ("ben on every route", "ben", "echo steps wait whoami", 200),
    ] {
        let client = site.bearing(&format_1(name));
        let seen = client.result(call("whoami", "")).await;
        assert_eq!(seen["structuredContent"]["authorization"], format!("Bearer {user}"));
        assert_eq!(client.tool_names().await, tools);
        assert_eq!(client.at("/mcp/x/text").post(call("echo", "")).await.status, elsewhere);
    }
}

#[tokio::test]
async fn a_registration_of_format_1_still_signs_in() {
    let site = Site { client_id: format_1("client_id"), ..Site::new().await };
    assert_has(site.authorize(&[]).await.html, "<bdi>Released</bdi>");
    assert_eq!(site.bearing(&site.token(&[], &[]).await).tool_names().await.split(' ').count(), 4);
}
