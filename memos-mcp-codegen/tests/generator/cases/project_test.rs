use memos_mcp_serve::testing::{self, json};

#[test]
fn a_tool_asks_the_api_and_returns_its_reply() {
    let reply = json!({"login":"example"});
    let call = testing::call(crate::api::tools, "whoami", json!({}), reply);

    let result = call.result.unwrap();
    assert!(call.requests[0].starts_with("GET /me"));
    assert_eq!(result.pointer("/login"), Some(&json!("example")));
}
