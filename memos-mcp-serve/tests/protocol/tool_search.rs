//! The four tools that stand in for a long list.

use memos_mcp_serve::{Server, ToolSearchMode};
use memos_mcp_tools::{Context, Hints, ToolInfo};
use serde_json::{Value, json};

use crate::{
    assert_has,
    fixture::Fixture,
    web::{Web, call, request},
};

const FOUR: &str = "find_tools describe_tool call_read_tool call_write_tool";

fn with_tools(count: usize) -> Server {
    let mut tools = Fixture::new().tools();
    for number in tools.iter().count()..count {
        let info = ToolInfo::new(format!("tool_{number}").leak(), "Does nothing.", Hints::READ);
        tools.add(info, async |_: Context, (): ()| Ok(())).unwrap();
    }
    Server::new("many", "1", tools)
}

fn tool_call(tool: &str, arguments: Value) -> Value {
    request("tools/call", json!({"name": tool, "arguments": arguments}))
}

#[tokio::test]
async fn four_tools_take_the_place_of_more_than_eighty() {
    let count = async |web: Web| web.tool_names().await.split(' ').count();
    assert_eq!(count(Web::new(with_tools(80))).await, 80);
    assert_eq!(count(Web::new(with_tools(81).tool_search(ToolSearchMode::Off))).await, 81);
    let web = Web::new(with_tools(81));
    assert_eq!(web.tool_names().await, FOUR);
    assert_eq!(web.result(call("echo", "hi")).await["structuredContent"]["text"], "hi");
    assert_eq!(web.at("/mcp/x/text").tool_names().await, "echo steps");
    let asking = |count| Web::new(with_tools(count).with_risky(memos_mcp_tools::Risky::Ask));
    assert_eq!(count(asking(79)).await, 80);
    assert_eq!(asking(80).tool_names().await, format!("{FOUR} approve"));
    let unlisted =
        Web::new(with_tools(79)).post(tool_call("find_tools", json!({"query": "echo"}))).await;
    assert_has(unlisted.refusal(200).await, "No tool is called");
}

#[tokio::test]
async fn routes_and_headers_narrow_finding_and_calling() {
    let web = Web::new(Fixture::new().server().tool_search(ToolSearchMode::On));
    for (web, offered) in [
        (web.at("/mcp"), "echo steps whoami"),
        (web.at("/mcp/readonly"), "echo whoami"),
        (web.at("/mcp/x/text"), "echo steps"),
        (web.with(("x-mcp-tools", "steps")), "steps"),
        (web.with(("x-mcp-exclude-tools", "echo")), "steps whoami"),
    ] {
        assert_eq!(web.tool_names().await.contains("call_write_tool"), offered.contains("steps"));
        for tool in ["echo", "purge", "steps", "whoami"] {
            let found = web.result(tool_call("find_tools", json!({ "query": tool }))).await;
            assert_eq!(
                found["structuredContent"]["tools"][0]["name"] == tool,
                offered.contains(tool)
            );
            let arguments = json!({"name": tool, "arguments": {"text": ""}});
            let called = web.result(tool_call("call_write_tool", arguments)).await;
            assert_eq!(called["isError"], !offered.contains(tool), "{tool}: {called}");
        }
    }
}
