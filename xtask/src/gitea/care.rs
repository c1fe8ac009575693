//! Writes that destroy are held, those that overwrite say what they lost, and all are recorded.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Server,
    instance::{Gitea, OWNER},
    jobs::{Call, report},
};
use crate::{
    client::{self, Client},
    served::Served,
};

/// Does each job in a new repository of this name. `call` reaches the tools of `server`.
pub async fn run(gitea: &Gitea, repo: &str, server: &Server, call: &impl Call) -> Result<()> {
    let path = gitea.repository(repo).await?;
    let call = async |tool: &str, mut arguments: Value| {
        (arguments["owner"], arguments["repo"]) = (OWNER.into(), repo.into());
        call(tool, arguments).await
    };
    report("hold a delete until it is approved", clear(gitea, &path, server, &call).await)?;
    report("say which topics a new one replaced", topics(gitea, &path, &call).await)?;
    report("say which nested setting was reset", tracker(gitea, &path, &call).await)
}

async fn clear(gitea: &Gitea, path: &str, server: &Server, call: &impl Call) -> Result<()> {
    let label = json!({"name": "keep", "color": "#00aa00"});
    let label = gitea.create(&format!("{path}/labels"), label).await?;
    gitea.create(&format!("{path}/issues"), json!({"title": "A", "labels": [label["id"]]})).await?;
    let labels = format!("{path}/issues/1/labels");

    let before = gitea.requests().await?;
    let error = call("issue_clear_labels", json!({"index": 1})).await.err().context("not held")?;
    let held = client::held(&error).with_context(|| format!("{error:#}"))?;
    let question = held["question"].as_str().unwrap_or_default();
    ensure!(question.contains(&format!("DELETE /{labels}")) && question.contains("keep"), "{held}");
    let result = server.call("approve", held.clone()).await?;
    let sent = &gitea.requests().await?[before.len()..];
    ensure!(sent == ["GET", "GET", "DELETE"], "it sent {sent:?}");
    ensure!(result["previous"]["result"][0]["name"] == "keep", "{result}");
    ensure!(gitea.rest.get(&labels).await == json!([]));
    ensure!(server.call("approve", held).await.is_err(), "an approval worked twice");
    Ok(())
}

async fn topics(gitea: &Gitea, path: &str, call: &impl Call) -> Result<()> {
    gitea.rest.send("PUT", &format!("{path}/topics"), json!({"topics": ["ant", "bee"]})).await;
    let before = gitea.requests().await?;
    let result = call("repo_update_topics", json!({"body": {"topics": ["cat"]}})).await?;
    let sent = &gitea.requests().await?[before.len()..];
    ensure!(sent == ["GET", "PUT", "GET"], "it sent {sent:?}");
    let change = json!({"from": ["ant", "bee"], "to": ["cat"]});
    ensure!(result["changed"]["topics"] == change && has_dropped(&result, "topics"), "{result}");
    Ok(())
}

async fn tracker(gitea: &Gitea, path: &str, call: &impl Call) -> Result<()> {
    const LOST: &str = "internal_tracker.enable_issue_dependencies";
    let body = json!({"has_issues": true, "internal_tracker": {"enable_time_tracker": false}});
    let result = call("repo_edit", json!({"body": body})).await?;
    ensure!(gitea.rest.get(path).await["internal_tracker"]["enable_issue_dependencies"] == false);
    let change = json!({"from": true, "to": false});
    ensure!(result["changed"][LOST] == change && has_dropped(&result, LOST), "{result}");
    Ok(())
}

fn has_dropped(result: &Value, path: &str) -> bool {
    let notice = result["notice"].as_str().unwrap_or_default();
    notice.contains("dropped") && notice.contains(&format!("`{path}`"))
}

/// Two people write through one `serve --audit`.
pub async fn audit(gitea: &Gitea, binary: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (file, api) = (folder.path().join("audit.jsonl"), format!("{}/api/v1", gitea.rest.url));
    let served = Served::start(binary, &["--url", &api, "--audit", &file.to_string_lossy()])?;
    gitea.repository("audited").await?;
    let tokens = [&gitea.rest.token, &gitea.guest_token, &gitea.rest.token];
    for token in tokens {
        let issue = json!({"owner": OWNER, "repo": "audited", "body": {"title": "A"}});
        Client::http(&served.url, token)?.call("issue_create_issue", issue).await?;
    }
    let text = fs::read_to_string(file)?;
    let lines = text.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    ensure!(lines.len() == 3 && lines.iter().all(|line| line["outcome"] == "ok"), "{text}");
    let person = |at: usize| &lines[at]["person"];
    ensure!(person(0) != person(1) && person(0) == person(2), "{text}");
    ensure!(!tokens.iter().any(|token| text.contains(*token)), "a token is in the audit file");
    Ok(())
}
