//! What the person chooses on the page, and how it reaches a call.

use memos_mcp_serve::{SignIn, SignInField};
use memos_mcp_tools::{Context, Hints, ToolInfo};

use super::*;
use crate::{assert_has, web::request};

const SHELF: SignInField =
    SignInField { name: "shelf", label: "Only this shelf", help: "A <name>." };

async fn site_with_a_field() -> Site {
    let mut tools = Fixture::new().tools();
    let shelf = async |cx: Context, (): ()| {
        let sign_in = cx.caller().extensions.get::<SignIn>().unwrap();
        Ok(json!({"shelf": sign_in.field("shelf"), "other": sign_in.field("other")}))
    };
    tools.add(ToolInfo::new("shelf", "Names the shelf.", Hints::READ), shelf).unwrap();
    let server = Server::new("library", "1", tools).check_credentials(async |_| Ok(()));
    Site::of(server.sign_in_field(SHELF), RESOURCE, OAuthOptions::new(KEY)).await
}

#[tokio::test]
async fn a_field_s_value_reaches_each_call_of_its_own_sign_in() {
    let site = site_with_a_field().await;
    let html = site.authorize(&[]).await.html;
    assert_has(&html, "Only this shelf");
    assert_has(&html, "A &#60;name&#62;.");
    let typed = site.token(&[], &[("field-shelf", " Poésie "), ("field-other", "x")]).await;
    let (empty, released) = (site.token(&[], &[]).await, released::format_1("ana writes"));
    for (token, shelf) in
        [(&typed, json!("Poésie")), (&empty, Value::Null), (&released, Value::Null)]
    {
        let seen =
            site.bearing(token).result(request("tools/call", json!({"name": "shelf"}))).await;
        assert_eq!(seen["structuredContent"], json!({"shelf": shelf, "other": null}));
    }

    // A server without the field would ignore the limit.
    let (without, ping) = (Site::new().await, || request("ping", json!({})));
    assert_eq!(without.bearing(&typed).post(ping()).await.status, 401);
    assert_eq!(without.bearing(&empty).post(ping()).await.status, 200);
}

#[tokio::test]
async fn a_field_outlasts_an_error_as_text_and_is_never_cut() {
    let page = site_with_a_field().await.authorize(&[]).await;
    let again = page.submit(&[("token", ""), ("field-shelf", "\"><b>verse")]).await;
    again.assert_stays(400, r#"value="&#34;&#62;&#60;b&#62;verse""#);
    assert!(!again.path.contains("verse"));
    page.submit(&[("field-shelf", &"x".repeat(501))]).await.assert_stays(400, "at most 500 bytes");
}
