//! The same jobs, and a count by label, through the four tools that stand in for the list.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Server, care,
    instance::{Gitea, OWNER},
    jobs::{self, ISSUES},
};
use crate::{
    interop::{self, Scripts},
    served::Served,
    tour::Step,
};

const REPO: &str = "four";

pub async fn run(gitea: &Gitea, server: &Server, files: &Path) -> Result<()> {
    let listed = server.client.tools().await?;
    let bytes = json!(listed).to_string().len();
    ensure!(
        listed.len() == 5 && listed[4]["name"] == "approve" && bytes < 6000,
        "the list is {listed:?}"
    );
    println!("the list is the four tools and `approve`, in {bytes} bytes");

    let call = async |tool: &str, arguments: Value| {
        let described = server.call("describe_tool", json!({ "name": tool })).await?;
        let caller = described["call_with"].as_str().context("no caller")?;
        server.call(caller, json!({"name": tool, "arguments": arguments})).await
    };
    jobs::run(gitea, REPO, files, &call).await?;
    care::run(gitea, "four-care", server, &call).await?;
    jobs::report("find the narrower delete first", narrower_delete(server).await)?;
    jobs::report("count the issues by label", count_by_label(gitea, server).await)
}

async fn narrower_delete(server: &Server) -> Result<()> {
    let found = server.call("find_tools", json!({"query": "remove a label from an issue"})).await?;
    let first = &found["tools"][0];
    ensure!(first["name"] == "issue_remove_label" && first["destroys"] == true, "{first}");
    let found = server.call("find_tools", json!({"query": "the labels of an issue"})).await?;
    ensure!(found["tools"][0]["call_with"] == "call_read_tool", "{}", found["tools"][0]);
    Ok(())
}

fn count_query() -> Value {
    let arguments = json!({"owner": OWNER, "repo": REPO, "type": "issues"});
    json!({"name": "issue_list_issues", "arguments": arguments, "all_pages": true, "count_by": "labels.name"})
}

async fn count_by_label(gitea: &Gitea, server: &Server) -> Result<()> {
    let repository = format!("repos/{OWNER}/{REPO}");
    for (name, every) in [("bug", 4), ("urgent", 10)] {
        let label = gitea
            .create(&format!("{repository}/labels"), json!({"name": name, "color": "#aa0000"}))
            .await?;
        for number in (every..=ISSUES).step_by(every as usize) {
            let path = format!("{repository}/issues/{number}/labels");
            let (status, _) =
                gitea.rest.send("POST", &path, json!({"labels": [label["id"]]})).await;
            ensure!(status == 200, "POST {path}: {status}");
        }
    }
    let answer = server.call("call_read_tool", count_query()).await?;
    let groups = json!([{"key": null, "count": 84}, {"key": "bug", "count": 30}, {"key": "urgent", "count": 12}]);
    let bytes = answer.to_string().len();
    ensure!(answer["groups"] == groups && answer["scanned"] == ISSUES && bytes < 1000, "{answer}");
    println!("the count is one call and {bytes} bytes");
    Ok(())
}

/// Lists and calls the four tools through the official clients, over stdio and HTTP.
pub fn through_clients(gitea: &Gitea, binary: &Path) -> Result<()> {
    let (api, token) = (format!("{}/api/v1", gitea.rest.url), &gitea.rest.token);
    let here = json!({"owner": OWNER, "repo": REPO});
    let edit = json!({"owner": OWNER, "repo": REPO, "body": {"description": "Edited"}});
    let edit = json!({"name": "repo_edit", "arguments": edit});
    let readme = json!({"owner": OWNER, "repo": REPO, "filepath": "README.md"});
    let steps = [
        Step::new("tools/list", json!({}), "find_tools"),
        Step::new("find_tools", json!({"query": "edit an issue"}), "issue_edit_issue"),
        Step::new("describe_tool", json!({"name": "repo_edit"}), "input_schema"),
        Step::new("call_write_tool", edit.clone(), "Edited"),
        Step::new(
            "call_read_tool",
            json!({"name": "repo_get", "arguments": here, "fields": ["description"]}),
            "Edited",
        ),
        Step::new(
            "call_read_tool",
            json!({"name": "repo_get_raw_file", "arguments": readme}),
            "# four",
        ),
        Step::new("call_read_tool", count_query(), "urgent"),
        Step::new("call_read_tool", edit, "error: call_write_tool"),
    ];
    let (scripts, served) = (Scripts::install()?, Served::start(binary, &["--url", &api])?);
    let variables =
        json!({"GITEA_ALL_URL": api, "GITEA_ALL_TOKEN": token, "GITEA_ALL_LOG_LEVEL": "error"});
    let targets =
        [json!({"command": binary, "env": variables}), json!({"url": served.url, "token": token})];
    for client in
        [interop::Client::Typescript1, interop::Client::Typescript2, interop::Client::Python]
    {
        for target in &targets {
            scripts.tour(client, target, &steps).with_context(|| format!("{client:?}"))?;
        }
        println!("{client:?} accepts the four tools and their results, over stdio and HTTP");
    }
    Ok(())
}
