//! Uses each tool of the manual's curation.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Server,
    instance::{Gitea, OWNER},
    jobs::{self, all_results},
};

const REPO: &str = "curated";

pub async fn run(gitea: &Gitea, server: &Server) -> Result<()> {
    let tools = server.client.tools().await?;
    println!("the curation has {} tools in {} bytes", tools.len(), json!(tools).to_string().len());
    let path = gitea.repository(REPO).await?;
    let call = async |tool: &str, mut arguments: Value| {
        (arguments["owner"], arguments["repo"]) = (OWNER.into(), REPO.into());
        server.call(tool, arguments).await
    };
    let found = server.call("search_repos", json!({"q": REPO})).await?;
    ensure!(found["data"][0]["full_name"] == format!("{OWNER}/{REPO}"), "{found}");
    jobs::report("work on issues with the curated tools", issues(gitea, &path, &call).await)?;
    jobs::report("merge a change with the curated tools", change(gitea, &path, &call).await)
}

async fn issues(gitea: &Gitea, path: &str, call: &impl jobs::Call) -> Result<()> {
    jobs::add_issues(gitea, path).await?;
    let pages = all_results(call, "list_issues", json!({})).await?;
    jobs::check_issues(&pages)?;
    println!("120 issues take {} calls and {} bytes", pages.len(), json!(pages).to_string().len());

    let number =
        call("create_issue", json!({"title": "Leak", "text": "It drips."})).await?["number"].take();
    call("comment", json!({"number": number, "text": "Fixed."})).await?;
    call("edit_issue", json!({"number": number, "state": "closed"})).await?;
    let stored = gitea.rest.get(&format!("{path}/issues/{number}")).await;
    ensure!(stored["state"] == "closed" && stored["body"] == "It drips.", "{stored}");
    let issue = call("get_issue", json!({"number": number})).await?;
    ensure!(issue["user"] == json!({"login": OWNER}), "{issue}");
    let comments = call("list_comments", json!({"number": number})).await?;
    ensure!(comments["result"][0]["body"] == "Fixed.", "{comments}");
    Ok(())
}

async fn change(gitea: &Gitea, path: &str, call: &impl jobs::Call) -> Result<()> {
    call("create_branch", json!({"new_branch_name": "feat/x"})).await?;
    let branches = call("list_branches", json!({})).await?;
    ensure!(branches["total"] == 2 && branches.get("next_arguments").is_none(), "{branches}");
    call("create_file", json!({"path": "docs/a.md", "content": "SGk=", "branch": "feat/x"}))
        .await?;
    let pull = json!({"title": "X", "base": "main", "head": "feat/x"});
    let number = call("open_pull", pull).await?["number"].take();
    let diff = call("read_diff", json!({"number": number, "diffType": "diff"})).await?;
    ensure!(diff["text"].as_str().is_some_and(|diff| diff.contains("+Hi")), "{diff}");
    gitea.wait_until_mergeable(&format!("{path}/pulls/{number}")).await?;
    call("merge_pull", json!({"number": number, "how": "squash"})).await?;
    ensure!(gitea.bytes(&format!("{path}/raw/docs/a.md")).await? == b"Hi");
    let folder = call("list_folder", json!({"path": "docs"})).await?;
    ensure!(
        folder["result"][0]["path"] == "docs/a.md" && folder["result"][0].get("url").is_none(),
        "{folder}"
    );
    ensure!(call("read_file", json!({"path": "docs/a.md"})).await?["text"] == "Hi");
    Ok(())
}
