//! Flags, variables and the shell commands.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::support::{Memos, Output, assert_mentions, each, http_transport};

async fn listed(command: &mut Command) -> Vec<String> {
    let output = Output::of(command).await;
    assert_eq!(output.code, Some(0), "{output:?}");
    let listing: Value = serde_json::from_str(&output.stdout).unwrap();
    each(&listing["tools"], "/name").into_iter().map(str::to_owned).collect()
}

#[tokio::test]
async fn a_flag_works_before_or_after_the_command_and_as_a_variable() {
    let memos = Memos::start().await;
    let (list, flags) = (["tools", "--json"], ["--toolsets", "tags", "--read-only"]);
    let variables = [("MEMOS_TOOLSETS", "tags"), ("MEMOS_READ_ONLY", "1")];
    let overridden = [("MEMOS_TOOLSETS", "user"), ("MEMOS_READ_ONLY", "no")];
    assert_eq!(listed(memos.program().args(list).envs(variables)).await, ["list_tags"]);
    for arguments in [[&flags[..], &list].concat(), [&list[..], &flags].concat()] {
        assert_eq!(listed(memos.program().args(&arguments)).await, ["list_tags"]);
        assert_eq!(listed(memos.program().args(&arguments).envs(overridden)).await, ["list_tags"]);
    }

    let blank = ["MEMOS_TOOLSETS", "MEMOS_READ_ONLY", "MEMOS_TIMEOUT"].map(|name| (name, ""));
    let over_mcp = memos.stdio(&[]).await.tool_names().await;
    assert_eq!(listed(memos.program().args(list).envs(blank)).await, over_mcp);
}

#[tokio::test]
async fn a_mistake_names_its_cause() {
    let memos = Memos::start().await;
    let taken = memos.url.trim_start_matches("http://");
    for (arguments, code, advice) in [
        (&["tools", "--toolsets", "tag"][..], 1, "The toolsets are: attachments, memos"),
        (&["tools", "--timeout", "0"], 2, "seconds above 0"),
        (&["call", "list_tag"], 1, "Did you mean `list_tags`?"),
        (&["call", "list_tags", "{creator: me}"], 1, "one JSON object"),
        (&["call", "rename_tag", "--read-only"], 1, "read-only"),
        (&["serve", "--listen", taken], 1, "Cannot listen on"),
        (&["serve", "--listen", taken, "--public-url", "example.com"], 2, "expected a URL"),
    ] {
        let output = memos.run(arguments).await;
        assert_eq!((output.code, &*output.stdout), (Some(code), ""), "{output:?}");
        assert_mentions(&output.stderr, &[advice]);
    }
}

#[tokio::test]
async fn call_reads_its_arguments_from_stdin() {
    let memos = Memos::start().await;
    let mut command = memos.program();
    command.args(["call", "memo_create_memo", "-"]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut process = command.spawn().unwrap();
    let arguments = json!({"memoId": "abc", "body": {"content": "it's \"quoted\""}});
    let saved = format!("\u{feff}{arguments}\r\n");
    process.stdin.take().unwrap().write_all(saved.as_bytes()).await.unwrap();
    assert!(process.wait().await.unwrap().success());
    assert_eq!(memos.ana.content("abc").await, "it's \"quoted\"");
}

#[tokio::test]
async fn help_and_completions_cover_the_applications_own_flags_and_show_no_value() {
    let memos = Memos::start().await;
    let script = memos.run(&["completions", "bash"]).await.stdout;
    assert_mentions(&script, &["doctor", "--profile", "--public-url"]);
    let help = memos.run(&["serve", "--help"]).await.stdout;
    assert_mentions(&help, &["MEMOS_PROFILE", "MEMOS_LISTEN", "MEMOS_URL"]);
    assert!(!help.contains(&memos.url), "{help}");
}

#[tokio::test]
async fn memos_are_resources_only_beside_the_memos_toolset() {
    let memos = Memos::start().await;
    memos.ana.memo("abc", "text").await;
    let served = memos.serve(&[]).await;
    for (route, count) in [("/x/memos/readonly", 1), ("/x/tags", 0)] {
        let transport = http_transport(&format!("{}{route}", served.url), &memos.ana.token, &[]);
        let client = rmcp::ServiceExt::serve((), transport).await.unwrap();
        assert_eq!(client.list_all_resources().await.unwrap().len(), count);
    }
}
