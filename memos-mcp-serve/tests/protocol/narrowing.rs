//! The operator's choice of tools, and a request's choice within it.

use serde_json::json;

use crate::{
    assert_has,
    fixture::Fixture,
    web::{Web, call, request},
};

const TOOLSETS: &str = "x-mcp-toolsets";
const TOOLS: &str = "x-mcp-tools";
const EXCLUDE: &str = "x-mcp-exclude-tools";
const READONLY: &str = "x-mcp-readonly";

/// Checks the listing, and that the same tools and no others can be called.
async fn assert_offers(web: &Web, expected: &str) {
    assert_eq!(web.tool_names().await, expected);
    for tool in ["echo", "purge", "steps", "whoami"] {
        let result = web.result(call(tool, "")).await;
        assert_eq!(result["isError"], !expected.contains(tool), "{tool}: {result}");
    }
}

#[tokio::test]
async fn routes_and_headers_apply_to_listing_and_calling() {
    let web = Web::new(Fixture::new().server());
    for (path, headers, expected) in [
        ("/mcp", &[][..], "echo steps wait whoami"),
        ("/mcp/readonly", &[], "echo whoami"),
        ("/mcp/x/text/", &[], "echo steps"),
        ("/mcp/x/Text%2Cuser/readonly", &[], "echo whoami"),
        ("/mcp", &[(READONLY, "Yes")], "echo whoami"),
        ("/mcp/readonly", &[(READONLY, "false"), (TOOLS, "echo,steps")], "echo"),
        ("/mcp/x/jobs", &[(TOOLSETS, " user ,")], "wait whoami"),
        ("/mcp", &[(TOOLS, "steps")], "steps"),
        ("/mcp", &[(TOOLSETS, "user"), (TOOLS, "echo")], "echo whoami"),
        ("/mcp", &[(TOOLS, "echo, steps"), (EXCLUDE, "steps")], "echo"),
        ("/mcp/x/admin", &[(TOOLS, "purge")], ""),
    ] {
        let web = headers.iter().fold(web.at(path), |web, header| web.with(*header));
        assert_offers(&web, expected).await;
    }
}

#[tokio::test]
async fn a_request_cannot_widen_what_the_operator_allows() {
    let everything = |web: Web| web.at("/mcp/x/all").with((TOOLS, "purge,steps,whoami"));
    let server = || Fixture::new().server();
    let read_only = everything(Web::new(server().read_only())).with((READONLY, "0"));
    assert_offers(&read_only, "echo whoami").await;
    assert_has(read_only.result(call("steps", "")).await, "made this server read-only");
    for (toolsets, expected) in [
        ("text", "echo steps"),
        ("admin", "purge"),
        ("default", "echo steps wait whoami"),
        ("default,admin", "echo purge steps wait whoami"),
    ] {
        assert_offers(&everything(Web::new(server().toolsets([toolsets]).unwrap())), expected)
            .await;
    }
}

#[tokio::test]
async fn a_mistyped_choice_is_an_error() {
    let web = Web::new(Fixture::new().server());
    for (web, advice) in [
        (web.at("/mcp/x/txt"), "The toolsets are: admin, jobs, text, user."),
        (web.with((TOOLSETS, "txt")), "No toolset is called `txt`"),
        (web.with((EXCLUDE, "step")), "Did you mean `steps`?"),
        (web.with((READONLY, "ture")), "`true` or `false`"),
    ] {
        assert_has(web.post(call("echo", "")).await.refusal(400).await, advice);
    }
}

#[tokio::test]
async fn prompts_see_the_tools_of_the_request() {
    let web = Web::new(Fixture::new().server());
    let list = || request("prompts/list", json!({}));
    assert_eq!(web.result(list()).await["prompts"][0]["name"], "plan");
    assert_eq!(web.at("/mcp/readonly").result(list()).await["prompts"], json!([]));
    let get = request("prompts/get", json!({"name": "plan", "arguments": {"topic": "x"}}));
    assert_has(web.at("/mcp/readonly").post(get).await.refusal(200).await, "No prompt is called");
}

#[tokio::test]
async fn resources_are_left_out_with_their_toolset() {
    let options = crate::sessions::options();
    let web = Web::with_options(Fixture::new().server(), options).at("/mcp/x/jobs");
    let (session, uri) = (crate::sessions::open(&web).await, json!({"uri": "doc://a"}));
    assert_eq!(web.result(request("resources/list", json!({}))).await["resources"], json!([]));
    for method in ["resources/read", "resources/subscribe"] {
        assert_has(session.post(request(method, uri.clone())).await.refusal(200).await, "toolsets");
    }
    let listen =
        request("subscriptions/listen", json!({"notifications": {"resourcesListChanged": true}}));
    assert_has(web.post_inline(listen).await.next().await.unwrap(), "toolsets");
    let template = json!({"type": "ref/resource", "uri": "doc://{id}"});
    let typed = json!({"ref": template, "argument": {"name": "id", "value": ""}});
    let completed = web.result(request("completion/complete", typed)).await;
    assert_eq!(completed["completion"]["values"], json!([]));
}
