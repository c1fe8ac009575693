//! The jobs, done with the tools that `new --all` makes.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::instance::{Gitea, OWNER};

pub const ISSUES: u64 = 120;

/// Makes a call by a tool's name and arguments, in whatever way, and gives its result.
pub trait Call: AsyncFn(&str, Value) -> Result<Value> {}

impl<F: AsyncFn(&str, Value) -> Result<Value>> Call for F {}

/// Does every job in a new repository of this name. `files` is the server's `--files` folder.
pub async fn run(gitea: &Gitea, repo: &str, files: &Path, call: &impl Call) -> Result<()> {
    let jobs = Jobs { gitea, repo, path: gitea.repository(repo).await?, files, call };
    report("commit and read a nested file", jobs.nested_file().await)?;
    report("browse a folder", jobs.folder().await)?;
    report("list all of 120 issues", jobs.issues().await)?;
    report("compare and merge feat/x, and read its 100 kB diff", jobs.merge().await)?;
    report("upload a release asset", jobs.asset().await)?;
    report("save a 1 MB archive", jobs.archive().await)?;
    report("change a setting", jobs.setting().await)
}

pub fn report(job: &'static str, result: Result<()>) -> Result<()> {
    result.context(job)?;
    println!("done: {job}");
    Ok(())
}

/// A call's result, and those of following `next_arguments` to the end.
pub async fn all_results(call: &impl Call, tool: &str, arguments: Value) -> Result<Vec<Value>> {
    let (mut results, mut next) = (Vec::new(), Some(arguments));
    while let Some(arguments) = next {
        ensure!(results.len() < 100, "{tool} never ends");
        let result = call(tool, arguments).await?;
        next = result.get("next_arguments").cloned();
        results.push(result);
    }
    Ok(results)
}

/// Makes the issues, of about 1 kB each.
pub async fn add_issues(gitea: &Gitea, repository: &str) -> Result<()> {
    for number in 1..=ISSUES {
        let issue = json!({"title": format!("Issue {number}"), "body": "Some words. ".repeat(80)});
        gitea.create(&format!("{repository}/issues"), issue).await?;
    }
    Ok(())
}

/// Checks that a listing's results hold each issue once.
pub fn check_issues(results: &[Value]) -> Result<()> {
    let issues = results.iter().filter_map(|result| result["result"].as_array()).flatten();
    let mut numbers: Vec<_> = issues.filter_map(|issue| issue["number"].as_u64()).collect();
    numbers.sort_unstable();
    ensure!(numbers.iter().copied().eq(1..=ISSUES), "the issues are {numbers:?}");
    ensure!(results.iter().all(|result| result["total"] == ISSUES), "a result has no total");
    Ok(())
}

struct Jobs<'a, C> {
    gitea: &'a Gitea,
    repo: &'a str,
    /// The repository's path in the API.
    path: String,
    files: &'a Path,
    call: &'a C,
}

fn noise(bytes: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..bytes).map(|_| random.u8(..)).collect()
}

impl<C: Call> Jobs<'_, C> {
    fn here(&self, mut arguments: Value) -> Value {
        (arguments["owner"], arguments["repo"]) = (OWNER.into(), self.repo.into());
        arguments
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        (self.call)(tool, self.here(arguments)).await
    }

    async fn commit(&self, file: &str, content: &[u8], branch: &str) -> Result<Value> {
        let body =
            json!({"content": STANDARD.encode(content), "message": "Add a file", "branch": branch});
        self.call("repo_create_file", json!({"filepath": file, "body": body})).await
    }

    async fn bytes(&self, below: &str) -> Result<Vec<u8>> {
        self.gitea.bytes(&format!("{}/{below}", self.path)).await
    }

    async fn nested_file(&self) -> Result<()> {
        let (file, text) = ("docs/guide/café notes.md", "# Tea\n\nSteep for 3 min.\n");
        self.commit(file, text.as_bytes(), "main").await?;
        ensure!(self.bytes("raw/docs/guide/caf%C3%A9%20notes.md").await? == text.as_bytes());
        let read = self.call("repo_get_raw_file", json!({"filepath": file})).await?;
        ensure!(read["text"] == text, "{read}");
        Ok(())
    }

    /// Gitea's document says that this reply is one object, and for a folder it is a list.
    async fn folder(&self) -> Result<()> {
        self.commit("docs/guide/more.md", b"More.", "main").await?;
        let paths = |list: &Value| {
            list.as_array().into_iter().flatten().map(|it| it["path"].clone()).collect::<Vec<_>>()
        };
        let listed = self.call("repo_get_contents", json!({"filepath": "docs/guide"})).await?;
        let expected =
            paths(&self.gitea.rest.get(&format!("{}/contents/docs/guide", self.path)).await);
        ensure!(expected.len() == 2 && paths(&listed["result"]) == expected, "{listed}");
        Ok(())
    }

    async fn issues(&self) -> Result<()> {
        add_issues(self.gitea, &self.path).await?;
        // Gitea caps a page at 50.
        for arguments in [json!({}), json!({"limit": 100})] {
            check_issues(
                &all_results(self.call, "issue_list_issues", self.here(arguments)).await?,
            )?;
        }
        Ok(())
    }

    async fn merge(&self) -> Result<()> {
        self.call("repo_create_branch", json!({"body": {"new_branch_name": "feat/x"}})).await?;
        let text: String = (0..4000).map(|n| format!("Line {n} of \"the\" café\n")).collect();
        let commit = self.commit("long.txt", text.as_bytes(), "feat/x").await?;
        let branch = self.call("repo_get_branch", json!({"branch": "feat/x"})).await?;
        let head = &branch["commit"]["id"];
        ensure!(head.is_string() && commit["commit"]["sha"] == *head, "{branch}");
        let compared = self.call("repo_compare_diff", json!({"basehead": "main...feat/x"})).await?;
        ensure!(
            compared["total_commits"] == 1 && compared["commits"][0]["sha"] == *head,
            "{compared}"
        );

        let body = json!({"title": "X", "base": "main", "head": "feat/x"});
        let index =
            self.call("repo_create_pull_request", json!({"body": body})).await?["number"].take();
        let arguments = self.here(json!({"index": index, "diffType": "diff"}));
        let parts = all_results(self.call, "repo_download_pull_diff_or_patch", arguments).await?;
        let diff: String = parts.iter().filter_map(|part| part["text"].as_str()).collect();
        let expected = self.bytes(&format!("pulls/{index}.diff")).await?;
        ensure!(expected.len() > 100_000 && diff.as_bytes() == expected, "the diff differs");

        self.gitea.wait_until_mergeable(&format!("{}/pulls/{index}", self.path)).await?;
        self.call("repo_merge_pull_request", json!({"index": index, "body": {"Do": "merge"}}))
            .await?;
        ensure!(self.bytes("raw/long.txt?ref=main").await? == text.as_bytes());
        Ok(())
    }

    async fn asset(&self) -> Result<()> {
        let release = self.call("repo_create_release", json!({"body": {"tag_name": "v1"}})).await?;
        let (name, bytes) = (format!("{}.bin", self.repo), noise(200_000));
        fs::write(self.files.join(&name), &bytes)?;
        let arguments = json!({"id": release["id"], "body": {"attachment": {"path": name}}});
        self.call("repo_create_release_attachment", arguments).await?;
        let address = format!("/{OWNER}/{}/releases/download/v1/{name}", self.repo);
        ensure!(self.gitea.bytes(&address).await? == bytes, "the asset differs");
        Ok(())
    }

    async fn archive(&self) -> Result<()> {
        let content = json!({"content": STANDARD.encode(noise(1 << 20))});
        self.gitea.create(&format!("{}/contents/noise.bin", self.path), content).await?;
        let unsaved = self.call("repo_get_archive", json!({"archive": "main.zip"})).await;
        ensure!(unsaved.is_err_and(|error| format!("{error:#}").contains("save_to")));
        let name = format!("{}.zip", self.repo);
        self.call("repo_get_archive", json!({"archive": "main.zip", "save_to": name})).await?;
        let saved = fs::read(self.files.join(name))?;
        ensure!(saved.len() > 1 << 20 && saved == self.bytes("archive/main.zip").await?);
        Ok(())
    }

    async fn setting(&self) -> Result<()> {
        ensure!(self.gitea.rest.get(&self.path).await["has_wiki"] == true);
        self.call("repo_edit", json!({"body": {"has_wiki": false}})).await?;
        let repository = self.gitea.rest.get(&self.path).await;
        ensure!(repository["has_wiki"] == false && repository["has_issues"] == true);
        Ok(())
    }
}
