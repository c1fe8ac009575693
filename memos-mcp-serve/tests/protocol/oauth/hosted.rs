//! Claude's and ChatGPT's requests, written from their makers' documents. Neither client is run.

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
        let own = [("client_id", &*id), ("redirect_uri", text("redirect")), ("resource", RESOURCE)];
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
