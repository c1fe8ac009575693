//! What the person chooses on the page, and how it reaches a call.

use memos_mcp_serve::{RiskyWords, SignIn, SignInField};
use memos_mcp_tools::{Context, Hints, Risk, Risky, ToolInfo};

use super::*;
use crate::{
    assert_has,
    web::{call, request},
};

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

/// Its tool `burn` is risky.
async fn site_with_a_risk(operator: Risky, words: Option<RiskyWords>) -> Site {
    let mut tools = Fixture::new().tools();
    let burn = async |cx: Context, (): ()| {
        let mut risk = Risk::default();
        risk.say("Burn the books.").covers("the books");
        cx.gate(risk).map(|()| json!({"burnt": true}))
    };
    tools.add(ToolInfo::new("burn", "Burns.", Hints::REPLACE), burn).unwrap();
    let mut server = Server::new("library", "1", tools).check_credentials(async |_| Ok(()));
    if let Some(words) = words {
        server = server.risky_words(words);
    }
    Site::of(server.with_risky(operator), RESOURCE, OAuthOptions::new(KEY)).await
}

fn tool_call(name: &str, arguments: Value) -> Value {
    request("tools/call", json!({"name": name, "arguments": arguments}))
}

/// The arguments for `approve`, if the result is a held call.
fn held(result: &Value) -> Option<Value> {
    serde_json::from_str(result["content"][0]["text"].as_str()?.lines().last()?).ok()
}

/// What becomes of a risky write with this token.
async fn fate(site: &Site, token: &str) -> Risky {
    let client = site.bearing(token);
    let result = client.result(tool_call("burn", json!({}))).await;
    let fate = match held(&result) {
        _ if result["isError"] == false => Risky::Allow,
        Some(_) => Risky::Ask,
        None => Risky::Refuse,
    };
    assert_eq!(client.tool_names().await.contains("approve"), fate == Risky::Ask);
    fate
}

#[tokio::test]
async fn the_page_offers_only_what_the_operator_allows_in_the_server_s_words() {
    let labels = |html: String| -> Vec<String> {
        let after_each = html.split(r#"type="radio""#).skip(1);
        after_each.map(|rest| rest.split(['>', '<']).nth(1).unwrap().trim().to_owned()).collect()
    };
    let all = [
        "Read only",
        "Write, but never delete",
        "Write, and ask before deleting",
        "Write and delete without asking",
    ];
    for (operator, count) in [(Risky::Refuse, 2), (Risky::Ask, 3), (Risky::Allow, 4)] {
        let site = site_with_a_risk(operator, None).await;
        assert_eq!(labels(site.authorize(&[]).await.html), all[..count]);
        assert_eq!(labels(site.authorize(&[("scope", "read")]).await.html), all[..1]);
    }
    let words = RiskyWords { verb: "burn", doing: "burning", meaning: "Fire is for good." };
    let page = site_with_a_risk(Risky::Ask, Some(words)).await.authorize(&[]).await;
    for part in ["never burn", "ask before burning", "Fire is for good."] {
        assert_has(&page.html, part);
    }
}

#[tokio::test]
async fn the_narrower_of_the_person_s_choice_and_the_operator_s_setting_holds() {
    let levels = [Risky::Allow, Risky::Ask, Risky::Refuse];
    for at_sign_in in levels {
        let first = site_with_a_risk(at_sign_in, None).await;
        for (answer, chosen) in ["write", "ask", "refuse"].into_iter().zip(levels) {
            let token = first.token(&[], &[("access", answer)]).await;
            // The operator may change the setting later. What the page showed still holds.
            for later in levels {
                let fate = fate(&site_with_a_risk(later, None).await, &token).await;
                assert_eq!(
                    fate,
                    chosen.max(at_sign_in).max(later),
                    "{at_sign_in:?} {answer} {later:?}"
                );
            }
            assert_eq!(first.bearing(&token).result(call("steps", "")).await["isError"], false);
        }
        assert_eq!(fate(&first, &released::format_1("ana writes")).await, at_sign_in);
        assert_eq!(fate(&first, &released::format_1("ana reads")).await, Risky::Refuse);
    }
}

#[tokio::test]
async fn a_held_write_belongs_to_its_own_sign_in() {
    let site = site_with_a_risk(Risky::Ask, None).await;
    let client = async |access| site.bearing(&site.token(&[], &[("access", access)]).await);
    let own = client("ask").await;
    let approve =
        tool_call("approve", held(&own.result(tool_call("burn", json!({}))).await).unwrap());
    for other in ["ask", "refuse", "read"] {
        assert_eq!(client(other).await.result(approve.clone()).await["isError"], true, "{other}");
    }
    assert_eq!(own.result(approve).await["structuredContent"]["burnt"], true);
}
