//! The well-known clients' requests, written from their makers' documents and source. No client is
//! run. `cargo xtask sign-in` sends the same requests to a server in front of a real Memos.

use super::*;
use crate::{assert_has, web::call};

#[tokio::test]
async fn the_metadata_has_all_that_they_look_for() {
    let web = Site::new().await.web.at("/.well-known/oauth-authorization-server/sub");
    let document = web.send("GET", "").await.next().await.unwrap();
    for (name, value) in [
        ("issuer", json!(ISSUER)),
        ("authorization_endpoint", json!(format!("{RESOURCE}/oauth/authorize"))),
        ("token_endpoint", json!(format!("{RESOURCE}/oauth/token"))),
        ("registration_endpoint", json!(format!("{RESOURCE}/oauth/register"))),
        ("code_challenge_methods_supported", json!(["S256"])),
        ("token_endpoint_auth_methods_supported", json!(["none"])),
        ("client_id_metadata_document_supported", json!(true)),
        ("authorization_response_iss_parameter_supported", json!(true)),
    ] {
        assert_eq!(document[name], value);
    }
}

#[tokio::test]
async fn each_of_their_flows_ends_in_a_call() {
    let site = Site::new().await;
    for flow in serde_json::from_str::<Vec<Value>>(include_str!("hosted.json")).unwrap() {
        println!("{}", flow["client"]);
        let text = |name: &str| flow[name].as_str().unwrap();
        let id = match flow.get("registration") {
            Some(metadata) => {
                let (_, client) = site.register(metadata.clone()).await;
                assert_eq!(client["token_endpoint_auth_method"], "none");
                client["client_id"].as_str().unwrap().to_owned()
            }
            None => text("id").to_owned(),
        };
        let resources = flow.get("resources").cloned().unwrap_or(json!(["{url}"])).to_string();
        let resources =
            resources.replace("{url}", RESOURCE).replace("{origin}", "https://notes.example");
        let resources: Vec<String> = serde_json::from_str(&resources).unwrap();
        let mut own = vec![("client_id", &*id), ("redirect_uri", text("redirect"))];
        own.extend(resources.iter().map(|url| ("resource", url.as_str())));
        let page = site.authorize(&[&own[..], &[("scope", text("scope"))]].concat()).await;
        assert_has(&page.html, &format!("<bdi>{}</bdi>", text("shown")));
        let back = page.submit(&[]).await;
        assert!(back.headers["location"].to_str().unwrap().starts_with(text("redirect")));
        assert_eq!(back.returned()["iss"], ISSUER);

        let token = site.exchange(&back.returned()["code"], &own).await;
        let client = site.bearing(token["access_token"].as_str().unwrap());
        assert_eq!(client.result(call("steps", "")).await["isError"], false);
        site.authorize(&[own[0], ("redirect_uri", "http://localhost/other")])
            .await
            .assert_stays(400, "not its own");
    }
}

#[tokio::test]
async fn nothing_else_on_their_hosts_is_trusted() {
    let site = Site::new().await;
    for id in [
        "https://github.com/someone/cli/client-metadata.json",
        "https://github.com/copilot/cli/client-metadata.json?raw=1",
        "https://chatgpt.com/oauth/codex/a/b/client.json",
        "https://chatgpt.com/oauth/codex/../client.json",
        "https://chatgpt.com/oauth/codex//client.json",
        "https://vscode.dev/other.json",
    ] {
        site.authorize(&[("client_id", id)]).await.assert_stays(400, "--oauth-hosts");
    }
    for redirect in [
        "https://github.com/someone",
        "https://vscode.dev/redirect?url=https://other.example",
        "https://vscode.dev/github/someone",
        "https://opencode.ai/s/shared",
        "https://www.cursor.com/agents/mcp/oauth/callback/more",
        "https://chatgpt.com/connector/oauth/<id>",
        "cursor://other.extension/oauth/callback",
    ] {
        assert_eq!(site.register(json!({"redirect_uris": [redirect]})).await.0, 400, "{redirect}");
    }
    let codex = ("client_id", "https://chatgpt.com/oauth/codex/client.json");
    for redirect in ["https://vscode.dev/redirect", "http://127.0.0.1:1/callback/a/b", ""] {
        site.authorize(&[codex, ("redirect_uri", redirect)]).await.assert_stays(400, "not its own");
    }
}
